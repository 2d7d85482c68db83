"""Solana for tests. Asking for `solana` switches it on in `environment`, and so in each agent."""

from base64 import b64encode

import pytest
from solders.hash import Hash
from solders.instruction import AccountMeta, Instruction
from solders.keypair import Keypair
from solders.message import Message, MessageV0, to_bytes_versioned
from solders.signature import Signature
from solders.transaction import VersionedTransaction

from sandbox.solana.addresses import LIGHTHOUSE, MEMO
from sandbox.solana.chain import start_solana
from sandbox.solana.circle import open_circle
from sandbox.solana.pnl.api import open_pnl


@pytest.fixture
def solana():
    with start_solana() as chain:
        yield chain


@pytest.fixture
def circle(solana, chain):
    """Circle's delivery on Solana. Its service's levers are `chain.services.bridge`."""
    with open_circle(solana, chain.services.bridge) as programs:
        yield programs


@pytest.fixture
def pnl(solana):
    """PNL's program and API, with no markets. Asking for it switches the venue on too."""
    with open_pnl(solana) as site:
        yield site


@pytest.fixture
def solana_wallet(solana):
    """The demo wallet's account, with 100 SOL and 10,000 USDC."""
    wallet = SolanaWallet(solana)
    solana.fund(wallet.address)
    solana.mint_usdc(wallet.address, 10_000 * 10**6)
    return wallet


def lighthouse(account, *, fails=False):
    return Instruction(
        LIGHTHOUSE, b"\xff" if fails else b"\5", [AccountMeta(account, False, False)]
    )


def instructions_of(message):
    keys, header = message.account_keys, message.header
    signers = header.num_required_signatures

    def meta(index):
        if index < signers:
            return AccountMeta(
                keys[index], True, index < signers - header.num_readonly_signed_accounts
            )
        return AccountMeta(
            keys[index], False, index < len(keys) - header.num_readonly_unsigned_accounts
        )

    return [
        Instruction(keys[each.program_id_index], each.data, [meta(n) for n in each.accounts])
        for each in message.instructions
    ]


class SolanaWallet:
    """Holds a key, and can edit a transaction as real wallets do."""

    def __init__(self, solana, seed=1, node=None):
        self.solana, self.node = solana, node or solana.node
        self._keypair = Keypair.from_seed(bytes([seed]) * 32)
        self.key = self._keypair.pubkey()
        self.address = str(self.key)

    def unsigned(self, *instructions):
        message = Message.new_with_blockhash(instructions, self.key, self.solana.blockhash())
        return bytes(VersionedTransaction.populate(message, [Signature.default()]))

    def sign(
        self,
        unsigned,
        *,
        before=(),
        after=(),
        guards=0,
        guard_fails=False,
        blockhash=None,
        strip_memo=False,
        lookup_table=False,
    ):
        """The signed bytes. `guards` counts Lighthouse instructions; `blockhash=True` is fresh."""
        message = VersionedTransaction.from_bytes(unsigned).message
        after = [*after, *[lighthouse(self.key, fails=guard_fails)] * (guards or guard_fails)]
        if before or after or blockhash or strip_memo or lookup_table:
            kept = [
                it for it in instructions_of(message) if not strip_memo or it.program_id != MEMO
            ]
            instructions, payer = [*before, *kept, *after], message.account_keys[0]
            if not isinstance(blockhash, Hash):
                blockhash = self.solana.blockhash() if blockhash else message.recent_blockhash
            if lookup_table or isinstance(message, MessageV0):
                tables = [self.solana.lookup_table(message.account_keys)] if lookup_table else []
                message = MessageV0.try_compile(payer, instructions, tables, blockhash)
            else:
                message = Message.new_with_blockhash(instructions, payer, blockhash)
        signature = self._keypair.sign_message(to_bytes_versioned(message))
        return bytes(VersionedTransaction.populate(message, [signature]))

    def broadcast(self, signed, *, skip_preflight=False):
        """The signature. Raises NodeError if the node refuses."""
        options = {"encoding": "base64", "skipPreflight": skip_preflight}
        return self.node.answer("sendTransaction", [b64encode(signed).decode(), options])

    def send(self, unsigned, *, skip_preflight=False, **edits):
        return self.broadcast(self.sign(unsigned, **edits), skip_preflight=skip_preflight)

    def sign_message(self, message):
        """`str()` of the result is base58, and `bytes()` is the 64 bytes."""
        return self._keypair.sign_message(message.encode() if isinstance(message, str) else message)
