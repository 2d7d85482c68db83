"""The models of Polymarket's own client, installed once into the user's cache folder.

Its dependencies conflict with ours and its models need none but pydantic, so it is installed
without them, and loaded without the `__init__` modules that import the rest."""

import subprocess
import sys
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from filelock import FileLock
from platformdirs import user_cache_path

from tests.support.network_guard import unguarded_environment

PIN = "polymarket-client==0.14.0"


def client_models(name):
    _load()
    return import_module(f"polymarket.models.{name}")


@cache
def _load():
    folder = user_cache_path("wetink") / "pypi" / PIN.replace("==", "-")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix="installing-") as scratch:
                target = Path(scratch) / "target"
                pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile"]
                command = [*pip, "--no-deps", "--target", target, PIN]
                subprocess.run(command, env=unguarded_environment(), check=True, timeout=120)
                target.rename(folder)
    for name in ("polymarket", "polymarket.models", "polymarket.models.clob"):
        package = sys.modules[name] = ModuleType(name)
        package.__path__ = [str(folder.joinpath(*name.split(".")))]
