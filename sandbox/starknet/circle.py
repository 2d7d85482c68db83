"""Stand-ins for Circle's messenger and transmitter on Starknet, joined to the sandbox's bridge."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from planner.chains.starknet.felts import byte_array, from_byte_array, from_u256, selector, u256
from planner.chains.starknet.parse import padded
from sandbox.cctp import UndeliveredError, read
from sandbox.services.bridge import Bridge
from sandbox.starknet.chain import RELAYER, USDC, LocalStarknet
from sandbox.starknet.contracts import Burn, move
from sandbox.starknet.ledger import Contract, RevertError, State, Transaction, made_up

MESSENGER = 0x07D421B9CA8AA32DF259965CDA8ACB93F7599F69209A41872AE84638B2A20F2A
TRANSMITTER = 0x02EBB5777B6DD8B26EA11D68FDF1D2C85CD2099335328BE845A28C77A8AEF183
DOMAIN, VERSION, TOKEN = 25, 1, int(USDC, 16)
SENDER, BURN_TOKEN, BODY = slice(44, 76), slice(152, 184), slice(148, None)


class Messenger(Contract):
    views = ("get_local_token", "paused", "remote_token_messenger")

    def get_local_token(self, state: State, domain: int, *token: int) -> Sequence[int]:
        return [state["pair", domain, from_u256(token)]]

    def paused(self, state: State) -> Sequence[int]:
        return [state["paused", self.address]]

    def remote_token_messenger(self, state: State, domain: int) -> Sequence[int]:
        return u256(state["remote", domain])

    def burn(self, tx: Transaction, burn: Burn) -> None:
        _require_open(tx)
        if not ((remote := tx.state["remote", burn.domain]) and burn.recipient):
            raise RevertError("No token messenger set, or no recipient")
        move(tx, burn.token, burn.sender, 0, burn.amount)
        words = (burn.token, burn.recipient, burn.amount, burn.sender, burn.max_fee, 0, 0)
        message = (
            _packed(4, VERSION, DOMAIN, burn.domain)
            + _packed(32, 0, self.address, remote, 0)
            + _packed(4, burn.finality, 0, VERSION)
            + _packed(32, *words)
            + burn.hook
        )
        tx.emit(TRANSMITTER, "MessageSent", [], byte_array(message))


class Circle(Contract):
    """The transmitter, which is also this chain as the bridge sees it."""

    id = DOMAIN
    views = ("get_local_domain", "is_nonce_used", "paused")
    externals = ("receive_message",)

    def __init__(self, chain: LocalStarknet, bridge: Bridge) -> None:
        super().__init__(TRANSMITTER)
        self._chain, self._bridge = chain, bridge
        self.node = next(iter(bridge.domains.values())).node

    def get_local_domain(self, _state: State) -> Sequence[int]:
        return [DOMAIN]

    def is_nonce_used(self, state: State, *nonce: int) -> Sequence[int]:
        return [int(not any(nonce) or state["nonce", from_u256(nonce)])]

    def paused(self, state: State) -> Sequence[int]:
        return [state["paused", self.address]]

    def receive_message(self, tx: Transaction, caller: int, *calldata: int) -> None:
        message, rest = from_byte_array(calldata)
        signed = (message, f"0x{from_byte_array(rest)[0].hex()}")
        _require_open(tx)
        if all(signed != (it.message, it.attestation) for it in [*self._bridge.transfers.values()]):
            raise RevertError("Invalid signature")
        domain, nonce, receiver, amount, fee = (
            read(message, name)
            for name in ("sourceDomain", "nonce", "mintRecipient", "amount", "feeExecuted")
        )
        sender, token = (int.from_bytes(message[at]) for at in (SENDER, BURN_TOKEN))
        if tx.state["nonce", nonce]:
            raise RevertError("Nonce already used")
        if 0 < read(message, "expirationBlock") <= self.height():
            raise RevertError("Message expired")
        if (tx.state["remote", domain], tx.state["pair", domain, token]) != (sender, TOKEN):
            raise RevertError("Remote token messenger invalid")
        tx.state["nonce", nonce] = 1
        move(tx, TOKEN, 0, receiver, amount - fee)
        move(tx, TOKEN, 0, made_up("Circle's fees"), fee)
        tx.emit(MESSENGER, "MintAndWithdraw", [receiver, TOKEN], [*u256(amount - fee), *u256(fee)])
        keys = [caller, *u256(nonce), read(message, "finalityThresholdExecuted")]
        data = [domain, *u256(sender), *byte_array(message[BODY])]
        tx.emit(self.address, "MessageReceived", keys, data)

    def pause(self, *, paused: bool = True) -> None:
        with self._chain.ledger.lock:
            self._chain.ledger.state["paused", self.address] = int(paused)
            self._chain.mine()

    def sent(self, transaction_hash: str | None) -> list[tuple[str, str, bytes]]:
        return [
            (padded(tx.hash), str(place), from_byte_array(event.data)[0])
            for block in list(self._chain.ledger.blocks)
            for tx in block.transactions
            for place, event in enumerate(tx.events)
            if transaction_hash in (None, padded(tx.hash))
            and (event.emitter, event.keys) == (self.address, [selector("MessageSent")])
        ]

    def height(self) -> int:
        return self._chain.height

    def is_minted(self, nonce: bytes) -> bool:
        return bool(self._chain.ledger.state["nonce", int.from_bytes(nonce)])

    def is_forward_hook(self, hook: bytes) -> bool:
        return False

    def opens_account(self, message: bytes) -> bool:
        return False

    def mint(self, message: bytes, attestation: bytes) -> str:
        """As a stranger would, since Circle does not."""
        calldata = [*byte_array(message), *byte_array(attestation)]
        try:
            return self._chain.send(RELAYER, [(self.address, "receive_message", calldata)])
        except RevertError as error:
            raise UndeliveredError(str(error)) from None


@contextmanager
def open_circle(chain: LocalStarknet, bridge: Bridge) -> Iterator[Circle]:
    """The bridge leads both ways between this chain and each of its own, until the block ends."""
    circle, messenger, ledger = Circle(chain, bridge), Messenger(MESSENGER), chain.ledger
    chain.anonymizer.messenger = messenger.burn
    for other in bridge.domains.values():
        other.lead_to(DOMAIN, MESSENGER.to_bytes(32))
        other.pair_with(DOMAIN, TOKEN.to_bytes(32))
        ledger.state["remote", other.id] = int(other.messenger, 16)
        ledger.state["pair", other.id, int(other.usdc, 16)] = TOKEN
    ledger.state["may mint", TOKEN, MESSENGER] = 10**15
    ledger.deploy(circle)
    ledger.deploy(messenger)
    chain.mine()
    bridge.sources[DOMAIN] = bridge.destinations[DOMAIN] = circle
    try:
        yield circle
    finally:
        del bridge.sources[DOMAIN], bridge.destinations[DOMAIN]


def _require_open(tx: Transaction) -> None:
    if any(tx.state["paused", each] for each in (TOKEN, MESSENGER, TRANSMITTER)):
        raise RevertError("Contract is paused")


def _packed(size: int, *numbers: int) -> bytes:
    return b"".join(each.to_bytes(size) for each in numbers)
