"""Solana as the destination. Only Circle delivers there: Wetink builds no mint by hand."""

from collections import deque
from collections.abc import Sequence

from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import NodeError
from planner.chains.solana.balances import balances_of
from planner.chains.solana.node import SolanaNode
from planner.chains.solana.parse import from_base58
from planner.chains.solana.programs import address_of, is_opened, token_account
from planner.chains.solana.records import Mined
from planner.chains.solana.search import MOST_FETCHED, MOST_PAGES
from planner.core.effects import Observation
from planner.core.settlement import Settlement
from planner.core.step import Effect
from planner.core.warnings import PlanWarning, warning
from planner.products.cash_out.intents import CashOutIntent
from planner.venues.cctp.destination import Destination, Mint, Progress, Recipient, Sought, Standing
from planner.venues.cctp.destinations.solana import proof, recipient, state
from planner.venues.cctp.ends import End
from planner.venues.cctp.message import Message


class Side(Destination):
    _node: SolanaNode

    def __init__(self, node: SolanaNode) -> None:
        super().__init__(node)
        # A wallet's account never moves, so a simulation that has shown it is not run again.
        self._confirmed: deque[Recipient] = deque(maxlen=200)

    @staticmethod
    def word(address: str) -> bytes:
        return from_base58(address)

    async def read(self, source: End, receiver: str) -> Mint:
        mint, circle = self.end.usdc.address, state.State(self.end, source)
        named = recipient.recipient_of(receiver, mint)
        account = address_of(named.word)
        read = await self._node.accounts([receiver, account, *circle.addresses])
        found = (
            *recipient.obstacles(receiver, mint, read[receiver], read[account]),
            *circle.obstacles(read),
        )
        return Mint(read.head.number, named, circle.limit(read), found)

    async def advice(self, source: Node, intent: CashOutIntent) -> Sequence[PlanWarning]:
        wallet, there = intent.receiver, self.end.chain.name
        named = recipient.recipient_of(wallet, self.end.usdc.address)
        account = address_of(named.word)
        read = await self._node.accounts([account], wallet)
        exchange = (
            f"This arrives from Circle's bridge, which an exchange may not credit. If {wallet} is "
            f"at one, cash out to your own wallet on {there} instead, and send it on from there."
        )
        found = [warning("mint_not_credited", "warn", exchange)]
        if not is_opened(read[account]) and named not in self._confirmed:
            found += await self._confirm(wallet, named)
        if not read.head.native_balance:
            message = (
                f"The receiver has no SOL, and gets none with this. The USDC arrives without it, "
                f"but sending or spending it on {there} takes a little SOL."
            )
            found.append(warning("no_gas_on_arrival", "info", message))
        return found

    async def opens_account(self, receiver: str) -> bool:
        account = token_account(receiver, self.end.usdc.address)
        return not is_opened((await self._node.accounts([account]))[account])

    def read_back(self, named: Recipient) -> tuple[str | None, str]:
        wallet = recipient.wallet_paid(named, self.end.usdc.address)
        return wallet, f"{address_of(named.word)}, the USDC account of the wallet {wallet},"

    def receipt(self, receiver: str, expected: int, least: int, note: str) -> Effect:
        return Effect(
            kind="receive",
            token=self.end.usdc,
            party=receiver,
            limit=least,
            expected=expected,
            witness=None,
            chain_id=self.end.chain.id,
            note=note,
        )

    async def standing(self, message: Message) -> Standing:
        address = state.nonce_account(self.end, message.nonce)
        read = await self._node.accounts([address])
        slot = read.head.number
        return Standing(slot, state.is_used(self.end, read[address]), message.expires_by(slot))

    async def find(self, sought: Sought, progress: Progress) -> Settlement | None:
        for signature in sought.hints:
            if arrival := self._delivered_in(await self._node.transaction(signature), sought):
                return arrival
        # Strangers can name the nonce's account too, so a long history is read over several looks.
        address = state.nonce_account(self.end, sought.message.nonce)
        after = max(sought.after_block, progress.searched_block or 0)
        rows, _ = await self._node.history(address, after, sought.head, MOST_PAGES)
        due = [row for row in rows if row.err is None]
        for row in due[:MOST_FETCHED]:
            tx = await self._node.transaction(row.signature, listed=True)
            if arrival := self._delivered_in(tx, sought):
                return arrival
        # The index may have been behind, so a search that missed starts over.
        progress.searched_block = due[MOST_FETCHED].slot - 1 if due[MOST_FETCHED:] else None
        return None

    async def _confirm(self, wallet: str, named: Recipient) -> list[PlanWarning]:
        end, account = self.end, address_of(named.word)
        busy = state.transmitter_account(end)
        try:
            opens = await recipient.would_open(self._node, wallet, end.usdc.address, account, busy)
        except NodeError:
            opens = None
        if opens:
            self._confirmed.append(named)
            return []
        if opens is None:
            message = (
                f"The receiver has no USDC account yet. Wetink worked out its address twice, but "
                f"could not have {end.chain.name} confirm it. Send a small amount first."
            )
            return [warning("account_unconfirmed", "warn", message)]
        message = f"{end.chain.name} does not take {account} for the USDC account of {wallet}."
        return [warning("receiver_unsafe", "halt", message)]

    def _delivered_in(self, tx: Mined | None, sought: Sought) -> Settlement | None:
        # An earlier burn of the same amount has the same message, but for its nonce.
        if tx is None or tx.slot <= sought.after_block:
            return None
        found = proof.delivered(tx, sought.message, self.end)
        if found is None or (balances := balances_of(tx.keys, tx.meta)) is None:
            return None
        # A node that leaves the account's balance out must not pass for one that shows no gain.
        listed = {it.account_index for it in tx.meta.post_token_balances or () if it.owner}
        account = address_of(sought.message.recipient)
        if not any(key == account and at in listed for at, key in enumerate(tx.keys)):
            return None
        (effect,) = sought.step.effects
        holding = (effect.party, effect.token.address)
        # The account may have changed hands since the burn, and then the receiver gains nothing.
        # One who signed the delivery may have sent the money on in it.
        gain = found.net if effect.party in tx.signers else max(0, balances.gain(*holding))
        seen = Observation(
            effect=effect,
            amount=min(found.net, gain),
            log_index=found.place,
            balance_before=balances.before[holding],
            balance_after=balances.after[holding],
        )
        return self._settlement(
            sought.step,
            [seen],
            found.fee,
            hash=tx.signature,
            log_index=found.place,
            block_number=tx.slot,
            block_hash=str(tx.slot),
            block_time=tx.block_time,
            final=True,
        )
