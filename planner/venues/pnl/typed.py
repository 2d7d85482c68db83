"""What the agent types for a vote, a pitch or a username."""

import re
from typing import get_args

from pydantic import BeforeValidator

from planner.chains.solana.programs import MAX_U64
from planner.core.payments import exactly
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, Typed, parse_amount
from planner.text import is_hidden, quoted
from planner.venues.pnl.payouts import SOL

LEAST_TARGET = 80_000_000
# A JSON number carries so much exactly.
MOST_TARGET = 10**15 - 1


def in_any_case(choices: object) -> BeforeValidator:
    """For a `Literal` whose spelling is PNL's."""
    spelt = {each.casefold(): each for each in get_args(choices)}
    return BeforeValidator(lambda typed: spelt.get(str(typed).strip().casefold(), typed))


def parse_sol(typed: Typed) -> int:
    hint = 'Ask the user for a number of SOL, such as "0.5".'
    try:
        lamports = parse_amount(typed, SOL)
    except WetinkError as error:
        # The usual hint offers "max".
        raise WetinkError(error.code, error.message, hint) from error
    if isinstance(lamports, Portion) or lamports > MAX_U64:
        message = f"The amount {quoted(typed)} is refused: this takes a number of SOL."
        raise WetinkError("invalid_amount", message, hint)
    return lamports


def parse_target(typed: Typed) -> int:
    if not LEAST_TARGET <= (lamports := parse_sol(typed)) <= MOST_TARGET:
        message = f"A target pool is from {exactly(SOL, LEAST_TARGET)} to under a million."
        raise WetinkError("invalid_amount", message, "PNL's own docs suggest 5, 10 or 15.")
    return lamports


def parse_text(field: str, typed: str, most: int, *, lines: bool = False) -> str:
    """The person must be able to see all that they sign."""
    rows = [" ".join(row.split()) for row in (typed.splitlines() if lines else [typed])]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(rows)).strip()
    # PNL counts as JavaScript does.
    length = len(text.encode("utf-16-le", "surrogatepass")) // 2
    if not text:
        cause = "is empty"
    elif length > most:
        cause = f"has {length:,} characters, and the most is {most:,}"
    elif hidden := next((it for it in text if it != "\n" and is_hidden(it)), None):
        cause = f"holds U+{ord(hidden):04X}, which the user could not see"
    else:
        return text
    raise WetinkError("invalid_argument", f"The {field} {cause}.", "Write it as plain text.")


def parse_symbol(typed: str) -> str:
    symbol = typed.strip().removeprefix("$")
    return _word("symbol", symbol, "[A-Za-z0-9]{3,10}", "3 to 10 letters or digits").upper()


def parse_username(typed: str) -> str:
    name = typed.strip().removeprefix("@")
    return _word("username", name, "[A-Za-z0-9_-]{3,20}", "3 to 20 letters, digits, _ or -")


def _word(field: str, word: str, pattern: str, rule: str) -> str:
    if not re.fullmatch(pattern, word):
        message = f"The {field} {quoted(word)} is refused."
        raise WetinkError("invalid_argument", message, f"PNL takes {rule}.")
    return word
