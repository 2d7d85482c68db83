"""The tools that draft a plan."""

from planner import registry
from planner.products.cash_out import tools as cash_out
from planner.products.send import tools as send
from planner.products.swaps import tools as swaps
from planner.products.vaults.tools import prepare
from planner.toolkit.strict_server import StrictServer
from planner.toolkit.tool_context import ToolContext


def register_preparing(server: StrictServer, tool_context: ToolContext) -> None:
    for product in (cash_out.register_preparing, prepare.register, send.register, swaps.register):
        product(server, tool_context)
    for register in registry.hooks("write_tools", tool_context.context.settings.is_on).values():
        register(server, tool_context)
