"""An attempt as a file for Safe's Transaction Builder, with a summary for the co-signers."""

import json
from typing import Any

from eth_utils.crypto import keccak

from planner.chains.evm.abi.codec import to_hex
from planner.config.catalog import Chain
from planner.core.attempt import Attempt
from planner.core.payments import with_one_spend
from planner.core.plan import Plan
from planner.text import moment


def cosigner_summary(plan: Plan, attempt: Attempt, chain: Chain) -> str:
    lines = [f"Safe {plan.intent.owner} on {chain.name} (chain {chain.id}), Wetink {plan.id}."]
    own = [e for e in with_one_spend(attempt.steps) if e.kind != "allowance" and not e.is_change]
    if attempt.steps[-1].leg < max(it.leg for it in plan.baseline.steps if not it.relayed):
        lines.append("This is part 1 of 2. Once it is executed, the same link gives the rest.")
    if attempt.steps[-1].handoff:
        own += [effect for effect in attempt.payments if effect.kind == "receive"][-1:]
    for effect in own or attempt.payments:
        if effect.kind == "spend":
            lines.append(f"The Safe pays at most {effect.token.show(effect.limit, up=True)}.")
        elif effect.kind == "receive":
            who = "The Safe" if effect.party == plan.intent.owner else effect.party
            where = f" on chain {effect.chain_id}" if effect.chain_id else ""
            gets = "gets" if effect.enforced else "should get"
            lines.append(f"{who} {gets} at least {effect.token.show(effect.limit)}{where}.")
    for number, step in enumerate(attempt.steps, 1):
        lines.append(f"Call {number}, to {step.call.to}: {' '.join(step.decoded)}")
    if attempt.steps[-1].deadline:
        lines.append(
            f"Execute it once, before {moment(attempt.lapses_at)}. The quote is not renewed "
            "while you sign: if the price moves past these limits, it reverts and moves nothing."
        )
    elif all(effect.enforced for effect in own):
        lines.append("Execute it once. These calls carry no deadline.")
    else:
        lines.append(
            "Execute it once, and soon. These calls carry no deadline and no price limit: the "
            "Safe gets the vault's price at the moment that they are executed."
        )
    return "\n".join(lines)


def safe_file(plan: Plan, attempt: Attempt, chain: Chain) -> dict[str, Any]:
    meta = {
        "name": f"Wetink: {attempt.steps[-1].title}",
        "description": cosigner_summary(plan, attempt, chain),
        "createdFromSafeAddress": plan.intent.owner,
    }
    batch = {
        "version": "1.0",
        "chainId": str(chain.id),
        "createdAt": attempt.opened_at * 1000,
        "meta": meta,
        "transactions": [
            {"to": step.call.to, "value": str(step.call.value), "data": step.call.data}
            for step in attempt.steps
        ],
    }
    return batch | {"meta": meta | {"checksum": checksum(batch)}}


def checksum(batch: dict[str, Any]) -> str:
    """The Builder warns that a file was altered unless this matches. It leaves out the name."""
    return to_hex(keccak(text=_canonical(batch | {"meta": batch["meta"] | {"name": None}})))


def _canonical(value: object) -> str:
    """The Builder's own form: an object is its sorted keys, then each value and a comma."""
    if isinstance(value, dict):
        keys = sorted(value)
        return "{" + _canonical(keys) + "".join(f"{_canonical(value[k])}," for k in keys) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_canonical, value))}]"
    return json.dumps(value, ensure_ascii=False)
