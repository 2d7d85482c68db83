"""The `notify` setting: Apprise URLs, which are secrets."""

import re
from typing import Annotated

from pydantic import BeforeValidator, SecretStr


def _urls(given: object) -> str:
    """Each on a line. Only Apprise knows its schemes, and it is slow to load."""
    listed = [given] if isinstance(given, str) else given
    if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
        raise ValueError('it should be a list of URLs, as in ["ntfys://ntfy.example.com/topic"]')
    # A comma may also stand inside a URL, between its receivers.
    urls = re.split(r"[\s,]+(?=\w+://)", " ".join(listed).strip(" ,"))
    if any(listed) and not all(re.fullmatch(r"\w+://\S*", each) for each in urls):
        raise ValueError("each entry should be an Apprise URL, with a scheme and no space")
    return "\n".join(dict.fromkeys(urls))


Destinations = Annotated[SecretStr, BeforeValidator(_urls)]
