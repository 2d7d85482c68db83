"""A wallet is in one account, which it joins by its own signature and one from inside."""

import asyncio

import pytest
from eth_account import Account
from eth_account.messages import defunct_hash_message
from eth_utils import to_hex

from planner.errors import WetinkError
from planner.store.connections import NONCE_SECONDS
from tests.planner.policy.receivers.stories import Console, SigningSafe, by_key
from tests.support.accounts.sending import sign_hash
from tests.support.members import Key, code
from tests.support.oauth import App
from webapp.oauth.routes import add_oauth

JOIN, MESSAGE = "/api/connect/join", "/api/connect/message"


class SafeWallet(SigningSafe):
    chain_id, signers = 31337, 2

    def sign_text(self, text):
        wrapped = self._handler.read("getMessageHash", defunct_hash_message(text=text))
        return to_hex(b"".join(sign_hash(key, wrapped) for key in self._keys[: self.signers]))


async def test_a_wallet_joins_and_then_signs_in_and_drafts(site, ann_s, bob_s):
    ann = await site.member(ann_s)
    assert (await ann.refused("wallet_connect"))["code"] == "invalid_argument"
    assert (await ann.refused("wallet_connect", name="Main"))["code"] == "wallet_exists"
    nonce = await ann.nonce("Ledger")
    new = {"address": bob_s.address.lower(), "chain_id": 31337}
    lines = (await ann.post(MESSAGE, nonce=nonce, new=new)).json()["text"].split("\n")
    assert lines[:2] == [
        f"{ann.origin} wants you to sign in with your Ethereum account:",
        bob_s.address,
    ]
    assert (ann.address in lines[3], f"Nonce: {nonce}" in lines) == (True, True)

    body = await ann.signed(nonce, bob_s)
    assert await ann.wallets() == {"main": ann.address}
    assert (await ann.post(JOIN, **body)).json()["outcome"] == "connected"
    linked = await ann.call("wallet_await_connection", nonce=nonce)
    assert (linked["owner"], linked["wallet"]) == (bob_s.address, "Ledger")
    assert (await site.member(bob_s)).account == ann.account
    plan = await ann.deposit(wallet="ledger")
    assert (plan["owner"], plan["wallet"]) == (bob_s.address, "Ledger")

    assert (await ann.console("remove-wallet", wallet="Ledger")).is_success
    assert code(await ann.post(JOIN, **body)) == "link_used"
    assert code(await ann.console("remove-wallet", wallet="main")) == "last_wallet"
    alone = await site.member(bob_s)
    assert alone.account != ann.account
    assert (await alone.call("list_plans"))["plans"] == []


async def test_a_removed_wallet_keeps_no_way_in(site, ann_s):
    ann, lost = await site.member(ann_s), Key()
    await add_oauth(site.app, site.context, ann.origin)
    await ann.join(lost, "Phone")
    thief = await site.member(lost)
    app = await App(thief.http, ann.origin).register()
    tokens = await app.tokens(lost.address, lost.sign_text)
    links = [(await thief.call("wallet_status"))["console_url"], (await thief.deposit())["url"]]
    assert (await thief.console("waiting")).is_success

    # It signed in, but with the wallet that goes.
    old = thief.key
    assert (await thief.console("remove-wallet", wallet="Phone")).json() == {"key": None}
    assert (await ann.console("waiting")).is_success
    assert code(await thief.post("/api/console/waiting", key=old)) == "no_access"
    for link in links:
        entered = await thief.post("/api/console/enter", token=link.partition("#")[2])
        assert code(entered) == "unknown_link"
    assert (await ann.join(lost, "Found again")).is_success
    assert (await app.refresh(tokens)).json()["error"] == "invalid_grant"


async def test_a_revoked_signing_link_gets_no_console_by_a_test_payment(site, ann_s):
    ann, payee = await site.member(ann_s), Key().address
    plan = await ann.call("prepare_send", chain=31337, token="USDC", amount="1000", receiver=payee)
    assert (await ann.console("revoke-access")).is_success
    site.clock.ahead += 5
    asking = {"token": plan["url"].partition("#")[2], "address": payee}
    trial = (await ann.post("/api/sign/test-payment", **asking)).json()["token"]
    assert (await ann.post("/api/sign/view", token=trial)).is_success
    assert code(await ann.post("/api/console/enter", token=trial)) == "unknown_link"


async def test_a_token_and_its_console_save_no_receiver(site, ann_s):
    agent, payee, own = await site.member(ann_s), Key(), Account.create()
    await agent.enter()
    console = Console(agent.http, agent.origin, agent.key)
    request = await console.ask(agent.address, "Exchange", payee.address)
    signature = by_key(own)(request)
    handed_in = await agent.console(
        "receivers/signed", ticket=request["ticket"], signature=signature
    )
    assert code(handed_in) == "bad_signature"
    asking = {"label": "Exchange", "address": payee.address, "chain_id": 31337}
    asking |= {"wallet": own.address, "wallet_chain_id": 31337}
    assert code(await agent.console("receivers/ask-to-save", **asking)) == "unknown_wallet"
    assert (await agent.call("wallet_status"))["receivers"] == []


