"""Why one RPC URL gave no answer. Providers agree on no codes, so their words decide."""

import re
from typing import Literal

# busy and behind pass in a moment. pruned and unsupported do not, whatever is asked in their place.
# refused is any other error of the node's own, such as a range of logs that is too wide.
Kind = Literal[
    "busy", "behind", "stuck", "pruned", "unsupported", "refused", "empty", "unusable", "down"
]

TOO_MANY_REQUESTS = 429
METHOD_NOT_FOUND = -32601
# In this order: "block range extends beyond current head block" is not about the range's width.
WORDS: dict[Kind, re.Pattern[str]] = {
    "busy": re.compile(r"\brate\b|rate.?limit|too many requests|per second|capacity|quota|busy"),
    "behind": re.compile(
        r"(header|block|resource).{0,24}not (be )?found|unknown block|blockoutofrange"
        r"|(beyond|after|than|ahead of) (the )?(current |latest )?(head|latest)|future block"
        r"|minimum context slot|node is behind"
    ),
    "pruned": re.compile(r"archive|prun|missing trie node|historical|state.{0,24}(not |un)avail"),
}


class RefusalError(Exception):
    """Its text completes a sentence that begins with the URL's host."""

    def __init__(self, kind: Kind, words: str) -> None:
        super().__init__(words)
        self.kind: Kind = kind

    @property
    def passes(self) -> bool:
        return self.kind in ("busy", "behind")


def kind_of(status: int, code: object, message: str) -> Kind:
    if TOO_MANY_REQUESTS in (status, code):
        return "busy"
    if code == METHOD_NOT_FOUND:
        return "unsupported"
    return next((kind for kind, words in WORDS.items() if words.search(message.lower())), "refused")
