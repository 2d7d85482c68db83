"""Our EIP-712 digest is eth-account's, for any domain and any shape of message."""

import pytest
from eth_account.messages import encode_typed_data
from eth_utils import keccak, to_checksum_address
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from planner.chains.evm.abi.typed_data import TypedData, fields


def hexes(least, most):
    return st.binary(min_size=least, max_size=most).map(lambda raw: f"0x{raw.hex()}")


ADDRESSES = hexes(20, 20).map(to_checksum_address)
DOMAINS = st.fixed_dictionaries(
    {},
    optional={
        "salt": hexes(32, 32),
        "verifyingContract": ADDRESSES,
        "name": st.text(),
        "chainId": st.integers(1, 2**53),
        "version": st.text(),
    },
).filter(bool)
STRUCTS = {
    "Permit": fields(
        "address owner,uint256 value,int128 change,bool all,string note,bytes data,bytes4 tag,"
        "uint8[2] pair,Leg[][] legs"
    ),
    "Leg": fields("address to,Asset asset,Leg[] after"),
    "Asset": fields("bytes32 id"),
}


def legs(after):
    asset = st.fixed_dictionaries({"id": hexes(32, 32)})
    return st.fixed_dictionaries({"to": ADDRESSES, "asset": asset, "after": after})


LEGS = legs(st.lists(legs(st.just([])), max_size=1))
MESSAGES = st.fixed_dictionaries(
    {
        "owner": ADDRESSES,
        "value": st.integers(0, 2**256 - 1).map(str),
        "change": st.integers(-(2**127), 2**127 - 1).map(str),
        "all": st.booleans(),
        "note": st.text(),
        "data": hexes(0, 40),
        "tag": hexes(4, 4),
        "pair": st.lists(st.integers(0, 255), min_size=2, max_size=2),
        "legs": st.lists(st.lists(LEGS, max_size=2), max_size=2),
    }
)


def theirs(data):
    """They work out the domain's type themselves, so a field that we left out would show."""
    types = {name: it for name, it in data.as_json()["types"].items() if name != "EIP712Domain"}
    signable = encode_typed_data(data.domain, types, data.message)
    assert encode_typed_data(full_message=data.as_json()) == signable
    return keccak(b"\x19" + signable.version + signable.header + signable.body)


@given(DOMAINS)
def test_every_field_of_a_domain_is_signed(domain):
    structs = {"Note": fields("string text")}
    data = TypedData(domain=domain, structs=structs, primary="Note", message={"text": "hello"})
    assert data.digest == theirs(data)


@given(MESSAGES)
def test_every_shape_of_message_is_hashed_as_wallets_hash_it(message):
    data = TypedData(domain={"name": "Token"}, structs=STRUCTS, primary="Permit", message=message)
    assert data.digest == theirs(data)


def test_an_unknown_key_of_a_domain_is_refused():
    with pytest.raises(ValidationError, match="domain has no chainID"):
        TypedData(domain={"chainID": 1}, structs={"Note": ()}, primary="Note", message={})
