"""The manual's lists stay true: tools, settings, states, codes and the tests that it names."""

import ast
import re
from pathlib import Path
from typing import get_args

import pytest

from planner.config.catalog import Chain, ContractName, ServiceName
from planner.config.policy import Policy
from planner.config.settings import VARIABLES, Options
from planner.core.plan import Status
from planner.products.vaults.rules import NOT_OPEN
from planner.venues.erc4626.build import NOT_PLAIN

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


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


@pytest.mark.parametrize("venues", ["", "polymarket"])
async def test_every_tool_is_listed_with_its_arguments(start_agent, venues):
    agent, text = await start_agent(WETINK_VENUES=venues), page("tools").split("\n## ")[0]
    text += page("polymarket").split("\n## ")[1] if venues else ""
    rows = re.findall(r"^\| `(\w+)` \|(.*?)\|", text, re.MULTILINE)
    listed = {name: set(re.findall(r"`([\w?]+)`", arguments)) for name, arguments in rows}
    assert listed == {
        tool.name: {
            name if name in tool.input_schema.get("required", ()) else f"{name}?"
            for name in tool.input_schema.get("properties", {})
        }
        for tool in (await agent.client.list_tools()).tools
    }


def test_every_state_is_listed():
    assert first_column(page("tools"), "## Plan states") == set(get_args(Status))


def test_every_warning_is_listed():
    tabled = {code for code, _ in (*NOT_OPEN.values(), *NOT_PLAIN.values())}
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
    assert listed == set(Policy.model_fields)


def test_the_tests_that_the_docs_name_exist():
    files = list((ROOT / "tests").rglob("test_*.py"))
    defined = {name for f in files for name in re.findall(r"def (test_\w+)", f.read_text("utf-8"))}
    named = set(
        re.findall(r"\btest_\w+", page("security") + page("wallets") + page("architecture"))
    )
    assert len(named) > 20
    assert named - defined - {file.stem for file in files} == set()
