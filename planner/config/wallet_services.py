"""The outside services through which a page may reach a wallet. Each is off until it is set up."""

import re
from typing import Annotated

from pydantic import AfterValidator, AnyUrl, HttpUrl, WebsocketUrl

from planner.config.serving import is_loopback

RELAY = "wss://relay.walletconnect.org"


def _project_id(text: str) -> str:
    if not re.fullmatch(r"[0-9A-Za-z]{16,64}", text):
        raise ValueError("it is letters and digits only; copy it from https://dashboard.reown.com")
    return text


def _encrypted(url: AnyUrl) -> AnyUrl:
    if url.scheme not in ("https", "wss") and not is_loopback(url.host or ""):
        raise ValueError(f"an address beyond this computer must start with {url.scheme}s://")
    if url.username or url.password:
        raise ValueError("every visitor can read it, so it may hold no name or password")
    return url


def _host_only(url: WebsocketUrl) -> WebsocketUrl:
    # It goes into the content security policy, where a "*" or a ";" would mean something.
    if not re.fullmatch(r"wss?://[a-z0-9.-]+(:[0-9]+)?/?", str(url)):
        raise ValueError(f'give only the scheme and the host, as in "{RELAY}"')
    return url


ProjectId = Annotated[str, AfterValidator(_project_id)]
RelayUrl = Annotated[WebsocketUrl, AfterValidator(_encrypted), AfterValidator(_host_only)]
WalletUrl = Annotated[HttpUrl, AfterValidator(_encrypted)]
