"""A slice of `make stress`, and proof that its judge can fail."""

from dataclasses import replace

import pytest

from scripts.stress.faulty_node import WEIGHTS
from scripts.stress.judge import Story, height, judge
from scripts.stress.storm import Storm


@pytest.mark.timeout(300)
async def test_a_short_storm_loses_nothing(world, chain, tmp_path):
    """Only what holds in any order of events is asserted."""
    report = await Storm(world, tmp_path, seed=1).run(plans=4, kills=1)
    assert report.verdict.passed, report
    assert report.crashes == 0, report.logs
    assert (report.kills.total(), set(report.faults)) == (1, set(WEIGHTS))
    starved = report.wallet["starve"]
    assert (report.ends["confirmed"], report.ends["failed"]) == (4 - starved, starved)


def test_the_judge_finds_each_fault_in_the_blocks(chain, owner):
    usdc, vault, first = chain.addresses.usdc, chain.addresses.vault, height(chain) + 1
    stories = []

    def story(plan_id, *, approvals=1, deposits=1, **said):
        raw = 1_000_003 + len(stories)
        hashes = []
        for turn in range(max(approvals, deposits)):
            if turn < approvals:
                chain.send(usdc, "approve(address,uint256)", vault, raw, sender=owner)
            if turn >= approvals - deposits:
                hashes.append(
                    chain.send(vault, "deposit(uint256,address)", raw, owner, sender=owner)
                )
        honest = Story(owner, vault, raw, plan_id, "confirmed", hashes, height(chain))
        stories.append(replace(honest, **said))

    story("honest")
    story("rejected", deposits=0, status="rejected", confirmed_by=None)
    assert judge(chain, first, stories).passed

    story("forgotten", approvals=0, deposits=0, status="missing", confirmed_by=None)
    story("mined but failed", status="failed", confirmed_by=None)
    story("approved twice", approvals=2)
    story("paid twice", approvals=2, deposits=2)
    story("only approved", deposits=0)
    story("said too soon", confirmed_by=height(chain))
    story("another's hash", hashes=stories[0].hashes)
    verdict = judge(chain, first, stories)
    assert verdict.lost == ["forgotten", "mined but failed"]
    assert verdict.sent_twice == ["approved twice", "paid twice"]
    assert verdict.falsely_confirmed == ["only approved", "said too soon", "another's hash"]
    assert not verdict.passed
