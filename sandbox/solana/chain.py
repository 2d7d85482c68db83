"""The sandbox's Solana: a ledger with USDC and a node, and ways to act on it without a key."""

import struct
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from hashlib import sha512

from solders.account import Account
from solders.address_lookup_table_account import ID as LOOKUP_TABLES
from solders.address_lookup_table_account import AddressLookupTableAccount
from solders.instruction import AccountMeta, CompiledInstruction, Instruction
from solders.message import Message, to_bytes_versioned
from solders.pubkey import Pubkey
from solders.signature import Signature
from solders.transaction import VersionedTransaction

from sandbox.solana.addresses import (
    LIGHTHOUSE,
    SYSTEM,
    TOKEN,
    USDC,
    Address,
    key,
    named,
    token_address,
)
from sandbox.solana.build import program
from sandbox.solana.ledger import ABSENT, Ledger, Outcome
from sandbox.solana.node import Node
from sandbox.solana.server import respond, serve
from sandbox.solana.shapes import instruction_json

SOL = 10**9
SIGNATURE_FEE = 5_000


class TransactionFailedError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.error, outcome.logs)
        self.error = outcome.error


class LocalSolana(Ledger):
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        super().__init__(clock)
        self.node = Node(self)
        self.rpc_url = ""
        self.add_program(LIGHTHOUSE, program("lighthouse"))
        self.set_account(USDC, self.mint_account(10**16))

    def balance(self, address: Address) -> int:
        return (self.account(address) or ABSENT).lamports

    def token_balance(self, owner: Address, mint: Address = USDC) -> int:
        token_program = (self.account(mint) or ABSENT).owner
        held = self.account(token_address(owner, mint, token_program)) or ABSENT
        return int.from_bytes(held.data[64:72], "little")

    def fund(self, address: Address, lamports: int = 100 * SOL) -> None:
        with self.lock:
            self.set_account(address, self.credited(address, lamports))

    def mint_usdc(self, owner: Address, amount: int) -> None:
        """Adds to the owner's token account, which it creates if need be."""
        with self.lock:
            total = self.token_balance(owner) + amount
            self.set_account(token_address(owner), self.token_account(owner, total))

    def stranger(self, name: str = "stranger", lamports: int = 100 * SOL) -> str:
        self.fund(address := named(name), lamports)
        return address

    def lookup_table(self, addresses: Sequence[Address]) -> AddressLookupTableAccount:
        keys = [key(each) for each in addresses]
        data = struct.pack("<IQ44x", 1, 2**64 - 1) + b"".join(map(bytes, keys))
        table = key(named(data.hex()))
        self.set_account(table, self.new_account(LOOKUP_TABLES, data))
        return AddressLookupTableAccount(table, keys)

    def run(self, payer: Address, *instructions: Instruction, check: bool = True) -> Outcome:
        """Run instructions as whoever they name as signers. With `check`, a failure raises."""
        with self.lock:
            outcome = self.execute(self._made_up(payer, instructions))
        if check and outcome.error:
            raise TransactionFailedError(outcome)
        return outcome

    def record(
        self,
        payer: Address,
        instruction: Instruction,
        writes: Mapping[Pubkey, Account | None],
        inner: Sequence[Instruction] = (),
        logs: Sequence[str] = (),
    ) -> Outcome:
        """Put in the history a call to a program that cannot be run, with `writes` as its effect.

        The call is given every account that `writes` and `inner` name. No fee leaves the payer.
        """
        touched = [AccountMeta(address, False, True) for address in writes]
        for call in inner:
            touched += [AccountMeta(it.pubkey, False, it.is_writable) for it in call.accounts]
            touched.append(AccountMeta(call.program_id, False, False))
        listed = {meta.pubkey for meta in instruction.accounts}
        accounts = [*instruction.accounts, *(it for it in touched if it.pubkey not in listed)]
        with self.lock:
            outer = Instruction(instruction.program_id, instruction.data, accounts)
            transaction = self._made_up(payer, [outer])
            keys = list(transaction.message.account_keys)
            calls = [instruction_json(_compile(call, keys), 2) for call in inner]
            outcome = Outcome(transaction, keys, fee=SIGNATURE_FEE, logs=list(logs))
            outcome.inner = [{"index": 0, "instructions": calls}] if calls else []
            self.insert(outcome, writes)
        return outcome

    # These make accounts for `set_account` and `record`, and change nothing themselves.

    def new_account(self, owner: Address, data: bytes) -> Account:
        return Account(self.rent(len(data)), data, key(owner))

    def credited(self, address: Address, lamports: int) -> Account:
        old = self.account(address) or Account(0, b"", SYSTEM)
        return Account(old.lamports + lamports, old.data, old.owner)

    def mint_account(self, supply: int, token_program: Pubkey = TOKEN) -> Account:
        return self.new_account(token_program, struct.pack("<36xQB?36x", supply, 6, True))

    def token_account(
        self, owner: Address, amount: int, mint: Address = USDC, token_program: Pubkey = TOKEN
    ) -> Account:
        data = bytes(key(mint)) + bytes(key(owner)) + struct.pack("<Q36xB56x", amount, 1)
        return self.new_account(token_program, data)

    def _made_up(self, payer: Address, instructions: Sequence[Instruction]) -> VersionedTransaction:
        message = Message.new_with_blockhash(instructions, key(payer), self.blockhash())
        signatures = [
            Signature(sha512(bytes(signer) + to_bytes_versioned(message)).digest())
            for signer in message.signer_keys()
        ]
        return VersionedTransaction.populate(message, signatures)


def _compile(call: Instruction, keys: list[Pubkey]) -> CompiledInstruction:
    accounts = bytes(keys.index(meta.pubkey) for meta in call.accounts)
    return CompiledInstruction(keys.index(call.program_id), call.data, accounts)


@contextmanager
def start_solana(clock: Callable[[], float] = time.time) -> Iterator[LocalSolana]:
    """A new chain, whose node listens on loopback until the block ends."""
    chain = LocalSolana(clock)
    with serve(partial(respond, chain.node)) as chain.rpc_url:
        yield chain
