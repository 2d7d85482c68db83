"""A claim: SOL after NO has won or on a refund, and the idea's token after YES has won."""

from collections.abc import Sequence

from planner.chains.solana.node import SolanaNode
from planner.chains.solana.programs import TOKEN_2022, is_opened, open_token_account, token_account
from planner.chains.solana.requests import Request
from planner.context import Context
from planner.core.build import Build
from planner.core.payments import exactly
from planner.core.settlement import Settlement
from planner.core.step import Effect, Step
from planner.core.warnings import warning
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.venues.pnl.accounts import Market, position_in
from planner.venues.pnl.chain import market_at, node_of, why_no_market
from planner.venues.pnl.intents import IdeaClaimIntent
from planner.venues.pnl.payouts import SOL, Reward, closing_words, reward
from planner.venues.pnl.program import Program, program_on
from planner.venues.pnl.vote import halted

# With the one extension that every associated account has under Token-2022.
TOKEN_ACCOUNT_BYTES = 170


class ClaimHandler(IntentHandler[IdeaClaimIntent]):
    async def snapshot(
        self, context: Context, intent: IdeaClaimIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        node = node_of(context)
        program = program_on(node.chain)
        own = program.position(intent.market, intent.owner)
        wallets = await context.linked_wallets(node.chain.family)
        others = {program.position(intent.market, it.address): it.name for it in wallets}
        read = await node.accounts([intent.market, own, *others], intent.owner)
        market = market_at(node, read, intent.market)
        position = position_in(read[own], program.address)
        missing = Reward(why_no_market(node, intent.market, read[intent.market]))
        owed = reward(market, position) if market else missing
        if not (market and position and owed.amount):
            message = f"There is nothing to claim. {owed.why}"
            for at, name in others.items():
                if market and reward(market, position_in(read[at], program.address)).amount:
                    message += f" The wallet “{name}” has something to claim there."
            return halted(intent, read.head, warning("nothing_owed", "halt", message))
        rent = 0 if owed.token.is_native else await _rent(node, intent.owner, owed.token.address)
        build = _build(intent, program, market, owed, position.lamports, rent)
        return Snapshot(read.head, lambda _terms: build)


async def _rent(node: SolanaNode, owner: str, mint: str) -> int:
    address = token_account(owner, mint, TOKEN_2022)
    if is_opened(there := (await node.accounts([address]))[address]):
        return 0
    return max(0, await node.rent(TOKEN_ACCOUNT_BYTES) - (there.lamports if there else 0))


def _build(
    intent: IdeaClaimIntent, program: Program, market: Market, owed: Reward, back: int, rent: int
) -> Build:
    """`back` is the position's rent, and `rent` what is due for an account for the tokens."""
    owner, own = intent.owner, program.position(intent.market, intent.owner)
    mint = None if owed.token.is_native else owed.token.address
    gets = Effect(
        kind="receive",
        token=owed.token,
        party=owner,
        limit=owed.amount,
        expected=owed.amount,
        enforced=False,
        witness=None,
        note="fixed by the market's result",
    )
    returned = Effect(
        kind="receive",
        token=SOL,
        party=owner,
        limit=0,
        expected=back,
        bounded=False,
        witness=None,
        note="of rent, which comes back",
        origin=own,
    )
    opening = [open_token_account(owner, owner, mint, TOKEN_2022)] if mint else []
    claiming = program.claim(intent.market, owner, mint)
    request = Request(
        instructions=(*opening, claiming),
        lamports={returned.key: (own,)} | ({} if mint else {gets.key: (intent.market,)}),
        rent={token_account(owner, mint, TOKEN_2022): rent} if mint else {},
    )
    facts = [("Why", owed.why)]
    if mint:
        facts += [("Token", mint), ("Worth", "Unknown, and it may be nothing.")]
        facts.append(("Time", closing_words(market)))
    if rent:
        said = f"{exactly(SOL, rent)} opens your account for it, and is counted in the network fee."
        facts.append(("Account rent", said))
    step = Step(
        id="claim",
        chain_id=intent.chain_id,
        call=request.call,
        request=request.stored,
        title="Claim",
        decoded=(
            *(f"Open your account for the token {mint}, if you have none." for _ in opening),
            f"Claim what the market {claiming.accounts[0].address} owes you.",
        ),
        effects=(gets, returned),
    )
    return Build(
        summary=f"Claim {exactly(owed.token, owed.amount)} from {intent.idea}, and "
        f"{exactly(SOL, back)} of rent. {owed.why}",
        steps=(step,),
        facts=(*facts, ("Market", market.address)),
    )
