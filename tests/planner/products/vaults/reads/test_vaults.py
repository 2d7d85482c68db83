"""list_vaults and get_vault, with their sources up, down and talking nonsense."""

from decimal import Decimal

from planner.products.vaults.reads.detail import read_vault
from planner.venues.autopools import lens
from tests.planner.products.vaults.reads.stories import by_symbol, grow_over_a_week, reasons
from tests.support.proxy import rpc_error


async def test_vaults_come_open_first_and_then_by_apy(agent, chain):
    result = await agent.call("list_vaults")
    usd, eth, plain = result["vaults"]
    assert [usd["apy"][part] for part in ("total", "base", "rewards")] == ["7.3", "6.1", "1.2"]
    assert usd["fees"] == {"performance_percent": "10", "management_percent": "0.5"}
    assert (usd["tvl_usd"], eth["tvl_usd"], eth["apy"]["total"]) == ("1043700", "3131100000", "4")
    assert (plain["symbol"], plain["apy"], plain["fees"]) == ("sbVault", None, None)
    assert [gap["vault"] for gap in result["gaps"]] == [chain.addresses.vault]

    chain.services.apy[chain.addresses.eth_pool] = 12
    short = await agent.call("list_vaults", limit=1)
    assert (list(by_symbol(short["vaults"])), short["omitted"]) == (["sbETH"], 2)


async def test_one_absurd_apy_spoils_only_itself(agent, chain):
    for absurd in (1e30, float("nan"), -101):
        chain.services.apy[chain.addresses.eth_pool] = absurd
        result = await agent.call("list_vaults")
        vaults = by_symbol(result["vaults"])
        assert (vaults["sbETH"]["apy"], vaults["sbUSD"]["apy"]["total"]) == (None, "7.3")
        assert chain.addresses.eth_pool in [gap["vault"] for gap in result["gaps"]]


async def test_a_plain_vaults_apy_comes_from_older_blocks(start_agent, new_proxy, chain, tmp_path):
    grow_over_a_week(chain, 10)
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    detail = await agent.call("get_vault", chain=31337, vault="sbVault", days=7)
    assert abs(float(detail["apy"]["base"]) - (1.001 ** (365 / 7) - 1) * 100) < 0.01
    assert (detail["apy"]["rewards"], detail["destinations"], detail["gaps"]) == (None, None, [])
    assert detail["apy"]["source"] == "Trailing: the share price over the last 7 days"
    prices = [Decimal(day["share_price"]) for day in detail["history"]]
    assert prices[0] < prices[-1] == Decimal(detail["share_price"]["decimal"])

    def latest_only(params):
        old = params[1] != "latest"
        return rpc_error(-32000, "missing trie node") if old else proxy.forward("eth_call", params)

    proxy.overrides["eth_call"] = latest_only
    # What was read from older blocks is kept.
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    assert (await agent.call("get_vault", chain=31337, vault="sbVault"))["apy"] == detail["apy"]
    agent = await start_agent(
        WETINK_RPC_31337=proxy.url, WETINK_STATE_DIR=str(tmp_path / "new"), WETINK_DATABASE_URL=""
    )
    detail = await agent.call("get_vault", chain=31337, vault="sbVault")
    assert (detail["apy"], detail["history"], len(detail["gaps"])) == (None, None, 2)
    assert "old state" in reasons(detail)


async def test_a_pools_allocations_and_history(agent, chain):
    detail = await agent.call("get_vault", chain=31337, vault="sbUSD")
    assert [(d["exchange"], d["percent"]) for d in detail["destinations"]] == [
        ("morpho", "42"),
        ("curve", "31"),
        ("balancer", "21"),
        (None, "6"),
    ]
    tokens = [(each["name"], each["percent"]) for each in detail["tokens"]]
    assert tokens == [("USDC", "74"), ("DAI", "15.5"), ("GHO", "10.5")]
    held = sum(int(each["value"]["raw"]) for each in detail["destinations"])
    assert (held, detail["gaps"]) == (int(detail["total_assets"]["raw"]), [])
    today = detail["history"][-1]
    assert (today["share_price"], today["apy"]) == ("1.0437", "6.1")
    assert len(detail["history"]) == 14

    context = agent.tool_context.context
    dates = [day.date for day in (await read_vault(context, context.chain(31337), "sbETH")).history]
    assert (len(set(dates)), dates) == (90, sorted(dates))


async def test_each_source_that_fails_is_named_and_the_rest_answers(start_agent, new_proxy, chain):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    for fault in (chain.services.down, chain.services.rubbish):
        fault |= {"apr", "subgraph"}
        detail = await agent.call("get_vault", chain=31337, vault="sbUSD")
        assert (detail["apy"], detail["history"], len(detail["destinations"])) == (None, None, 4)
        assert "apr service" in reasons(detail)
        assert "subgraph service" in reasons(detail)
        fault.clear()

    def capped(params):
        heavy = params[0]["to"] == chain.addresses.lens
        return rpc_error(-32000, "out of gas") if heavy else proxy.forward("eth_call", params)

    proxy.overrides["eth_call"] = capped
    detail = await agent.call("get_vault", chain=31337, vault="sbUSD")
    assert (detail["fees"], detail["tokens"], detail["apy"]["total"]) == (None, None, "7.3")
    assert "more gas than a public node allows" in reasons(detail)


async def test_the_lens_names_are_cleaned(agent, chain):
    at = chain.addresses
    row = (at.dai, "x\u202ey", "z" * 500, 5_000, 0, [at.dai], ["D\nAI"])
    rows = "(address,string,string,uint256,uint256,address[],string[])[]"
    chain.send(at.lens, f"setExhibits(address,{rows})", at.usd_pool, [row])
    context = agent.tool_context.context
    asset = context.chain(31337).token(at.usdc).as_token()
    spread = await lens.pool_spread(context.node(31337), at.usd_pool, asset)
    place = spread.destinations[0]
    assert (place.exchange, len(place.name), spread.tokens[1].name) == ("xy", 40, "D AI")
