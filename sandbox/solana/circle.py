"""Circle's programs on the sandbox's Solana. They cannot be built here, so each delivery is written
into the ledger as they would leave it, and is refused where they would refuse it."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256

from solders.account import Account
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

from sandbox.cctp import FIELDS, HOOK_DATA, Domain, UndeliveredError, read
from sandbox.services.bridge import Bridge
from sandbox.solana.addresses import TOKEN, USDC, derive, token_address
from sandbox.solana.build import program
from sandbox.solana.chain import LocalSolana

MESSENGER = Pubkey.from_string("CCTPV2vPZJS2u2BBsUoscuikbYjnpFmbFsvVuJdgUMQe")
TRANSMITTER = Pubkey.from_string("CCTPV2Sm4AdWt5296sk4P66VBZ7bEhcARwFaaS9YPbeC")
TRANSMITTER_STATE = derive(TRANSMITTER, b"message_transmitter")
MINTER_STATE = derive(MESSENGER, b"token_minter")
CUSTODY = derive(MESSENGER, b"custody", USDC)
PLAIN_HOOK = b"cctp-forward".ljust(32, b"\0")
# The wallet's address follows.
OPENING_HOOK = PLAIN_HOOK[:31] + b"\x21\x01"
EVENT = bytes.fromhex("e445a52e51cb9a1d")


def tag(name: str) -> bytes:
    return sha256(name.encode()).digest()[:8]


def nonce_address(nonce: bytes) -> Pubkey:
    return derive(TRANSMITTER, b"used_nonce", nonce)


class Circle:
    id = 5

    def __init__(self, chain: LocalSolana) -> None:
        self.chain = chain
        self.forwarder = chain.stranger("Circle's forwarder")
        for address in (MESSENGER, TRANSMITTER):
            # Any program will do, since none is run.
            chain.add_program(address, program("lighthouse"))
        self.pause(paused=False)
        self.keep_in_custody(10**15)
        self._keep(MESSENGER, MINTER_STATE, "TokenMinter", bytes(66))
        # The real transmitter is never idle.
        self._record({}, [])

    def pause(self, *, paused: bool = True) -> None:
        self._paused = paused
        data = struct.pack("<128x?IIII32xQ", paused, self.id, 1, 1, 1, 8_192)
        self._keep(TRANSMITTER, TRANSMITTER_STATE, "MessageTransmitter", data)

    def keep_in_custody(self, amount: int) -> None:
        self.chain.set_account(CUSTODY, self.chain.token_account(MINTER_STATE, amount))

    def open_route(self, source: Domain) -> None:
        source.lead_to(self.id, bytes(MESSENGER))
        messenger, token = (int(it, 16).to_bytes(32) for it in (source.messenger, source.usdc))
        seed, domain = str(source.id).encode(), struct.pack("<I", source.id)
        remote = derive(MESSENGER, b"remote_token_messenger", seed)
        self._keep(MESSENGER, remote, "RemoteTokenMessenger", domain + messenger)
        pair = domain + token + bytes(derive(MESSENGER, b"local_token", USDC)) + b"\xff"
        self._keep(MESSENGER, derive(MESSENGER, b"token_pair", seed, token), "TokenPair", pair)

    def height(self) -> int:
        return self.chain.slot

    def is_minted(self, nonce: bytes) -> bool:
        account = self.chain.account(nonce_address(nonce))
        return account is not None and account.owner == TRANSMITTER

    def is_forward_hook(self, hook: bytes) -> bool:
        return hook == PLAIN_HOOK or _wallet_in(hook) is not None

    def opens_account(self, message: bytes) -> bool:
        wallet, recipient = _wallet_in(message[HOOK_DATA]), Pubkey(message[FIELDS["mintRecipient"]])
        held = self.chain.account(recipient)
        is_open = held is not None and held.owner == TOKEN
        return wallet is not None and token_address(wallet) == recipient and not is_open

    def mint(self, message: bytes, attestation: bytes) -> str:
        chain, nonce = self.chain, message[FIELDS["nonce"]]
        recipient, fee = Pubkey(message[FIELDS["mintRecipient"]]), read(message, "feeExecuted")
        amount, wallet = read(message, "amount"), _wallet_in(message[HOOK_DATA])
        with chain.lock:
            opens = wallet and self.opens_account(message)
            held = chain.token_account(wallet, 0) if wallet and opens else chain.account(recipient)
            if held is None or held.owner != TOKEN or held.data[:32] != bytes(USDC):
                raise UndeliveredError("There is no USDC account at mintRecipient.")
            expired = 0 < read(message, "expirationBlock") <= chain.slot
            if self._paused or expired or held.data[108] != 1 or self.is_minted(nonce):
                raise UndeliveredError("It is paused, expired, frozen or delivered already.")
            fees = chain.token_account(self.forwarder, chain.token_balance(self.forwarder) + fee)
            used = chain.new_account(TRANSMITTER, tag("account:UsedNonce") + b"\x01")
            writes = {
                CUSTODY: _credited(chain.account(CUSTODY), -amount),
                token_address(self.forwarder): fees,
                recipient: _credited(held, amount - fee),
                nonce_address(nonce): used,
            }
            paid = struct.pack("<32sQ32sQ", bytes(recipient), amount - fee, bytes(USDC), fee)
            events = [
                _event(MESSENGER, "MintAndWithdraw", paid),
                _event(TRANSMITTER, "MessageReceived", self._received(message)),
            ]
            return self._record(writes, events)

    def _received(self, message: bytes) -> bytes:
        body, caller = message[148:], bytes(Pubkey.from_string(self.forwarder))
        domain, finality = (
            read(message, it) for it in ("sourceDomain", "finalityThresholdExecuted")
        )
        return struct.pack("<32sI64sII", caller, domain, message[12:76], finality, len(body)) + body

    def _record(self, writes: dict[Pubkey, Account], events: list[Instruction]) -> str:
        state = [AccountMeta(each, False, False) for each in (TRANSMITTER_STATE, TOKEN)]
        call = Instruction(TRANSMITTER, tag("global:receive_message"), state)
        return self.chain.record(self.forwarder, call, writes, events).signature

    def _keep(self, owner: Pubkey, address: Pubkey, kind: str, data: bytes) -> None:
        self.chain.set_account(
            address, self.chain.new_account(owner, tag(f"account:{kind}") + data)
        )


@contextmanager
def open_circle(chain: LocalSolana, bridge: Bridge) -> Iterator[Circle]:
    """The bridge leads to this chain from each of its own, until the block ends."""
    circle = bridge.destinations[Circle.id] = Circle(chain)
    for source in bridge.domains.values():
        circle.open_route(source)
    try:
        yield circle
    finally:
        del bridge.destinations[Circle.id]


def _wallet_in(hook: bytes) -> Pubkey | None:
    wallet = hook[len(OPENING_HOOK) :]
    return Pubkey(wallet) if hook.startswith(OPENING_HOOK) and len(wallet) == 32 else None


def _credited(account: Account | None, amount: int) -> Account:
    assert account is not None
    if (total := int.from_bytes(account.data[64:72], "little") + amount) < 0:
        raise UndeliveredError("Circle has too little in custody.")
    data = account.data[:64] + total.to_bytes(8, "little") + account.data[72:]
    return Account(account.lamports, data, account.owner)


def _event(emitter: Pubkey, name: str, data: bytes) -> Instruction:
    authority = AccountMeta(derive(emitter, b"__event_authority"), False, False)
    return Instruction(emitter, EVENT + tag(f"event:{name}") + data, [authority])
