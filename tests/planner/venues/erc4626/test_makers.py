"""Yields, history and lists from the makers' APIs: up, changed, down and talking nonsense."""

import httpx
import pytest

from planner.diagnosis.run import diagnose
from planner.products.vaults.reads.listing import read_yields
from planner.products.vaults.reads.scan import survey
from sandbox.services.makers import MakersVault
from tests.planner.products.vaults.reads.stories import by_symbol, reasons
from tests.planner.venues.autopools.envelopes import levels
from tests.planner.venues.erc4626.makers import listing, makers_vault
from tests.support.proxy import rpc_error

DAY = 86_400
PRICES = [1.04, 1.0401, 1.0402]


@pytest.fixture
def vaults(chain):
    return [
        makers_vault(chain, design, apy=apy, prices=PRICES, places={place: 3 * 10**24}, idle=10**24)
        for design, apy, place in (
            ("morpho_v1", 0.0512, "wstETH"),
            ("morpho_v2", 0.047, "MetaMorpho"),
            ("yearn", 0.0388, "Lender"),
        )
    ]


@pytest.fixture
def proxy(new_proxy):
    return new_proxy()


@pytest.fixture
async def saver(start_agent, world, tmp_path, vaults, proxy):
    config = listing(world, tmp_path, *vaults)
    return await start_agent(WETINK_CONFIG=config, WETINK_RPC_31337=proxy.url)


def asked_of_makers(chain):
    return [each for each in chain.services.requests if each[0] in ("morpho", "yearn")]


def lose_old_state(proxy):
    def latest_only(params):
        old = params[1] != "latest"
        return rpc_error(-32000, "missing trie node") if old else proxy.forward("eth_call", params)

    proxy.overrides["eth_call"] = latest_only


def pass_days(agent, chain, days):
    agent.clock.ahead += days * DAY
    chain.rpc("evm_increaseTime", days * DAY)
    chain.rpc("evm_mine")


async def test_each_makers_api_gives_yield_history_and_allocation(saver, chain):
    for symbol, apy, maker, place, fees in (
        ("morphov1", "5.12", "Morpho", "Lent against wstETH", ["15", "0"]),
        ("morphov2", "4.7", "Morpho", "Another Morpho vault", ["10", "1"]),
        ("yearn", "3.88", "Yearn", "Lender", ["10", "0.25"]),
    ):
        detail = await saver.call("get_vault", chain=31337, vault=symbol)
        assert (detail["apy"]["total"], detail["gaps"]) == (apy, [])
        assert detail["apy"]["source"].startswith(f"{maker}'s API")
        assert list(detail["fees"].values()) == fees
        assert [day["share_price"] for day in detail["history"]] == ["1.04", "1.0401", "1.0402"]
        assert [
            (it["name"], it["value"]["raw"], it["percent"]) for it in detail["destinations"]
        ] == [
            (place, str(3 * 10**24), "75"),
            ("Idle", str(10**24), "25"),
        ]
        assert f"The history is from {maker}'s API." in detail["notes"]
    assert chain.addresses.vault.lower() not in str(asked_of_makers(chain))


async def test_samples_serve_the_rest_and_yields_then_ask_no_node(saver, chain, proxy, vaults):
    lose_old_state(proxy)
    assert by_symbol((await saver.call("list_vaults"))["vaults"])["sbVault"]["apy"] is None
    for days in (3, 4):
        chain.move_price(chain.addresses.vault, 5)
        pass_days(saver, chain, days)
        await saver.call("list_vaults")
    detail = await saver.call("get_vault", chain=31337, vault="sbVault")
    assert float(detail["apy"]["total"]) == pytest.approx((1.0005 ** (730 / 7) - 1) * 100, abs=0.01)
    assert detail["apy"]["source"] == "Trailing: the share price over the last 7 days"
    assert (len(detail["history"]), detail["gaps"]) == (3, [])
    assert "The history is from Wetink's own readings of the chain." in detail["notes"]

    context = saver.tool_context.context
    seen = await survey(context, [context.chain(31337)])
    before = len(proxy.seen), len(asked_of_makers(chain))
    yields, gaps = await read_yields(context, seen.found)
    assert (len(yields), gaps) == (6, [])
    assert (len(proxy.seen), len(asked_of_makers(chain))) == before

    chain.services.down.add("morpho")
    saver.clock.ahead += 301
    result = await saver.call("list_vaults")
    assert by_symbol(result["vaults"])["morphov1"]["apy"]["source"].startswith("Trailing")
    assert {gap["vault"] for gap in result["gaps"]} == {vaults[0].address, vaults[1].address}
    assert "from the share price alone. The morpho service" in reasons(result)


