"""The file for Safe's Transaction Builder, and the time that its signers are given."""

import json
from dataclasses import replace
from types import SimpleNamespace

from planner.chains.evm.safe_file import checksum
from planner.lifecycle.handlers import take_snapshot
from tests.support.accounts.safe import Safe
from tests.support.stories import codes

# Exported by Transaction Builder 1.18.2. From TRANSACTION_BUILDER_FORMAT_ANALYSIS.md in
# github.com/5afe/safe-cli-nodejs, at commit fede5ca.
EXPORTED = """{
  "version": "1.0", "chainId": "1", "createdAt": 1761326849944,
  "meta": {
    "name": "Transactions Batch", "description": "", "txBuilderVersion": "1.18.2",
    "createdFromSafeAddress": "0xA77DE01e157f9f57C7c4A326eeE9C4874D0598b6",
    "createdFromOwnerAddress": "",
    "checksum": "0x8b5032f716845c8b08bab3d63dbd9ba92e056f3557793cd041e59b84e16aa989"
  },
  "transactions": [{
    "to": "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48", "value": "0", "data": null,
    "contractMethod": {
      "inputs": [
        {"internalType": "address", "name": "spender", "type": "address"},
        {"internalType": "uint256", "name": "value", "type": "uint256"}
      ],
      "name": "approve", "payable": false
    },
    "contractInputsValues": {
      "spender": "0x474e5Ded6b5D078163BFB8F6dBa355C3aA5478C8", "value": "100000000000"
    }
  }]
}"""


def test_our_checksum_is_the_builders():
    file = json.loads(EXPORTED)
    theirs = file["meta"].pop("checksum")
    assert checksum(file) == theirs
    file["meta"]["name"] = "Renamed"
    assert checksum(file) == theirs
    file["transactions"][0]["value"] = "1"
    assert checksum(file) != theirs


async def test_signers_are_told_when_a_quote_ends_before_their_time(
    start_agent, chain, monkeypatch
):
    agent = await start_agent(WETINK_OWNER=Safe(chain).address)
    plan = await agent.deposit()
    caller = await agent.caller(plan)
    assert codes(await caller.view(signing_hours=168)) == []

    # Stands in for a venue whose quote lasts two hours, whatever deadline it is asked for.
    async def short_snapshot(*arguments):
        snapshot = await take_snapshot(*arguments)
        ends = snapshot.head.timestamp + 2 * 60 * 60
        return SimpleNamespace(
            head=snapshot.head,
            build=lambda terms: snapshot.build(replace(terms, deadline=min(terms.deadline, ends))),
        )

    monkeypatch.setattr("planner.lifecycle.rebuild.take_snapshot", short_snapshot)
    assert codes(await caller.view(signing_hours=1)) == []
    assert codes(await caller.view(signing_hours=24)) == ["quote_too_short"]
    unticked = await caller.consent(form="safe_file", signing_hours=24, ticked=[])
    assert (await caller.post("open", **unticked)).json()["code"] == "review_needed"
