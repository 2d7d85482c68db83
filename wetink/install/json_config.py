"""Edits JSON, with or without comments, leaving every other character as it is.

The standard library parses a copy in which comments and trailing commas are spaces, so its
offsets are those of the real text. The comment-keeping libraries that run on Python 3.11 either
refuse trailing commas or take a minute over a megabyte, and Claude Code's file grows that large.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from wetink.install.clients import Table

# Strings are matched too, so that nothing inside one is taken for a comment or a comma.
# What is left open is matched to the end, or each later start would be followed there too.
STRING = r'"(?:[^"\\]|\\.)*+"?'
COMMENT = re.compile(rf"{STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
TRAILING_COMMA = re.compile(rf"{STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
BETWEEN_TOKENS = re.compile(r"[\s,:]*")
SPACE = re.compile(r"\s*")
LINE_END = re.compile(r"[ \t]*\r?\n")
INDENT = re.compile(r"[ \t]*")


def parse(text: str) -> Any:
    plain = _plain(text)
    return json.loads(plain) if plain.strip() else {}


def merged(text: str, additions: Table) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _plain(text).strip():
        text += (newline if text and not text.endswith("\n") else "") + "{}" + newline
    return _merge(text, _plain(text).index("{"), additions, newline)


def without(text: str, path: Sequence[str]) -> str:
    """Takes out the member that these keys lead to, with its comma and the space before it."""
    plain = _plain(text)
    opening = plain.index("{")
    for key in path[:-1]:
        opening = {name: start for name, _, start, _ in _members(plain, opening)}[key]
    spans = [(at, end) for name, at, _, end in _members(plain, opening) if name == path[-1]]
    if not spans:
        return text
    start, end = spans[0]
    commas = COMMENT.sub(_blank, text)
    following, preceding = _past(SPACE, commas, end), len(commas[:start].rstrip()) - 1
    before, after = text[:start], text[end:]
    if commas[following] == ",":
        after = text[end:following] + text[following + 1 :]
    elif commas[preceding] == ",":
        before = text[:preceding] + text[preceding + 1 : start]

    if not before[opening + 1 :].strip() and after.lstrip().startswith("}"):
        before, after = before.rstrip(), after.lstrip()
    # Otherwise what follows would join the line above, which may end in a comment.
    elif LINE_END.match(after) or "\n" not in before[len(before.rstrip()) :]:
        before = before.rstrip()
    # A second member of that name would now be the one that a client reads.
    return without(before + after, path)


def _plain(text: str) -> str:
    return TRAILING_COMMA.sub(_blank, COMMENT.sub(_blank, text))


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0]


def _merge(text: str, opening: int, additions: Table, newline: str) -> str:
    for key, value in additions.items():
        plain = _plain(text)
        # Of two members with one name, a client reads the last.
        spans = {name: (start, end) for name, _, start, end in _members(plain, opening)}
        if key not in spans:
            text = _append(text, plain, opening, key, value, newline)
            continue
        start, end = spans[key]
        if isinstance(value, dict):
            text = _merge(text, start, value, newline)
        elif json.loads(plain[start:end]) != value:
            text = text[:start] + json.dumps(value) + text[end:]
    return text


def _members(plain: str, opening: int) -> Iterator[tuple[str, int, int, int]]:
    """Each member's name and where that starts, then where its value starts and ends."""
    decode, end = json.JSONDecoder().raw_decode, opening + 1
    while plain[named_at := _past(BETWEEN_TOKENS, plain, end)] != "}":
        name, end = decode(plain, named_at)
        start = _past(BETWEEN_TOKENS, plain, end)
        _, end = decode(plain, start)
        yield name, named_at, start, end


def _append(text: str, plain: str, opening: int, key: str, value: Any, newline: str) -> str:
    members = list(_members(plain, opening))
    last_end = members[-1][3] if members else opening + 1
    closing = plain.index("}", last_end)
    # What follows the last member: perhaps a comma, and comments that belong to that member.
    tail = text[last_end:closing].rstrip()
    padding = text[last_end + len(tail) : closing]
    has_trailing_comma = "," in COMMENT.sub("", tail)

    if members and "\n" not in text[opening:closing]:
        member = f" {json.dumps(key)}: {json.dumps(value)}"
    else:
        first_indent = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
        step = first_indent[1] if first_indent else "  "
        outer = _indent_at(text, opening)
        inner = _indent_at(text, members[-1][1]) if members else outer + step
        member = f"\n{json.dumps(key)}: {json.dumps(value, indent=step)}"
        member = member.replace("\n", newline + inner)
        padding = padding if "\n" in padding else newline + outer

    before, after = ("", ",") if has_trailing_comma else ("," if members else "", "")
    return text[:last_end] + before + tail + member + after + padding + text[closing:]


def _indent_at(text: str, offset: int) -> str:
    line = text.rfind("\n", 0, offset) + 1
    return text[line : _past(INDENT, text, line)]


def _past(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset
