"""MetaMask's contracts from its pinned npm packages, fetched once into the user's cache folder."""

import json
import re
from functools import cache

from sandbox.npm import Artifact, packed_file


@cache
def metamask_artifact(pin, name):
    """MetaMask ships JavaScript modules, each holding one JSON literal."""
    [abi] = re.findall(r"(?s)const abi = (\[.*\]);", packed_file(pin, f"dist/abis/{name}.mjs"))
    [bytecode] = re.findall(r'"(0x[0-9a-f]+)"', packed_file(pin, f"dist/bytecode/{name}.mjs"))
    return Artifact(json.loads(abi), bytecode)
