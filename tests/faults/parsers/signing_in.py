"""What an OAuth client, which anyone may register, says of itself."""

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull

from planner.inputs.siwe import siwe_message
from planner.store.logins import Authorization
from tests.faults.parsers.target import fuzz
from tests.faults.parsers.typed import BAD_REQUEST, EVM, KEY, NOW, context, run
from webapp.oauth.clients import registration_of
from webapp.oauth.login import _statement
from webapp.oauth.provider import LOGIN, Provider

ORIGIN = "https://wetink.example.com"
_provider = Provider(context.database, KEY, ORIGIN)


@fuzz(
    "OAuth registrations",
    ("An app", "https://app.example/callback?a=b"),
    ("B\u00fccher's 100%", "http://[::1]:3000/"),
    refusals=(*BAD_REQUEST, RegistrationError),
    hard=[("\ufdfa" * 5_000, "https://b\u00fccher.example"), ("a\nURI: b", "http://localhost")],
)
def _registered(name, uri):
    """Whatever is registered must fit the one line that a wallet is asked to sign."""
    info = OAuthClientInformationFull(client_id="1", client_name=name, redirect_uris=[uri])
    kept = registration_of(info)
    asked = Authorization(
        client_id="1",
        client_name=kept.name,
        redirect_uri=kept.redirect_uris[0],
        names_redirect=True,
        code_challenge="a" * 43,
        resource=_provider.resource,
    )
    return siwe_message(
        origin=ORIGIN,
        address=EVM,
        statement=_statement(asked),
        path=LOGIN,
        chain=1,
        nonce="0" * 32,
        issued_at=NOW,
        expires_at=NOW,
    )


fuzz("OAuth resources", _provider.resource)(_provider.is_ours)


@fuzz("OAuth tokens", f"{'a' * 32}.{'b' * 32}".encode(), share=0.1)
def _token(sent):
    """A form's and a header's bytes are both read as text that UTF-8 can hold."""
    token, grants = sent.decode(errors="replace"), _provider.grants
    readers = (
        grants.by_code,
        grants.by_access_token,
        grants.by_refresh_token,
        _provider.get_client,
    )
    return [run(read(token)) for read in readers]
