"""What a person or an agent types, and the tokens that a page hands back."""

import asyncio
import atexit
import tempfile
from types import SimpleNamespace

from itsdangerous import URLSafeSerializer
from pydantic import ValidationError

from planner.chains.evm.rpc.ens import _question
from planner.config.lookup import marked_chains, parse_chain, parse_listed
from planner.config.settings import load_settings
from planner.context import Context
from planner.inputs.addresses import parse_address, parse_any_address
from planner.inputs.amounts import parse_amount, refuse_percentage
from planner.inputs.hashes import parse_hashes
from planner.inputs.labels import parse_label
from planner.policy.receiver_changes import ReceiverChange
from planner.policy.receivers import SavedReceiver
from planner.products.earnings.period import parse_period
from planner.products.send.resolve import send_intent, typed_payments
from planner.products.signed_receivers import _serializer, open_ticket
from planner.products.watches.interface import Asked
from planner.products.watches.schedules import Schedules
from planner.store.console_link import claimed_owner, console_token
from planner.store.paging import Pager
from planner.text import harmless
from planner.values import adapter
from planner.venues.pnl import typed as pnl
from planner.venues.polymarket.parse import parse_price
from planner.venues.x402.tools import parse_query
from tests.faults.parsers.target import fuzz
from webapp.bounds_signer import BoundsSigner
from webapp.console_access import Access
from webapp.receiver_requests import Ticket
from webapp.signing import Sealed, Word

NOW = 1_780_000_000
KEY = "k" * 32
EVM, OTHER = "0x" + "ab" * 20, "0x" + "12" * 20
SOLANA, STARKNET = "1" * 12 + "Ab" * 13 + "c", "0x04" + "cd" * 31
SIGNATURE = "3" + "Ab" * 43 + "c"
# What does not fit a route's model is answered with 400.
BAD_REQUEST = (ValidationError,)
FAMILIES = ("evm", "solana", "starknet")

FOLDER = tempfile.TemporaryDirectory(prefix="wetink-fuzz-")
context = Context(
    load_settings({"WETINK_STATE_DIR": FOLDER.name, "WETINK_CONFIG": "/dev/null"}), lambda: NOW
)
BASE = context.chain("base")
CHAINS = list(context.settings.known_chains.values())
_runner = asyncio.Runner()
run = _runner.run
atexit.register(lambda: (run(context.aclose()), _runner.close(), FOLDER.cleanup()))


class _NoNode:
    """Answers what a payment asks of a chain."""

    async def resolve_name(self, typed):
        return _question(typed.strip())[0], OTHER

    async def balance(self, _owner, _token):
        return 10**9


context.client = lambda _chain_id: _NoNode()

