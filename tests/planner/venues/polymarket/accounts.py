"""An account on the stand-in Polymarket, made with no plan: for the tests that only read it."""

import asyncio
import json

from planner.chains.evm.abi.typed_data import TypedData, fields
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.clob import Clob
from planner.venues.polymarket.api.credentials import sign_in_message
from sandbox.polymarket.markets import units

ORDER = fields(
    "uint256 salt,address maker,address signer,uint256 tokenId,uint256 makerAmount,"
    "uint256 takerAmount,uint8 side,uint8 signatureType,uint256 timestamp,bytes32 metadata,"
    "bytes32 builder"
)
ZERO = "0x" + "00" * 32


def signed(chain, message):
    return chain.rpc("eth_signTypedData_v4", chain.owner, message.as_json())


async def sign_in(agent, chain):
    submitter, node = polymarket(agent.tool_context.context)
    credential_store = submitter.credential_store(node, chain.owner)
    message = sign_in_message(chain.chain_id, chain.owner, await credential_store.clock.now(node))
    await credential_store.sign_in(message, signed(chain, message))
    await credential_store.builder_key(await credential_store.get())
    return await Clob.of(credential_store)


async def buy(clob, levers, safe, slug, shares, price):
    """A limit order for Yes, from a Safe."""
    chain, market = levers.chain, levers.markets[slug]
    exchange, version = levers.at.exchange_of(market), "3" if market.version == "v2" else "2"
    chain.rpc("anvil_impersonateAccount", safe)
    chain.rpc("anvil_setBalance", safe, hex(10**18))
    await asyncio.to_thread(
        chain.send, levers.at.pusd, "approve(address,uint256)", exchange, 2**256 - 1, sender=safe
    )
    order = {
        "salt": len(levers.orders),
        "maker": safe,
        "signer": chain.owner,
        "tokenId": str(market.token_ids[0]),
        "makerAmount": str(shares * units(price)),
        "takerAmount": str(units(shares)),
        "side": 0,
        "signatureType": 2,
        "timestamp": str(chain.now() * 1000),
        "metadata": ZERO,
        "builder": ZERO,
    }
    domain = {"name": "Polymarket CTF Exchange", "version": version, "chainId": chain.chain_id}
    domain["verifyingContract"] = exchange
    message = TypedData(domain=domain, structs={"Order": ORDER}, primary="Order", message=order)
    posted = order | {"side": "BUY", "expiration": "0", "signature": signed(chain, message)}
    body = {"order": posted, "owner": clob.credentials.clob.key, "orderType": "GTC"}
    reply = await clob.send("POST", "/order", body | {"deferExec": False})
    assert reply.is_success, reply.text
    return reply.json()["orderID"]


async def busy_account(agent, levers):
    """A gain, a loss, a win, a lost bet, and an order that is partly filled."""
    safe = levers.deploy_safe(levers.chain.owner)
    levers.give_cash(safe, 200)
    clob = await sign_in(agent, levers.chain)
    await buy(clob, levers, safe, "comet", 200, "0.125")
    resting = await buy(clob, levers, safe, "rain", 100, "0.45")
    levers.fill(resting, 40)
    levers.give_shares(safe, "frost", "Yes", 30)
    levers.give_shares(safe, "frost", "No", 8)
    return safe, resting


def leaks(levers, shown):
    text = shown if isinstance(shown, str) else json.dumps(shown)
    secrets = [part for it in levers.credentials for part in (it.key, it.secret, it.passphrase)]
    assert secrets
    return [secret for secret in secrets if secret in text]
