"""Loading a plug-in, and turning whatever goes wrong in one into an error that names it."""

import inspect
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import EntryPoint

from eth_abi.exceptions import EncodingError, ParseError
from eth_abi.grammar import normalize
from pydantic import StrictStr, TypeAdapter, ValidationError

from planner.chains.evm.abi.codec import Function
from planner.errors import WetinkError
from planner.products.vaults.plug_ins.adapter import VaultAdapter
from planner.text import clean

logger = logging.getLogger(__name__)


class PlugInError(WetinkError):
    def __init__(self, name: str, fault: str) -> None:
        hint = (
            "Its author can mend that with docs/write-a-venue.md. Taking it and its vaults out of "
            "the config switches it off."
        )
        super().__init__("plug_in_failed", f"The plug-in {name} {fault}.", hint)


@contextmanager
def blaming(name: str, doing: str) -> Iterator[None]:
    try:
        yield
    except WetinkError:
        raise
    except Exception as error:
        # Its own words may hold a URL or a key, so they go only to the operator's log.
        logger.exception("The plug-in %s failed %s", name, doing)
        fault = f"failed {doing}, with {type(error).__name__}. Wetink's log has the details"
        raise PlugInError(name, fault) from error


def load_adapter(entry_point: EntryPoint) -> VaultAdapter:
    with blaming(entry_point.name, "while loading"):
        loaded = entry_point.load()
        if not (isinstance(loaded, type) and issubclass(loaded, VaultAdapter)):
            fault = f"names {entry_point.value}, which is not a subclass of VaultAdapter"
            raise PlugInError(entry_point.name, fault)
        if missing := sorted(loaded.__abstractmethods__):
            raise PlugInError(entry_point.name, f"lacks these methods: {', '.join(missing)}")
        for name, model in inspect.getmembers(VaultAdapter, inspect.isfunction):
            is_async = inspect.iscoroutinefunction(model)
            if inspect.iscoroutinefunction(getattr(loaded, name)) != is_async:
                keyword = "async def" if is_async else "def, and not async def"
                raise PlugInError(entry_point.name, f"must define {name}() with {keyword}")
        try:
            TypeAdapter(Mapping[StrictStr, StrictStr]).validate_python(loaded.errors)
        except ValidationError:
            raise PlugInError(entry_point.name, "must have a dict of strings as errors") from None
        return loaded()


def function_for(
    name: str, signature: str, arguments: Sequence[object], returns: str = "uint256"
) -> Function:
    """As Solidity spells it: spaces may follow commas, and uint is uint256."""
    given = clean(signature, 200)
    if not (found := re.fullmatch(r"(\w+)(\([\w,()\[\]]*\))", re.sub(r", +", ",", signature))):
        fault = f'names the function "{given}", which must have types only, as in "f(address,bool)"'
        raise PlugInError(name, fault)
    types, result = map(normalize, (found[2], returns))
    function = Function(found[1] + types, result)
    try:
        function.encode(*arguments)
    except (EncodingError, ParseError, ValueError) as error:
        logger.exception("The plug-in %s could not encode %s", name, given)
        raise PlugInError(name, f"passes arguments that do not fit {given}") from error
    return function


def origin(entry_point: EntryPoint) -> str:
    package = entry_point.dist
    return clean(f"{package.name} {package.version}" if package else entry_point.module)
