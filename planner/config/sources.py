"""Where settings come from, and what is wrong with them. A fault never repeats a secret."""

import errno
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any, get_origin

from platformdirs import user_config_path
from pydantic import ValidationError

from planner import registry
from planner.config.builtin import by_id
from planner.errors import WetinkError
from planner.text import clean, quoted

# The options that venues add. A table can only be written in the file, and only the URLs in it are
# secret. Any other is a secret, and has a variable.
_OF_VENUES = {
    key: get_origin(option.annotation) is dict
    for model in registry.additions("Options")
    for key, option in model.model_fields.items()
}
VENUE_TABLES = tuple(key for key, is_table in _OF_VENUES.items() if is_table)
VENUE_KEYS = tuple(key for key, is_table in _OF_VENUES.items() if not is_table)
VARIABLES = (
    "mode",
    "owner",
    "state_dir",
    "port",
    "chains",
    "venues",
    "allow_force",
    "profile",
    "database_url",
    "public_url",
    "secret_key",
    "api_key",
    "oauth",
    *VENUE_KEYS,
    "rate_limit",
    "walletconnect_project_id",
    "walletconnect_relay_url",
    "base_account",
    "base_account_url",
    "notify",
    "desktop_notices",
)
NUMBERS = ("port", "rate_limit")
DIGITS = re.compile(r"\d{1,20}")
RPC_VARIABLE = re.compile(r"WETINK_RPC_(.*)")
SWITCHES = {
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "false", "no", "off"), False),
}
TOML_WORDS = {
    "extra_forbidden": "no such key",
    "missing": "this key is required",
    "tuple_type": "it should be a list, in [brackets]",
    "too_short": "the list is empty",
    "dict_type": "it should be a table",
    "model_type": "it should be a table",
    "path_type": "it should be a path, in quotes",
}
NAME_OR_ADDRESS = re.compile(r"[\w .-]{0,24}|0x[0-9a-fA-F]{40}")
MEND = "Mend the setting and start again. docs/configuration.md lists them all."

Key = tuple[object, ...]
# A file's bytes, or the number of the error that reading it gave.
Content = bytes | int


@dataclass(frozen=True)
class Fault:
    key: Key
    message: str

    def as_error(self) -> WetinkError:
        return WetinkError("invalid_config", self.message, MEND)


@dataclass
class Sources:
    file: Path | None
    variables: dict[str, str] = field(repr=False)
    # None when the file cannot be read.
    written: dict[str, Any] | None = field(default_factory=dict, repr=False)
    faults: list[Fault] = field(default_factory=list)
    # Where the file is, or would be, and what was read there.
    path: Path | None = None
    content: Content = field(default=b"", repr=False)

    def require_sound(self) -> None:
        if self.faults:
            raise self.faults[0].as_error()

    def overrides(self) -> dict[str, object]:
        overrides: dict[str, object] = {}
        for key in VARIABLES:
            value = self.variables.get(f"WETINK_{key.upper()}")
            if value is None:
                continue
            if key in ("chains", "venues"):
                overrides[key] = split(value)
            elif key in ("allow_force", "oauth", "base_account", "desktop_notices"):
                overrides[key] = SWITCHES.get(value.lower(), value)
            else:
                overrides[key] = int(value) if key in NUMBERS and DIGITS.fullmatch(value) else value
        return overrides

    def unknown_variables(self) -> dict[str, str]:
        """Each with a suggestion, which may be empty."""
        known = ["CONFIG", "RPC_<id>", *map(str.upper, VARIABLES)]
        return {
            name: suggestion(name.upper().removeprefix("WETINK_"), known, "WETINK_")
            for name in self.variables
            if not RPC_VARIABLE.fullmatch(name) and name.removeprefix("WETINK_") not in known
        }

    def variable_of(self, *key: object) -> str | None:
        is_rpc = key[0] == "chain" and key[2:3] == ("rpc",)
        variable = (f"WETINK_RPC_{_written(key)[1]}" if is_rpc else f"WETINK_{key[0]}").upper()
        return variable if variable in self.variables and (is_rpc or key[0] in VARIABLES) else None

    def blame(self, key: Key, cause: str, place: str | None = None) -> None:
        place = place or self.variable_of(*key) or f"{self.file}, key {dotted(key)}"
        self.faults.append(Fault(key, f"{place}: {cause.rstrip('.?')}{_stop(cause)}"))

    def blame_all(self, error: ValidationError, table: Key, keys: Iterable[str]) -> None:
        """`keys` are those that the table may have."""
        # A misspelt key also leaves a required one missing; the misspelling is the cause.
        for problem in sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden"):
            cause = TOML_WORDS.get(problem["type"], problem["msg"]).removeprefix("Value error, ")
            # It may be a key that was pasted into the wrong place.
            cause = cause.replace(f" {quoted(problem['input'])} is refused", " is refused")
            path = problem["loc"]
            if problem["type"] == "extra_forbidden":
                cause += f". {suggestion(str(path[0]), keys)}" if len(path) == 1 else ""
            elif path[0:1] == ("chain",) and path[2:] == ("[key]",):
                cause, path = f"name the chain {chain_spelling('[chain.{}]')}", path[:-1]
            # pydantic ends a path with these for a table's own key and for one side of a union.
            elif path and path[-1] in ("[key]", "int", "str"):
                path = path[:-1]
            # A list whose entries are all refused is also reported as empty.
            key = (*table, *path)
            if not any(fault.key[: len(key)] == key for fault in self.faults):
                self.blame(key, cause.strip())

    def faults_under(self, *key: object) -> list[Fault]:
        return [fault for fault in self.faults if fault.key[: len(key)] == key]


