"""The request that burns shielded USDC at Circle, through the outbound anonymizer.

That contract checks nothing of the withdrawal before it. A surplus goes to whoever calls it next,
and any other token stays in it for good.
"""

from planner.chains.starknet import wallet_api
from planner.chains.starknet.felts import felt, from_u256, u256
from planner.chains.starknet.wallet_api import WalletRequest
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.products.cash_out.bridge import Crossing
from planner.venues.strk20.intents import UnshieldIntent
from planner.venues.strk20.pool import OUTBOUND, contract

BURN_WORDS = 8


def burn_request(chain: Chain, intent: UnshieldIntent, crossing: Crossing) -> WalletRequest:
    anonymizer, recipient = contract(chain, OUTBOUND), int.from_bytes(crossing.recipient)
    calldata = [*u256(recipient), *u256(intent.amount), *u256(crossing.max_fee)]
    return wallet_api.private_request(
        wallet_api.withdraw(intent.token.address, intent.amount, anonymizer),
        wallet_api.invoke(anonymizer, [*calldata, crossing.threshold, crossing.domain]),
    )


def describe(chain: Chain, intent: UnshieldIntent, request: WalletRequest) -> tuple[str, str]:
    """It raises unless this very request burns just what it withdraws, for the receiver."""
    usdc, anonymizer = chain.usdc, contract(chain, OUTBOUND)
    if usdc and [each["type"] for each in request.entries] == ["withdraw", "invoke"]:
        taken, called = request.entries
        words = [felt(each) for each in called["calldata"]]
        if len(words) == BURN_WORDS:
            recipient, amount, max_fee = (from_u256(words[at : at + 2]) for at in (0, 2, 4))
            found = [taken["token"], taken["recipient"], called["contract"], taken["amount"]]
            due = [usdc.address, anonymizer, anonymizer, amount]
            if (
                list(map(felt, found)) == list(map(felt, due))
                and recipient == int(intent.receiver, 16)
                and max_fee < amount == intent.amount
            ):
                size, fees = (usdc.show(each, up=True) for each in (amount, max_fee))
                return (
                    f"Withdraw {size} from the pool to its outbound anonymizer, {anonymizer}.",
                    f"Have that contract burn the same {size} for Circle to mint to "
                    f"{intent.receiver} on its domain {words[-1]} ({intent.to_chain_name}), for at "
                    f"most {fees} in fees.",
                )
    message = "The request that Wetink built would not burn just the USDC that it withdraws."
    raise WetinkError("invalid_amount", message, "Report it as a fault in Wetink.")
