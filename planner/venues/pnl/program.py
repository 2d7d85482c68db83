"""The program's addresses, and the only instructions that Wetink builds: votes and claims.

The instruction that closes a position is left out on purpose. It forfeits a refund.
"""

import struct
from dataclasses import dataclass

from planner.chains.solana.programs import SYSTEM, TOKEN_2022, derived, key_bytes, token_account
from planner.chains.solana.requests import Instruction, instruction, reads, signs, writes
from planner.config.catalog import Chain
from planner.venues.pnl.intents import Side

SETTING = "pnl_program"
BUY: dict[Side, bytes] = {
    "yes": bytes.fromhex("7c4c7182b170bb68"),
    "no": bytes.fromhex("59f0f410c4c9bea3"),
}
CLAIM_REWARDS = bytes.fromhex("0490844774179750")
VOTE = struct.Struct("<8sQ")


@dataclass(frozen=True)
class Program:
    address: str

    @property
    def treasury(self) -> str:
        return derived(self.address, b"treasury")

    def vault(self, market: str) -> str:
        return derived(self.address, b"market_vault", key_bytes(market))

    def position(self, market: str, user: str) -> str:
        return derived(self.address, b"position", key_bytes(market), key_bytes(user))

    def vote(self, market: str, user: str, side: Side, lamports: int) -> Instruction:
        written = (market, self.vault(market), self.position(market, user), self.treasury)
        accounts = [*map(writes, written), signs(user), reads(SYSTEM)]
        return instruction(self.address, VOTE.pack(BUY[side], lamports), accounts)

    def claim(self, market: str, user: str, mint: str | None) -> Instruction:
        """With no mint it claims SOL, and the user's own key stands in for what tokens need."""
        holders = [token_account(it, mint, TOKEN_2022) if mint else user for it in (market, user)]
        accounts = [
            *map(writes, (market, self.position(market, user), *holders)),
            signs(user),
            *map(reads, (SYSTEM, mint or user, TOKEN_2022)),
        ]
        return instruction(self.address, CLAIM_REWARDS, accounts)


def program_on(chain: Chain) -> Program:
    return Program(chain.contracts[SETTING])


def decode_vote(voting: Instruction) -> tuple[str, Side, int]:
    """Its market, its side, and the most that it pays."""
    tag, lamports = VOTE.unpack(bytes.fromhex(voting.data))
    return voting.accounts[0].address, next(it for it in BUY if BUY[it] == tag), lamports
