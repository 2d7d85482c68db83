"""Whether a wallet has signed a text (`personal_sign`), with its key or as a contract."""

from eth_utils.crypto import keccak

from planner.chains.evm.abi.signatures import SIGNATURE_BYTES, canonical, signer_of
from planner.chains.evm.rpc.contract_signatures import contract_signed
from planner.context import Context
from planner.core.step import SignatureRequest
from planner.errors import WetinkError
from planner.inputs.addresses import family_of
from planner.registry import EVM
from planner.store.memberships import Signer

# ERC-191, version 0x45.
PREFIX = b"\x19Ethereum Signed Message:\n"


async def check_personal_signature(
    context: Context, address: str, chain_id: int, text: str, signature: bytes
) -> Signer:
    """Raises unless it is `address`'s. A key may be on any chain, even one that is unknown here."""
    if family_of(address) != EVM:
        asked = SignatureRequest(data=text, reference="")
        if await context.client(chain_id).checked(address, asked, signature):
            return Signer(address, None)
        raise _not_signed(address)
    digest = keccak(PREFIX + str(len(text.encode())).encode() + text.encode())
    if signer_of(digest, canonical(signature)) == address:
        return Signer(address, None)
    chain = next((it for it in context.settings.evm_chains if it.id == chain_id), None)
    # A key that has delegated (EIP-7702) is not asked as a contract: that may take a session key.
    if chain and (await context.client(chain_id).account(address)).kind not in ("key", "delegated"):
        if await contract_signed(context.node(chain_id), address, digest, signature):
            return Signer(address, chain_id)
        hint = "If it needs several people to sign, try again once they all have."
        raise _not_signed(address, hint)
    if len(signature) == SIGNATURE_BYTES:
        raise _not_signed(address)
    names = " or ".join(it.name for it in context.settings.evm_chains)
    raise WetinkError(
        "bad_signature",
        f"This is a smart wallet's signature, and Wetink finds no such wallet at {address} on "
        f"{chain.name if chain else f'chain {chain_id}'}.",
        f"Switch the wallet to {names}. A new smart wallet is set up by its first transaction: "
        "send one, then try again.",
    )


def _not_signed(address: str, hint: str = "Check which account the wallet is on.") -> WetinkError:
    return WetinkError("bad_signature", f"{address} has not signed this message.", hint)
