"""A Starknet with mainnet's addresses, and the levers that tests pull. Addresses here are text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from planner.chains.starknet.parse import padded
from sandbox.starknet.contracts import PROOF_AGE, Account, Action, OutboundAnonymizer, Pool, Token
from sandbox.starknet.ledger import Ledger, RevertError, Transaction, made_up
from sandbox.starknet.node import Node
from sandbox.starknet.server import serve

USDC = "0x033068f6539f8e6e6b131e6b2b814e6c34a5224bc66947c47dab9dfee93b35fb"
STRK = "0x04718f5a0fc34cc1af16a1cdee98ffb20c31f5cd61d6ab07201858f4287c938d"
POOL = "0x040337b1af3c663e86e333bab5a4b28da8d4652a15a69beee2b677776ffe812a"
ANONYMIZER = "0x009067f35d2cab3cb933f3d78793660402026f8fa31e041ca2cab4a8e9a49092"
ANONYMIZER_CLASS = 0x16C16379538AFA9E29AC32721E7C1588262E06C2D19FB9215E21E2A8A6C57E1
RELAYER = padded(made_up("relayer"))
NETWORK_FEE = 10**17

# A contract, an entry point and calldata.
Call = tuple[int, str, Sequence[int]]


class LocalStarknet:
    """What a lever writes shows from the next block on, and to a proof after `age()`."""

    rpc_url: str

    def __init__(self) -> None:
        self.ledger = Ledger()
        self.node = Node(self.ledger)
        usdc, strk = int(USDC, 16), int(STRK, 16)
        self.pool = Pool(int(POOL, 16), self.ledger, strk)
        self.anonymizer = OutboundAnonymizer(int(ANONYMIZER, 16), self.pool.address, usdc)
        for contract in (Token(usdc, 6), Token(strk, 18), self.pool):
            self.ledger.deploy(contract)
        self.ledger.deploy(self.anonymizer, ANONYMIZER_CLASS)
        self.mint(self.account("relayer"), 10**27, STRK)

    @property
    def height(self) -> int:
        return self.ledger.blocks[-1].number

    def account(self, name: str, *, deployed: bool = True) -> str:
        if deployed:
            self.ledger.deploy(Account(made_up(name)))
            self.mine()
        return padded(made_up(name))

    def mint(self, holder: str, amount: int, token: str = USDC) -> None:
        self._add((int(token, 16), int(holder, 16)), amount)

    def register(self, user: str) -> None:
        self._add(("key", int(user, 16)), made_up(f"key of {user}"))

    def give_shielded(self, user: str, amount: int, token: str = USDC) -> None:
        self.mint(POOL, amount, token)
        self._add(("notes", int(user, 16), int(token, 16)), amount)

    def balance(self, holder: str, token: str = USDC) -> int:
        return self.ledger.state[int(token, 16), int(holder, 16)]

    def shielded(self, user: str, token: str = USDC) -> int:
        return self.ledger.state["notes", int(user, 16), int(token, 16)]

    def is_registered(self, user: str) -> bool:
        return bool(self.ledger.state["key", int(user, 16)])

    def mine(self, blocks: int = 1) -> None:
        self.ledger.mine(blocks)

    def age(self) -> None:
        """Until all that has happened is old enough for a proof."""
        self.mine(PROOF_AGE + 1)

    def accept_on_l1(self) -> None:
        self.ledger.l1_accepted = self.height

    def pass_time(self, seconds: int) -> None:
        self.ledger.ahead += seconds
        self.mine()

    def send(self, sender: str, calls: Sequence[Call], *, force: bool = False) -> str:
        """From the account itself, which pays the network fee."""
        account, fee = int(sender, 16), (int(STRK, 16), int(sender, 16))

        def run(tx: Transaction) -> None:
            for to, name, calldata in calls:
                self.ledger.invoke(tx, account, to, name, *calldata)

        with self.ledger.lock:
            if not self.ledger.state["class", account] or self.ledger.state[fee] < NETWORK_FEE:
                raise RevertError("The account is not deployed, or cannot pay the network fee")
            tx_hash = self.ledger.send(account, run, force=force)
            self.ledger.state[fee] -= NETWORK_FEE
        return padded(tx_hash)

    def relay(self, user: str, actions: Sequence[Action], *, force: bool = False) -> str:
        """The relayer is the sender, and pays the pool's fee."""

        def run(tx: Transaction) -> None:
            self.pool.apply(tx, int(user, 16), actions)

        return padded(self.ledger.send(int(RELAYER, 16), run, force=force))

    def _add(self, key: tuple[object, ...], amount: int) -> None:
        with self.ledger.lock:
            self.ledger.state[key] += amount
            self.mine()


@contextmanager
def start_starknet() -> Iterator[LocalStarknet]:
    chain = LocalStarknet()
    with serve(chain.node) as chain.rpc_url:
        yield chain
