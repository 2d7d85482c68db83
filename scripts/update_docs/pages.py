"""Fills the marked passages of each page, and tells a stale page from one that only looks new."""

import re
import shlex
import sys
from pathlib import Path

from scripts.update_docs.excerpts import LEFT_OUT, excerpt
from scripts.update_docs.reference import reference
from scripts.update_docs.stories import ROOT, Recording

DOCS = ROOT / "docs"
PASSAGE = re.compile(
    r"(<!-- (call|output|file|tools) ?([^:\s]*):? ?([^\n]*?) -->\n)"
    r"(?:(?!<!--).)*(<!-- end -->)",
    re.DOTALL,
)
# What differs from one run to the next.
CHANGING = re.compile(
    r"""
      (plan|group)_[0-9a-f]{20}
    | watch_[0-9a-f]{10}
    | \b(0x)?([0-9a-f]{32}){1,2}\b                         # nonces, hashes and order ids
    | (?<=/sign\#)[\w-]+
    | (?<=/group\#)[\w-]+
    | (?<=127\.0\.0\.1:)\d+
    | \d{4}-\d\d-\d\d(T[\d:]+Z)?
    | \d\d?\ [A-Z][a-z]{2}\ \d{4},\ \d\d:\d\d
    | [\d.]+(?=(",\ "symbol":\ "|\ )(ETH|sbRWD)\b)         # gas, and rewards that grow with time
    """,
    re.VERBOSE,
)


def stale_pages(recording: Recording) -> dict[Path, str]:
    """The new text of each page that is out of date. All of its passages then tell of one run."""
    texts = {path: path.read_text("utf-8") for path in sorted(DOCS.glob("*.md"))}
    filled = {path: fill(text, recording) for path, text in texts.items()}
    return {path: new for path, new in filled.items() if differ(texts[path], new)}


def fill(text: str, recording: Recording) -> str:
    def replace(found: re.Match[str]) -> str:
        opening, kind, name, wanted, closing = found.groups()
        passage = _passage(kind, name, wanted, recording)
        passage = passage.replace(str(recording.folder), LEFT_OUT)
        passage = passage.replace(sys.executable, f"{LEFT_OUT}/bin/python")
        return f"{opening}{passage}\n\n{closing}"

    if stray := re.search("<!--.*", PASSAGE.sub("", text)):
        raise ValueError(f"This comment is misspelt, or lacks its other half: {stray[0]}")
    return PASSAGE.sub(replace, text)


def masked(text: str) -> str:
    return CHANGING.sub("*", text)


def differ(old: str, new: str) -> bool:
    return _essence(old) != _essence(new)


def _essence(text: str) -> str:
    """Without the spaces, since a longer figure can move a line break, even into a date."""
    return masked(" ".join(text.split())).replace(" ", "")


def _passage(kind: str, name: str, wanted: str, recording: Recording) -> str:
    match kind:
        case "call":
            return excerpt(recording.calls[name], wanted.split())
        case "output":
            return _output(*recording.outputs[name])
        case "file":
            return f"```python\n{(ROOT / name).read_text('utf-8')}```"
    return reference(recording)


def _output(words: tuple[str, ...], printed: str) -> str:
    lines = "\n".join(map(str.rstrip, printed.splitlines())).strip("\n").splitlines()
    return "\n".join(["```console", f"$ wetink {shlex.join(words)}", *lines, "```"])
