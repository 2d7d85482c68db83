"""The accounts of Circle's two programs, as circlefin/solana-cctp-contracts lays out version 2."""

from collections.abc import Iterator
from hashlib import sha256

from planner.chains.solana.node import Accounts
from planner.chains.solana.programs import derived, key_bytes, tokens_in
from planner.chains.solana.records import AccountInfo
from planner.core.warnings import PlanWarning, warning
from planner.venues.cctp.ends import End
from planner.venues.cctp.message import as_word

TAG_BYTES = 8
# Each is counted from the end of its account's tag.
TRANSMITTER_PAUSED, LOCAL_DOMAIN = slice(128, 129), slice(129, 133)
MINTER_PAUSED = slice(64, 65)
REMOTE_MESSENGER = slice(4, 36)
PAIRED_TOKEN = slice(36, 68)


def fields(account: AccountInfo | None, program: str, kind: str) -> bytes:
    """Empty unless it is that program's own. Anyone can send SOL to any address."""
    tag = sha256(f"account:{kind}".encode()).digest()[:TAG_BYTES]
    if account is None or account.owner != program or not account.data.startswith(tag):
        return b""
    return account.data[TAG_BYTES:]


def nonce_account(end: End, nonce: bytes) -> str:
    return derived(end.transmitter, b"used_nonce", nonce)


def is_used(end: End, account: AccountInfo | None) -> bool:
    return fields(account, end.transmitter, "UsedNonce") == b"\x01"


def transmitter_account(end: End) -> str:
    return derived(end.transmitter, b"message_transmitter")


class State:
    """What a delivery from one source needs of them."""

    def __init__(self, end: End, source: End) -> None:
        self._end, self._source = end, source
        program, mint = end.messenger, key_bytes(end.usdc.address)
        domain = str(source.cctp.domain).encode()
        self._transmitter = transmitter_account(end)
        self._minter = derived(program, b"token_minter")
        self._remote = derived(program, b"remote_token_messenger", domain)
        self._pair = derived(program, b"token_pair", domain, as_word(source.usdc.address))
        self._token = derived(program, b"local_token", mint)
        self._custody = derived(program, b"custody", mint)

    @property
    def addresses(self) -> list[str]:
        own = [self._transmitter, self._minter, self._remote, self._pair, self._custody]
        return [self._end.messenger, self._end.transmitter, *own]

    def limit(self, read: Accounts) -> int:
        """The USDC is paid out of an account of Circle's, and is not minted."""
        return tokens_in(read[self._custody])

    def obstacles(self, read: Accounts) -> Iterator[PlanWarning]:
        end, source = self._end, self._source
        for program in (end.messenger, end.transmitter):
            if not ((account := read[program]) and account.executable):
                message = f"Circle's program {program} is not on {end.chain.name}."
                yield warning("bridge_closed", "halt", message)
                return
        transmitter = fields(read[self._transmitter], end.transmitter, "MessageTransmitter")
        minter = fields(read[self._minter], end.messenger, "TokenMinter")
        remote = fields(read[self._remote], end.messenger, "RemoteTokenMessenger")
        pair = fields(read[self._pair], end.messenger, "TokenPair")
        is_here = transmitter[LOCAL_DOMAIN] == end.cctp.domain.to_bytes(4, "little")
        if not is_here or remote[REMOTE_MESSENGER] != as_word(source.messenger):
            yield end.astray(source)
        if any(transmitter[TRANSMITTER_PAUSED] + minter[MINTER_PAUSED]):
            yield end.paused()
        if not minter or pair[PAIRED_TOKEN] != key_bytes(self._token):
            yield end.unpaired(source)