def default_config_file() -> Path:
    return user_config_path("wetink") / "config.toml"


def read_sources(environ: Mapping[str, str]) -> Sources:
    variables = {
        name: value.strip()
        for name, value in environ.items()
        if name.upper().startswith("WETINK_") and value.strip()
    }
    named = variables.get("WETINK_CONFIG")
    try:
        file = at_home(Path(named)).absolute() if named else default_config_file()
    except ValueError as error:
        return Sources(None, variables, None, [Fault(("config",), f"WETINK_CONFIG: {error}.")])
    return parse_sources(file, variables, read_content(file))


def read_content(file: Path) -> Content:
    try:
        return file.read_bytes()
    except OSError as error:
        return error.errno or errno.EIO


def parse_sources(file: Path, variables: dict[str, str], content: Content) -> Sources:
    sources = Sources(file, variables, path=file, content=content)
    if isinstance(content, bytes):
        try:
            text = TextIOWrapper(BytesIO(content), encoding="utf-8-sig").read()
            written = tomllib.loads(text)
            if isinstance(written.get("chain"), dict):
                written["chain"] = by_id(written["chain"])
            return replace(sources, written=written)
        except (ValueError, RecursionError) as error:
            cause = f"is not TOML in UTF-8: {error}"
    elif content in (errno.ENOENT, errno.ENOTDIR) and "WETINK_CONFIG" not in variables:
        return replace(sources, file=None)
    else:
        cause = f"cannot be read: {os.strerror(content)}"
    return replace(sources, written=None, faults=[Fault(("config",), f"{file} {cause}.")])


def at_home(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError("its ~ names no home folder; your own is ~/") from None


def split(value: str) -> list[str]:
    return [part.strip() for part in value.split(",") if part.strip()]


def chain_spelling(form: str, case: Callable[[str], str] = str.lower) -> str:
    """`form` has a place for the chain's key."""
    names = [form.format(case(it.name)) for it in registry.families().values() if it.chain_id]
    return f"by its id, as in {form.format(8453)}, or write {' or '.join(names)}"


def dotted(key: Key) -> str:
    return clean(".".join(part if is_name(part) else "…" for part in _written(key)), 96)


def _written(key: Key) -> list[str]:
    """With a chain under the name that its table has."""
    return [registry.chain_key(it) if isinstance(it, int) else str(it) for it in key]


def is_name(typed: str) -> bool:
    """Anything else may be a secret in the wrong place, and is not repeated."""
    return NAME_OR_ADDRESS.fullmatch(typed) is not None


def named(typed: object) -> str:
    return quoted(typed if is_name(str(typed)) else "…")


def suggestion(typed: str, choices: Iterable[str], prefix: str = "") -> str:
    near = get_close_matches(typed[:80], list(choices), n=1)
    return f"Did you mean {prefix}{near[0]}?" if near else ""


def _stop(sentence: str) -> str:
    return "?" if sentence.endswith("?") else "."
