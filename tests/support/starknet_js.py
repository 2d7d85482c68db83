"""starknet.js and the wallet API's types, as independent checks of what Wetink encodes."""

import json
import subprocess

from sandbox.npm import node_modules, node_program

TYPESCRIPT = "7.1.2"
RECORDED = """
const starknet = require("starknet");
const wallet = { features: { "starknet:walletApi": { request: (call) => call } } };
const text = (_, value) => (typeof value === "bigint" ? starknet.num.toHex(value) : value);
Promise.resolve(%s).then((result) => console.log(JSON.stringify(result, text)));
"""


def starknet_js(expression):
    """Its value. In scope are `starknet`, and a `wallet` that returns the request it is given."""
    command = [node_program("node", "run starknet.js"), "-e", RECORDED % expression]
    folder = node_modules("starknet", "10.8.0").parent
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)


def type_errors(requests, folder):
    """The compiler's complaints about each of these `{type, params}`, by its position."""
    (folder / "node_modules").symlink_to(node_modules("@starknet-io/types-js", "0.10.4"))
    head = 'import type { RequestFn } from "@starknet-io/types-js"; declare const ask: RequestFn;'
    lines = [head, *(f"ask({json.dumps(each)});" for each in requests)]
    (folder / "requests.mts").write_text("\n".join(lines))
    compiler = node_modules("typescript", TYPESCRIPT) / ".bin" / "tsc"
    options = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext", "requests.mts"]
    done = subprocess.run(
        [compiler, *options], cwd=folder, capture_output=True, text=True, check=False
    )
    said = [it for it in done.stdout.splitlines() if it.startswith("requests.mts(")]
    assert bool(said) == bool(done.returncode), done.stdout + done.stderr
    return {int(line.split("(")[1].split(",")[0]) - 2: line for line in said}
