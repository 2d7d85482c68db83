"""The policy can be read, and no tool changes it."""

from mcp.server.mcpserver import MCPServer

from planner.toolkit.policy import PolicyStatus
from planner.toolkit.policy_status import read_policy_status
from planner.toolkit.tool_context import READS_CHAIN, ToolContext


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    @server.tool(annotations=READS_CHAIN)
    async def policy_status() -> PolicyStatus:
        """The operator's limits and what is left of them. Only the user can change one: never
        split a plan to get round it."""
        return await read_policy_status(tool_context.context)
