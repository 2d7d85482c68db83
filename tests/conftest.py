"""Keeps the suite away from the network and from the user's own settings."""

import os
import tempfile

import pytest
from hypothesis import settings

from tests.support import network_guard, speed

# On import, so that it also covers what the fixtures and the test modules import.
network_guard.install()
speed.install()

settings.register_profile("repeatable", derandomize=True, database=None, deadline=None)
settings.load_profile("repeatable")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Store every test's plans in it.")


def pytest_sessionstart(session):
    # xdist's controller runs no test, and each worker must start from the real environment.
    if session.config.pluginmanager.has_plugin("dsession"):
        return
    for name in list(os.environ):
        if name.upper().startswith(("WETINK_", "SSH_CONNECTION")) or name.upper().endswith(
            "_PROXY"
        ):
            del os.environ[name]
    # With no proxy variable at all, Python on macOS falls back to the system's proxy.
    os.environ["NO_PROXY"] = "*"

    # The cache folder stays, since anvil and Chromium live there.
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        folder = tempfile.TemporaryDirectory(prefix="wetink-tests-")
        session.config.add_cleanup(folder.cleanup)
        os.environ[name] = folder.name
    os.environ.update(network_guard.guard_environment())


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    report = yield
    if attempts := network_guard.take_attempts():
        message = "\n  ".join(["Tried to reach beyond loopback:", *attempts])
        if report.failed:
            report.sections.append(("network guard", message))
        else:
            report.outcome, report.longrepr = "failed", message
            # pytest does not count a failure that still carries an xfail's mark.
            vars(report).pop("wasxfail", None)
    return report


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


pytest_plugins = [
    "tests.support.fixtures",
    "tests.support.solana",
    "tests.support.starknet",
    "tests.support.watches",
]
