"""The chain families, the built-in venues, and the plug-ins that the `venues` setting names."""

from collections.abc import Callable, Iterable, Iterator, MutableMapping
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.resources import files
from importlib.resources.abc import Traversable
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, Literal, TypeVar

# An unlisted vault goes to the first of these that knows it.
BUILT_IN = (
    "autopools",
    "aave",
    "erc4626",
    "cctp",
    "uniswap",
    "polymarket",
    "x402",
    "pnl",
    "strk20",
)
EVM = "evm"
FAMILIES = (EVM, "solana", "starknet")
PRODUCTS = ("vaults", "cash_out", "send", "swaps", "routes")
ENTRY_POINTS = "wetink.venues"
PLUG_INS = "planner.products.vaults.plug_ins"

Hook = Literal[
    "factory",
    "probes",
    "trap",
    "read_tools",
    "write_tools",
    "samples",
    "hops",
    "watches",
    "checkup",
    "stakes",
    "prompts",
    "policy_status",
    "remarks",
]
Model = TypeVar("Model", bound=type)


@dataclass(frozen=True)
class FamilySpec:
    """Its folder has these modules, and each is loaded only when it is needed:

    - `parse`, which imports little: `is_address`, `parse_address`, `tx_ids`, and `TX_SPELLING`.
    - `client`, whose `create(context, chain_id)` gives a `ChainClient`.
    - `signing`, unless it is the EVM's: `why_no_wallet(address)`, and a step's `parts(step)`.
      Where wallets differ in what they can send, `wallet_needs(step)` gives the wallet's method,
      and the tokens of which only the wallet knows the balance.
    """

    name: str
    # What a sentence calls its addresses and wallets.
    title: str
    # Its `FailoverNode`, as "module:class".
    node: str
    # Its `FamilyChecks`, for `wetink check`.
    checks: str
    coin_decimals: int
    # Any family but the EVM's has one chain, which is off until the config names it. Results and
    # the store need a number for it, so it has one that is far above any EVM chain's.
    chain_id: int | None = None
    # The module of the optional extra that has the family's name.
    library: str | None = None
    # What else has the form of its addresses, as a noun.
    same_form: str | None = None
    # What every page says of a plan or a wallet on it.
    caution: str | None = None
    # Whether Wetink can check a message that one of its wallets signs, as to save a receiver.
    checks_messages: bool = True
    # Whether Wetink drafts plain payments on it, or across to it.
    has_payments: bool = True
    # Added to the server's instructions while it is on.
    instructions: str = ""

    @property
    def lack(self) -> str | None:
        """What must be installed first."""
        if self.library is None or find_spec(self.library):
            return None
        return f'{self.title} needs {self.library}. Install Wetink as "wetink[{self.name}]".'

    @property
    def folder(self) -> Traversable:
        return files(f"planner.chains.{self.name}")

    def module(self, name: Literal["parse", "client", "signing"]) -> Any:
        return import_module(f"planner.chains.{self.name}.{name}")


@dataclass(frozen=True)
class VenueSpec:
    """Code is named as "module:name", so that reading the settings loads no venue."""

    name: str
    # What a sentence calls it.
    title: str
    # (Context) -> the venue.
    factory: str
    # (Site) -> the probes of `wetink check`.
    probes: str
    family: str = EVM
    # The other families whose chains its `probes` are given.
    also_probes: tuple[str, ...] = ()
    has_vaults: bool = False
    # Its vaults' shares can back a loan, which only its own withdrawal checks.
    shares_back_loans: bool = False
    # Off until the `venues` setting names it, and always on an anonymous server.
    opt_in: bool = False
    # A tuple of its own intent classes.
    intents: str | None = None
    # A module that imports little. See `extended`. It may also have `PROFILES`, and `faults`:
    # (Options, a chain's look-up) -> each key that is wrong, with the cause.
    settings: str | None = None
    # async (Context, Node, Intent) -> why the intent's receiver must not be paid, or None.
    trap: str | None = None
    # async (Context, Intent) -> its warnings about any plan, whichever venues that plan uses.
    remarks: str | None = None
    # async (Context, Hop) -> a leg that turns one asset into another, or None. Routes use it.
    hops: str | None = None
    # (Context) -> a list of its own `Conditions`, for watches.
    watches: str | None = None
    # async (Context, an owner of its family) -> its items of a checkup, and its gaps.
    checkup: str | None = None
    # async (Context, an owner of its family) -> what that has in its markets, for get_positions.
    stakes: str | None = None
    # (StrictServer, ToolContext) -> None. The second is called only in write mode.
    read_tools: str | None = None
    write_tools: str | None = None
    # Those of its read tools to which a hosted server adds a required `owner`.
    owner_tools: tuple[str, ...] = ()
    # Those to which it adds an optional one.
    may_take_owner: tuple[str, ...] = ()
    # (server, Settings, compose) -> None, in a module that imports little. `compose` takes a
    # request, a lesson and details by name, and gives the prompt's text.
    prompts: str | None = None
    # What the agent is told of it.
    instructions: str | None = None
    # (Policy) -> requests for `wetink policy` to judge, by name.
    samples: str | None = None
    # async (Context) -> its own fields of `PolicyStatus`, and a sentence for the summary.
    policy_status: str | None = None
    # Its section's id, and that section's routes by path: async (Context) -> JSON. The folder
    # then has console.html, and static/ with console.js and console.css.
    console: tuple[str, dict[str, str]] | None = None
    # For a plug-in. Its hooks are given this first.
    entry_point: EntryPoint | None = None

    @property
    def folder(self) -> Traversable:
        return files(f"planner.venues.{self.name}")

    def load(self, hook: Hook) -> Any:
        function = resolve_name(getattr(self, hook))
        return partial(function, self.entry_point) if self.entry_point else function


