"""Addresses, felts and wallet requests, against starknet.js and the wallet API's types."""

import json

import pytest

from planner.chains.starknet import felts, wallet_api
from planner.chains.starknet.parse import tx_ids
from planner.errors import WetinkError
from planner.inputs.addresses import family_of, parse_address, parse_any_address
from planner.inputs.hashes import parse_hashes
from sandbox.starknet.chain import ANONYMIZER, USDC
from tests.support.starknet_js import starknet_js, type_errors

ETHEREUM = "0x" + "ab" * 20
PRIVATE = wallet_api.private_request(
    wallet_api.deposit(USDC, 5),
    wallet_api.withdraw(USDC, 10**7, ANONYMIZER),
    wallet_api.invoke(ANONYMIZER, [*felts.u256(int(ETHEREUM, 16)), 0]),
)
PUBLIC = wallet_api.public_request(wallet_api.contract_call(USDC, "transfer", [ANONYMIZER, 5, 0]))


def refusal(*arguments):
    with pytest.raises(WetinkError) as raised:
        parse_address(*arguments)
    return raised.value.message


def test_an_address_in_any_honest_spelling_has_one_form():
    bare = hex(int(ANONYMIZER, 16))
    for typed in (ANONYMIZER, bare, bare.upper(), f" 0x0{bare[2:]}\n"):
        assert parse_any_address(typed) == ANONYMIZER
    for typed, cause in [
        (ETHEREUM, "in Ethereum's form"),
        ("0x" + ETHEREUM[2:].zfill(64), "an Ethereum address with zeros in front"),
        ("0x" + "f" * 64, "too large"),
        (USDC[:50], "64 hex digits"),
        (f"{USDC[:8]}…{USDC[-4:]}", "shortened"),
    ]:
        assert cause in refusal(typed, "starknet")
        assert family_of(typed) == "evm"


def test_a_hash_in_place_of_an_ethereum_address_is_not_just_called_starknets():
    assert "or is a transaction hash" in refusal(USDC)
    assert "40 hex digits" in refusal("0x" + "f" * 64)


def test_hashes_are_read_padded_or_not():
    text = f"/tx/{hex(int(ANONYMIZER, 16))}?x, {USDC[2:]}, not {ETHEREUM} or 0x{'f' * 64}"
    assert tx_ids(text) == [ANONYMIZER, USDC]
    assert parse_hashes(USDC, ("evm", "starknet")) == [USDC]


def test_encodings_and_requests_are_those_of_starknet_js():
    names = ["balance_of", "get_fee_amount", "Deposit", "Withdrawal", "receive_message"]
    numbers = [0, 1, 2**128 - 1, 2**128, int(ETHEREUM, 16), 2**256 - 1]
    hook = b"cctp-forward".ljust(32, b"\0")
    blobs = [b"", b"\0", hook, *(bytes(range(size)) for size in (30, 31, 62, 255))]
    theirs = starknet_js(f"""{{
      selectors: {names}.map(starknet.hash.getSelectorFromName),
      u256: {list(map(hex, numbers))}.map((it) => Object.values(starknet.cairo.uint256(it)).map(BigInt)),
      bytes: {list(map(list, blobs))}.map((it) => new starknet.CairoByteArray(Uint8Array.from(it)).toApiRequest().map(BigInt)),
      text: starknet.constants.StarknetChainId.SN_MAIN,
      felt: starknet.num.toHex("{ANONYMIZER}"),
      padded: starknet.validateAndParseAddress("{hex(int(ANONYMIZER, 16))}"),
      private: starknet.walletV6.strk20InvokeTransaction(wallet, {json.dumps(PRIVATE.entries)}),
      public: starknet.walletV6.addInvokeTransaction(wallet, {{ calls: [{{
        contract_address: starknet.num.toHex("{USDC}"),
        entry_point: "transfer",
        calldata: starknet.CallData.toHex(["{ANONYMIZER}", starknet.cairo.uint256(5)]),
      }}] }}),
    }}""")  # noqa: E501
    assert theirs == {
        "selectors": [hex(felts.selector(name)) for name in names],
        "u256": [list(map(hex, felts.u256(it))) for it in numbers],
        "bytes": [list(map(hex, felts.byte_array(it))) for it in blobs],
        "text": hex(felts.short_string("SN_MAIN")),
        "felt": felts.wire(ANONYMIZER),
        "padded": ANONYMIZER,
        "private": PRIVATE.model_dump(),
        "public": PUBLIC.model_dump(),
    }
    assert [felts.from_u256(felts.u256(it)) for it in numbers] == numbers
    for blob in blobs:
        assert felts.from_byte_array([*felts.byte_array(blob), 7]) == (blob, [7])


@pytest.mark.parametrize("words", [[], [1, 0, 0], [0, 0, 31], [0, 256, 1], [2**200, 0, 0]])
def test_what_is_no_byte_array_is_refused(words):
    with pytest.raises(ValueError, match="not a ByteArray"):
        felts.from_byte_array(words)


def test_requests_have_the_types_of_the_wallet_api(tmp_path):
    wrong = wallet_api.private_request(wallet_api.deposit(USDC, 5) | {"type": "withdraw"})
    requests = [each.model_dump() for each in (PRIVATE, PUBLIC, wrong)]
    assert list(type_errors(requests, tmp_path)) == [2]
