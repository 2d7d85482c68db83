"""The text that a wallet signs to show who it is (EIP-4361). Wetink writes it, and parses none."""

from datetime import UTC, datetime


def siwe_message(
    *,
    origin: str,
    address: str,
    statement: str,
    path: str,
    chain: int | str,
    nonce: str,
    issued_at: int,
    expires_at: int,
    network: str = "Ethereum",
) -> str:
    """`origin` and `path` are the page's, which the wallet compares with the site that asks."""
    if not (statement.isascii() and statement.isprintable()):
        raise ValueError("The statement must be one line of ASCII.")
    # With no scheme, a wallet assumes HTTPS.
    domain = origin.removeprefix("https://")
    return "\n".join(
        [
            f"{domain} wants you to sign in with your {network} account:",
            address,
            "",
            statement,
            "",
            f"URI: {origin}{path}",
            "Version: 1",
            f"Chain ID: {chain}",
            f"Nonce: {nonce}",
            f"Issued At: {_time(issued_at)}",
            f"Expiration Time: {_time(expires_at)}",
        ]
    )


def _time(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
