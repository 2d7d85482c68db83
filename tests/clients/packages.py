"""uv and the bundle's validator, and a cache from which uv installs Wetink with no network."""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from platformdirs import user_cache_path

from sandbox.npm import node_modules
from scripts import bundle

UV_VERSION = "0.14.0"
UV_FOLDER = user_cache_path("wetink") / f"uv-{UV_VERSION}"
UV_VARIABLES = {
    "PATH": os.pathsep.join([str(UV_FOLDER / "bin"), os.environ["PATH"]]),
    "UV_CACHE_DIR": str(UV_FOLDER / "cache"),
    "UV_PYTHON_INSTALL_DIR": str(UV_FOLDER / "pythons"),
}


def mcpb_modules():
    return node_modules("@anthropic-ai/mcpb", "2.1.2")


def fill_cache():
    """With the pinned dependencies, which the plugin and the bundle take, and with the newest."""
    if not (UV_FOLDER / "bin/uv").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade"]
        subprocess.run([*pip, "--target", UV_FOLDER, f"uv=={UV_VERSION}"], check=True)
    pins = ["--constraints", bundle.ROOT / "constraints.txt"]
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(bundle.build(Path(folder))) as archive:
            archive.extractall(Path(folder, "bundle"))
        for arguments in (
            ["sync", "--directory", "bundle"],
            ["tool", "install", "--python", bundle.PYTHON, *pins, f"{bundle.ROOT}[solana]"],
            ["tool", "install", "--force", "--upgrade", "--python", sys.executable, bundle.ROOT],
        ):
            tools = {"UV_TOOL_DIR": f"{folder}/tools", "UV_TOOL_BIN_DIR": f"{folder}/bin"}
            environment = os.environ | UV_VARIABLES | tools
            subprocess.run(["uv", "--quiet", *arguments], cwd=folder, env=environment, check=True)
