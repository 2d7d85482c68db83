"""One optional TOML file, overridden by `WETINK_*` variables. No tool changes a setting."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_state_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    StrictBool,
    StrictInt,
    ValidationError,
)

from planner import registry
from planner.config.builtin import builtin_chains
from planner.config.catalog import Address, Chain, extend
from planner.config.destinations import Destinations
from planner.config.lookup import parse_chain
from planner.config.policy import Policy, Profile, policy_of
from planner.config.policy_values import lower
from planner.config.serving import (
    ApiKey,
    DatabaseUrl,
    PublicUrl,
    SecretKey,
    SshLogin,
    ssh_login,
)
from planner.config.sources import (
    RPC_VARIABLE,
    VARIABLES,
    VENUE_KEYS,
    VENUE_TABLES,
    Key,
    Sources,
    at_home,
    chain_spelling,
    default_config_file,
    dotted,
    named,
    read_sources,
    split,
)
from planner.config.wallet_services import RELAY, ProjectId, RelayUrl, WalletUrl
from planner.errors import WetinkError
from planner.values import Frozen

__all__ = ["VARIABLES", "Options", "Settings", "default_config_file", "examine", "load_settings"]

ANONYMOUS_SLIPPAGE_BPS = 100


@registry.extended
class Options(Frozen):
    """The keys of the config file."""

    mode: Annotated[Literal["read", "write"], BeforeValidator(lower)] = "read"
    owner: Address | None = None
    state_dir: Annotated[Path, AfterValidator(at_home)] = Field(
        default_factory=lambda: user_state_path("wetink")
    )
    port: StrictInt | None = Field(default=None, ge=0, le=65535)
    chains: tuple[StrictInt | str, ...] | None = Field(default=None, min_length=1)
    venues: tuple[Annotated[str, BeforeValidator(lower)], ...] | None = Field(
        default=None, min_length=1
    )
    allow_force: StrictBool = False
    profile: Annotated[Profile, BeforeValidator(lower)] = "default"
    database_url: DatabaseUrl | None = None
    public_url: PublicUrl | None = None
    secret_key: SecretKey | None = None
    api_key: ApiKey | None = None
    oauth: StrictBool = False
    rate_limit: StrictInt = Field(default=600, ge=1)
    walletconnect_project_id: ProjectId | None = None
    walletconnect_relay_url: RelayUrl | None = None
    base_account: StrictBool = False
    base_account_url: WalletUrl | None = None
    notify: Destinations | None = None
    desktop_notices: StrictBool = True
    policy: dict[str, Any] = Field(default_factory=dict)
    chain: dict[int, dict[str, Any]] = Field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Settings:
    mode: Literal["read", "write"]
    owner: str | None
    state_dir: Path
    port: int | None
    venues: tuple[str, ...] | None
    allow_force: bool
    profile: Profile
    policy: Policy
    enabled_chains: tuple[Chain, ...]
    # Switched off or not: a stored plan on any of these can still be followed, if it has an `rpc`.
    known_chains: dict[int, Chain]
    file: Path | None
    database_url: SecretStr | None
    # An origin, with no slash at its end.
    public_url: str | None
    secret_key: SecretStr | None
    api_key: SecretStr | None
    # People sign in with their wallets, and each has an account.
    oauth: bool
    venue_keys: Mapping[str, SecretStr | None]
    venue_tables: Mapping[str, Mapping[str, Any]] = field(repr=False)
    # Requests a minute from one address, when hosted.
    rate_limit: int
    # WalletConnect is on when there is one.
    walletconnect_project_id: str | None
    # An origin, with no slash at its end.
    walletconnect_relay_url: str
    base_account: bool
    # None leaves it to Base's own code.
    base_account_url: str | None
    # Apprise URLs, one on each line.
    notify: SecretStr | None
    desktop_notices: bool
    ssh: SshLogin | None
    # What they were read from at the start.
    sources: Sources = field(compare=False, repr=False)
    hosted: bool = False

    @property
    def anonymous(self) -> bool:
        """Whether the callers are strangers to each other, and to the operator."""
        return self.hosted and self.api_key is None and not self.oauth

    @property
    def links_wallets(self) -> bool:
        """Whether a caller is one person, whose wallets are kept. If not, each names an owner."""
        return self.oauth or not self.hosted

    @property
    def evm_chains(self) -> tuple[Chain, ...]:
        """Those that are switched on, and can have vaults."""
        return tuple(chain for chain in self.enabled_chains if chain.is_evm)

    @property
    def families(self) -> list[str]:
        """Those of the chains that are switched on."""
        return list(dict.fromkeys(chain.family for chain in self.enabled_chains))

    def value_of(self, key: str) -> object:
        of_venues = {**self.venue_keys, **self.venue_tables}
        return of_venues[key] if key in of_venues else getattr(self, key)

    def is_on(self, venue: str) -> bool:
        if venue in registry.opt_in_names():
            # It uses an owner's or the operator's credentials, and a stranger can name any owner.
            return venue in (self.venues or ()) and not self.anonymous
        return self.venues is None or venue in self.venues

    def for_hosting(self) -> "Settings":
        hosted = replace(self, hosted=True, ssh=None)
        if not hosted.anonymous:
            return hosted
        # Shared among strangers, either would let one of them stop the others.
        unshared = {"daily_budget_usd": None, "breaker_failures": None}
        # A stranger could draft a loose swap for someone else, and trade against it.
        asked = self.policy.max_slippage_bps
        slippage = ANONYMOUS_SLIPPAGE_BPS if asked is None else asked
        policy = self.policy.model_copy(update=unshared | {"max_slippage_bps": slippage})
        return replace(hosted, policy=policy)


def load_settings(environ: Mapping[str, str] = os.environ) -> Settings:
    settings, sources = examine(environ)
    sources.require_sound()
    return settings


def examine(environ: Mapping[str, str]) -> tuple[Settings, Sources]:
    """Finds every fault. With any, the settings are only what is left, and fit only to diagnose.

    A malformed value gives way to its default. A chain with a fault is left out instead, so that
    a malformed private URL does not turn into a public one.
    """
    sources = read_sources(environ)
    ssh = ssh_login(environ.get("SSH_CONNECTION", ""), environ.get("USER"))
    return settings_from(sources, ssh), sources


def settings_from(sources: Sources, ssh: SshLogin | None = None) -> Settings:
    """Adds what is wrong to `sources.faults`."""
    options = _options(sources)
    known, broken = _chains(options, sources)
    enabled = _enabled(options, known, broken, sources)
    _blame_venue_faults(options, [*known.values(), *broken], sources)
    for chain in known.values():
        # Removing its table switches it off, and must not hand its plans to a public node.
        if not (chain.is_evm or chain.id in enabled or _is_named(chain, options, sources)):
            known[chain.id] = chain.model_copy(update={"rpc": ()})
    for rival in ("api_key", "owner"):
        if options.oauth and getattr(options, rival):
            cause = f"each person signs in with their own wallet, so `{rival}` cannot be set too"
            sources.blame(("oauth",), cause)

    # An MCP client starts us in a folder of its own choice, so the file's paths follow the file.
    file = sources.file
    base = file.parent if file and not sources.variable_of("state_dir") else Path()
    return Settings(
        mode=options.mode,
        owner=options.owner,
        state_dir=(base / options.state_dir).absolute(),
        port=options.port,
        venues=options.venues,
        allow_force=options.allow_force,
        profile=options.profile,
        policy=_policy(options, known, sources),
        # The EVM's come first, since the first one stands in where a request names no chain.
        enabled_chains=tuple(
            sorted((it for it in known.values() if it.id in enabled), key=lambda it: not it.is_evm)
        ),
        known_chains=known,
        file=sources.file,
        database_url=options.database_url,
        public_url=str(options.public_url).rstrip("/") if options.public_url else None,
        secret_key=options.secret_key,
        api_key=options.api_key,
        oauth=options.oauth,
        venue_keys={key: getattr(options, key) for key in VENUE_KEYS},
        venue_tables={key: getattr(options, key) for key in VENUE_TABLES},
        rate_limit=options.rate_limit,
        walletconnect_project_id=options.walletconnect_project_id,
        walletconnect_relay_url=str(options.walletconnect_relay_url or RELAY).rstrip("/"),
        base_account=options.base_account,
        base_account_url=str(options.base_account_url) if options.base_account_url else None,
        notify=options.notify,
        desktop_notices=options.desktop_notices,
        ssh=ssh,
        sources=sources,
    )


def unknown_venues(settings: Settings) -> Iterator[tuple[Key, str, str]]:
    """Each key that names a venue which is not there, with the cause and what to do."""
    specs = registry.specs(settings.venues)
    every, with_vaults = [it.name for it in specs], [it.name for it in specs if it.has_vaults]
    used: list[tuple[Key, str, list[str]]] = [
        (("venues",), it, every) for it in settings.venues or ()
    ]
    for chain in settings.known_chains.values():
        used += [(("chain", chain.id, "vaults"), it.venue, with_vaults) for it in chain.vaults]
    for spec in specs:
        if spec.opt_in and settings.is_on(spec.name) and (title := _lacks_chain(settings, spec)):
            cause = f"the venue {named(spec.name)} is on {title}, which is switched off"
            yield ("venues",), cause, f'Add "{spec.family}" to `chains`, or take the venue out.'
    for key, name, choices in used:
        if name in choices:
            continue
        installed = registry.installed_plug_ins()
        if name in installed:
            advice = "Add it to `venues`, beside the built-in venues that you use."
            yield key, f"the plug-in {named(name)} is installed, and not switched on", advice
        else:
            listed = ", ".join(dict.fromkeys([*choices, *installed]))
            yield (
                key,
                f"there is no venue {named(name)}",
                f"Choose from: {listed}. If it is a plug-in, install its package first.",
            )


def _lacks_chain(settings: Settings, spec: registry.VenueSpec) -> str | None:
    """The title of its family, if that has one chain and the chain is off."""
    family = registry.families()[spec.family]
    return family.title if family.chain_id and family.name not in settings.families else None


def _options(sources: Sources) -> Options:
    given = (sources.written or {}) | sources.overrides()
    try:
        return Options.model_validate(given)
    except ValidationError as error:
        sources.blame_all(error, (), Options.model_fields)
    return Options.model_validate({k: v for k, v in given.items() if not sources.faults_under(k)})


def _chains(options: Options, sources: Sources) -> tuple[dict[int, Chain], list[Chain]]:
    """The sound chains, and the others with little more than their names."""
    builtin = {int(chain_id): table for chain_id, table in builtin_chains().items()}
    changes = {chain_id: dict(table) for chain_id, table in options.chain.items()}
    unread = sources.written is None or bool(sources.faults_under("chain"))
    for name, value in sources.variables.items():
        if found := RPC_VARIABLE.fullmatch(name):
            if (named_id := registry.chain_id_of(found[1])) is None:
                cause = f"name the chain {chain_spelling('WETINK_RPC_{}', str.upper)}"
                sources.blame((name,), cause, dotted((name,)))
            elif named_id in builtin | changes:
                changes.setdefault(named_id, {})["rpc"] = split(value)
            elif not unread:
                sources.blame((name,), "describe that chain in the config file first", name)

    chains, broken = {}, []
    for chain_id in builtin | changes:
        base, key = builtin.get(chain_id, {}), ("chain", chain_id)
        table = base | changes.get(chain_id, {})
        if "id" in table:
            sources.blame((*key, "id"), "the table's name is the id")
        try:
            chain = Chain.model_validate(table | {"id": chain_id})
        except ValidationError as error:
            sources.blame_all(error, key, Chain.model_fields)
        if unread or sources.faults_under(*key):
            name, aliases = str(table.get("name", chain_id)), tuple(base.get("aliases", ()))
            broken.append(Chain.model_construct(id=chain_id, name=name, aliases=aliases, rpc=()))
        else:
            chains[chain_id] = extend(Chain(id=chain_id, **base), chain) if base else chain
    return chains, broken


def _enabled(
    options: Options, known: dict[int, Chain], broken: list[Chain], sources: Sources
) -> set[int]:
    if not known or sources.faults_under("chains"):
        return set()
    enabled = set()
    described = [it.id for it in known.values() if it.is_evm or _is_named(it, options, sources)]
    for position, name in enumerate(options.chains or described):
        try:
            enabled.add(parse_chain(name, [*known.values(), *broken]).id)
        except WetinkError as error:
            cause = f"The chain {named(name)} is unknown. {error.hint}"
            place = sources.variable_of("chains") or f"{sources.file}, key chains"
            sources.blame(("chains", position), cause, place)
    for chain_id in sorted(enabled):
        if lack := registry.family_of_chain(chain_id).lack:
            sources.blame(("chain", chain_id), lack)
            enabled.remove(chain_id)
    return enabled


def _is_named(chain: Chain, options: Options, sources: Sources) -> bool:
    return chain.id in options.chain or chain.rpc_variable in map(str.upper, sources.variables)


def _blame_venue_faults(options: Options, chains: list[Chain], sources: Sources) -> None:
    for faults in registry.additions("faults"):
        for key, cause in faults(options, lambda typed: parse_chain(typed, chains)):
            sources.blame(key, cause)


def _policy(options: Options, chains: dict[int, Chain], sources: Sources) -> Policy:
    try:
        policy = policy_of(options.profile, options.policy)
    except ValidationError as error:
        sources.blame_all(error, ("policy",), Policy.model_fields)
        sound = {k: v for k, v in options.policy.items() if not sources.faults_under("policy", k)}
        policy = policy_of(options.profile, sound)
    # A chain that was left out may be the one that lists the vault.
    if sources.faults_under("chain"):
        return policy
    vaults = [vault for chain in chains.values() for vault in chain.vaults]
    listed = {name.lower() for vault in vaults for name in (vault.symbol, vault.address)}
    for name in policy.allowed_vaults or ():
        if name not in listed:
            sources.blame(("policy", "allowed_vaults"), f"no chain lists a vault {named(name)}")
    return policy
