"""The wallet in which Polymarket keeps an owner's money, and whether it really is theirs."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from eth_utils.crypto import keccak

from planner.chains.evm.abi.codec import address_topic, checksum, to_bytes, to_hex
from planner.chains.evm.abi.records import Data
from planner.chains.evm.rpc.accounts import GET_THRESHOLD
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.venues.polymarket import abi
from planner.venues.polymarket.api.gamma import profile_wallet
from planner.venues.polymarket.contracts import Contracts

WalletKind = Literal["deposit", "safe"]

SAFE_CODE_HASH = "0x2bce2127ff07fb632d16c8347c4ebf501f4841168bed00d9e6ef715ddb6fcecf"
# Each form's creation code, before and after the address that the proxy follows.
BEACON_FORM = (
    "6100923d8160233d3973",
    "60195155f3363d3d373d3d363d602036600436635c60da1b60e01b36527fa3f0ad74e5423aebfd80d3ef43465783"
    "35a9a72aeaee59ff6cb3582b35133d50545afa5036515af43d6000803e604d573d6000fd5b3d6000f3",
)
UUPS_FORM = (
    "61007d3d8160233d3973",
    "60095155f3363d3d373d3d363d7f360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc"
    "545af43d6000803e6038573d6000fd5b3d6000f3",
)
# Where the code that is deployed starts within it.
CONSTRUCTOR_BYTES = 0x23


@dataclass(frozen=True)
class Candidate:
    address: str
    kind: WalletKind
    # What a deposit wallet's code must be.
    code: str | None = None


@dataclass(frozen=True)
class TradingWallet:
    address: str
    kind: WalletKind
    deployed: bool
    # Why money must not go into it.
    fault: str | None = None


def candidates(contracts: Contracts, owner: str) -> list[Candidate]:
    """The older deposit wallet, today's, and the Safe of an account from before either."""
    factory = contracts["wallet_factory"]
    arguments = to_bytes(address_topic(factory)) + to_bytes(address_topic(owner))

    def deposit_wallet(form: tuple[str, str], follows: str) -> Candidate:
        creation = to_bytes(form[0]) + to_bytes(follows) + to_bytes(form[1]) + arguments
        address = _create2(factory, keccak(arguments), keccak(creation))
        return Candidate(address, "deposit", to_hex(creation[CONSTRUCTOR_BYTES:]))

    salt = keccak(to_bytes(address_topic(owner)))
    return [
        deposit_wallet(UUPS_FORM, contracts["wallet_implementation"]),
        deposit_wallet(BEACON_FORM, contracts["wallet_beacon"]),
        Candidate(_create2(contracts["safe_factory"], salt, to_bytes(SAFE_CODE_HASH)), "safe"),
    ]


def kind_of(chain: Chain, owner: str, address: str) -> WalletKind | None:
    """None for an address that is none of this owner's trading wallets, created or not."""
    try:
        possible = candidates(Contracts(chain), owner)
    except WetinkError:
        # Polymarket is not set up on this chain.
        return None
    return next((each.kind for each in possible if each.address == address), None)


async def find_wallet(node: Node, owner: str) -> TradingWallet:
    """One that exists, or else the deposit wallet that Polymarket would deploy."""
    possible = candidates(Contracts(node.chain), owner)
    wallets = await asyncio.gather(*(_inspect(node, owner, each) for each in possible))
    deployed = [each for each in wallets if each.deployed]
    if len(deployed) > 1:
        in_use = await profile_wallet(node, owner)
        deployed.sort(key=lambda each: each.address != in_use)
    return deployed[0] if deployed else wallets[1]


async def check_wallet(node: Node, owner: str, address: str) -> TradingWallet:
    for candidate in candidates(Contracts(node.chain), owner):
        if candidate.address == address:
            return await _inspect(node, owner, candidate)
    return TradingWallet(address, "deposit", False, "the config no longer leads to it")


async def _inspect(node: Node, owner: str, candidate: Candidate) -> TradingWallet:
    address = candidate.address
    code = await node.request(Data, "eth_getCode", address, "latest")
    if code == "0x":
        return TradingWallet(address, candidate.kind, deployed=False)
    reads = [Read(address, each) for each in (abi.OWNER, abi.GET_OWNERS, GET_THRESHOLD)]
    holder, signers, threshold = map((await read_all(node, reads)).get, reads)
    fault = None
    if candidate.kind == "safe":
        if threshold != 1 or [checksum(each) for each in signers or ()] != [owner]:
            fault = "the owner is not this Safe's only signer"
    elif code != candidate.code:
        fault = "its code is not a deposit wallet's"
    elif holder != owner:
        fault = f"it belongs to {holder or 'nobody that it will name'}"
    return TradingWallet(address, candidate.kind, deployed=True, fault=fault)


def _create2(factory: str, salt: bytes, code_hash: bytes) -> str:
    return checksum(keccak(b"\xff" + to_bytes(factory) + salt + code_hash)[12:])
