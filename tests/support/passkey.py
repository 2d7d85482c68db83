"""Base Account's window, as far as its makers' bundle shows it. The sign-in itself is not here."""

from base64 import urlsafe_b64encode
from functools import partial
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec

# Playwright answers for this address itself.
URL = "http://localhost:7700/connect"
VARIABLES = {"WETINK_BASE_ACCOUNT": "true", "WETINK_BASE_ACCOUNT_URL": URL}
SCRIPT = Path(__file__).with_name("passkey_window.js").read_text()
# The headless browser has no pop-up blocker. This one allows a window only until Wetink is called.
BLOCKER = """
(() => {
  const { open, fetch } = window;
  let clicked = false;
  addEventListener("click", () => (clicked = true), true);
  window.fetch = (path, ...rest) => ((clicked &&= path !== "/api/sign/open"), fetch(path, ...rest));
  window.open = (...args) => {
    const popup = clicked ? open(...args) : null;
    clicked = false;
    return popup;
  };
})();
"""


def _new_key():
    secret = ec.generate_private_key(ec.SECP256R1()).private_numbers()
    parts = {"d": secret.private_value, "x": secret.public_numbers.x, "y": secret.public_numbers.y}
    coded = {k: urlsafe_b64encode(v.to_bytes(32)).decode().rstrip("=") for k, v in parts.items()}
    return {"kty": "EC", "crv": "P-256"} | coded


async def add_passkey_window(person):
    """Puts `person.wallet` behind the window. Returns what pages tell it about themselves."""
    wallet, profile, told = person.wallet, person.profile, []
    state = {"jwk": _new_key(), "chains": {str(wallet.chain_id): wallet.chain.rpc_url}}
    wallet.handlers["wallet_connect"] = lambda _: {"accounts": [{"address": wallet.account}]}

    async def request(chain_id, method, params):
        wallet.chain_id = chain_id
        return await wallet.request(method, params)

    page = f'<script type="module">{SCRIPT}</script>'
    await profile.route(f"{URL}*", lambda it: it.fulfill(body=page, content_type="text/html"))
    await profile.expose_function("passkeyState", lambda: state)
    await profile.expose_function("passkeyTold", partial(list.append, told))
    await profile.expose_function("passkeyRequest", request)
    await profile.add_init_script(BLOCKER)
    return told
