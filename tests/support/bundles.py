"""MetaMask's own in-page provider, bundled once into the user's cache folder.

It is the half of the extension that a page talks to. The test's wallet stands in for the rest.
"""

import hashlib
import os
import subprocess
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from sandbox.npm import INSTALL_TIMEOUT_SECONDS, node_modules, node_program

ESBUILD_VERSION = "0.28.2"
# The provider, and the parts of Node that it expects a bundler to supply.
PACKAGES = {
    "@metamask/providers": "22.1.1",
    "buffer": "6.0.3",
    "events": "3.3.0",
    "process": "0.11.10",
}
ENTRY = Path(__file__).with_name("metamask.cjs")


def provider_script():
    recipe = f"{ESBUILD_VERSION}{PACKAGES}{ENTRY.read_text()}"
    name = f"metamask-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.js"
    bundle = user_cache_path("wetink", ensure_exists=True) / name
    with FileLock(f"{bundle}.lock"):
        if not bundle.exists():
            unfinished = bundle.with_suffix(".part")
            _bundle(unfinished)
            unfinished.rename(bundle)
    return bundle


def _bundle(destination):
    folders = [str(node_modules(*pin)) for pin in PACKAGES.items()]
    subprocess.run(
        [
            node_program("node", "bundle MetaMask's provider"),
            node_modules("esbuild", ESBUILD_VERSION) / "esbuild" / "bin" / "esbuild",
            ENTRY,
            "--bundle",
            "--define:global=globalThis",
            "--log-level=error",
            f"--outfile={destination}",
        ],
        env=os.environ | {"NODE_PATH": os.pathsep.join(folders)},
        stdin=subprocess.DEVNULL,
        timeout=INSTALL_TIMEOUT_SECONDS,
        check=True,
    )
