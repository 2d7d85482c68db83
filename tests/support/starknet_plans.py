"""The least of a venue, by which the Starknet family is tested on its own."""

from typing import Literal

import pytest

from planner.chains.starknet import CHAIN_ID, wallet_api
from planner.chains.starknet.felts import u256
from planner.chains.starknet.node import starknet_node
from planner.chains.starknet.requests import Amount, Proof, expected, step_fields
from planner.core.build import Build, Fee
from planner.core.effects import Observation
from planner.core.intent import Intent, classes_by_action
from planner.core.relay import RelayState
from planner.core.settlement import Settlement
from planner.core.step import Effect, Handoff, Step
from planner.interfaces.venues import RelayUpdate, Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.values import Token
from sandbox.starknet.chain import POOL, RELAYER, USDC

TOKEN = Token(address=USDC, symbol="USDC", decimals=6)
UNIT = 10**6


class PoolIntent(Intent):
    """Into the pool if the receiver is the owner, and otherwise out of it."""

    handler = f"{__name__}:Handler"

    action: Literal["try"] = "try"
    amount: int
    # A relayed step follows, which the owner must send by hand.
    delivers: bool = False
    # It is signed on the EVM first, as a route is.
    signer: str | None = None

    title = property(lambda self: "Try the pool")
    dedupe_key = property(lambda self: f"try:{self.receiver}:{self.amount}")
    venue_names = property(lambda self: ("toy",))

    def signer_on(self, chain_id):
        return self.signer if self.signer and chain_id == CHAIN_ID else self.owner

    def direction(self, *, begun):
        return "adds_risk"

    def measured_in(self, actions):
        return [TOKEN]

    def unlisted(self, chain):
        return []


def effect(kind, party, amount):
    return Effect(kind=kind, token=TOKEN, party=party, limit=amount, expected=amount, witness=None)


def pool_step(owner, receiver, amount, **fields):
    effects = [effect("spend", POOL, amount)]
    if binds := receiver == owner:
        action, word = wallet_api.deposit(USDC, amount), 0
        event = expected(POOL, "Deposit", [owner, USDC], [amount])
    else:
        action, word = wallet_api.withdraw(USDC, amount, receiver), 3
        event = expected(POOL, "Withdrawal", [receiver, USDC], [None, None, None, amount])
        effects.append(effect("receive", receiver, amount))
    amounts = {each.key: Amount(word=word) for each in effects}
    proof = Proof(events=(event,), binds_owner=binds, amounts=amounts)
    asked = step_fields(wallet_api.private_request(action), proof)
    about = {"title": "The move", "decoded": ("Move USDC.",), "effects": effects}
    return Step(id="move", chain_id=CHAIN_ID, **about, **asked, **fields)


def delivery(receiver):
    call = wallet_api.contract_call(USDC, "transfer", [receiver, *u256(UNIT)])
    about = {"title": "The delivery", "decoded": (), "effects": [effect("receive", receiver, UNIT)]}
    asked = step_fields(wallet_api.public_request(call))
    return Step(id="deliver", chain_id=CHAIN_ID, relayed=True, **about, **asked)


class Handler(IntentHandler):
    async def snapshot(self, context, intent, settled):
        head = await context.client(intent.chain_id).head(intent.owner)
        handoff = Handoff(step_id="deliver", after_block=head.number) if intent.delivers else None
        steps = [pool_step(intent.owner, intent.receiver, intent.amount, handoff=handoff)]
        if intent.signer:
            first = Step(
                id="first",
                chain_id=intent.chain_id,
                call={"to": intent.owner, "data": "0x"},
                title="The first step",
                decoded=(),
                effects=[effect(it, intent.owner, intent.amount) for it in ("spend", "receive")],
            )
            steps = [first, pool_step(intent.signer, intent.signer, intent.amount, leg=1)]
        steps += [delivery(RELAYER)] * intent.delivers
        return Snapshot(head, lambda _terms: Build(summary="Try the pool.", steps=tuple(steps)))


class ToyVenue:
    name = "toy"

    def __init__(self, context):
        self.context, self.errors = context, {"PAUSED": "the pool is paused"}

    def read_receipt(self, chain, settlement, others):
        fee = expected(POOL, "Withdrawal", [None, USDC], [None] * 4)
        paid = sum(each.data[3] for each in others if fee.matches(each))
        fees = (Fee(name="pool_fee", label="The pool's fee", token=TOKEN, amount=paid),)
        return settlement.model_copy(update={"fees": fees})

    async def track(self, relay):
        node, step, arrival = starknet_node(self.context, CHAIN_ID), delivery(RELAYER), None
        for tx_hash in relay.hints:
            if (receipt := await node.receipt(tx_hash)) and receipt.events and receipt.is_accepted:
                arrival = Settlement(
                    step=step,
                    attempt_id=None,
                    result="succeeded",
                    hash=tx_hash,
                    log_index=0,
                    block_number=(await node.block(receipt.block_hash)).number,
                    block_hash=receipt.block_hash,
                    observations=(Observation(effect=step.effects[0], amount=UNIT),),
                )
        about = {"source_hash": relay.sender.hash, "stages_passed": 0, "note": "Deliver it."}
        return RelayUpdate(RelayState(by_hand=step, **about), arrival)


@pytest.fixture
async def agent(monkeypatch, start_agent, starknet):
    """The intent is forgotten only once the agent, which follows plans meanwhile, has stopped."""
    monkeypatch.setitem(classes_by_action(), "try", PoolIntent)
    return await start_agent(WETINK_OWNER="")


@pytest.fixture
def prepare(agent, starknet_wallet):
    """`await prepare()` shields 10 USDC, and `await prepare(receiver)` unshields as much."""
    context, owner = agent.tool_context.context, starknet_wallet.address
    context.venues["toy"] = ToyVenue(context)

    async def prepare(receiver=owner, **changes):
        usual = {"chain_id": CHAIN_ID, "owner": owner, "receiver": receiver, "amount": 10 * UNIT}
        plan = await keep_plan(context, await draft_plan(context, PoolIntent(**usual | changes)))
        return {"plan_id": plan.id, "warnings": [dict(it) for it in plan.baseline.warnings]}

    return prepare
