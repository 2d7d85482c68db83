"""Starknet as the destination. Circle does not deliver there, so a wallet sends each mint."""

import asyncio
from collections.abc import Sequence

from planner.chains.evm.rpc.node import Node
from planner.chains.starknet.felts import byte_array, felt, from_u256, u256
from planner.chains.starknet.node import StarknetNode
from planner.chains.starknet.parse import is_address
from planner.chains.starknet.records import Block
from planner.chains.starknet.requests import step_fields
from planner.chains.starknet.search import SPANS
from planner.chains.starknet.wallet_api import contract_call, public_request
from planner.core.effects import Observation, receiving
from planner.core.settlement import Settlement
from planner.core.step import Effect, Step
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.products.cash_out.intents import CashOutIntent
from planner.venues.cctp.destination import (
    Destination,
    Mint,
    Progress,
    Recipient,
    Sought,
    Standing,
    side_of,
)
from planner.venues.cctp.destinations.starknet import proof
from planner.venues.cctp.ends import End
from planner.venues.cctp.message import Message, as_word

# A mint's network fee cannot be estimated before the burn. With less than 1 STRK it is in doubt.
AMPLE_STRK = 10**18
# An attestation this close to its end could expire in the wallet.
EXPIRY_MARGIN_BLOCKS = 30


class Side(Destination):
    _node: StarknetNode
    forwarded = False
    word = staticmethod(as_word)

    async def read(self, source: End, receiver: str) -> Mint:
        end, head, domain = self.end, await self._node.latest(), source.cctp.domain
        usdc, word = end.usdc.address, side_of(source.chain).word
        burned = u256(int.from_bytes(word(source.usdc.address)))
        own, remote, token, limit, blocked, *paused = await asyncio.gather(
            self._view(head, end.transmitter, "get_local_domain"),
            self._view(head, end.messenger, "remote_token_messenger", domain),
            self._view(head, end.messenger, "get_local_token", domain, *burned),
            self._view(head, usdc, "minter_allowance", end.messenger),
            self._view(head, usdc, "is_blocklisted", receiver),
            *(self._view(head, at, "paused") for at in (usdc, end.transmitter, end.messenger)),
        )
        found = []
        if (own, remote) != (end.cctp.domain, int.from_bytes(word(source.messenger))):
            found.append(end.astray(source))
        if token != felt(usdc):
            found.append(end.unpaired(source))
        if any(paused):
            found.append(end.paused("USDC") if paused[0] else end.paused())
        if blocked:
            message = f"USDC on {end.chain.name} has blocklisted {receiver}."
            found.append(warning("blocklisted", "halt", message))
        return Mint(head.number, Recipient(as_word(receiver), b""), limit, tuple(found))

    async def advice(self, source: Node, intent: CashOutIntent) -> Sequence[PlanWarning]:
        chain = self.end.chain
        held = (await self._node.head(intent.signer_on(chain.id))).native_balance
        message = (
            f"The wallet on {chain.name} has {chain.native.show(held)}, which may be too little "
            f"for the network fee of collecting the USDC there. Add {chain.native_symbol} first, "
            "or the money will wait at Circle until you do."
        )
        return [warning("low_gas", "review", message)] if held < AMPLE_STRK else []

    def read_back(self, recipient: Recipient) -> tuple[str | None, str]:
        address = f"0x{recipient.word.hex()}"
        return address if is_address(address) and not recipient.hook else None, address

    def receipt(self, receiver: str, expected: int, least: int, note: str) -> Effect:
        about = {"witness": None, "chain_id": self.end.chain.id, "note": note}
        return receiving(self.end.usdc, receiver, expected, least, **about)

    async def standing(self, message: Message) -> Standing:
        head, nonce = await self._node.latest(), u256(int.from_bytes(message.nonce))
        used = await self._view(head, self.end.transmitter, "is_nonce_used", *nonce)
        expired = message.expires_by(head.number + EXPIRY_MARGIN_BLOCKS)
        return Standing(head.number, bool(used), expired)

    async def find(self, sought: Sought, progress: Progress) -> Settlement | None:
        for tx_hash in sought.hints:
            if arrival := await self._minted_in(tx_hash, sought):
                return arrival
        wanted = proof.received(self.end, sought.message)
        after = max(sought.after_block, progress.searched_block or 0)
        for span in SPANS:
            until = await self._node.block(min(sought.head, after + span))
            if (
                events := await self._node.events(wanted.emitter, wanted.keys, after, until)
            ) is None:
                continue
            if events:
                return await self._minted_in(events[0].transaction_hash, sought)
            # Blocks may have been replaced meanwhile, so a search that missed starts over.
            progress.searched_block = until.number if until.number < sought.head else None
            break
        return None

    def by_hand(self, step: Step, message: Message, attestation: bytes) -> Step:
        (paid,) = step.effects
        calldata = [*byte_array(message.data), *byte_array(attestation)]
        call = contract_call(self.end.transmitter, "receive_message", calldata)
        words = f"Mint {paid.token.show(paid.expected)} to {paid.party}, on Circle's attestation."
        return step.model_copy(update=step_fields(public_request(call)) | {"decoded": (words,)})

    async def _view(self, at: Block, contract: str, name: str, *calldata: int | str) -> int:
        """Its answer is one felt, or a u256."""
        words = await self._node.call(contract, name, calldata, at) or []
        if len(words) not in (1, 2):
            message = f"{contract} does not answer {name} on {self.end.chain.name}."
            raise WetinkError("read_failed", message, "Check that chain's `contracts` setting.")
        return from_u256(words) if words[1:] else words[0]

    async def _minted_in(self, tx_hash: str, sought: Sought) -> Settlement | None:
        receipt = await self._node.receipt(tx_hash)
        if not (receipt and receipt.is_accepted and receipt.succeeded):
            return None
        found = proof.minted(receipt.events, sought.message, self.end)
        block = await self._node.block(receipt.block_hash or "")
        # An earlier burn of the same amount has the same message, but for its nonce.
        if found is None or block.number <= sought.after_block:
            return None
        return self._settlement(
            sought.step,
            [Observation(effect=sought.step.effects[0], amount=found.net, log_index=found.place)],
            found.fee,
            hash=receipt.transaction_hash,
            log_index=found.place,
            block_number=block.number,
            block_hash=block.block_hash,
            block_time=block.timestamp,
            final=block.is_final,
        )
