"""Loading a plug-in, and turning whatever goes wrong in one into an error that names it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import EntryPoint

from planner.errors import WetinkError
from planner.products.vaults.plug_ins.adapter import VaultAdapter
from planner.text import clean

logger = logging.getLogger(__name__)


class PlugInError(WetinkError):
    def __init__(self, name: str, fault: str) -> None:
        hint = "Tell its author. Taking it and its vaults out of the config switches it off."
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
        return loaded()


def origin(entry_point: EntryPoint) -> str:
    package = entry_point.dist
    return clean(f"{package.name} {package.version}" if package else entry_point.module)
