"""An opened attempt as its signer takes it: a transaction, a batch, a file or a message."""

from planner.chains.evm.safe_file import safe_file
from planner.config.catalog import Chain
from planner.lifecycle.attempts import Consent, Opened
from webapp.view import Json


def handover(opened: Opened, consent: Consent, chain: Chain) -> Json:
    attempt, owner = opened.attempt, opened.plan.intent.owner
    claim: Json = {
        "attempt": attempt.id,
        "secret": opened.secret,
        "moves_money": attempt.moves_money,
    }
    if consent.form == "safe_file":
        return claim | {"safe_file": safe_file(opened.plan, attempt, chain)}
    if message := attempt.steps[0].message:
        return claim | {"typed_data": message.data.as_json()}
    calls = [step.call for step in attempt.steps]
    if consent.form == "batch":
        # EIP-5792. A wallet must refuse an id that it has seen, so this cannot be sent twice.
        batch = {
            "version": "2.0.0",
            "id": f"0x{attempt.id}",
            "from": owner,
            "chainId": hex(chain.id),
            "atomicRequired": True,
            "calls": [{"to": c.to, "data": c.data, "value": hex(c.value)} for c in calls],
        }
        return claim | {"batch": batch}
    gas = {"gas": hex(opened.gas)} if opened.gas else {}
    return claim | {"transaction": {"chainId": hex(chain.id)} | calls[0].as_rpc(owner) | gas}
