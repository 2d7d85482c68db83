"""The Wetink config file that describes a running sandbox."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from planner import registry
from sandbox.chain import USDC_DECIMALS, LocalChain
from sandbox.polymarket.state import SERVICES, State
from sandbox.services import coin_prices
from sandbox.services.controls import ATTESTATION, MORPHO, NAMES, YEARN

if TYPE_CHECKING:
    from sandbox.solana.chain import LocalSolana

# anvil mines only when it is sent something.
STALE_SECONDS = 60 * 60


def write_config(folder: Path, chains: Sequence[LocalChain], markets: State | None) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    header = f"""\
mode = "write"
state_dir = {_toml_string(str(folder.absolute() / "state"))}
port = 0
chains = {[chain.chain_id for chain in chains]}
"""
    path = folder / "config.toml"
    tables = [_chain_table(chain, markets) for chain in chains]
    path.write_text("\n".join([header, *tables]), "utf-8")
    return path


def add_solana(
    config: Path, beside: LocalChain, solana: "LocalSolana", pnl_url: str | None = None
) -> None:
    """Switch Solana on in a sandbox's config, and with `pnl_url` the PNL venue too."""
    services = {coin_prices.NAME: beside.services.url(coin_prices.NAME, beside.chain_id)}
    # Prices must keep up with a chain whose clock is put forward.
    beside.services.sol_clock = solana.now
    venues = ""
    if pnl_url and "pnl" in registry.BUILT_IN:
        services["pnl"] = pnl_url
        usual = [name for name in registry.BUILT_IN if name not in registry.opt_in_names()]
        venues = f"\nvenues = {json.dumps([*usual, 'pnl'])}"
    text = config.read_text("utf-8")
    text = re.sub(r"(?m)^(chains = \[.*)\]$", rf'\1, "solana"]{venues}', text, count=1)
    table = f"""\
[chain.solana]
name = "Solana sandbox"
rpc = [{_toml_string(solana.rpc_url)}]
network = "solana:localnet"
genesis = "{solana.node.genesis}"
services = {_inline_table(**services)}
"""
    # First, so that what a test appends still belongs to the last EVM chain.
    config.write_text(text.replace("\n[chain.", f"\n{table}\n[chain.", 1), "utf-8")


def add_starknet(config: Path, beside: LocalChain, rpc_url: str) -> None:
    """Switch Starknet on in a sandbox's config."""
    text = re.sub(
        r"(?m)^(chains = \[.*)\]$", r'\1, "starknet"]', config.read_text("utf-8"), count=1
    )
    table = f"""\
[chain.starknet]
name = "Starknet sandbox"
rpc = [{_toml_string(rpc_url)}]
network = "starknet:localnet"
services = {_inline_table(attestation=beside.services.url(ATTESTATION, beside.chain_id))}
"""
    config.write_text(text.replace("\n[chain.", f"\n{table}\n[chain.", 1), "utf-8")


def _chain_table(chain: LocalChain, markets: State | None) -> str:
    at = chain.addresses
    market_contracts, market_services = {}, {}
    if markets and markets.chain is chain:
        market_contracts = {f"polymarket_{name}": to for name, to in asdict(markets.at).items()}
        market_services = {f"polymarket_{name}": markets.url(name) for name in SERVICES}
        market_services["polymarket_stream"] = markets.stream_url
    contracts = _inline_table(
        autopools_registry=at.system_registry,
        autopools_lens=at.lens,
        native_usd_feed=at.price_feed,
        sequencer_feed=chain.feeds.sequencer,
        uniswap_router=chain.uniswap.router,
        uniswap_quoter=chain.uniswap.quoter,
        uniswap_factory=chain.uniswap.factory,
        uniswap_multicall=chain.uniswap.multicall,
        cctp_messenger=at.messenger,
        cctp_transmitter=at.transmitter,
        **market_contracts,
    )
    names = (*NAMES, ATTESTATION, MORPHO, YEARN, coin_prices.NAME)
    services = _inline_table(
        **{name: chain.services.url(name, chain.chain_id) for name in names},
        **market_services,
    )
    dollar = f'decimals = {USDC_DECIMALS}, peg = "usd"'
    usdc_feed, dai_feed = (f'usd_feed = "{chain.feeds.of[it]}"' for it in (at.usdc, at.dai))
    return f"""\
[chain.{chain.chain_id}]
name = {_toml_string(chain.name)}
rpc = [{_toml_string(chain.rpc_url)}]
stale_seconds = {STALE_SECONDS}
tokens = [
    {{symbol = "USDC", address = "{at.usdc}", {dollar}, usdc = "native", {usdc_feed}}},
    {{symbol = "WETH", address = "{at.weth}", decimals = 18, peg = "native"}},
    {{symbol = "DAI", address = "{at.dai}", decimals = 18, peg = "usd", {dai_feed}}},
    {{symbol = "USDC.e", address = "{at.bridged_usdc}", {dollar}, usdc = "bridged"}},
]
vaults = [
    {{venue = "autopools", symbol = "sbUSD", address = "{at.usd_pool}"}},
    {{venue = "autopools", symbol = "sbETH", address = "{at.eth_pool}"}},
    {{venue = "erc4626", symbol = "sbVault", address = "{at.vault}"}},
]
cctp = {{domain = {chain.cctp.id}, standard_seconds = 20, fast_seconds = 8}}
contracts = {contracts}
services = {services}
"""


def _inline_table(**entries: str) -> str:
    return "{" + ", ".join(f"{key} = {_toml_string(text)}" for key, text in entries.items()) + "}"


def _toml_string(text: str) -> str:
    # JSON's escapes are TOML's, except that TOML takes neither surrogate pairs nor a bare DEL.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
