import tomllib
from dataclasses import astuple

import httpx
import pytest

from sandbox.abi import calldata
from sandbox.chain import MULTICALL3
from sandbox.world import start_sandbox

ETHER = 10**18


def test_the_owner_has_play_money_and_no_history(sandbox, owner):
    for chain in sandbox.chains:
        at = chain.addresses
        assert len({owner, chain.deployer, chain.stranger}) == 3
        assert chain.rpc("eth_getBalance", owner, "latest") == hex(100 * ETHER)
        assert chain.rpc("eth_getTransactionCount", owner, "latest") == "0x0"
        held = [chain.balance(token, owner) for token in (at.usdc, at.dai, at.weth, at.usd_pool)]
        assert held == [10_000 * 10**6, 10_000 * ETHER, 10 * ETHER, 0]


def test_the_chains_share_no_contract_address(sandbox):
    first, second = (set(astuple(chain.addresses)) for chain in sandbox.chains)
    assert first.isdisjoint(second)


def test_the_config_describes_the_chain_until_it_stops(tmp_path):
    folder = tmp_path / 'it\'s \N{MONEY BAG} "odd" \\'
    with start_sandbox(folder, chain_ids=(31338,), markets=False) as sandbox:
        [chain] = sandbox.chains

    at = chain.addresses
    dollar = {"decimals": 6, "peg": "usd"}
    usdc, dai = ({"address": it, "usd_feed": chain.feeds.of[it]} for it in (at.usdc, at.dai))
    assert tomllib.loads(sandbox.config.read_text("utf-8")) == {
        "mode": "write",
        "state_dir": str(folder / "state"),
        "port": 0,
        "chains": [31338],
        "chain": {
            "31338": {
                "name": "Sandbox 2",
                "rpc": [chain.rpc_url],
                "stale_seconds": 3600,
                "tokens": [
                    {"symbol": "USDC", **usdc, **dollar, "usdc": "native"},
                    {"symbol": "WETH", "address": at.weth, "decimals": 18, "peg": "native"},
                    {"symbol": "DAI", **dai, "decimals": 18, "peg": "usd"},
                    {"symbol": "USDC.e", "address": at.bridged_usdc, **dollar, "usdc": "bridged"},
                ],
                "vaults": [
                    {"venue": "autopools", "symbol": "sbUSD", "address": at.usd_pool},
                    {"venue": "autopools", "symbol": "sbETH", "address": at.eth_pool},
                    {"venue": "erc4626", "symbol": "sbVault", "address": at.vault},
                ],
                "cctp": {"domain": 3, "standard_seconds": 20, "fast_seconds": 8},
                "contracts": {
                    "autopools_registry": at.system_registry,
                    "autopools_lens": at.lens,
                    "native_usd_feed": at.price_feed,
                    "sequencer_feed": chain.feeds.sequencer,
                    "uniswap_router": chain.uniswap.router,
                    "uniswap_quoter": chain.uniswap.quoter,
                    "uniswap_factory": chain.uniswap.factory,
                    "uniswap_multicall": chain.uniswap.multicall,
                    "cctp_messenger": at.messenger,
                    "cctp_transmitter": at.transmitter,
                },
                "services": {
                    name: f"{sandbox.services.origin}/31338/{name}"
                    for name in (
                        "swap_quote",
                        "swap_routes",
                        "apr",
                        "subgraph",
                        "attestation",
                        "morpho",
                        "yearn",
                        "coin_prices",
                    )
                },
            }
        },
    }
    for url in (chain.rpc_url, sandbox.services.origin):
        with pytest.raises(httpx.ConnectError):
            httpx.post(url, trust_env=False)


@pytest.mark.parametrize("chain_ids", [(), (1,), (31337, 8453), (31337, 31337)])
def test_only_sandbox_chain_ids_start(tmp_path, chain_ids):
    with pytest.raises(ValueError, match="distinct chain ids"), start_sandbox(tmp_path, chain_ids):
        pass


@pytest.mark.parametrize("bps", [150, -150])
@pytest.mark.parametrize("name", ["usd_pool", "eth_pool", "vault"])
def test_the_price_moves_by_basis_points(chain, name, bps):
    pool = getattr(chain.addresses, name)
    one_share = 10 ** chain.call(pool, "decimals()")
    before = chain.call(pool, "convertToAssets(uint256)", one_share)
    chain.move_price(pool, bps)
    after = chain.call(pool, "convertToAssets(uint256)", one_share)
    assert abs(after - before * (10_000 + bps) // 10_000) <= 2


def test_a_new_pool_is_seeded_and_registered(chain):
    at = chain.addresses
    pool, rewarder = chain.add_pool(chain.deploy("Token", "Eight", "EIGHT", 8), "sbEIGHT")

    listed = chain.call(at.pool_registry, "listVaults()", returns="address[]")
    assert listed == (at.usd_pool, at.eth_pool, pool)
    assert chain.call(pool, "rewarder()", returns="address") == rewarder
    assert 10**8 < chain.call(pool, "convertToAssets(uint256)", ETHER) < 2 * 10**8
    chain.send(at.pool_registry, "removeVault(address)", pool)
    assert chain.call(at.pool_registry, "isVault(address)", pool, returns="bool") is False


def test_multicall3_carries_a_preview_and_a_failure(chain):
    pool = chain.addresses.usd_pool
    calls = [
        (pool, True, calldata("previewRedeem(uint256)", ETHER)),
        (pool, True, calldata("noSuchFunction()")),
    ]
    results = chain.call(
        MULTICALL3, "aggregate3((address,bool,bytes)[])", calls, returns="(bool,bytes)[]"
    )
    previewed = chain.call(pool, "previewRedeem(uint256)", ETHER)
    assert results == ((True, previewed.to_bytes(32)), (False, b""))
