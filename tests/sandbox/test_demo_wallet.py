"""The demo wallet in a real browser, under the signing page's content security policy."""

import json
import socket
import threading

import pytest
import uvicorn
from eth_account import Account
from eth_account.messages import encode_defunct
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from playwright.async_api import async_playwright, expect

from sandbox.wallet import wallet_router
from tests.sandbox.typed_notes import note, signer_of
from tests.support.chromium import launch

CSP = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; require-trusted-types-for 'script'"
)
PAGE = '<!doctype html><html lang="en"><script type="module" src="/sandbox/wallet.js"></script>'
DISCOVER = """
    window.violations = [];
    addEventListener("securitypolicyviolation", (event) => violations.push(event.blockedURI));
    addEventListener("eip6963:announceProvider", (event) => { window.wallet = event.detail; });
    window.ask = (method, params) =>
        wallet.provider.request({ method, params }).catch((error) => ({ code: error.code }));
"""


@pytest.fixture
def site(sandbox):
    app = FastAPI()
    app.include_router(wallet_router({chain.chain_id: chain.rpc_url for chain in sandbox.chains}))
    app.get("/")(lambda: HTMLResponse(PAGE, headers={"Content-Security-Policy": CSP}))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
async def page(site):
    async with async_playwright() as playwright, await launch(playwright) as browser:
        page = await browser.new_page()
        await page.add_init_script(DISCOVER)
        await page.goto(site)
        yield page


@pytest.fixture
def payment(chain, owner):
    return {"from": owner, "to": chain.stranger, "value": hex(15 * 10**17), "chainId": hex(31337)}


async def ask(page, method, *params):
    return await page.evaluate("([method, params]) => ask(method, params)", [method, list(params)])


async def start_sending(page, transaction):
    await page.evaluate("(tx) => { window.sent = ask('eth_sendTransaction', [tx]); }", transaction)


async def test_it_announces_itself_and_remembers_its_account_and_chain(page, owner):
    info = await page.evaluate(
        "() => { wallet = null; dispatchEvent(new Event('eip6963:requestProvider'));"
        " return wallet.info; }"
    )
    assert (info["name"], info["rdns"]) == ("Demo wallet", "local.wetink.demo")
    assert await ask(page, "eth_accounts") == []
    assert await ask(page, "eth_requestAccounts") == [owner]

    await page.evaluate("""() => {
        window.heard = [];
        const removed = () => heard.push("removed");
        wallet.provider.on("chainChanged", (id) => heard.push(id)).on("chainChanged", removed);
        wallet.provider.removeListener("chainChanged", removed);
    }""")
    assert await ask(page, "wallet_switchEthereumChain", {"chainId": hex(31338)}) is None
    assert await page.evaluate("() => heard") == [hex(31338)]

    await page.reload()
    assert await ask(page, "eth_accounts") == [owner]
    assert await ask(page, "eth_chainId") == hex(31338)


async def test_after_a_switch_it_sends_on_the_other_chain(page, sandbox, owner, payment):
    await ask(page, "eth_requestAccounts")
    await ask(page, "wallet_switchEthereumChain", {"chainId": hex(31338)})
    await start_sending(page, payment | {"chainId": hex(31338)})
    await expect(page.get_by_role("dialog")).to_contain_text("Sandbox 2")
    await page.get_by_role("button", name="Confirm").click()
    await page.evaluate("() => sent")
    counts = [each.rpc("eth_getTransactionCount", owner, "pending") for each in sandbox.chains]
    assert counts == ["0x0", "0x1"]


async def test_confirming_sends_what_the_dialog_showed(page, chain, owner, payment):
    await ask(page, "eth_requestAccounts")
    await start_sending(page, payment)
    dialog = page.get_by_role("dialog", name="Send this transaction?")
    await expect(dialog).to_contain_text("play money")
    await expect(dialog.get_by_role("definition")).to_have_text([owner, chain.stranger, "1.5"])
    await page.keyboard.press("Enter")
    assert await ask(page, "eth_sendTransaction", payment) == {"code": -32002}
    assert await ask(page, "eth_getTransactionCount", owner, "pending") == "0x0"

    await page.click("#demo-confirm")
    sent = chain.rpc("eth_getTransactionByHash", await page.evaluate("() => sent"))
    assert (sent["to"], sent["value"]) == (chain.stranger.lower(), payment["value"])
    assert await page.evaluate("() => violations") == []


async def test_refusals_carry_the_standard_codes_and_send_nothing(page, chain, owner, payment):
    assert await ask(page, "eth_sendTransaction", payment) == {"code": 4100}
    await ask(page, "eth_requestAccounts")
    assert await ask(page, "eth_sendTransaction", payment | {"chainId": "0x1"}) == {"code": -32602}
    assert await ask(page, "wallet_switchEthereumChain", {"chainId": "0x1"}) == {"code": 4902}
    assert await ask(page, "eth_sign") == {"code": 4200}

    await start_sending(page, payment)
    await page.click("#demo-reject")
    assert await page.evaluate("() => sent") == {"code": 4001}
    await start_sending(page, payment)
    await page.keyboard.press("Escape")
    assert await page.evaluate("() => sent") == {"code": 4001}
    assert chain.rpc("eth_getTransactionCount", owner, "pending") == "0x0"


async def test_it_shows_a_text_before_signing_it(page, owner, chain):
    text = "A site asks\n\n<b>Let it in</b>"
    params = ["0x" + text.encode().hex(), owner]
    await ask(page, "eth_requestAccounts")
    assert await ask(page, "personal_sign", params[0], chain.stranger) == {"code": 4100}
    await page.evaluate("(params) => { window.sent = ask('personal_sign', params); }", params)
    await expect(page.get_by_text("<b>Let it in</b>", exact=True)).to_be_visible()
    await page.click("#demo-confirm")
    signature = await page.evaluate("sent")
    assert Account.recover_message(encode_defunct(text=text), signature=signature) == owner


async def test_it_shows_typed_data_before_signing_it(page, owner):
    await ask(page, "eth_requestAccounts")
    assert await ask(page, "eth_signTypedData_v4", owner, json.dumps(note(137))) == {"code": -32602}

    start = "(params) => { window.sent = ask('eth_signTypedData_v4', params); }"
    await page.evaluate(start, [owner, json.dumps(note(31337))])
    await page.click("#demo-reject")
    assert await page.evaluate("sent") == {"code": 4001}

    await page.evaluate(start, [owner, json.dumps(note(31337))])
    await page.get_by_text("Message (Note)").click()
    await expect(page.get_by_text("<b>Hello</b>")).to_be_visible()
    await page.click("#demo-confirm")
    assert signer_of(note(31337), await page.evaluate("sent")) == owner
