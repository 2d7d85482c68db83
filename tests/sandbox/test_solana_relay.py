"""The Solana demo wallet's key is public, so what it signs may go only to the sandbox."""

from base64 import b64encode

import pytest
from fastapi import FastAPI
from httpx import ASGITransport, AsyncClient
from solders.system_program import TransferParams, transfer

from sandbox.solana.addresses import key, named
from sandbox.solana.chain import SOL
from sandbox.wallet import solana_wallet_router


@pytest.mark.parametrize("is_sandbox", [True, False])
async def test_it_sends_only_to_the_sandboxs_own_chain(solana, solana_wallet, is_sandbox):
    if not is_sandbox:
        solana.node.genesis = named("another chain")
    friend, app = named("friend"), FastAPI()
    app.include_router(solana_wallet_router(solana.rpc_url))
    paying = TransferParams(from_pubkey=solana_wallet.key, to_pubkey=key(friend), lamports=SOL)
    signed = solana_wallet.sign(solana_wallet.unsigned(transfer(paying)))
    async with AsyncClient(transport=ASGITransport(app), base_url="http://127.0.0.1") as http:
        answer = await http.post(
            "/sandbox/solana", json={"transaction": b64encode(signed).decode()}
        )
    assert (answer.status_code, solana.balance(friend)) == ((200, SOL) if is_sandbox else (403, 0))
