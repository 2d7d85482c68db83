"""The seam for venues: a probe returns a sentence on what it saw, or raises what is wrong.

WetinkError         a problem; its hint is the remedy
├── DoubtError      a warning
└── NotRunError     the probe could not be made
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from planner.chains.evm.abi.codec import Function, to_bytes
from planner.chains.evm.abi.records import Data
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import FailoverNode, NodeError
from planner.config.catalog import Chain, ServiceName
from planner.config.settings import Settings
from planner.errors import WetinkError
from planner.interfaces.findings import Finding, Status
from planner.text import clean

# It is given a node of the chain's family that has one URL.
Ability = Callable[[Any], Awaitable[str]]


class DoubtError(WetinkError):
    def __init__(self, message: str, remedy: str) -> None:
        super().__init__("doubt", message, remedy)


class NotRunError(WetinkError):
    def __init__(self, cause: str) -> None:
        super().__init__("not_run", f"Not checked: {cause}.")


@dataclass(frozen=True)
class Probe:
    name: str
    run: Callable[[], Awaitable[str]]
    needs_node: bool = True


@dataclass(frozen=True)
class Site:
    """One chain under examination, of any family."""

    rpc: FailoverNode[Any]
    # The other chains that are switched on.
    peers: Sequence[Chain]
    # None where a single contract is examined, and no venue's probes are run.
    settings: Settings | None = None

    @property
    def chain(self) -> Chain:
        return self.rpc.chain

    @property
    def node(self) -> Node:
        """On an EVM chain only, as are `code` and `ask`."""
        assert isinstance(self.rpc, Node)
        return self.rpc

    def remedy(self, setting: str) -> str:
        return f"Correct chain.{self.chain.key}.{setting} in the config file."

    def wrong(self, message: str, setting: str) -> WetinkError:
        return WetinkError("wrong_address", message, self.remedy(setting))

    def api(self, name: ServiceName, run: Callable[[], Awaitable[str]], *, node: bool) -> Probe:
        async def ask() -> str:
            if name not in self.chain.services:
                raise NotRunError(f"chain.{self.chain.key}.services.{name} is not set")
            return f"{self.chain.services[name].host} {await run()}"

        return Probe(f"API {name}", ask, node)

    async def code(self, address: str, setting: str) -> bytes:
        code = to_bytes(await self.node.request(Data, "eth_getCode", address, "latest"))
        if not code:
            raise self.wrong(f"{address} has no code on {self.chain.name}.", setting)
        return code

    async def ask(self, address: str, setting: str, *questions: Function | Read) -> list[Any]:
        """A contract's answers, in one request. One that answers has code."""
        reads = [each if isinstance(each, Read) else Read(address, each) for each in questions]
        readings = await read_all(self.node, reads)
        if unanswered := [read for read in reads if readings.get(read) is None]:
            silent = unanswered[0]
            await self.code(silent.to, setting)
            raise self.wrong(f"{silent.to} does not answer {silent.function.signature}.", setting)
        return [readings[read] for read in reads]

    def require_symbol(self, address: str, listed: str, found: str, setting: str) -> None:
        """Only a doubt: issuers rename their tokens, and lists shorten the names."""
        if found.casefold() != listed.casefold():
            raise DoubtError(
                f'{address} calls itself "{clean(found, 32)}", and is listed as {listed}.',
                f"Look it up in an explorer. If it is not what you mean: {self.remedy(setting)}",
            )


@dataclass(frozen=True)
class FamilyChecks:
    # What each URL must be able to do, by name. The first shows that it serves the chain.
    abilities: Mapping[str, Ability]
    # Of what belongs to no venue, such as tokens and prices.
    probes: Callable[[Site], Iterable[Probe]]
    # What every read goes through, with its probe.
    gateway: tuple[str, Callable[[Site], Awaitable[str]]] | None = None


def require_clock(node: FailoverNode[Any]) -> None:
    if node.clock_problem:
        raise DoubtError(node.clock_problem, "Set the clock: expiry, hours and budgets follow it.")


def node_cause(error: NodeError) -> str:
    return error.message.partition(": ")[2] or error.message


def node_remedy(node: FailoverNode[Any]) -> str:
    chain = node.chain
    return f"Name another {chain.name} node in {chain.rpc_variable} or chain.{chain.key}.rpc."


async def run_probe(section: str, probe: Probe) -> Finding:
    status: Status
    try:
        status, detail, remedy = "ok", await probe.run(), ""
    except NotRunError as error:
        status, detail, remedy = "skipped", error.message, ""
    except WetinkError as error:
        status = "warning" if isinstance(error, DoubtError) else "problem"
        detail, remedy = error.message, error.hint
    except Exception as error:
        # Its own words may hold a URL or a password.
        status, detail = "problem", f"The check broke off with {type(error).__name__}."
        remedy = "Run it again. If it lasts, report it as a fault in Wetink."
    return Finding(
        section=section, name=probe.name, status=status, detail=detail, remedy=remedy or None
    )


def not_run(section: str, name: str, cause: str) -> Finding:
    return Finding(section=section, name=name, status="skipped", detail=NotRunError(cause).message)
