"""Whether a contract wallet stands behind a signature (ERC-1271)."""

import asyncio
import secrets

from planner.chains.evm.abi.codec import Function, to_hex
from planner.chains.evm.rpc.node import Node, RevertedError
from planner.errors import WetinkError
from planner.values import ZERO_ADDRESS, Call

# Its yes is its own selector.
IS_VALID_SIGNATURE = Function("isValidSignature(bytes32,bytes)", "bytes4")


async def contract_signed(node: Node, wallet: str, digest: bytes, signature: bytes) -> bool:
    """A node that does not answer is an error, and never a yes or a no."""
    # A fresh block, or a signer who has since been removed would still count.
    block = (await node.block()).number

    async def accepts(signed: bytes, proof: bytes) -> bool:
        call = Call(to=wallet, data=to_hex(IS_VALID_SIGNATURE.encode(signed, proof)))
        try:
            answer = await node.call(call, ZERO_ADDRESS, block)
        except RevertedError:
            return False
        return bool(IS_VALID_SIGNATURE.result(answer) == IS_VALID_SIGNATURE.selector)

    # A Safe that has signed on the chain takes an empty signature, whatever its app answered.
    proofs = list(dict.fromkeys([signature, b""]))
    answers = await asyncio.gather(*(accepts(digest, each) for each in proofs))
    if True not in answers:
        return False
    if await accepts(secrets.token_bytes(32), proofs[answers.index(True)]):
        raise WetinkError(
            "wallet_signs_anything",
            "This wallet accepts messages that nobody signed, so its signature proves nothing.",
            "Use the terminal instead.",
        )
    return True
