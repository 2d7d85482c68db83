"""What each release wrote still opens whole, and what it offered is still offered."""

import gzip
import json
import sqlite3
from contextlib import aclosing, closing
from pathlib import Path
from typing import get_args

import pytest
from mcp import Client

from planner import registry
from planner.config.settings import load_settings
from planner.context import Context
from planner.core.intent import classes_by_action
from planner.core.plan import Status
from planner.lifecycle.follow import Followed
from planner.products.vaults.reads.valuation import Prices
from planner.store.database import REVISIONS, STORED_REVISION
from planner.toolkit.export import plan_record, spreadsheet_row
from planner.toolkit.report import report
from planner.toolkit.strict_server import StrictServer
from scripts.freeze_release.contents import contents
from scripts.freeze_release.surface import surface, ways_to_serve
from tests.releases.calls import as_proven, widen_by_calling, working_calls
from tests.releases.growth import broken_promises
from webapp.bounds_signer import BoundsSigner
from webapp.view import plan_view

RELEASES = sorted(
    (file.parent for file in Path(__file__).parent.glob("*/surface.json")),
    key=lambda folder: [int(part) for part in folder.name.split(".")],
)
# What has been added since the newest release. Empty these when the next is frozen.
UNRELEASED_STATES = set()
UNRELEASED_ACTIONS = set()


def read(release, name):
    return json.loads((release / name).read_bytes())


def moved_on(plan):
    return plan.cursor.model_copy(update={"used_by": plan.cursor.used_by + 1})


def kept(new, old):
    """`new`, less the keys that have been added since `old`."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: kept(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(kept, new, old))
    return new


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
async def test_a_released_store_opens_whole(release, environment, tmp_path):
    file, expected = tmp_path / "wetink.db", read(release, "contents.json")
    file.write_bytes(gzip.decompress((release / "wetink.db.gz").read_bytes()))
    with closing(sqlite3.connect(file)) as raw:
        rows = raw.execute("SELECT id, document FROM plans")
        documents = {plan_id: document for plan_id, document in rows if plan_id in expected}
        [revision] = raw.execute(STORED_REVISION).fetchone()
    now = expected.pop("now")
    settings = load_settings(environment | {"WETINK_DATABASE_URL": f"sqlite:///{file}"})
    assert kept(await contents(settings, now), expected) == expected

    async with aclosing(Context(settings, lambda: now)) as context:
        assert len(await context.plans.newest(1_000)) == len(documents)
        bounds_signer = BoundsSigner(expected["seal_key"])

        def chain_of(chain_id):
            """This test's sandbox has one chain, which stands for the second too."""
            return context.chain_of(31337 if chain_id == 31338 else chain_id)

        for plan_id, document in documents.items():
            facts = expected[plan_id]
            plan = await context.plans.by_link(facts["link"])
            if revision == REVISIONS[-1]:
                written = json.loads(document)
                assert kept(json.loads(plan.model_dump_json()), written) == written
            shown = {
                report(Followed(plan), chain_of).status,
                plan_view(
                    Followed(plan),
                    None,
                    chain_of,
                    bounds_signer,
                    now,
                    0,
                    Prices(),
                    (),
                    context.settings,
                ).status,
                plan_record(plan, []).status,
                spreadsheet_row(plan)["status"],
            }
            assert shown == {facts["status"]}
            # Storing it again also works out its evidence and its charges afresh.
            await context.plans.update(plan_id, lambda it, _: setattr(it, "cursor", moved_on(it)))
    assert kept(await contents(settings, now), expected) == expected


def test_the_newest_store_holds_every_kind_of_plan_and_every_state():
    plans = [it for it in read(RELEASES[-1], "contents.json").values() if isinstance(it, dict)]
    assert {plan["action"] for plan in plans} == set(classes_by_action()) - UNRELEASED_ACTIONS
    assert {plan["status"] for plan in plans} == set(get_args(Status)) - UNRELEASED_STATES


