"""`wetink check`, and mistakes in the config, with Solana."""

import pytest
from solders.system_program import TransferParams, transfer

from planner import registry
from planner.config.settings import load_settings
from planner.diagnosis.run import diagnose
from planner.errors import WetinkError
from sandbox.solana.addresses import USDC
from sandbox.solana.chain import start_solana
from tests.support.solana import SolanaWallet


@pytest.fixture
def check(environment, solana_wallet, solana):
    """The findings on Solana, with each URL's host left out of their names."""
    solana.run(solana_wallet.key, transfer_to_self(solana_wallet))

    async def check(**variables):
        report = await diagnose(environment | {"WETINK_CHAINS": "solana"} | variables, print)
        found = (it for it in report.checks if it.section == "Solana sandbox")
        return {it.name.replace(" 127.0.0.1", ""): it for it in found}

    return check


def transfer_to_self(wallet):
    return transfer(TransferParams(from_pubkey=wallet.key, to_pubkey=wallet.key, lamports=1))


def faults(found):
    return {name: it.status for name, it in found.items() if it.status != "ok"}


async def test_a_sound_node_passes(check):
    found = await check()
    assert faults(found) == {}
    assert {"RPC 1: history", "RPC 1: simulation", "token USDC"} <= set(found)
    assert found["API coin_prices"].detail.endswith("prices SOL at $150.")


async def test_each_lack_is_named(check, solana, chain):
    solana.node.bare_simulations, solana.node.first_slot = True, 1
    solana.set_account(USDC, solana.token_account(SolanaWallet(solana).address, 1))
    chain.services.sol_usd = None
    found = await check()
    assert faults(found).items() >= {
        ("RPC 1: simulation", "warning"),
        ("token USDC", "problem"),
        ("API coin_prices", "problem"),
    }
    assert "chain.solana.tokens" in found["token USDC"].remedy


async def test_another_network_is_a_problem_though_a_good_url_follows(check, solana):
    with start_solana() as other:
        other.node.genesis = SolanaWallet(other).address
        found = await check(WETINK_RPC_SOLANA=f"{other.rpc_url},{solana.rpc_url}")
    assert found["RPC 1: network"].status == "problem"
    assert "WETINK_RPC_SOLANA or chain.solana.rpc" in found["RPC 1: network"].remedy
    assert (found["RPC 1: history"].status, found["RPC 2: history"].status) == ("skipped", "ok")


@pytest.mark.parametrize(
    ("text", "variables", "words"),
    [
        (
            "[chain.sol]",
            {},
            "key chain.sol: name the chain by its id, as in [chain.8453], or write [chain.solana]",
        ),
        ("", {"WETINK_RPC_SOL": "http://127.0.0.1:1"}, "or write WETINK_RPC_SOLANA"),
        ("", {"WETINK_RPC_SOLANA": "nonsense"}, "WETINK_RPC_SOLANA: "),
        ("[chain.solana]\nrcp = []", {}, "key chain.solana.rcp: no such key"),
        ('[chain.solana]\nnetwork = "devnet"', {}, "key chain.solana: `network` should start"),
        ('[chain.1]\nnetwork = "solana:localnet"', {}, "key chain.1: `network` and `genesis`"),
        (
            f'[[chain.solana.tokens]]\nsymbol = "X"\ndecimals = 6\naddress = "0x{"11" * 20}"',
            {},
            "is not in the form of an address on Solana",
        ),
    ],
)
def test_a_mistake_names_its_key(tmp_path, text, variables, words):
    (file := tmp_path / "config.toml").write_text(text)
    with pytest.raises(WetinkError) as raised:
        load_settings({"WETINK_CONFIG": str(file)} | variables)
    assert words in raised.value.message


async def test_a_missing_library_is_named(environment, solana, monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda _name: None)
    report = await diagnose(environment | {"WETINK_CHAINS": "solana"}, print)
    problems = [it for it in report.checks if it.status == "problem"]
    assert [it.name for it in problems] == ["chain.solana"]
    assert '"wetink[solana]"' in problems[0].detail
