"""A slice of `make stress`, and proof that its judge can fail."""

from dataclasses import replace

import pytest

from sandbox.abi import calldata
from scripts.stress.faulty_node import WEIGHTS
from scripts.stress.judge import Sent, Story, asset_on, height, judge
from scripts.stress.storm import Storm
from scripts.stress.wallets import open_wallet

RAW = 1_000_003


@pytest.mark.timeout(300)
@pytest.mark.usefixtures("bridge")
async def test_a_short_storm_loses_nothing(bridge_world, postgres, tmp_path):
    """Only what holds in any order of events is asserted."""
    storm = Storm(bridge_world, tmp_path, 1, postgres.new_database(), fault_share=0.01)
    report = await storm.run(plans=5, kills=1)
    assert report.verdict.passed, report
    assert report.unfinished == []
    assert report.crashes == 0, report.logs
    assert (report.kills.total(), set(report.faults)) == (1, set(WEIGHTS))
    by_smart_accounts = {f"{it} deposit" for it in ("Safe", "EIP-7702", "ERC-4337")}
    assert set(report.plans) == {"Key 1 route", "Key 2 order", *by_smart_accounts}
    # The order is left out: a kill may come between its signature and its post.
    assert report.ends["confirmed"] >= 4 - report.wallet["fail"], report
    assert report.batches >= 3


@pytest.mark.timeout(300)
@pytest.mark.usefixtures("bridge")
async def test_a_burn_that_was_never_sent_is_released_since_it_cannot_lapse(bridge_world, tmp_path):
    """With this seed, the wallet answers the third prompt with another transaction's hash."""
    storm = Storm(bridge_world, tmp_path, 92, fault_share=0)
    report = await storm.run(plans=1, kills=0, seconds=200)
    assert (report.wallet["lie"], report.lapsed, report.released) == (1, 1, 1), report
    assert (report.ends, report.verdict.passed) == ({"confirmed": 1}, True), report


class Forger:
    """Sends what a faulty Wetink would have asked for, and writes the story of it."""

    def __init__(self, chain, wallet):
        self.chain, self.wallet, self.stories = chain, open_wallet(wallet, chain), []
        at, owner = chain.addresses, self.wallet.address
        self.usdc, self.shares = asset_on(chain, at.usdc), asset_on(chain, at.vault)
        self.approve = lambda raw=RAW: _call(at.usdc, "approve(address,uint256)", at.vault, raw)
        self.deposit = lambda raw=RAW: _call(at.vault, "deposit(uint256,address)", raw, owner)
        self.exit = _call(at.vault, "redeem(uint256,address,address)", RAW, owner, owner)

    def story(self, plan_id, *transactions, failing=False, **said):
        send, sent = self.wallet.fail if failing else self.wallet.send, []
        for calls in transactions:
            tx_hash = send(self.chain, [call | {"from": self.wallet.address} for call in calls])
            sent.append(Sent(self.chain, tx_hash, [(it["to"], it["data"][:10]) for it in calls]))
        told = {"status": "confirmed", "hashes": [each.hash for each in sent]}
        honest = Story(self.wallet.address, [self.usdc], RAW, plan_id=plan_id, sent=sent, **told)
        self.stories.append(replace(honest, **said))


def _call(to, signature, *arguments):
    return {"to": to, "data": "0x" + calldata(signature, *arguments).hex()}


def test_the_judge_finds_each_fault_in_the_receipts(chain):
    forger = Forger(chain, "Key 1")
    story, approve, deposit = forger.story, [forger.approve()], [forger.deposit()]
    story("honest", approve, deposit, posts=1)
    story("rejected", approve, status="rejected")
    assert judge(forger.stories).passed

    story("forgotten", status="missing")
    story("mined but failed", approve, deposit, status="failed")
    story("approved twice", approve, approve, deposit)
    story("paid twice", [forger.approve(2 * RAW)], deposit, deposit)
    story("posted twice", approve, deposit, posts=2)
    story("only approved", approve)
    story("said too soon", approve, deposit, confirmed_by=height(chain))
    story("another's hash", approve, deposit, hashes=forger.stories[0].hashes)
    verdict = judge(forger.stories)
    assert verdict.lost == ["forgotten", "mined but failed"]
    assert verdict.sent_twice == ["approved twice", "paid twice", "posted twice"]
    assert verdict.overspent == ["paid twice"]
    assert verdict.falsely_confirmed == ["only approved", "said too soon", "another's hash"]
    assert not verdict.passed


def test_the_judge_follows_the_money_along_a_route(chain):
    forger = Forger(chain, "Key 1")
    forger.story("", [forger.approve(9 * RAW)], [forger.deposit(9 * RAW)], raw=9 * RAW)
    route, paid = {"spends": [forger.shares, forger.usdc]}, RAW + RAW // 25

    def onward(raw):
        return [forger.approve(raw)], [forger.deposit(raw)]

    forger.story("honest", [forger.exit], *onward(paid), **route)
    forger.story("stopped", [forger.exit], status="partial", **route)
    assert judge(forger.stories).passed

    forger.story("fed from the wallet", [forger.exit], *onward(2 * paid), **route)
    forger.story("fed twice", [forger.exit], *onward(paid // 2), *onward(paid // 2), **route)
    forger.story("stranded", [forger.exit], status="failed", **route)
    forger.story("half done", [forger.exit], **route)
    verdict = judge(forger.stories)
    assert (verdict.overspent, verdict.sent_twice) == (["fed from the wallet"], ["fed twice"])
    assert (verdict.lost, verdict.falsely_confirmed) == (["stranded"], ["half done"])


@pytest.mark.parametrize("wallet", ["Safe", "EIP-7702", "ERC-4337"])
def test_the_judge_sees_into_a_batch(chain, wallet):
    forger = Forger(chain, wallet)
    batch = [forger.approve(), forger.deposit()]
    forger.story("honest", batch)
    forger.story("twice", batch, batch)
    if forger.wallet.fail:
        forger.story("failed inside", batch, failing=True)
    verdict = judge(forger.stories)
    assert (verdict.sent_twice, verdict.lost) == (["twice"], [])
    assert verdict.falsely_confirmed == ["failed inside"] * (wallet == "Safe")
