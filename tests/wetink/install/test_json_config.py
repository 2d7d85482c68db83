import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wetink.install.json_config import COMMENT, merged, parse, without

NEW = {"servers": {"ours": {"on": True}}}
AWKWARD = st.text(alphabet='/*,{}[]":\\ \né', max_size=6)
VALUES = st.recursive(
    st.none() | st.integers() | AWKWARD,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD, inner, max_size=3),
    max_leaves=6,
)
GAPS = st.sampled_from(["", " ", "\n  ", '// }, "\n', "/* ,} // */", "/*\n*/"])


@given(st.data(), st.dictionaries(AWKWARD, VALUES, max_size=3), st.booleans())
def test_comments_and_commas_anywhere_survive_a_merge_and_a_removal(data, others, has_servers):
    def written(value):
        if isinstance(value, dict):
            parts = [f"{written(key)}:{written(each)}" for key, each in value.items()]
        elif isinstance(value, list):
            parts = [written(each) for each in value]
        else:
            return data.draw(GAPS) + json.dumps(value) + data.draw(GAPS)
        comma = "," if parts and data.draw(st.booleans()) else ""
        body = ",".join(parts) + comma + data.draw(GAPS)
        return data.draw(GAPS) + (f"{{{body}}}" if isinstance(value, dict) else f"[{body}]")

    document = others | ({"servers": others} if has_servers else {})
    before = written(document)
    after = merged(before, NEW)
    assert parse(before) == document
    assert parse(after) == others | {"servers": document.get("servers", {}) | NEW["servers"]}
    rest = iter(after)
    assert all(character in rest for character in before)
    assert merged(after, NEW) == after

    assert parse(without(after, ("servers", "ours"))) == {"servers": {}} | document
    assert _comments(without(after, ("servers", "ours"))) == _comments(before)
    for name in document.get("servers", ()):
        left = {other: value for other, value in others.items() if other != name}
        assert parse(without(before, ("servers", name))) == document | {"servers": left}


def _comments(text):
    return list(filter(None, COMMENT.findall(text)))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '{\n\t"servers": {\n\t\t"a": 1 // about a\n\t}\n}',
            '{\n\t"servers": {\n\t\t"a": 1, // about a\n'
            '\t\t"ours": {\n\t\t\t"on": true\n\t\t}\n\t}\n}',
        ),
        (
            '{\n  "servers": {},\n}\n',
            '{\n  "servers": {\n    "ours": {\n      "on": true\n    }\n  },\n}\n',
        ),
        ('{"a": 1}', '{"a": 1, "servers": {"ours": {"on": true}}}'),
        ("// nothing yet", "// nothing yet\n" + json.dumps(NEW, indent=2) + "\n"),
    ],
    ids=["tabs", "empty table", "one line", "only a comment"],
)
def test_what_is_added_follows_the_files_layout(before, after):
    assert merged(before, NEW) == after
