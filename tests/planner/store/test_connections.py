"""A connect link: sixteen bytes, ten minutes, and the first claim wins."""

import asyncio
from contextlib import closing

import pytest

from planner.errors import WetinkError
from planner.store.connections import Connections
from planner.store.database import Database
from planner.store.key_values import KeyValueStore
from planner.store.wallets import Wallets
from planner.values import ZERO_ADDRESS

ADDRESSES = [f"0x{number:040d}" for number in range(1, 9)]


@pytest.fixture
def database(tmp_path, database_url):
    with closing(Database(tmp_path, lambda: 0, database_url)) as database:
        yield database


@pytest.fixture
def memory(database):
    return KeyValueStore(database)


@pytest.fixture
def connections(database, memory):
    return Connections(database, Wallets(database))


async def test_the_first_of_many_claims_wins_and_may_be_repeated(connections, memory):
    nonce = (await connections.open()).nonce
    assert len(bytes.fromhex(nonce)) == 16
    claims = [connections.claim(nonce, address) for address in ADDRESSES]
    errors = await asyncio.gather(*claims, return_exceptions=True)

    assert [error.code for error in errors if error] == ["link_used"] * (len(ADDRESSES) - 1)
    winner = ADDRESSES[errors.index(None)]
    assert (await connections.get(nonce)).address == await memory.get("owner") == winner

    await connections.claim(nonce, winner)

    # An old link, posted again, must neither undo a later choice nor seem to.
    later = ADDRESSES[errors.index(None) - 1]
    await connections.link(later)
    with pytest.raises(WetinkError, match=later):
        await connections.claim(nonce, winner)
    assert (await connections.get(nonce)).address == await memory.get("owner") == later


async def test_one_claim_answers_every_open_link(connections, memory):
    nonces = [(await connections.open()).nonce for _ in ADDRESSES]
    waiting = asyncio.create_task(connections.wait(nonces[0], 60))
    claims = map(connections.claim, nonces[1:], ADDRESSES[1:])
    errors = await asyncio.gather(*claims, return_exceptions=True)
    assert [error.code for error in errors if error] == ["link_used"] * (len(errors) - 1)
    assert (await waiting).address == await memory.get("owner") == ADDRESSES[1 + errors.index(None)]


async def test_an_open_link_is_given_again_while_it_has_five_minutes(connections, database):
    first, *same = await asyncio.gather(*(connections.open_or_reuse() for _ in range(4)))
    database.clock = lambda: 299
    assert {*same, await connections.open_or_reuse()} == {first}
    database.clock = lambda: 300
    second = await connections.open_or_reuse()
    await connections.claim(first.nonce, ADDRESSES[0])
    assert len({first.nonce, second.nonce, (await connections.open_or_reuse()).nonce}) == 3


async def test_hosted_links_are_neither_shared_nor_answered_together(database):
    hosted = Connections(database, None)
    nonces = [(await hosted.open_or_reuse()).nonce for _ in range(2)]
    for nonce, address in zip(nonces, ADDRESSES, strict=False):
        await hosted.claim(nonce, address)
    assert [(await hosted.get(nonce)).address for nonce in nonces] == ADDRESSES[:2]


async def test_a_link_lasts_ten_minutes(connections, database, memory):
    nonce = (await connections.open()).nonce
    database.clock = lambda: 599
    assert (await connections.get(nonce)).outcome == "pending"
    database.clock = lambda: 600
    with pytest.raises(WetinkError, match="ten minutes"):
        await connections.claim(nonce, ADDRESSES[0])
    assert await memory.get("owner") is None
    await connections.link(ADDRESSES[0])
    assert (await connections.get(nonce)).outcome == "expired"


async def test_the_zero_address_does_not_use_a_link_up(connections):
    nonce = (await connections.open()).nonce
    with pytest.raises(WetinkError, match="zero address"):
        await connections.claim(nonce, ZERO_ADDRESS)
    assert (await connections.get(nonce)).outcome == "pending"
