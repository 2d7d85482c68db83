"""A wallet maker's own code for a page, bundled once into the user's cache folder."""

import hashlib
import os
import subprocess

from filelock import FileLock
from platformdirs import user_cache_path

from sandbox.npm import INSTALL_TIMEOUT_SECONDS, node_modules, node_program

ESBUILD_VERSION = "0.28.2"


def bundled(entry, packages):
    recipe = f"{ESBUILD_VERSION}{packages}{entry.read_text()}"
    name = f"{entry.stem}-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.js"
    bundle = user_cache_path("wetink", ensure_exists=True) / name
    with FileLock(f"{bundle}.lock"):
        if not bundle.exists():
            unfinished = bundle.with_suffix(".part")
            _bundle(entry, packages, unfinished)
            unfinished.rename(bundle)
    return bundle


def _bundle(entry, packages, destination):
    folders = [str(node_modules(*pin)) for pin in packages.items()]
    subprocess.run(
        [
            node_program("node", "bundle a wallet's code"),
            node_modules("esbuild", ESBUILD_VERSION) / "esbuild" / "bin" / "esbuild",
            entry,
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
