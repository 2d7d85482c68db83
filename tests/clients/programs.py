"""Four coding agents from their makers' pinned npm packages, and how to aim each at a model."""

import json
import platform
from collections.abc import Callable
from dataclasses import dataclass, field

from sandbox.npm import node_modules

PROMPT = "Deposit into the vault."
NO_KEY = "not-a-key"
MODEL = "claude-sonnet-4-6"
CPU = "arm64" if platform.machine() == "aarch64" else "x64"


@dataclass(frozen=True)
class Program:
    package: str
    version: str
    # The install scripts, which would link to the binary, are not run.
    binary: str
    # From a model's URL to the arguments and the variables for one turn.
    launch: Callable[[str], tuple[list[str], dict[str, str]]]
    # JSON files that its first run would have left in the home folder.
    settings: dict[str, dict] = field(default_factory=dict)

    def path(self):
        [found] = node_modules(self.package, self.version).glob(self.binary)
        return found


def _claude_code(model):
    variables = {
        "ANTHROPIC_BASE_URL": model,
        "ANTHROPIC_API_KEY": NO_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        # Or the model would be given the tools' names alone, and have to ask for each schema.
        "ENABLE_TOOL_SEARCH": "false",
        # Or on a busy computer it would begin before Wetink has started.
        "MCP_CONNECTION_NONBLOCKING": "0",
        "MCP_CONNECT_TIMEOUT_MS": "30000",
    }
    return ["--print", PROMPT, "--model", MODEL, "--allowedTools", "mcp__wetink"], variables


def _codex(model):
    settings = [
        f'model_providers.scripted={{name="Scripted", base_url="{model}/v1"}}',
        'model_provider="scripted"',
        'model="scripted"',
        # Or it would begin without any server that takes over a second to start.
        "mcp_optional_startup_grace_ms=0",
        # Nobody is there to say yes to each call.
        'mcp_servers.wetink.default_tools_approval_mode="approve"',
    ]
    overrides = [word for setting in settings for word in ("--config", setting)]
    return ["exec", "--skip-git-repo-check", *overrides, PROMPT], {}


def _opencode(model):
    provider = {"anthropic": {"options": {"baseURL": f"{model}/v1", "apiKey": NO_KEY}}}
    variables = {
        "OPENCODE_CONFIG_CONTENT": json.dumps({"provider": provider}),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
    }
    return ["run", "--pure", "--title", "Test", "--model", f"anthropic/{MODEL}", PROMPT], variables


def _gemini_cli(model):
    variables = {
        "GOOGLE_GEMINI_BASE_URL": model,
        "GEMINI_API_KEY": NO_KEY,
        # It starts no server in a folder that is not trusted.
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    return ["--yolo", "--model", "scripted", "--prompt", PROMPT], variables


# By the names that `wetink install --client` takes.
PROGRAMS = {
    "claude-code": Program(
        "@anthropic-ai/claude-code",
        "2.1.358",
        f"@anthropic-ai/claude-code-linux-{CPU}/claude",
        _claude_code,
    ),
    "codex": Program(
        "@openai/codex", "0.177.3", f"@openai/codex-linux-{CPU}/vendor/*/bin/codex", _codex
    ),
    "opencode": Program("opencode-ai", "1.19.5", f"opencode-linux-{CPU}/bin/opencode", _opencode),
    "gemini-cli": Program(
        "@google/gemini-cli",
        "0.72.0",
        ".bin/gemini",
        _gemini_cli,
        {".gemini/settings.json": {"security": {"auth": {"selectedType": "gemini-api-key"}}}},
    ),
}