fuzz(
    "amounts",
    "1,250.50 USDC",
    "50%",
    "max",
    "1 000",
    ".5",
    12,
    hard=[1e308, 5e-324, float("nan"), float("inf"), -0.0],
)(lambda typed: parse_amount(typed, BASE.usdc, ["DAI"]))
fuzz("slippage", "50", 30)(refuse_percentage)
fuzz("prices", "0.52", "52c", "$.5 pusd")(parse_price)
fuzz("SOL", "0.5", "15 SOL")(pnl.parse_target)
fuzz("watch levels", "4.5%", "$0.99")(
    lambda typed: Asked(condition="apy_below", owner=EVM, level=typed).number(
        "a percentage", "0", "100"
    )
)
fuzz("addresses", EVM, SOLANA, STARKNET)(parse_any_address)
fuzz("one family's addresses", EVM)(parse_address)
fuzz(
    "ENS names", "alice.eth", "b\u00fccher.\U0001f600.eth", share=0.1, hard=["a" * 60_000 + ".eth"]
)(_question)
fuzz("hashes", f"https://explorer/tx/0x{'1f' * 32}", SIGNATURE, STARKNET)(
    lambda typed: parse_hashes(typed, FAMILIES)
)
fuzz("labels", "Kraken USDC", "Mum\u2019s")(parse_label)
fuzz("chains", "base", "eip155:8453", "0x2105", 1)(lambda typed: parse_chain(typed, CHAINS))
fuzz("tokens", "usdc", f"base:{EVM}")(
    lambda typed: parse_listed(typed, "token", BASE.tokens, marked_chains(typed, [BASE])[0])
)
fuzz("free text", "A plain idea.\n\nIn two parts.")(
    lambda typed: (
        harmless(typed).encode(),
        parse_query(typed),
        pnl.parse_text("pitch", typed, 500, lines=True),
    )
)
fuzz("PNL's names", "abc1")(lambda typed: (pnl.parse_symbol(typed), pnl.parse_username(typed)))
fuzz(
    "periods",
    ("2026-03-15", "2026-04-01T09:00+01:00"),
    ("last 30 days", "today"),
    ("2025-Q4", ""),
    ("march 2026", "1779999999"),
    ("last quarter", "2026/05"),
    hard=[("0001-01-01T00:00+23:59", "9999-12-31T23:59-23:59"), ("99999y", "9999"), ("0000", "")],
)(lambda since, until: parse_period(since, until, NOW))


@fuzz(
    "schedules",
    ("0 9 * * MON-FRI", "Europe/Berlin"),
    ("@weekly", "utc"),
    ("5 */6 1,L 2-11/3 5#2", "UTC"),
)
def _schedule(schedule, zone):
    asked = Asked(condition="schedule", owner=EVM, schedule=schedule, time_zone=zone)
    return run(Schedules(context).terms(asked))


@fuzz(
    "payment lists",
    (OTHER, "12.5", f"base:0x{'34' * 20}", "1,000.00"),
    ("alice.eth", "50%", "", ""),
    share=0.1,
)
def _payments(*words):
    pairs = [pair for pair in zip(words[::2], words[1::2], strict=True) if any(pair)]
    return run(send_intent(context, BASE, EVM, BASE.usdc, typed_payments(None, None, pairs)))


@fuzz("cursors", "0123456789abcdef", refusals=BAD_REQUEST, share=0.2)
def _cursor(before):
    return run(Pager(context.database).in_status((), 5, adapter(Word).validate_python(before)))


_PLAN = SimpleNamespace(id="plan", baseline=SimpleNamespace(bounds={}))
_signer = BoundsSigner(KEY)
# The second is long enough to be compressed.
_BOUNDS = ({"least": 1}, {f"payment {number}": 10**18 for number in range(20)})
fuzz("sealed bounds", *(_signer.seal(_PLAN, each) for each in _BOUNDS), refusals=BAD_REQUEST)(
    lambda sealed: _signer.open(_PLAN, adapter(Sealed).validate_python(sealed))
)
_CHANGE = ReceiverChange(
    action="save",
    receiver=SavedReceiver(label="Mum", address=OTHER, chain_id=BASE.id, saved_at=NOW, wallet=EVM),
    chain_name=BASE.name,
    signing_chain_id=BASE.id,
    nonce="1",
    expires_at=NOW,
)
fuzz(
    "receivers' tickets",
    run(_serializer(context)).dumps(_CHANGE.model_dump_json()),
    refusals=BAD_REQUEST,
    share=0.2,
)(lambda ticket: run(open_ticket(context, adapter(Ticket).validate_python(ticket))))
fuzz("console tokens", *(console_token(KEY, each) for each in (EVM, SOLANA, STARKNET)))(
    claimed_owner
)
_cookie = Access(context, KEY)._cookie
fuzz("console cookies", URLSafeSerializer(KEY, salt="console:cookie").dumps(NOW).encode())(
    lambda cookie: _cookie.read(
        SimpleNamespace(cookies={_cookie.name: cookie.decode("latin-1")}), 0
    )
)
