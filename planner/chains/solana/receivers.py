"""Which addresses can be paid. Solana itself lets money go to any, and has no checksum."""

from planner.chains.solana.programs import SYSTEM, TOKEN_ACCOUNT_BYTES, is_opened
from planner.chains.solana.records import AccountInfo

# A token account and a mint can have the same length under Token-2022. This byte tells them apart.
KIND_OF_ACCOUNT = slice(TOKEN_ACCOUNT_BYTES, TOKEN_ACCOUNT_BYTES + 1)


def trap_at(account: AccountInfo | None) -> str | None:
    """Why it must not be paid. Only a wallet may be: a plain account, or one that is not there."""
    if account is None or (account.owner == SYSTEM and not account.data and not account.executable):
        return None
    what = "an account that holds a program's data"
    if account.executable:
        what = "a program"
    elif is_opened(account):
        what = "a token's mint" if _is_mint(account) else "a token account"
    return f"The receiver is {what}, and not a wallet. Money sent there would be lost."


def _is_mint(account: AccountInfo) -> bool:
    return len(account.data) < TOKEN_ACCOUNT_BYTES or account.data[KIND_OF_ACCOUNT] == b"\x01"
