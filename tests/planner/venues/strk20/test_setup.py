"""The venue's switch, its cap, its checks, and its requests against starknet.js."""

import json
from pathlib import Path

from planner.diagnosis.run import diagnose
from sandbox.starknet.chain import ANONYMIZER, USDC
from sandbox.starknet.circle import TRANSMITTER
from tests.planner.venues.strk20.stories import (
    EVM,
    FRESH,
    ON,
    OUT,
    UNIT,
    UNTRIED,
    burn,
    fees_of,
    halts,
    sign,
    until,
)
from tests.support.starknet_js import starknet_js, type_errors
from tests.support.stories import codes, refusal

ROOT = Path(__file__).parents[4]


def set_cap(environment, value):
    config = Path(environment["WETINK_CONFIG"])
    config.write_text(
        f"{config.read_text().split('[policy]')[0]}\n[policy]\nprivacy_cap_usd = {value}"
    )


async def test_it_is_off_by_default_and_says_that_it_is_untried(agent, start_agent):
    async def tools(of):
        return {it.name: it for it in (await of.client.list_tools()).tools}

    on, off = await tools(agent), await tools(await start_agent(WETINK_OWNER=""))
    assert set(on) - set(off) == {"prepare_shield", "prepare_unshield"}
    assert "privacy" not in str(off)
    texts = [on[name].description for name in set(on) - set(off)]
    for text in (*texts, (ROOT / "docs/starknet.md").read_text()):
        assert UNTRIED in " ".join(text.split())


async def test_the_cap_is_checked_again_and_strands_nothing(
    agent, environment, chain, starknet_wallet
):
    assert (await agent.call("policy_status"))["limits"]["privacy_cap_usd"] == "100"
    for tool in ("prepare_shield", "prepare_unshield"):
        assert halts(await agent.call(tool, amount="100.01")) == ["policy_privacy_cap"]
    route = await agent.call("prepare_shield", amount="60", chain=EVM)
    await burn(agent, chain, route)
    waiting = await agent.caller(await agent.call("prepare_unshield", **OUT))
    consent = await waiting.consent()

    set_cap(environment, 10)
    assert await refusal(waiting, "open", **consent) == "plan_halted"
    await sign(agent, starknet_wallet, route)
    await until(agent, route, "partial")
    await sign(agent, starknet_wallet, route)
    await until(agent, route, "confirmed")

    set_cap(environment, "false")
    large = await agent.call("prepare_unshield", **OUT | {"amount": "5000"})
    assert (halts(large), "first_payment" in codes(large)) == ([], False)


async def test_the_pool_counts_in_the_dollar_limits(agent, environment):
    set_cap(environment, "100\nplan_cap_usd = 10")
    assert halts(await agent.call("prepare_shield", amount="20")) == ["policy_plan_cap"]
    assert halts(await agent.call("prepare_unshield", **OUT)) == ["policy_plan_cap"]


async def test_check_probes_the_pool_the_anonymizer_and_the_bridge(environment, starknet):
    async def check():
        report = await diagnose(environment | ON | {"WETINK_VENUES": "cctp,strk20"}, print)
        return {it.name: it for it in report.checks if it.section == "Starknet sandbox"}

    names = ("privacy pool", "outbound anonymizer", "CCTP delivery")
    found = await check()
    assert [found[name].status for name in names] == ["ok"] * 3
    assert "at version 2.0, with a fee of 6 STRK" in found["privacy pool"].detail
    starknet.pool.version = "2.1"
    starknet.ledger.deploy(starknet.anonymizer, 1)
    starknet.mine()
    found = await check()
    assert [found[name].status for name in names] == ["problem", "problem", "ok"]


async def test_the_requests_equal_those_of_starknet_js(agent, chain, starknet_wallet, tmp_path):
    route = await agent.call("prepare_shield", amount="60", chain=EVM)
    await burn(agent, chain, route)
    await sign(agent, starknet_wallet, route)
    await until(agent, route, "partial")
    await sign(agent, starknet_wallet, route)
    out = await agent.call("prepare_unshield", **OUT)
    await sign(agent, starknet_wallet, out)
    mint, *private = starknet_wallet.asked
    arrived = 60 * UNIT - fees_of(await until(agent, route, "confirmed"))["bridge_fee"]
    transfer = next(iter(chain.services.bridge.transfers.values()))
    signed = [list(transfer.message), list(bytes.fromhex(transfer.attestation[2:]))]
    theirs = starknet_js(f"""(async () => {{
      const {{ CallData, CairoByteArray, cairo, hash, num, walletV6 }} = starknet;
      const token = num.toHex("{USDC}"), contract = num.toHex("{ANONYMIZER}");
      const terms = [{FRESH}n, {40 * UNIT}, {sum(fees_of(out).values())}].map(cairo.uint256);
      const calldata = CallData.toHex([...terms, 1000, {chain.cctp.id}]);
      const ask = (...actions) => walletV6.strk20InvokeTransaction(wallet, actions);
      const bytes = (list) => new CairoByteArray(Uint8Array.from(list)).toApiRequest();
      return {{
        mint: {json.dumps(signed)}.flatMap(bytes).map(num.toHex),
        private: [
          await ask({{ type: "deposit", token, amount: num.toHex({arrived}) }}),
          await ask(
            {{ type: "withdraw", token, amount: num.toHex({40 * UNIT}), recipient: contract }},
            {{ type: "invoke", contract, calldata }},
          ),
        ],
        keys: ["Deposit", "Withdrawal", "BurnInitiated", "MessageSent"]
          .map(hash.getSelectorFromName),
      }};
    }})()""")
    call = {"contract_address": hex(TRANSMITTER), "entry_point": "receive_message"}
    assert mint["params"] == {"calls": [call | {"calldata": theirs["mint"]}]}
    assert private == theirs["private"]
    plans = [await agent.tool_context.context.plans.get(it["plan_id"]) for it in (route, out)]
    proofs = [it.request["proof"] for plan in plans for it in plan.baseline.steps if it.request]
    assert [event["keys"][0] for it in proofs for event in it["events"]] == theirs["keys"]
    assert type_errors(starknet_wallet.asked, tmp_path) == {}