async def test_one_signature_is_not_enough_for_either_side(site, ann_s):
    ann, eve = await site.member(ann_s), await site.member(Key())
    # A misled agent hands its link to a stranger, who has every wallet but Ann's.
    nonce, planted = await ann.nonce("Spare"), Key()
    assert code(await ann.post("/api/connect/share", nonce=nonce, address=planted.address)) == (
        "no_access"
    )
    for approver in (planted, eve.wallet):
        assert code(await eve.signed(nonce, planted, approver)) == "wrong_wallet"
    forged = await eve.signed(nonce, planted, Key(address=ann.address))
    assert code(await eve.post(JOIN, **forged)) == "bad_signature"

    # Someone follows a link to Eve's account and signs. That leaves nothing for Eve to approve.
    nonce, misled = await eve.nonce("Theirs"), Key()
    assert code(await ann.signed(nonce, misled)) == "wrong_wallet"
    assert code(await eve.signed(nonce, Key(address=misled.address))) == "bad_signature"
    assert [len(await it.wallets()) for it in (ann, eve)] == [1, 1]


async def test_signatures_hold_for_one_link_one_wallet_and_ten_minutes(site, ann_s):
    ann, first, second = await site.member(ann_s), Key(), Key()
    nonce = await ann.nonce("One")
    body, other = await ann.signed(nonce, first), await ann.signed(nonce, second)
    for changed in ({"nonce": await ann.nonce("Two")}, {"new": other["new"]}):
        assert code(await ann.post(JOIN, **body | changed)) == "bad_signature"
    assert code(await ann.signed(nonce, ann_s)) == "wallet_exists"
    site.clock.ahead += NONCE_SECONDS
    assert code(await ann.post(JOIN, **body)) == "link_expired"
    assert list(await ann.wallets()) == ["main"]


async def test_two_nodes_at_once_put_a_wallet_in_one_account(open_site, database_url):
    sites = [await open_site(WETINK_DATABASE_URL=database_url or "") for _ in range(2)]
    newcomer, wanted = Key(), Key()
    signing_in = (it.context.accounts.sign_in(newcomer.address, None) for it in sites * 4)
    assert len(set(await asyncio.gather(*signing_in))) == 1

    members = [await it.member(Key()) for it in sites]
    bodies = [await it.signed(await it.nonce("Shared"), wanted) for it in members]
    joins = (it.post(JOIN, **body) for it, body in zip(members, bodies, strict=True))
    answers = await asyncio.gather(*joins)
    assert [code(it) for it in answers if not it.is_success] == ["wallet_taken"]
    assert sorted([len(await it.wallets()) for it in members]) == [1, 2]
    assert code(await members[0].join(newcomer, "Taken")) == "wallet_taken"


async def test_a_contract_wallet_counts_only_on_the_chain_where_it_signed(site, ann_s, chain):
    ann, safe = await site.member(ann_s), SafeWallet(chain)
    safe.signers = 1
    assert code(await ann.join(safe, "Safe")) == "bad_signature"
    safe.signers = 2
    assert (await ann.join(safe, "Safe")).is_success
    assert (await ann.join(Key(), "By the Safe", member=safe)).is_success
    assert await site.context.accounts.sign_in(safe.address, 31337) == ann.account
    for elsewhere in (1, None):
        with pytest.raises(WetinkError, match="by signing on chain 31337"):
            await site.context.accounts.sign_in(safe.address, elsewhere)


async def test_solana_joins_and_starknet_is_refused(site, ann_s, solana, solana_wallet, starknet):
    ann = await site.member(ann_s)
    solana_wallet.chain_id = 1
    solana_wallet.sign_text = lambda text: to_hex(bytes(solana_wallet.sign_message(text + " ")))
    assert code(await ann.join(solana_wallet, "solana")) == "bad_signature"
    solana_wallet.sign_text = lambda text: to_hex(bytes(solana_wallet.sign_message(text)))
    assert (await ann.join(solana_wallet, "solana")).is_success
    assert code(await ann.join(Key(), "Other", member=solana_wallet)) == "wrong_wallet"
    assert code(await ann.console("remove-wallet", wallet="main")) == "last_wallet"

    assert (await ann.refused("wallet_connect", name="starknet"))["code"] == "chain_not_supported"
    assert code(await ann.join(Key(address="0x04" + "ab" * 31), "Cairo")) == "chain_not_supported"