class Venues(MutableMapping[str, Any]):
    """By name. A built-in venue is loaded when it is first asked for, and a plug-in at once.

    One that is switched off is here too: a transfer or an order under way must still be followed.
    """

    def __init__(self, specs: Iterable[VenueSpec], context: object) -> None:
        self._context = context
        self._venues: dict[str, Any] = {
            it.name: it.load("factory")(context) if it.entry_point else it for it in specs
        }

    def __getitem__(self, name: str) -> Any:
        if isinstance(spec := self._venues[name], VenueSpec):
            self._venues[name] = spec.load("factory")(self._context)
        return self._venues[name]

    def __setitem__(self, name: str, venue: Any) -> None:
        self._venues[name] = venue

    def __delitem__(self, name: str) -> None:
        del self._venues[name]

    def __contains__(self, name: object) -> bool:
        return name in self._venues

    def __iter__(self) -> Iterator[str]:
        return iter(self._venues)

    def __len__(self) -> int:
        return len(self._venues)


@cache
def families() -> dict[str, FamilySpec]:
    return {name: import_module(f"planner.chains.{name}").SPEC for name in FAMILIES}


def family_of_chain(chain_id: int) -> FamilySpec:
    return next((it for it in families().values() if it.chain_id == chain_id), families()[EVM])


def cautions(chain_ids: Iterable[int]) -> list[str]:
    return list(dict.fromkeys(filter(None, (family_of_chain(it).caution for it in chain_ids))))


def chain_key(chain_id: int) -> str:
    """What the config file and the variables call a chain."""
    family = family_of_chain(chain_id)
    return family.name if family.chain_id else str(chain_id)


def chain_id_of(key: str) -> int | None:
    family = families().get(key.lower())
    is_id = key.isdecimal() and len(key) <= len(str(2**256))
    return family.chain_id if family else int(key) if is_id else None


@cache
def built_in() -> tuple[VenueSpec, ...]:
    return tuple(import_module(f"planner.venues.{name}").SPEC for name in BUILT_IN)


def installed_plug_ins() -> dict[str, EntryPoint]:
    """None of them is loaded by this, and none can take a built-in venue's name."""
    found = {each.name.lower(): each for each in entry_points(group=ENTRY_POINTS)}
    return {name: each for name, each in found.items() if name not in BUILT_IN}


def specs(wanted: Iterable[str] | None) -> list[VenueSpec]:
    """Every built-in venue, and the plug-ins among `wanted`: one can do all that we can."""
    others = [name for name in dict.fromkeys(wanted or ()) if name not in BUILT_IN]
    installed = installed_plug_ins() if others else {}
    return [*built_in(), *(_plug_in(name, installed[name]) for name in others if name in installed)]


def opt_in_names() -> list[str]:
    return [spec.name for spec in built_in() if spec.opt_in]


def title(name: str) -> str:
    return next((spec.title for spec in built_in() if spec.name == name), name)


def hooks(hook: Hook, is_on: Callable[[str], bool] | None = None) -> dict[str, Any]:
    """That function of each built-in venue that has it, by the venue's name.

    With `is_on`, an opt-in venue that is off is left out, and so is not loaded.
    """
    wanted = (it for it in built_in() if not (is_on and it.opt_in) or is_on(it.name))
    return {spec.name: spec.load(hook) for spec in wanted if getattr(spec, hook)}


def intent_classes() -> list[Any]:
    paths = [f"planner.products.{name}.intents:INTENTS" for name in PRODUCTS]
    paths += [spec.intents for spec in built_in() if spec.intents]
    return [each for path in paths for each in resolve_name(path)]


def additions(name: str) -> list[Any]:
    """What goes by that name in the venues' settings modules."""
    modules = [import_module(spec.settings) for spec in built_in() if spec.settings]
    return [getattr(module, name) for module in modules if hasattr(module, name)]


def extended(model: Model) -> Model:
    """The model, with the fields of each venue's model of the same name after its own."""
    bases = (*reversed(additions(model.__name__)), model)
    about = {"__module__": model.__module__, "__doc__": model.__doc__}
    return type(model)(model.__name__, bases, about)


def _plug_in(name: str, entry_point: EntryPoint) -> VenueSpec:
    return VenueSpec(
        name=name,
        title=name,
        factory=f"{PLUG_INS}.venue:create",
        probes=f"{PLUG_INS}.probes:probes",
        has_vaults=True,
        entry_point=entry_point,
    )
