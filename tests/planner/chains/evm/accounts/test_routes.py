"""Each test account really moves its own money, and fails the way its makers' contracts do."""

import pytest
from eth_utils import keccak, to_hex

from sandbox.abi import calldata
from sandbox.chain import PLAY_USDC
from tests.support.accounts.bundled import ENTRY_POINTS, Bundled, bundle
from tests.support.accounts.delegated import DELEGATION_MANAGER, DELEGATOR, Delegated
from tests.support.accounts.odd import OddAccount
from tests.support.accounts.safe import RELEASES, Safe

PAYEE = "0x" + "42" * 20
EVENTS = {
    to_hex(keccak(text=signature)): signature.partition("(")[0]
    for signature in [
        "Transfer(address,address,uint256)",
        "TryExecuteUnsuccessful(uint256,bytes)",
        "RedeemedDelegation(address,address,"
        "(address,address,bytes32,(address,bytes,bytes)[],uint256,bytes))",
        "BeforeExecution()",
        "UserOperationEvent(bytes32,address,address,uint256,bool,uint256,uint256)",
        "UserOperationRevertReason(bytes32,address,uint256,bytes)",
        "ExecutionSuccess(bytes32,uint256)",
        "ExecutionFailure(bytes32,uint256)",
        "ExecutionFromModuleSuccess(address)",
        "ExecutionFromModuleFailure(address)",
    ]
}


def pay(chain, amount=1):
    data = calldata("transfer(address,uint256)", PAYEE, amount)
    return {"to": chain.addresses.usdc, "data": to_hex(data)}


def overpay(chain):
    return pay(chain, PLAY_USDC + 1)


def pay_eth(wei):
    return {"to": PAYEE, "data": "0x", "value": hex(wei)}


def spent(chain, account):
    return PLAY_USDC - chain.balance(chain.addresses.usdc, account.address)


def eth_received(chain):
    return int(chain.rpc("eth_getBalance", PAYEE, "latest"), 16)


def outcome(chain, tx_hash):
    """The names of the events that we know, in order, or "reverted"."""
    receipt = chain.rpc("eth_getTransactionReceipt", tx_hash)
    if receipt["status"] != "0x1":
        return "reverted"
    topics = [log["topics"][0] for log in receipt["logs"]]
    return " ".join(EVENTS[topic] for topic in topics if topic in EVENTS)


def test_a_delegated_key_batches_and_redeems(chain):
    account, good, bad = Delegated(chain), pay(chain), overpay(chain)
    assert chain.call(DELEGATION_MANAGER, "VERSION()", returns="string") == "1.3.0"
    assert chain.call(account.address, "VERSION()", returns="string") == "1.3.0"

    assert outcome(chain, account.send_plain(good)) == "Transfer"
    assert outcome(chain, account.self_batch([good, pay_eth(5)])) == "Transfer"
    assert outcome(chain, account.self_batch([good, bad])) == "reverted"
    tried = account.self_batch([bad, good], try_mode=True)
    assert outcome(chain, tried) == "TryExecuteUnsuccessful Transfer"

    assert outcome(chain, account.redeem([pay_eth(2)])) == "RedeemedDelegation"
    assert outcome(chain, account.redeem([bad])) == "reverted"
    tried = account.redeem([bad], try_mode=True)
    assert outcome(chain, tried) == "TryExecuteUnsuccessful RedeemedDelegation"
    fee = (chain.addresses.usdc, chain.owner, 10)
    relayed = account.redeem([good], relayer=chain.stranger, fee=fee)
    assert outcome(chain, relayed) == "Transfer Transfer RedeemedDelegation"
    assert outcome(chain, account.try_batch_via_redeem_by_stranger([good])) == "reverted"
    assert (spent(chain, account), eth_received(chain)) == (14, 7)