@pytest.mark.timeout(240)
async def test_the_surface_has_only_grown(polymarket, start_market_agent):
    today = await surface(polymarket.environment)
    ways = ways_to_serve(polymarket.environment)
    of_evm = {it.name for it in registry.built_in() if it.family == registry.EVM}
    venues = ",".join(name for name in ways["local"].venues if name in of_evm)
    calls = await working_calls(polymarket, await start_market_agent(WETINK_VENUES=venues))
    for release in RELEASES:
        written, offered = read(release, "surface.json"), dict(today)
        then = {name: written[it] if isinstance(it, str) else it for name, it in written.items()}
        assert {"team: tool prepare_order result", "local: route POST /mcp"} <= then.keys()
        for way, settings in ways.items():
            prefix = f"{way}: tool "
            tools = [
                {key.removeprefix(prefix): it for key, it in each.items() if key.startswith(prefix)}
                for each in (then, today)
            ]
            proven = await widen_by_calling(settings, polymarket.chain.owner, calls, *tools)
            offered |= {prefix + tool: schema for tool, schema in proven.items()}
        lost = broken_promises(then, offered)
        assert not lost, "\n".join([release.name, *lost])


async def test_a_released_type_counts_only_if_a_call_shows_that_it_is_taken():
    server = StrictServer(name="changed")

    @server.tool()
    def pay(kept: str | int, lost: str, misread: str | int) -> dict[str, str]:
        return {"summary": f"{kept} {lost} {misread!r}"}

    names = ("kept", "lost", "misread", "untried")
    old, new = ({"properties": dict.fromkeys(names, kind)} for kind in (EITHER, TEXT))
    examples = [dict.fromkeys(names[:3], "x") | {name: "1"} for name in names[:3]]
    async with Client(server) as client:
        proven = await as_proven(client, "pay", examples, old, new)
    lost = broken_promises({"pay": old}, {"pay": proven})
    assert lost == [f"pay.{name} is no longer integer" for name in names[1:]]


TEXT, NUMBER, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}
EITHER = {"anyOf": [TEXT, NUMBER]}


def fields(*required, **properties):
    inner = {"type": "object", "properties": properties, "required": list(required)}
    return {"type": "array", "items": {"$ref": "#/$defs/Inner"}, "$defs": {"Inner": inner}}


@pytest.mark.parametrize(
    ("old", "new", "as_argument", "as_result"),
    [
        (fields(a=TEXT), fields(a=TEXT, b=TEXT), None, None),
        (fields(a=TEXT), fields("b", a=TEXT, b=TEXT), "b is now required", None),
        (fields(a=TEXT), fields(), "a is gone", "a is gone"),
        (fields(a=TEXT), fields(b=TEXT), "a is gone", "a is gone"),
        (fields("a", a=TEXT), fields(a=TEXT), None, "a may now be left out"),
        (fields(a=EITHER), fields(a=TEXT), "no longer integer", "no longer integer"),
        (fields(a=TEXT), fields(a={"anyOf": [TEXT, NULL]}), None, "may now be null"),
        (TEXT | {"enum": ["a"]}, TEXT | {"enum": ["a", "b"]}, None, None),
        (TEXT | {"enum": ["a", "b"]}, TEXT | {"const": "a"}, "choices", "choices"),
        (NUMBER | {"maximum": 5}, NUMBER | {"maximum": 6}, None, None),
        (NUMBER | {"maximum": 5}, NUMBER | {"maximum": 4}, "maximum", "maximum"),
        (TEXT, TEXT | {"minLength": 1}, "minLength", "minLength"),
        (TEXT, None, "is gone", "is gone"),
    ],
)
def test_what_counts_as_growing(old, new, as_argument, as_result):
    for name, words in {"tool": as_argument, "tool result": as_result}.items():
        found = broken_promises({name: old}, {"added": TEXT} | ({name: new} if new else {}))
        assert [words in each for each in found] == ([True] if words else [])
