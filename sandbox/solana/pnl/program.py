"""PNL on the sandbox's chain. Votes and claims run the stand-in program; the rest is written."""

import struct
from typing import Literal

from solders.account import Account
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

from sandbox.solana.addresses import (
    ASSOCIATED_TOKEN,
    SYSTEM,
    TOKEN_2022,
    Address,
    key,
    named,
    token_address,
)
from sandbox.solana.build import program
from sandbox.solana.chain import SOL, LocalSolana
from sandbox.solana.ledger import Outcome
from sandbox.solana.pnl.accounts import (
    NO_WINS,
    PNL,
    REFUND,
    RESOLUTIONS,
    TREASURY,
    TREASURY_BUMP,
    YES_WINS,
    Market,
    Position,
    instruction,
    market_address,
    position_address,
    string,
    tag,
    vault_address,
)

DAY = 86_400
ADMIN = named("PNL's admin")
MOST_FOR_TOKENS = 50 * SOL
# A made-up price: the real one comes from pump.fun's curve.
TOKEN_UNITS_PER_LAMPORT = 15_000
Writes = dict[Pubkey, Account | None]


class Program:
    def __init__(self, chain: LocalSolana) -> None:
        self.chain = chain
        chain.add_program(PNL, program("pnl"))
        data = tag("account:Treasury") + bytes(key(ADMIN)) + struct.pack("<QB", 0, TREASURY_BUMP)
        chain.set_account(TREASURY, chain.new_account(PNL, data))

    def market(self, address: Address) -> Market:
        if not (account := self.chain.account(address)):
            raise LookupError(f"There is no market at {address}.")
        return Market.decode(account.data)

    def position(self, market: Address, user: Address) -> Position | None:
        account = self.chain.account(position_address(market, user))
        return Position.decode(account.data) if account else None

    def positions(self, market: Address) -> list[Position]:
        owned = [account.data for _, account in self.chain.owned_by(PNL)]
        held = [Position.decode(it) for it in owned if it.startswith(tag("account:Position"))]
        return [each for each in held if each.market == str(market)]

    def create_market(
        self, founder: Address, cid: str, target: int = 5 * SOL, days: float = 30
    ) -> str:
        """On the chain alone: PNL's site does not list it."""
        market, expiry = market_address(founder, cid), self.chain.now() + int(days * DAY) + 300
        data = string(cid) + struct.pack("<Qq", target, expiry) + string(f"ipfs://{cid}")
        accounts = (market, vault_address(market), TREASURY, founder, SYSTEM)
        self.chain.run(founder, instruction("create_market", founder, *accounts, data=data))
        return str(market)

    def vote(
        self, market: Address, user: Address, side: Literal["yes", "no"], lamports: int
    ) -> Outcome:
        held, data = position_address(market, user), struct.pack("<Q", lamports)
        accounts = (market, vault_address(market), held, TREASURY, user, SYSTEM)
        return self.chain.run(user, instruction(f"buy_{side}", user, *accounts, data=data))

    def claim(self, market: Address, user: Address) -> Outcome:
        source = target = mint = key(user)
        first = []
        if launched := self.market(market).mint:
            mint = Pubkey(launched)
            source, target = (token_address(it, mint, TOKEN_2022) for it in (market, user))
            metas = [AccountMeta(key(user), True, True), AccountMeta(target, False, True)]
            metas += [AccountMeta(it, False, False) for it in (key(user), mint, SYSTEM, TOKEN_2022)]
            first = [Instruction(ASSOCIATED_TOKEN, b"\1", metas)]
        held = position_address(market, user)
        accounts = (market, held, source, target, user, SYSTEM, mint, TOKEN_2022)
        return self.chain.run(user, *first, instruction("claim_rewards", user, *accounts))

    def close_position(self, market: Address, user: Address) -> Outcome:
        accounts = (market, position_address(market, user), user)
        return self.chain.run(user, instruction("close_position", user, *accounts))

    def expire(self, market: Address) -> None:
        """Bring this market's expiry forward to now, which leaves every clock alone."""
        state = self.market(market)
        state.expiry = min(state.expiry, self.chain.now())
        self.chain.set_account(market, self._holding(market, state))

    def extend(self, market: Address) -> None:
        state = self.market(market)
        full = state.pool_balance >= state.target
        if state.resolution or state.phase or not full or state.yes_shares <= state.no_shares:
            raise ValueError("Only a full market with YES ahead can go to Funding.")
        state.phase = 1
        self._record("extend_market", Pubkey(state.founder), self._saved(market, state))

    def resolve(self, market: Address) -> str:
        """Returns the resolution's name. A market in Funding is resolved by its founder."""
        chain, state, vault = self.chain, self.market(market), vault_address(market)
        full, lead = state.pool_balance >= state.target, state.yes_shares - state.no_shares
        due = chain.now() >= state.expiry or (full and lead < 0) or state.phase
        if state.resolution or not due:
            raise ValueError("The market is resolved already, or it is too early.")
        state.resolution = REFUND if not (full and lead) else YES_WINS if lead > 0 else NO_WINS
        held = chain.balance(vault)
        fee = 0 if state.resolution == REFUND else held * 500 // 10_000
        kept = held - fee
        writes: Writes = {vault: None, TREASURY: self._treasury_with(fee)}
        if state.resolution == NO_WINS:
            state.pool_balance = state.distribution_pool = kept
        elif state.resolution == YES_WINS:
            writes |= self._launch(market, state, kept)
            kept = state.founder_excess
        signer = Pubkey(state.founder) if state.phase else named("resolver")
        self._record("resolve_market", signer, self._saved(market, state, kept) | writes)
        return RESOLUTIONS[state.resolution]

    def close_market(self, market: Address) -> None:
        chain, state = self.chain, self.market(market)
        early = chain.now() < state.expiry + 30 * DAY
        if not state.resolution or early or state.pool_balance > SOL // 100:
            raise ValueError("Only a resolved, empty market closes, 30 days after its expiry.")
        founder = Pubkey(state.founder)
        writes = {key(market): None, founder: chain.credited(founder, chain.balance(market))}
        self._record("close_market", founder, writes)

    def drain(self, market: Address) -> None:
        """The admin sends the vault to the founder. The market stays open, with its shares."""
        chain, state, vault = self.chain, self.market(market), vault_address(market)
        founder, taken = Pubkey(state.founder), chain.balance(vault) - chain.rent()
        state.pool_balance = chain.rent()
        writes = self._saved(market, state)
        writes |= {vault: chain.credited(vault, -taken), founder: chain.credited(founder, taken)}
        self._record("emergency_drain_vault", ADMIN, writes)

    def _launch(self, market: Address, state: Market, lamports: int) -> Writes:
        spent, mint = min(lamports, MOST_FOR_TOKENS), key(named(f"token of {market}"))
        tokens = spent * TOKEN_UNITS_PER_LAMPORT
        state.mint, state.pool_balance, state.founder_excess = bytes(mint), 0, lamports - spent
        state.yes_voter_tokens, state.platform_tokens = tokens * 65 // 100, tokens * 2 // 100
        held = self.chain.token_account(market, tokens, mint, TOKEN_2022)
        return {
            mint: self.chain.mint_account(10**15, TOKEN_2022),
            token_address(market, mint, TOKEN_2022): held,
        }

    def _treasury_with(self, fee: int) -> Account:
        paid = self.chain.credited(TREASURY, fee)
        total = int.from_bytes(paid.data[40:48], "little") + fee
        return Account(
            paid.lamports, paid.data[:40] + struct.pack("<QB", total, TREASURY_BUMP), PNL
        )

    def _holding(self, market: Address, state: Market, added: int = 0) -> Account:
        return Account(self.chain.balance(market) + added, state.encode(), PNL)

    def _saved(self, market: Address, state: Market, added: int = 0) -> Writes:
        return {key(market): self._holding(market, state, added)}

    def _record(self, name: str, signer: Address, writes: Writes) -> None:
        self.chain.record(signer, instruction(name, signer, signer), writes)
