"""Why a transaction failed, as a clause in plain words."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from planner.chains.solana.programs import LIGHTHOUSE
from planner.text import clean

NO_FEE = "the wallet has too little SOL for the network fee"
WORDS = {
    "AccountNotFound": NO_FEE,
    "InsufficientFundsForFee": NO_FEE,
    "InsufficientFundsForRent": "it would leave an account with some SOL, but less than the least "
    "that Solana lets an account hold",
    # The System and Token programs both number it so, and a program that calls them passes it on.
    "1": "the wallet has too little for it, with the network fee and any rent",
}


def explain_failure(err: JsonValue, programs: Sequence[str], errors: Mapping[str, str]) -> str:
    """`programs` are those of the transaction's instructions. `errors` are by their numbers."""
    match err:
        case {"InstructionError": [int(at), _]} if programs[at : at + 1] == [LIGHTHOUSE]:
            return "a safety check that the wallet added to it did not pass"
        case {"InstructionError": [_, {"Custom": int(number)}]}:
            name, otherwise = str(number), f"a program refused it with error {number}"
        case {"InstructionError": [_, detail]}:
            name, otherwise = "", f"a program refused it with {clean(str(detail), 60)}"
        case _:
            name = str(next(iter(err), "") if isinstance(err, dict) else err)
            otherwise = f"Solana refused it with {clean(name, 60)}"
    return errors.get(name) or WORDS.get(name) or otherwise
