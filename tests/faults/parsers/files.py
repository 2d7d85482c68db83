"""Wetink's config file and variables, and the config files of MCP clients."""

from pathlib import Path

from planner.config.settings import settings_from
from planner.config.sources import Sources, parse_sources
from planner.http.proxies import _parsed
from tests.faults.parsers.target import fuzz
from tests.faults.parsers.typed import EVM, FOLDER
from wetink.install.clients import CLIENTS
from wetink.install.installing import install
from wetink.install.places import Computer
from wetink.install.uninstalling import uninstall

CONFIG = Path(__file__).with_name("config.toml")
_TEXT = CONFIG.read_text("utf-8")


def _sound(sources):
    settings = settings_from(sources)
    sources.require_sound()
    return settings


def _as_written(text):
    return text.encode("utf-8", "surrogatepass")


fuzz("the config's text", _TEXT, share=0.05)(
    lambda text: _sound(parse_sources(CONFIG, {}, _as_written(text)))
)
_WRITTEN = parse_sources(CONFIG, {}, _TEXT.encode()).written
fuzz("the config's values", _WRITTEN, share=0.15)(
    lambda written: _sound(Sources(CONFIG, {}, written))
)

_VARIABLES = {
    "PORT": "8737",
    "OWNER": EVM,
    "CHAINS": "base, 1",
    "STATE_DIR": "~/wetink",
    "NOTIFY": "json://127.0.0.1/a, json://127.0.0.1/b",
    "DATABASE_URL": "postgresql://wetink@127.0.0.1:5432/wetink",
    "RPC_8453": "http://127.0.0.1:8545",
}


@fuzz(
    "variables",
    *_VARIABLES.items(),
    share=0.05,
    hard=[("PORT", "9" * 5_000), ("RPC_" + "9" * 5_000, "x")],
)
def _variable(name, value):
    sources = Sources(None, {f"WETINK_{name}": value})
    sources.unknown_variables()
    return _sound(sources)


fuzz(
    "proxies",
    "http://user:password@127.0.0.1:3128",
    "socks://[::1]",
    hard=["\udcff", "http://" + ">" * 30_000],
)(_parsed)


def _installing(name):
    client, computer = CLIENTS[name], Computer(Path(FOLDER.name), "linux", {})
    file = client.places(computer).config

    def into(text):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(_as_written(text))
        try:
            next(install(client, "write", computer, "wetink"))
            return list(uninstall(client, computer, None, []))
        finally:
            for written in file.parent.glob(f"{file.name}*"):
                written.unlink()

    return into


fuzz(
    "a client's JSON",
    '{\n  // Mine.\n  "mcp": {"other": {"a": ["a\\"b"],}, /* c */ "servers": {"wetink": {}}},\n}',
    '{"mcp": {"wetink": {"environment": {"A": 1.5}}}}',
    share=0.2,
    hard=["[" * 5_000, '"' + '\\"' * 30_000, "/* " * 20_000],
)(_installing("opencode"))
fuzz(
    "a client's TOML",
    'model = "a" # Mine.\n\n[mcp_servers.wetink]\nenv_vars = ["A"]\nenv = {B = "c"}\n',
    "mcp_servers = {other = {args = [1, 2]}}\n",
    share=0.2,
    hard=["a = " + "[" * 5_000, "a = " + "[" * 200 + "]" * 200],
)(_installing("codex"))
