"""The approvals that a spend needs: none, one, or a reset and then one. Never unlimited."""

from planner.chains.evm.abi.codec import to_bytes, to_hex
from planner.chains.evm.abi.erc20 import APPROVE
from planner.config.catalog import Chain
from planner.core.effects import approval
from planner.core.step import Effect, Step
from planner.values import Call, Token


def approval_steps(chain: Chain, owner: str, spend: Effect, allowance: int) -> list[Step]:
    if allowance >= spend.limit:
        return []
    listed = chain.token(spend.token.address)
    needs_reset = allowance and listed and listed.approve_zero_first
    amounts = (0, spend.limit) if needs_reset else (spend.limit,)
    return [approve_step(chain, owner, spend.token, spend.party, amount) for amount in amounts]


def approved(call: Call) -> tuple[str, int] | None:
    """The spender and amount, if the call is an approval."""
    arguments = APPROVE.arguments(to_bytes(call.data)[:68])
    return (arguments[0], arguments[1]) if arguments else None


def approve_step(chain: Chain, owner: str, token: Token, spender: str, amount: int) -> Step:
    call = Call(to=token.address, data=to_hex(APPROVE.encode(spender, amount)))
    return Step(
        id="approve" if amount else "reset",
        chain_id=chain.id,
        call=call,
        title=f"Approve {token.symbol}" if amount else f"Reset the {token.symbol} approval",
        decoded=(_describe(call, token),),
        is_approval=True,
        effects=(
            Effect(
                kind="allowance",
                token=token,
                party=spender,
                limit=amount,
                expected=amount,
                witness=approval(token.address, owner, spender),
            ),
        ),
    )


def _describe(call: Call, token: Token) -> str:
    decoded = approved(call)
    assert decoded is not None
    spender, amount = decoded
    if not amount:
        return f"Set the {token.symbol} allowance of {spender} to zero."
    return f"Allow {spender} to take up to {token.show(amount, up=True)}."
