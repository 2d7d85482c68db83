import pytest

from planner.chains.evm.probes import IMPLEMENTATION_SLOT
from planner.diagnosis.run import diagnose
from planner.venues.autopools import abi
from sandbox.world import start_sandbox
from tests.planner.diagnosis.conftest import having
from tests.support.proxy import rpc_error

ELSEWHERE = "0x" + "12" * 20
RPC = "RPC 1 127.0.0.1"


def refuse(_params):
    return rpc_error(-32601, "not here")


async def test_a_whole_sandbox_passes_every_check_until_a_domain_is_wrong(tmp_path):
    with start_sandbox(tmp_path) as sandbox:
        variables = {"WETINK_CONFIG": str(sandbox.config)}
        report = await diagnose(variables, lambda _line: None)
        assert [found for found in report.checks if found.status != "ok"] == []
        assert len(report.checks) >= 50

        domain = f"domain = {sandbox.chains[1].cctp.id},"
        sandbox.config.write_text(sandbox.config.read_text().replace(domain, "domain = 77,"))
        problems = having("problem", await diagnose(variables, lambda _line: None))
    assert problems["CCTP transmitter"].endswith("not 77.")
    assert "does not lead to" in problems["CCTP routes"]


async def test_a_lack_is_only_a_warning_while_another_url_stands_in(check, new_proxy, chain):
    poor = new_proxy()
    poor.overrides |= {"eth_getLogs": refuse, "eth_simulateV1": refuse}
    poor.overrides["eth_getTransactionReceipt"] = lambda _: None
    alone = await check(WETINK_RPC_31337=poor.url)
    assert having("problem", alone).keys() == {f"{RPC}: receipts", f"{RPC}: logs"}
    assert having("warning", alone).keys() == {f"{RPC}: simulation"}

    backed = await check(WETINK_RPC_31337=f"{poor.url},{chain.rpc_url}")
    assert backed.ok
    assert len(having("warning", backed)) == 3


async def test_without_a_node_or_multicall_no_address_passes(check, new_proxy):
    dead = new_proxy()
    dead.overrides["*"] = refuse
    no_node = await check(WETINK_RPC_31337=dead.url)
    no_multicall = await check(("[chain.31337]", f'[chain.31337]\nmulticall = "{ELSEWHERE}"'))
    for report, cause in ((no_node, f"{RPC}: chain id"), (no_multicall, "Multicall3")):
        assert having("problem", report).keys() == {cause}
        assert {"token USDC", "pool sbUSD", "Autopools router"} <= having("skipped", report).keys()
        assert "API apr" in having("ok", report)


async def test_wrong_addresses_and_apis_are_each_named(check, chain, world):
    at = chain.addresses
    chain.send(at.pool_registry, "removeVault(address)", at.eth_pool)
    chain.send(at.price_feed, "setUpdatedAt(uint256)", 1)
    world.services.lie = "swapper"
    report = await check(
        ('decimals = 18, peg = "usd"', 'decimals = 6, peg = "usd"'),
        ('"sbUSD"', '"myUSD"'),
        (at.vault, at.dai),
        (at.lens, ELSEWHERE),
        (world.services.url("apr", 31337), world.services.url("apr", 31337) + "/gone"),
    )
    expected = {
        "token DAI": "has 18 decimals, not 6",
        "price feed": "hours ago",
        "pool sbETH": "is not in the pool registry",
        "vault sbVault": "does not answer asset()",
        "Autopools Lens": "has no code",
        "API swap_quote": "the registry does not approve",
        "API apr": "answered HTTP 404",
    }
    problems = having("problem", report)
    assert problems.keys() == expected.keys()
    assert [name for name, words in expected.items() if words not in problems[name]] == []
    assert 'calls itself "sbUSD"' in having("warning", report)["pool myUSD"]


@pytest.mark.parametrize("kind", ["plain", "clone", "upgradeable"])
async def test_the_routers_functions_are_found_behind_a_proxy_too(check, chain, kind):
    router = holder = chain.addresses.router
    code = chain.rpc("eth_getCode", router, "latest")
    if kind != "plain":
        holder = ELSEWHERE
        target = f"73{holder[2:]}" if kind == "clone" else f"7f{IMPLEMENTATION_SLOT:064x}54"
        jump = f"60{0x16 + len(target) // 2:02x}"
        proxy = f"0x363d3d373d3d3d363d{target}5af43d82803e903d91{jump}57fd5bf3"
        chain.rpc("anvil_setCode", holder, code)
        chain.rpc("anvil_setCode", router, proxy)
    if kind == "upgradeable":
        chain.rpc("anvil_setStorageAt", router, hex(IMPLEMENTATION_SLOT), "0x" + "00" * 32)
        assert "cannot be followed" in having("warning", await check())["Autopools router"]
        word = "0x" + holder[2:].rjust(64, "0")
        chain.rpc("anvil_setStorageAt", router, hex(IMPLEMENTATION_SLOT), word)
    assert "Autopools router" in having("ok", await check())

    chain.rpc("anvil_setCode", holder, code.replace(abi.SWEEP.selector.hex(), "deadbeef"))
    assert having("problem", await check())["Autopools router"].endswith("lacks sweepToken.")
