"""The limits and faults of public nodes, for a `Proxy` in front of anvil."""

from tests.support.proxy import rpc_error

BUSY = rpc_error(-32005, "rate limit exceeded", 429)
NO_ARCHIVE = rpc_error(-32602, "Archive requests require a personal token", 403)
NO_HEADER = rpc_error(-32000, "header not found")
# The methods that read state, whose second parameter names the block.
STATE = ("eth_getTransactionCount", "eth_getCode", "eth_call", "eth_simulateV1")


def height(chain):
    return int(chain.rpc("eth_blockNumber"), 16)


def keep_state(proxy, chain, blocks=128):
    def answer(method, params):
        old = params[1].startswith("0x") and int(params[1], 16) < height(chain) - blocks
        return NO_ARCHIVE if old else proxy.forward(method, params)

    for method in STATE:
        proxy.overrides[method] = lambda params, method=method: answer(method, params)


def limit_logs(proxy, blocks):
    def answer(params):
        if span_of(params) > blocks:
            return rpc_error(-32614, f"eth_getLogs is limited to a {blocks} range", 413)
        return proxy.forward("eth_getLogs", params)

    proxy.overrides["eth_getLogs"] = answer


def span_of(params):
    return int(params[0]["toBlock"], 16) - int(params[0]["fromBlock"], 16) + 1


def once(proxy, method, answer):
    """The next request for `method` gets this answer, and later ones what they would have got."""
    usual = proxy.overrides.get(method) or (lambda params: proxy.forward(method, params))

    def first(params):
        proxy.overrides[method] = usual
        return answer(params)

    proxy.overrides[method] = first


def as_of(proxy, head, method, params):
    """The answer of a backend whose newest block is `head`. It cuts logs short in silence."""
    if method == "eth_getLogs":
        logs = proxy.forward(method, params).body.get("result", [])
        return [log for log in logs if int(log["blockNumber"], 16) <= head]
    if method in ("eth_getTransactionByHash", "eth_getTransactionReceipt"):
        found = proxy.forward(method, params).body["result"]
        return found if found and int(found["blockNumber"] or "0x0", 16) <= head else None
    at = 0 if method == "eth_getBlockByNumber" else 1
    tag = params[at] if len(params) > at else ""
    if tag in ("latest", "pending"):
        return proxy.forward(method, [*params[:at], hex(head), *params[at + 1 :]])
    if tag.startswith("0x") and int(tag, 16) > head:
        return NO_HEADER if at else None
    return proxy.forward(method, params)


def stick(proxy, head):
    """From now on the node imports no block after `head`."""
    lookups = ("eth_getLogs", "eth_getTransactionByHash", "eth_getTransactionReceipt")
    for method in (*STATE, *lookups, "eth_getBlockByNumber"):
        proxy.overrides[method] = lambda params, method=method: as_of(proxy, head, method, params)
