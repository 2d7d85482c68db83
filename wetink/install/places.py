"""Where each client keeps its config and its skills. docs/install.md gives the sources."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Computer:
    home: Path = field(default_factory=Path.home)
    platform: str = sys.platform
    environ: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False)

    def path_in(self, variable: str) -> Path | None:
        value = self.environ.get(variable, "").strip()
        return Path(value).expanduser().absolute() if value else None

    @property
    def xdg_config(self) -> Path:
        return self.path_in("XDG_CONFIG_HOME") or self.home / ".config"

    @property
    def app_data(self) -> Path:
        """Where desktop apps keep their settings."""
        if self.platform == "win32":
            return self.path_in("APPDATA") or self.home / "AppData/Roaming"
        if self.platform == "darwin":
            return self.home / "Library/Application Support"
        return self.xdg_config


@dataclass(frozen=True)
class Places:
    config: Path
    skills: Path | None
    # The folder that the client makes when it first runs.
    own_folder: Path

    @property
    def installed(self) -> bool:
        return self.config.exists() or self.own_folder.is_dir()


def claude_code(computer: Computer) -> Places:
    moved = computer.path_in("CLAUDE_CONFIG_DIR")
    folder = moved or computer.home / ".claude"
    return Places((moved or computer.home) / ".claude.json", folder / "skills", folder)


def claude_desktop(computer: Computer) -> Places:
    name, folders = "claude_desktop_config.json", [computer.app_data / "Claude"]
    if computer.platform == "win32":
        # The packaged app reads a folder of its own, which has moved once: the newer is first.
        local = computer.path_in("LOCALAPPDATA") or computer.home / "AppData/Local"
        folders[:0] = sorted(local.glob("Packages/Claude_*/LocalCache/Roaming/Claude"))
        folders[:0] = sorted(local.glob("Claude-Data/claude_*"))
    folder = next((each for each in folders if (each / name).exists()), folders[0])
    return Places(folder / name, None, folder)


def cursor(computer: Computer) -> Places:
    folder = computer.home / ".cursor"
    return Places(folder / "mcp.json", folder / "skills", folder)


def codex(computer: Computer) -> Places:
    folder = computer.path_in("CODEX_HOME") or computer.home / ".codex"
    return Places(folder / "config.toml", computer.home / ".agents/skills", folder)


def opencode(computer: Computer) -> Places:
    folder = computer.path_in("OPENCODE_CONFIG_DIR") or computer.xdg_config / "opencode"
    commented = folder / "opencode.jsonc"
    usual = commented if commented.exists() else folder / "opencode.json"
    return Places(computer.path_in("OPENCODE_CONFIG") or usual, folder / "skills", folder)


def windsurf(computer: Computer) -> Places:
    folder = computer.home / ".codeium/windsurf"
    return Places(folder / "mcp_config.json", folder / "skills", folder)


def cline(computer: Computer) -> Places:
    root = computer.path_in("CLINE_DIR") or computer.home / ".cline"
    name = "settings/cline_mcp_settings.json"
    named = computer.path_in("CLINE_MCP_SETTINGS_PATH")
    data = computer.path_in("CLINE_DATA_DIR") or root / "data"
    shared = Places(named or data / name, root / "skills", data)
    # Older releases of the extension read only VS Code's storage; newer ones import it once.
    older = computer.app_data / "Code/User/globalStorage/saoudrizwan.claude-dev"
    is_moved = named or data != computer.home / ".cline/data"
    if is_moved or shared.config.exists() or not (older / name).exists():
        return shared
    return Places(older / name, shared.skills, older)


def gemini_cli(computer: Computer) -> Places:
    folder = (computer.path_in("GEMINI_CLI_HOME") or computer.home) / ".gemini"
    return Places(folder / "settings.json", folder / "skills", folder)


def vscode(computer: Computer) -> Places:
    """The default profile's servers, and the skills of Copilot, which is its agent."""
    folder = computer.app_data / "Code/User"
    return Places(folder / "mcp.json", computer.home / ".copilot/skills", folder)