async def test_an_api_that_is_down_or_talks_nonsense_is_named(saver, chain):
    for fault in (chain.services.down, chain.services.rubbish):
        fault |= {"morpho", "yearn"}
        for symbol, service in (("morphov1", "morpho"), ("morphov2", "morpho"), ("yearn", "yearn")):
            detail = await saver.call("get_vault", chain=31337, vault=symbol)
            assert (detail["apy"], detail["history"], detail["destinations"]) == (None, None, None)
            assert [f"{service} service" in gap["reason"] for gap in detail["gaps"]] == [True] * 3
            warnings = detail["risk"]["makers_warnings"]
            assert (warnings["value"], f"{service} service" in warnings["reason"]) == (None, True)
            assert detail["risk"]["controllers"]["source"] == "the chain"
        missing = reasons(await saver.call("list_vaults", unlisted=True))
        assert missing.count("Unlisted vaults may be missing") == 2
        fault.clear()
        saver.clock.ahead += 16
    assert (await saver.call("get_vault", chain=31337, vault="yearn"))["gaps"] == []


async def test_a_removed_field_or_an_absurd_figure_costs_only_itself(saver, chain, vaults):
    chain.services.removed_fields |= {"netApyExcludingRewards", "warnings", "underlying"}
    vaults[1].apy, vaults[2].apy = 1e30, float("nan")
    vaults[0].prices = [1.04, -1, "soon", None, 1e99, 1.0402]
    detail = await saver.call("get_vault", chain=31337, vault="morphov1")
    assert (detail["apy"]["total"], "recent average" in detail["apy"]["source"]) == ("5.12", True)
    assert [day["share_price"] for day in detail["history"]] == ["1.04", "1.0402"]
    unknown = {"value": None, "reason": "Morpho's API does not give it."}
    assert (detail["risk"]["makers_warnings"], detail["risk"]["age"]["value"]["days"]) == (
        unknown,
        400,
    )
    assert reasons(await saver.call("list_vaults")).count("has no usable rate") == 2


async def test_the_makers_other_vaults_are_shown_and_take_no_deposit(agent, chain):
    usdc = chain.addresses.usdc
    big = makers_vault(chain, "morpho_v2", "bi\u202eg\n", usd=9e9, warnings=[("a_b", "RED")])
    for design, number, asset, listed in (
        *(("morpho_v1", number, usdc, True) for number in range(1, 131)),
        ("morpho_v1", 200, usdc, False),
        ("yearn", 201, usdc, False),
        ("yearn", 202, usdc, True),
        ("yearn", 203, chain.stranger, True),
        ("yearn", int(chain.addresses.vault, 16), usdc, True),
    ):
        entry = MakersVault(design, 31337, f"0x{number:040x}", "v", asset, listed=listed)
        chain.services.makers.append(entry)
    assert "unlisted" not in await agent.call("list_vaults")
    assert asked_of_makers(chain) == []

    result = await agent.call("list_vaults", unlisted=True, asset="usdc", limit=5)
    first, *_ = result["unlisted"]["vaults"]
    assert (first["symbol"], first["address"], first["status"]) == ("big", big.address, "unlisted")
    assert (first["tvl_usd"], first["warnings"]) == (
        "9000000000",
        [{"level": "red", "text": "a b"}],
    )
    assert (result["unlisted"]["omitted"], len(result["vaults"])) == (127, 2)
    assert "wetink vaults add" in result["unlisted"]["note"]
    other = await agent.call("list_vaults", unlisted=True, asset=chain.stranger)
    assert [each["asset"] for each in other["unlisted"]["vaults"]] == [chain.stranger]

    plan = await agent.deposit("10", vault=big.address)
    assert levels(plan)["vault_unlisted"] == "halt"


async def test_check_probes_both_apis(chain, environment):
    chain.services.removed_fields.add("creationTimestamp")
    chain.services.rubbish.add("yearn")
    report = await diagnose(environment | {"WETINK_VENUES": "erc4626"}, lambda _line: None)
    found = {each.name: each for each in report.checks}
    assert (found["API morpho"].status, found["API yearn"].status) == ("warning", "problem")
    assert "creationTimestamp" in found["API morpho"].detail


def test_the_stand_in_refuses_a_whole_query_for_one_field(chain):
    def post(query):
        url = chain.services.url("morpho", 31337)
        return httpx.post(url, json={"query": query}, trust_env=False).json()

    assert post("{ vaults { items { address } } }") == {"data": {"vaults": {"items": []}}}
    for wrong in ("items { address whitelisted }", "items { asset }", "items { netApy }"):
        assert post(f"{{ vaults {{ {wrong} }} }}").keys() == {"errors"}
