"""Calldata and logs are anyone's to write, so no bytes may crash the unwrappers."""

import pytest
from eth_abi import encode
from hypothesis import given, settings
from hypothesis import strategies as st

from planner.chains.evm.abi.codec import address_topic, to_hex
from planner.chains.evm.abi.records import Log, Receipt, Transaction
from planner.chains.evm.accounts import account_calls, delegation, entry_point, executions, safe

OWNER, STRANGER = "0x" + "11" * 20, "0x" + "22" * 20
WORD = "0x" + "33" * 32
INNER = b"\xaa" * 36
BATCH_MODE = b"\x01" + bytes(31)


def self_batch(body):
    return account_calls.EXECUTE_MODE.encode(BATCH_MODE, body)


def redeem(body):
    context = encode([delegation.DELEGATIONS], [[(STRANGER, OWNER, bytes(32), [], 0, b"")]])
    return delegation.REDEEM.encode([context], [BATCH_MODE], [body])


def handle_ops(body):
    operation = (OWNER, 0, b"", body, bytes(32), 0, bytes(32), b"", b"")
    return entry_point.HANDLE_OPS.encode([operation], STRANGER)


def exec_batch(body):
    inner = account_calls.MULTI_SEND.encode(body)
    return safe.EXEC.encode(STRANGER, 0, inner, 1, 0, 0, 0, STRANGER, STRANGER, b"")


BATCH = encode(["(address,uint256,bytes)[]"], [[(STRANGER, 0, INNER)]])
PACKED = b"\0" + bytes.fromhex(STRANGER[2:]) + bytes(32) + len(INNER).to_bytes(32) + INNER
WRAPPERS = [
    (OWNER, self_batch, BATCH),
    (delegation.MANAGER, redeem, BATCH),
    (entry_point.ENTRY_POINTS[1], handle_ops, self_batch(BATCH)),
    (entry_point.ENTRY_POINTS[1], handle_ops, account_calls.BATCH_V06.encode([STRANGER], [INNER])),
    (OWNER, exec_batch, PACKED),
    (
        entry_point.ENTRY_POINTS[1],
        handle_ops,
        account_calls.SAFE_OPERATION.encode(
            STRANGER, 0, account_calls.MULTI_SEND.encode(PACKED), 1
        ),
    ),
]
TOPICS = [
    entry_point.OPERATION_TOPIC,
    entry_point.BEFORE_EXECUTION_TOPIC,
    safe.SUCCESS_TOPIC,
    safe.FAILURE_TOPIC,
    safe.MODULE_SUCCESS_TOPIC,
    address_topic(OWNER),
]
logs = st.builds(
    Log,
    address=st.sampled_from([OWNER, entry_point.ENTRY_POINTS[1]]),
    topics=st.lists(st.sampled_from(TOPICS), max_size=4),
    data=st.binary(max_size=130).map(to_hex),
    log_index=st.just(0),
    transaction_hash=st.none(),
    block_hash=st.none(),
)


@st.composite
def damaged(draw, data):
    if draw(st.integers(0, 5)) == 0:
        return data[:4] + draw(st.binary(max_size=400))
    data = bytearray(data)
    for _ in range(draw(st.integers(0, 3))):
        patch = draw(st.sampled_from([b"\xff" * 32, bytes(32), b"\x01", b"\x20", b"\xff"]))
        start = draw(st.integers(0, len(data)))
        data[start : start + len(patch)] = patch
    return bytes(data[: len(data) - draw(st.sampled_from([0, 0, 0, 1, 33]))])


def transaction(to, data, sender=OWNER):
    return Transaction.model_validate(
        {"hash": WORD, "from": sender, "to": to, "input": to_hex(data)}
    )


@pytest.mark.parametrize(("to", "wrap", "body"), WRAPPERS)
def test_the_undamaged_samples_unwrap(to, wrap, body):
    (execution,) = executions(transaction(to, wrap(body)), None, OWNER)
    assert [(call.to, call.data) for call in execution.calls] == [(STRANGER, to_hex(INNER))]


@settings(max_examples=600, deadline=None)
@given(st.data())
def test_no_bytes_crash_and_a_strangers_revert_is_never_the_owners(data):
    to, wrap, body = data.draw(st.sampled_from(WRAPPERS))
    calldata = data.draw(damaged(wrap(data.draw(damaged(body)))))
    sender = data.draw(st.sampled_from([OWNER, STRANGER]))
    tx = transaction(data.draw(st.sampled_from([to, to, STRANGER, None])), calldata, sender)
    status = data.draw(st.integers(0, 1))
    receipt = Receipt(
        status=status,
        block_number=1,
        block_hash=WORD,
        gas_used=1,
        effective_gas_price=1,
        logs=data.draw(st.lists(logs, max_size=4)) if status else (),
    )
    assert all(each.succeeded is None for each in executions(tx, None, OWNER))
    found = executions(tx, receipt, OWNER)
    if not status and sender == STRANGER:
        assert found == []
