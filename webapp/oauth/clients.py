"""What a client may register, and where a browser may be sent back to."""

import re
import unicodedata

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl

from planner.config.serving import is_loopback
from planner.store.logins import Authorization, Registration
from planner.text import harmless
from webapp.view_models import Json

MOST_REDIRECTS = 10
LONGEST_REDIRECT = 512
LONGEST_NAME = 40
# As a URL parser leaves it: lower case, with any other script as punycode.
PLAIN_HOST = re.compile(r"[a-z0-9._-]+|\[[0-9a-f:]+\]")


class Client(OAuthClientInformationFull):
    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """There is one scope, and a client is given it whatever it asks for."""
        del requested_scope
        return None

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """An app on the person's computer listens on whichever port is free (RFC 8252, 7.3)."""
        if redirect_uri and is_local(str(redirect_uri)):
            registered = map(_without_port, self.redirect_uris or ())
            if _without_port(redirect_uri) in registered:
                return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


def registration_of(asked: OAuthClientInformationFull) -> Registration:
    """The little that is kept of it."""
    uris = asked.redirect_uris or []
    if not 1 <= len(uris) <= MOST_REDIRECTS:
        message = f"A client must have from 1 to {MOST_REDIRECTS} redirect URIs."
        raise RegistrationError("invalid_redirect_uri", message)
    # Cursor lists its own URL scheme beside a loopback URI. RFC 7591 lets a server keep only some.
    if not (usable := [uri for uri in uris if not _fault(uri)]):
        raise RegistrationError("invalid_redirect_uri", f"A redirect URI must {_fault(uris[0])}.")
    return Registration(
        name=_plain_name(asked.client_name or ""),
        redirect_uris=tuple(map(str, usable)),
        auth_method=asked.token_endpoint_auth_method or "none",
    )


def client_view(asked: Authorization) -> Json:
    uri = asked.redirect_uri
    return {"client": asked.client_name, "host": host_of(uri), "local": is_local(uri)}


def host_of(uri: str) -> str:
    return AnyUrl(uri).host or ""


def is_local(uri: str) -> bool:
    return is_loopback(host_of(uri))


def _fault(uri: AnyUrl) -> str | None:
    if len(str(uri)) > LONGEST_REDIRECT:
        return f"have at most {LONGEST_REDIRECT} characters"
    if not (uri.scheme == "https" or (uri.scheme == "http" and is_local(str(uri)))):
        return "be HTTPS, or HTTP on loopback"
    if uri.username or uri.password or uri.fragment is not None:
        return "have no user name, password or fragment"
    return None if PLAIN_HOST.fullmatch(uri.host or "") else "name an ordinary host"


def _without_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return (uri.scheme, uri.username, uri.password, uri.host, uri.path, uri.query, uri.fragment)


def _plain_name(name: str) -> str:
    """It goes into the message that a wallet signs, which is one line of ASCII."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    # EIP-4361 allows no percent sign in a statement, and an apostrophe would close the quotation.
    return harmless(re.sub("['%]", "", letters), LONGEST_NAME).replace("…", "...")
