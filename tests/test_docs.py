"""The manual stays true: its example results, links, settings, codes and the tests it names."""

import ast
import re
from difflib import unified_diff
from pathlib import Path
from typing import get_args

import pytest

from planner.config.catalog import Chain, ContractName, ServiceName
from planner.config.policy import Policy
from planner.config.settings import VARIABLES, Options
from planner.core.plan import Status
from planner.interfaces.venues import VenueMissingError
from planner.products.vaults.rules import NOT_OPEN
from planner.venues.erc4626.build import NOT_PLAIN
from scripts.update_docs.pages import differ, fill, masked, stale_pages
from scripts.update_docs.stories import Recording, record
from wetink import plugin

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def prose(file):
    return re.sub(r"(?ms)^```.*?^```", "", file.read_text("utf-8"))


def anchors(file):
    headings = re.findall(r"^#+ (.*)", prose(file), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def lines(text):
    return masked(text).splitlines(keepends=True)


def first_column(text, heading):
    """The code words in the first cell of each table row under a heading."""
    section = text.split(f"{heading}\n")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    return {word for cell in cells for word in re.findall(r"`([^`]+)`", cell)}


def codes_given_to(function):
    return {
        node.args[0].value
        for file in (ROOT / "planner").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", None) == function
        and isinstance(node.args[0], ast.Constant)
    }


@pytest.mark.timeout(300)
async def test_the_generated_passages_are_up_to_date(tmp_path):
    changes = [
        "".join(unified_diff(lines(path.read_text("utf-8")), lines(new), path.name, n=1))
        for path, new in stale_pages(await record(tmp_path)).items()
    ]
    assert not changes, "\n".join(["Run `python -m scripts.update_docs`.", *changes])


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("mined after 9 Jan 2027, 02:15 UTC", "mined after 10 Jan\n  2027, 23:40 UTC", False),
        ("http://127.0.0.1:8737/sign#a-b", "http://127.0.0.1:40123/sign#c_d", False),
        ('"0.00026", "symbol": "ETH"', '"0.000311", "symbol": "ETH"', False),
        ('"250", "symbol": "USDC"', '"251", "symbol": "USDC"', True),
        ("Deposit 5 WETH", "Deposit 6 WETH", True),
        ('"status": "prepared"', '"state": "prepared"', True),
    ],
)
def test_only_a_real_change_makes_a_passage_stale(old, new, stale):
    assert differ(old, new) == stale


def test_a_passage_that_would_never_be_filled_is_refused(tmp_path):
    with pytest.raises(ValueError, match="cal deposit"):
        fill("<!-- cal deposit -->\n<!-- end -->", Recording(tmp_path))


def test_every_link_leads_somewhere():
    broken = []
    for file in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', prose(file)):
            path, _, anchor = link.partition("#")
            target = file.parent / path if path else file
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{file.name}: {link}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = prose(ROOT / "README.md")
    pages = [file.name for file in (ROOT / "docs").glob("*.md")]
    assert [name for name in pages if f"](docs/{name})" not in readme] == []


def test_the_public_python_names_are_listed():
    section = page("tools").split("## What is public\n")[1].split("\n## ")[0]
    assert set(re.findall(r"`([A-Z]\w+)`", section)) == set(plugin.__all__)


def test_every_state_is_listed():
    assert first_column(page("tools"), "## Plan states") == set(get_args(Status))


def test_every_warning_is_listed():
    tabled = {code for code, _ in (*NOT_OPEN.values(), *NOT_PLAIN.values())}
    tabled.add(VenueMissingError("any").code)
    assert first_column(page("tools"), "## Warnings") == codes_given_to("warning") | tabled


def test_every_setting_is_listed():
    keys = {*Options.model_fields, *Chain.model_fields} - {"chain", "id"}
    names = (*get_args(ContractName), *get_args(ServiceName))
    keys |= {re.sub("(?<=^polymarket_).*", "", name) for name in names}
    keys |= {f"WETINK_{name.upper()}" for name in VARIABLES}
    assert {key for key in keys if f"`{key}`" not in page("configuration")} == set()


def test_every_policy_key_is_listed():
    listed = first_column(page("guardrails"), "## Rules") | first_column(
        page("polymarket"), "## Policy"
    )
    for venue in ("purchases", "pnl", "starknet"):
        listed |= first_column(page(venue), "## Policy")
    assert listed == set(Policy.model_fields)


def test_the_tests_that_the_docs_name_exist():
    files = list((ROOT / "tests").rglob("test_*.py"))
    defined = {name for f in files for name in re.findall(r"def (test_\w+)", f.read_text("utf-8"))}
    named = set(
        re.findall(r"\btest_\w+", page("security") + page("wallets") + page("architecture"))
    )
    assert len(named) > 20
    assert named - defined - {file.stem for file in files} == set()