@pytest.mark.parametrize(("relayed", "nonce_after"), [(False, "0x3"), (True, "0x2")])
def test_a_plain_key_is_upgraded_by_its_first_wrapped_send(chain, relayed, nonce_after):
    account = Delegated(chain, upgraded=False)
    account.send_plain(pay(chain))
    assert chain.rpc("eth_getCode", account.address, "latest") == "0x"

    tx_hash = account.redeem([pay(chain)], relayer=chain.stranger if relayed else None)

    assert chain.rpc("eth_getTransactionByHash", tx_hash)["type"] == "0x4"
    assert chain.rpc("eth_getCode", account.address, "latest").endswith(DELEGATOR[2:].lower())
    assert chain.rpc("eth_getTransactionCount", account.address, "latest") == nonce_after
    assert spent(chain, account) == 2


@pytest.mark.parametrize("version", ENTRY_POINTS)
def test_a_bundle_carries_each_operation_to_its_own_end(chain, version):
    account, newcomer = Bundled(chain, version), Bundled(chain, version, deployed=False)
    operations = [
        account.operation([pay(chain), overpay(chain)]),
        newcomer.operation([pay(chain, 7)], suffix=b"tail"),
        account.operation([pay(chain), pay(chain)]),
    ]

    assert outcome(chain, bundle(chain, version, operations)) == (
        "BeforeExecution UserOperationRevertReason UserOperationEvent"
        " Transfer UserOperationEvent Transfer Transfer UserOperationEvent"
    )
    account.send([pay_eth(5)])
    assert (spent(chain, account), spent(chain, newcomer), eth_received(chain)) == (2, 7, 5)


@pytest.mark.parametrize("l2", [False, True])
@pytest.mark.parametrize("version", RELEASES)
def test_a_safe_executes_only_what_its_owners_or_its_module_ask(chain, version, l2):
    safe, good, bad = Safe(chain, version, owners=3, l2=l2), pay(chain), overpay(chain)
    proposal = safe.propose([good, pay_eth(5)])

    assert outcome(chain, safe.execute(proposal, signed=False)) == "reverted"
    forged = safe.execute(proposal, signed=False, via_relay=True, relay_allows_failure=True)
    assert outcome(chain, forged) == ""
    executed = safe.execute(proposal, via_relay=True)
    assert outcome(chain, executed) == "Transfer ExecutionSuccess"
    log = chain.rpc("eth_getTransactionReceipt", executed)["logs"][-1]
    assert proposal.safe_tx_hash == (log["data"][:66] if version == "1.3.0" else log["topics"][1])

    assert outcome(chain, safe.send([bad])) == "reverted"
    assert outcome(chain, safe.send([good, bad], safe_tx_gas=500_000)) == "ExecutionFailure"
    assert outcome(chain, safe.send_from_module([good])) == "Transfer ExecutionFromModuleSuccess"
    assert outcome(chain, safe.send_from_module([bad])) == "ExecutionFromModuleFailure"
    assert (spent(chain, safe), eth_received(chain)) == (2, 5)


def test_an_odd_account_forwards_a_call(chain):
    account = OddAccount(chain)

    assert outcome(chain, account.send(pay(chain))) == "Transfer"
    assert outcome(chain, account.send(overpay(chain))) == "reverted"
    assert outcome(chain, account.send(overpay(chain), try_mode=True)) == ""
    account.send(pay_eth(5))
    assert (spent(chain, account), eth_received(chain)) == (1, 5)


def test_sends_wait_in_the_pool_while_automine_is_off(chain):
    accounts = key, bundled, safe, odd = [
        kind(chain) for kind in (Delegated, Bundled, Safe, OddAccount)
    ]
    call = pay(chain)
    chain.rpc("evm_setAutomine", False)

    for _ in range(2):
        key.redeem([call])
        bundled.send([call])
        safe.send([call])
        odd.send(call)

    assert [spent(chain, account) for account in accounts] == [0] * 4
    chain.rpc("evm_mine")
    assert [spent(chain, account) for account in accounts] == [2] * 4
