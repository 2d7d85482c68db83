"""Chains, vaults, tokens and addresses."""

import pytest

from planner.config.lookup import parse_chain, parse_chain_address, parse_listed
from planner.config.settings import load_settings
from planner.errors import WetinkError
from planner.inputs.addresses import parse_address


@pytest.fixture(scope="module")
def chains():
    return load_settings({}).known_chains


@pytest.fixture
def base(chains):
    return chains[8453]


def refusal(parse, *arguments):
    with pytest.raises(WetinkError) as raised:
        parse(*arguments)
    return raised.value


def test_a_chain_by_any_of_its_names(chains):
    spellings = {
        8453: [8453, "8453", "0x2105", "Base", " BASE ", "eip155:8453"],
        1: ["mainnet", "ethereum", "0x1"],
        42161: ["arbitrum", "Arbitrum One", "arbitrum-one", "0xA4B1"],
    }
    for chain_id, names in spellings.items():
        assert {parse_chain(name, chains.values()).id for name in names} == {chain_id}


def test_an_unknown_chain_gets_a_suggestion_and_the_choices(chains, base):
    error = refusal(parse_chain, "bsae", chains.values())
    assert error.code == "unknown_chain"
    assert error.hint.startswith("Did you mean Base? Choose from: Ethereum (1), Base (8453)")
    assert refusal(parse_chain, "mainnet", [base]).hint == "Choose from: Base (8453)."


@pytest.mark.parametrize("typed", [-1, "-8453", "84_53_", "8 453 1", "", "0x"])
def test_a_number_that_is_no_chains_id_is_refused(chains, typed):
    assert refusal(parse_chain, typed, chains.values()).code == "unknown_chain"


@pytest.mark.parametrize("kind", ["vault", "token"])
def test_a_symbol_in_any_case_or_an_address(base, kind):
    listed = getattr(base, f"{kind}s")
    entry = listed[1]
    for typed in (entry.symbol.lower(), f" {entry.symbol.upper()} ", entry.address.lower()):
        assert parse_listed(typed, kind, listed, base) == entry.address

    error = refusal(parse_listed, entry.symbol + "x", kind, listed, base)
    assert error.code == f"unknown_{kind}"
    assert f"Did you mean {entry.symbol}?" in error.hint


def test_a_shared_symbol_is_refused_with_both_addresses(base):
    first, second = base.vaults[:2]
    twins = [first, second.model_copy(update={"symbol": first.symbol.upper()})]
    error = refusal(parse_listed, first.symbol, "vault", twins, base)
    assert error.code == "ambiguous_vault"
    assert f"{first.address}, {second.address}" in error.message


def test_addresses(base):
    address = base.tokens[1].address
    for typed in (address, address.lower(), address.upper(), f" {address}\n"):
        assert parse_address(typed) == address
    for typed, cause in [
        (address.swapcase(), "mistyped"),
        (f"{address[:6]}…{address[-4:]}", "shortened"),
        (f"{address[:6]}...{address[-4:]}", "shortened"),
        (address[:-1], "40 hex digits"),
        (address + "0", "40 hex digits"),
    ]:
        assert cause in refusal(parse_address, typed).message


def test_a_chain_prefix_must_name_this_chain(chains, base):
    address = base.tokens[1].address
    for prefix, chain_id in [("base", 8453), ("eip155:8453", 8453), ("eth", 1), ("arb1", 42161)]:
        assert parse_chain_address(f"{prefix}:{address}", chains[chain_id]) == address
    for prefix in ("eth", "oeth"):
        assert (
            refusal(parse_chain_address, f"{prefix}:{address}", base).code == "wrong_chain_prefix"
        )
