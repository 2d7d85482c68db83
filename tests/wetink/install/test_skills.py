"""The task skills are written by hand, so these tests hold them to the real tools."""

import ast
import json
import re
from pathlib import Path

import jsonschema
import pytest

from planner import registry
from planner.products.watches.conditions import conditions_of
from planner.tools.lazy_server import LISTING
from wetink.install.skill_files import skill_files

TOOLS = {it["tool"]["name"]: it["tool"] for it in json.loads(LISTING.read_bytes())["tools"]}
SKILLS = {file.parent.name: text for file, text in skill_files(Path()).items()}
TASKS = ("wetink-paying", "wetink-saving", "wetink-trading")


def calls(text):
    """Each example's tool and arguments, and then those of a request that a watch would make."""
    for line in "".join(re.findall(r"(?s)```text\n(.*?)```", text)).splitlines():
        call = ast.parse(line.replace("=true", "=True"), mode="eval").body
        arguments = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
        yield call.func.id, arguments
        if "request" in arguments:
            yield arguments["request"], arguments["arguments"]


def test_each_has_its_header_and_they_teach_one_way_to_sign():
    assert list(SKILLS) == ["wetink", *TASKS]
    for name, text in SKILLS.items():
        assert re.match(rf"---\nname: {name}\ndescription: [^:#\n]{{1,1024}}\n---\n", text)
    assert len({SKILLS[name].split("## Signing")[1] for name in TASKS}) == 1


@pytest.mark.parametrize("opening", ["Offer only", "If the user changes their mind"])
def test_they_give_the_servers_own_rule_for_a_halt_and_a_change_of_mind(opening):
    sentences = {name: re.split(r"(?<=\.) ", " ".join(it.split())) for name, it in SKILLS.items()}
    [rule] = {it for it in sentences["wetink"] if it.startswith(opening)}
    assert [name for name in TASKS if rule not in sentences[name]] == []


@pytest.mark.parametrize("name", TASKS)
def test_every_tool_argument_and_field_that_it_names_exists(name):
    examples = list(calls(SKILLS[name]))
    assert len(examples) >= 5
    for tool, arguments in examples:
        schema = TOOLS[tool]["input_schema"] | {"additionalProperties": False}
        jsonschema.validate(arguments, schema)

    prose = re.sub(r"(?s)```.*?```", "", SKILLS[name])
    words = set(re.findall(r"`(\w+)`", prose)) | set(re.findall(r"\w+_\w+", prose))
    used = [TOOLS[it] for it in words.union(dict(examples)) if it in TOOLS]
    assert words - set(TOOLS) - set(re.findall(r'"(\w+)": ', json.dumps(used))) == set()


async def test_every_condition_that_they_watch_for_exists(start_agent):
    agent = await start_agent(WETINK_VENUES=",".join(set(registry.BUILT_IN) - {"pnl", "strk20"}))
    named = {it["when"] for name in TASKS for _, it in calls(SKILLS[name]) if "when" in it}
    assert named
    assert named <= set(conditions_of(agent.tool_context.context))
