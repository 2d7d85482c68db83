"""Each setting as set, default or malformed, with where it came from and no secret."""

from collections.abc import Iterator

from pydantic import SecretStr

from planner.config.policy import Policy, ambiguous_dollars
from planner.config.policy_values import USD_DECIMALS
from planner.config.settings import Settings
from planner.config.sources import VARIABLES, Key, Sources, default_config_file, dotted
from planner.interfaces.findings import Finding, Setting
from planner.text import decimal

SECTION = "Settings"
MEND = (
    "Mend it. Until then Wetink will not start, and one that is running keeps its last good "
    "limits. docs/configuration.md lists the settings."
)


def setting_findings(sources: Sources) -> list[Finding]:
    faults = [(dotted(fault.key), fault.message, MEND) for fault in sources.faults]
    for name, suggestion in sources.unknown_variables().items():
        remedy = f"{suggestion} Rename it, or unset it.".strip()
        faults.append((dotted((name,)), "Wetink reads no such variable, and ignores it.", remedy))
    findings = [
        Finding(section=SECTION, name=name, status="problem", detail=detail, remedy=remedy)
        for name, detail, remedy in faults
    ] or [Finding(section=SECTION, name="settings", status="ok", detail="All are well-formed.")]
    return findings + [
        Finding(section=SECTION, name=name, status="warning", detail=detail, remedy=remedy)
        for name, detail, remedy in _doubts(sources)
    ]


def _doubts(sources: Sources) -> Iterator[tuple[str, str, str]]:
    if sources.file and sources.written == {}:
        remedy = "If it had settings, restore it: a running Wetink keeps its last good limits."
        yield "config", f"{sources.file} is empty.", remedy
    table = (sources.written or {}).get("policy")
    for key, detail in ambiguous_dollars(table if isinstance(table, dict) else {}).items():
        yield f"policy.{key}", detail, "Write it with no dot, or with two decimals."


def setting_rows(settings: Settings, sources: Sources) -> list[Setting]:
    rows = [_file_row(sources)]
    values = dict(_values(settings, sources))
    for key, value in values.items():
        source = _source(sources, key)
        if sources.faults_under(*key):
            rows.append(Setting(key=dotted(key), state="malformed", source=source))
        # What an unreadable file would have set is unknown.
        elif source or sources.written is not None:
            state = "set" if source else "default"
            rows.append(Setting(key=dotted(key), state=state, source=source, value=value))
    for key in dict.fromkeys(fault.key for fault in sources.faults):
        if key != ("config",) and not any(key[: len(shown)] == shown for shown in values):
            variable = dotted(key) if key[0] in sources.variables else sources.variable_of(*key)
            source = variable or str(sources.file)
            rows.append(Setting(key=dotted(key), state="malformed", source=source))
    return rows


def _file_row(sources: Sources) -> Setting:
    source = "WETINK_CONFIG" if "WETINK_CONFIG" in sources.variables else None
    if sources.written is None:
        return Setting(key="config", state="malformed", source=source)
    value = str(sources.file or f"none at {default_config_file()}")
    return Setting(key="config", state="set" if source else "default", source=source, value=value)


def _values(settings: Settings, sources: Sources) -> Iterator[tuple[Key, str | None]]:
    chains = settings.enabled_chains
    for key in VARIABLES:
        value = tuple(chain.name for chain in chains) if key == "chains" else settings.value_of(key)
        yield (key,), _shown(value)
    for key, table in settings.venue_tables.items():
        yield (key,), _summary(table) if table else None
    for key in Policy.model_fields:
        yield ("policy", key), _limit(key, getattr(settings.policy, key))
    for chain in chains:
        yield ("chain", chain.id, "rpc"), _shown(tuple(url.host for url in chain.rpc))
        for key in type(chain).model_fields:
            if key != "rpc" and _source(sources, ("chain", chain.id, key)):
                yield ("chain", chain.id, key), _summary(getattr(chain, key))


def _source(sources: Sources, key: Key) -> str | None:
    if variable := sources.variable_of(*key):
        return variable
    table: object = sources.written
    for part in key:
        table = table.get(str(part)) if isinstance(table, dict) else None
    return None if table is None else str(sources.file)


def _shown(value: object) -> str | None:
    if isinstance(value, SecretStr):
        return "(hidden)"
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _limit(key: str, value: object) -> str | None:
    if isinstance(value, int) and key.endswith("_usd"):
        return f"${decimal(value, USD_DECIMALS)}"
    if isinstance(value, tuple) and key == "hours":
        return "-".join(f"{minutes // 60:02}:{minutes % 60:02}" for minutes in value)
    return _shown(value)


def _summary(value: object) -> str | None:
    """Of a chain's key. Its URLs may hold API keys, and its lists are checked entry by entry."""
    if isinstance(value, tuple | dict):
        return f"{len(value)} in all"
    return _shown(getattr(value, "host", value))
