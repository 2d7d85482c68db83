"""Pinned npm packages, installed once into the user's cache folder."""

import json
import logging
import re
import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from planner.errors import WetinkError

logger = logging.getLogger(__name__)

INSTALL_TIMEOUT_SECONDS = 300
INSTALL_FLAGS = (
    "--ignore-scripts",
    "--no-save",
    "--no-package-lock",
    "--no-audit",
    "--no-fund",
    "--include=optional",
)


@dataclass(frozen=True)
class Artifact:
    abi: list[Any]
    bytecode: str


def node_program(name: str, needed_for: str) -> str:
    """The path of `node` or `npm`."""
    path = shutil.which(name)
    if path is None:
        raise WetinkError(
            "node_missing",
            f"{name} is needed to {needed_for}, and it is not on PATH.",
            "Install Node.js, which includes npm, from https://nodejs.org and try again.",
        )
    return path


def node_modules(package: str, version: str) -> Path:
    """The `node_modules` folder that holds this package. Safe to call from many processes."""
    folder = _cache_folder() / f"{package.lstrip('@').replace('/', '-')}-{version}"
    if not folder.exists():
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _install(package, version, folder)
    return folder / "node_modules"


@cache
def hardhat_artifact(pin: str, path: str) -> Artifact:
    compiled = json.loads(packed_file(pin, path))
    return Artifact(compiled["abi"], compiled["bytecode"])


def packed_file(pin: str, path: str) -> str:
    """Packed, not installed: contract packages depend on whole toolchains that we never run."""
    tarball = _cache_folder() / (re.sub("[@/]", "-", pin.lstrip("@")) + ".tgz")
    with FileLock(f"{tarball}.lock"):
        if not tarball.exists():
            with tempfile.TemporaryDirectory(dir=tarball.parent, prefix="installing-") as scratch:
                _npm(pin, "pack", "--pack-destination", scratch)
                [packed] = Path(scratch).glob("*.tgz")
                packed.rename(tarball)
    with tarfile.open(tarball) as archive:
        file = archive.extractfile(f"package/{path}")
        assert file is not None
        return file.read().decode()


def _cache_folder() -> Path:
    folder = user_cache_path("wetink") / "npm"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _install(package: str, version: str, folder: Path) -> None:
    # Installed aside and then renamed, so an interrupted install never looks finished.
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix="installing-") as scratch:
        prefix = Path(scratch) / "prefix"
        prefix.mkdir()
        _npm(f"{package}@{version}", "install", "--prefix", str(prefix), *INSTALL_FLAGS)
        prefix.rename(folder)


def _npm(pin: str, *arguments: str) -> None:
    npm = node_program("npm", f"install {pin}")
    logger.warning("Installing %s from npm, this once", pin)
    try:
        subprocess.run(
            [npm, *arguments, pin],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=INSTALL_TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise WetinkError(
            "npm_install_failed",
            f"npm could not install {pin}.",
            f"Check your connection, or run `npm install {pin}` in an empty folder to see why.",
        ) from error
