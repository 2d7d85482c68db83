import pytest

from sandbox.services.controls import NAMES
from tests.sandbox.calls import ETHER, USDC, step

CHANGES = "userAutopoolBalanceChanges"


@pytest.fixture
def rows(ask):
    def query(entity, fields, **variables):
        body = {"query": f"{{ {entity} {{ {fields} }} }}", "variables": variables}
        return ask("subgraph", body).json()["data"][entity]

    return query


@pytest.mark.parametrize("name", NAMES)
def test_a_service_fails_on_demand_until_reset(chain, ask, name):
    body = None if name == "apr" else {"query": "{ tokenValueDayDatas { id } }"}
    usual = ask(name, body)
    chain.services.rubbish.add(name)
    nonsense = ask(name, body)
    chain.services.down.add(name)
    assert (nonsense.status_code, ask(name, body).status_code) == (200, 503)
    assert nonsense.json() != usual.json()
    assert chain.services.requests == [(name, body)] * 3
    chain.services.reset()
    assert chain.services.requests == []
    assert ask(name, body).json() == usual.json()


def test_yields_are_numbers_or_strings_and_a_pool_can_be_missing(chain, at, ask):
    usd, eth = ask("apr").json()["autopools"]
    assert (usd["id"], usd["baseApy"], usd["tvlUsd"]) == (at.usd_pool.lower(), 6.1, 1_043_700)
    assert (eth["baseApy"], eth["rewards"][0]["rewardApy"]) == ("3.4", 0.6)
    chain.services.apy[at.eth_pool] = 2
    del chain.services.apy[at.usd_pool]
    assert [pool["baseApy"] for pool in ask("apr").json()["autopools"]] == [2]


def test_history_follows_the_logs(chain, at, owner, rows, deposit, approve, multicall):
    chain.add_extra_reward(at.usd_rewarder)
    deposit(100 * USDC, stake=True)
    minted = chain.balance(at.usd_rewarder, owner)
    approve(at.usd_pool, ETHER)
    multicall(
        step("withdrawVaultToken", at.usd_pool, at.usd_rewarder, 2 * ETHER, False),
        step("redeem", at.usd_pool, at.lens, ETHER, 0),
    )
    chain.send(at.usd_pool, "transfer(address,uint256)", chain.stranger, ETHER, sender=owner)

    fields = "items { shareChange assetChange staked }"
    found = rows(CHANGES, fields, where={"walletAddress": owner.lower()}, orderBy="timestamp")
    assert [[tuple(item.values()) for item in row["items"]] for row in found] == [
        [(str(minted), str(100 * USDC), False), (str(-minted), "0", True)],
        [(str(2 * ETHER), "0", True), (str(-ETHER), str(-chain.balance(at.usdc, at.lens)), False)],
        [(str(-ETHER), "0", False)],
    ]
    assert rows(CHANGES, "id", where={"walletAddress": owner}) == []


def test_padded_history_needs_paging_and_sums_to_nothing(chain, owner, rows):
    chain.services.extra_history_rows = 1001
    asked = {"where": {"walletAddress": owner.lower()}, "orderBy": "timestamp", "first": 1000}
    first, second = (
        rows(CHANGES, "timestamp items { shareChange }", skip=skip, orderDirection="desc", **asked)
        for skip in (0, 1000)
    )
    assert (len(first), len(second)) == (1000, 1)
    assert int(first[0]["timestamp"]) > int(first[-1]["timestamp"]) > int(second[0]["timestamp"])
    assert sum(int(item["shareChange"]) for row in first + second for item in row["items"]) == 0


def test_a_page_that_is_too_long_is_refused(ask):
    asked = {"query": f"{{ {CHANGES} {{ id }} }}", "variables": {"first": 1001}}
    assert ask("subgraph", asked).json().keys() == {"errors"}


def test_day_data_ends_at_todays_prices(chain, at, rows):
    where = {"id_contains_nocase": at.usd_pool}
    fields = "timestamp nav totalSupply autopoolApy rewarderApy"
    days = rows("autopoolDayDatas", fields, where=where, orderBy="timestamp")
    prices = [int(day["nav"]) * ETHER // int(day["totalSupply"]) for day in days]
    assert len(set(prices)) == 90
    assert prices == sorted(prices)
    assert abs(prices[-1] - chain.call(at.usd_pool, "convertToAssets(uint256)", ETHER)) <= 1
    assert (days[-1]["autopoolApy"], days[-1]["rewarderApy"]) == ("61000", str(12 * 10**15))
    since = {"vault": at.usd_pool.lower(), "timestamp_gte": days[-7]["timestamp"]}
    assert len(rows("autopoolDayDatas", "id", where=since)) == 7

    newest = {"orderBy": "lastSnapshotTimestamp", "orderDirection": "desc", "first": 1}
    found = rows("tokenValueDayDatas", "priceInUsd", where={"token": at.weth.lower()}, **newest)
    assert found == [{"priceInUsd": str(3000 * 10**8)}]


@pytest.mark.parametrize(
    "body",
    [
        {"query": "{ holders { id } }"},
        {"query": "{ autopoolDayDatas { id } }", "variables": {"where": {"pool": "x"}}},
    ],
)
def test_a_bad_query_gets_errors(ask, body):
    reply = ask("subgraph", body)
    assert (reply.status_code, list(reply.json())) == (200, ["errors"])
