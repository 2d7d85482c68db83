"""Every shape of a wallet's answer, put to the page's own modules inside one page."""

import pytest

ACCOUNT, HASH = "0x" + "11" * 20, "0x" + "ab" * 32
# A provider that gives `answers` in turn and then repeats the last.
ASK = """async ([file, name, cases, args]) => {
  const module = await import(`/static/wallets/${file}.js`);
  return Promise.all(cases.map(async (answers) => {
    let asked = 0;
    const request = () => {
      const answer = answers[Math.min(asked++, answers.length - 1)];
      if (answer === "throws") throw new Error("No such method");
      return answer === "silent" ? new Promise(() => {}) : Promise.resolve(answer);
    };
    return { result: await module[name]({ request }, ...args), asked };
  }));
}"""


@pytest.fixture
async def page(agent, person):
    return await person.open((await agent.link(await agent.deposit())).partition("sign#")[0])


def internal(**fields):
    return {"code": -32603, "message": "Internal JSON-RPC error."} | fields


async def test_only_a_clear_rejection_counts_as_one(page):
    rejections = [
        *({"code": code} for code in (4001, "4001", 5000, 5001, 5002, 5003, 5750)),
        internal(data={"originalError": {"code": 4001}}),
        internal(message='Failed: {"code":4001,"message":"User rejected"}'),
        internal(message='{"code":-32603,"data":{"originalError":{"code":5750}}}'),
        {"message": r'{"body":"{\"code\": 5000}"}'},
        {"error": {"code": 4001}},
    ]
    unclear = [
        ({"code": 4100}, "Unlock it"),
        ({"code": 4200}, "does not support"),
        ({"code": -32601}, "does not support"),
        ({"code": -32602}, "Check its account and network"),
        ({"code": 4900}, "offline"),
        ({"code": 4901}, "not connected to this network"),
        (internal(data={"originalError": {"code": -32002}}), "Open your wallet"),
        (internal(message="User rejected the request."), "The wallet said"),
        ({"code": 5720, "message": "Duplicate\u202eID"}, "Duplicate ID"),
        ("Timed out", "Timed out"),
        (None, "The wallet said"),
    ]
    judge = """async (errors) => {
      const { isRejection, explain } = await import("/static/wallets/errors.js");
      return errors.map((error) => [isRejection(error), explain(error)]);
    }"""
    declined = [True, "You declined the request in your wallet."]
    assert await page.evaluate(judge, rejections) == [declined] * len(rejections)
    judged = await page.evaluate(judge, [error for error, _ in unclear])
    for (error, words), (rejected, said) in zip(unclear, judged, strict=True):
        assert (rejected, words in said) == (False, True), error


async def test_batches_and_their_status_are_read_in_every_spelling(page):
    def atomic(status):
        return {"atomic": {"status": status}}

    yes = [{key: atomic("supported")} for key in ("0x7a69", "0x7A69", "31337", "0x0")]
    no = [
        {"0x7a69": atomic("ready")},
        {"0x7a69": atomic("unsupported"), "0x0": atomic("supported")},
        {"0x1": atomic("supported")},
        {"0x7a69": None},
        *({}, None, "throws", "silent"),
    ]
    cases = [[each] for each in yes + no]
    found = await page.evaluate(ASK, ["batches", "canBatch", cases, [ACCOUNT, 31337, 50]])
    assert [each["result"] for each in found] == [True] * len(yes) + [False] * len(no)

    states = {100: "pending", "PENDING": "pending", 200: "done", "CONFIRMED": "done"}
    states |= dict.fromkeys((300, 400, 500, 600), "failed")
    receipts = [{"transactionHash": HASH}, {"transactionHash": "0x12"}, None]
    cases = [[{"status": status, "receipts": receipts}] for status in states]
    cases += [["throws"], ["silent"], [{"receipts": 1}]]
    found = await page.evaluate(ASK, ["batches", "batchStatus", cases, ["id", 50]])
    assert [each["result"] for each in found] == [
        *({"state": state, "hashes": [HASH]} for state in states.values()),
        *[{"state": "pending", "hashes": []}] * 3,
    ]


async def test_the_wait_for_a_lagging_wallet_is_bounded(page):
    cases = [["0x8"], [8], ["0x7", "0x8"], ["throws"], [None]]
    found = await page.evaluate(ASK, ["waits", "catchUp", cases, [ACCOUNT, 7]])
    assert [each["asked"] for each in found] == [1, 1, 2, 1, 1]
    found = await page.evaluate(ASK, ["waits", "catchUp", [["0x7"], ["silent"]], [ACCOUNT, 7, 200]])
    assert [each["asked"] for each in found] == [1, 1]
