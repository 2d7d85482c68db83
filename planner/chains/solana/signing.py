"""What the pages need to know: which addresses can sign, and how a request reads."""

from planner.chains.solana import programs
from planner.chains.solana.requests import AccountRef, request_of
from planner.core.step import Step

PROGRAM_NAMES = {
    programs.SYSTEM: "System",
    programs.TOKEN: "Token",
    programs.TOKEN_2022: "Token-2022",
    programs.ASSOCIATED_TOKEN: "Associated Token Account",
}


def why_no_wallet(address: str) -> str | None:
    if programs.has_key(address):
        return None
    return "No key can sign for it. It may be mistyped, or a token account, or a shared vault."


def parts(step: Step) -> dict[str, list[tuple[str, str]]]:
    """Each instruction's fields, under its heading."""
    found = {}
    for number, each in enumerate(request_of(step).instructions, 1):
        name = PROGRAM_NAMES.get(each.program)
        found[f"Instruction {number}" + f", for Solana's {name} program" * bool(name)] = [
            ("Program", each.program),
            *((_role(at, it), it.address) for at, it in enumerate(each.accounts, 1)),
            ("Data, in hex", each.data),
        ]
    return found


def _role(number: int, account: AccountRef) -> str:
    role = "signs" if account.signer else "may change" if account.writable else "is only read"
    return f"Account {number} {role}"
