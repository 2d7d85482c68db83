"""What the pages need to know: which addresses can sign, and how a request reads."""

from planner.chains.starknet.felts import felt
from planner.chains.starknet.node import STRK
from planner.chains.starknet.parse import padded
from planner.chains.starknet.requests import request_of
from planner.core.step import Step
from planner.values import Token

ADDRESSES = ("token", "recipient", "contract", "contract_address")


def why_no_wallet(address: str) -> str | None:
    """Any other may be an account, deployed or not."""
    return "It is the STRK token's contract." if address == STRK else None


def parts(step: Step) -> dict[str, list[tuple[str, str]]]:
    """The fields of each action or call, under its heading."""
    wallet = request_of(step).wallet
    return {
        f"{'Action' if wallet.is_private else 'Call'} {number}": [
            (name.replace("_", " ").capitalize(), _shown(name, value))
            for name, value in entry.items()
        ]
        for number, entry in enumerate(wallet.entries, 1)
    }


def wallet_needs(step: Step) -> tuple[str, list[Token]]:
    wallet = request_of(step).wallet
    shielded = {padded(felt(each["token"])) for each in wallet.entries if "token" in each}
    tokens = (effect.token for effect in step.effects if effect.token.address in shielded)
    return wallet.type, list({each.address: each for each in tokens}.values())


def _shown(name: str, value: str | list[str]) -> str:
    if isinstance(value, list):
        return " ".join(value)
    if name == "amount":
        return f"{value}, which is {felt(value):,} of the token's smallest units"
    return padded(felt(value)) if name in ADDRESSES else value
