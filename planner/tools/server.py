"""The MCP server, with the tools that its settings switch on."""

from mcp.server.mcpserver import RequestStateSecurity

from planner import registry
from planner.config.notices import tools_audience
from planner.products.cash_out import tools as cash_out
from planner.products.earnings import tools as earnings
from planner.products.vaults.tools import reads
from planner.toolkit.strict_server import StrictServer
from planner.toolkit.tool_context import ToolContext
from planner.tools import checkup, follow, groups, policy, prompts, wallet, watches
from planner.tools.acting import ActingServer
from planner.tools.hosted import AccountsServer, HostedServer
from planner.tools.lazy_server import introduction
from planner.tools.preparing import register_preparing


def build_server(tool_context: ToolContext, seal_key: str | None = None) -> StrictServer:
    """With `seal_key`, any process that has the same can take up an elicitation."""
    settings = tool_context.context.settings
    options = introduction(settings)
    if seal_key:
        options["request_state_security"] = RequestStateSecurity(keys=[seal_key])
    kind = AccountsServer if settings.oauth else HostedServer if settings.hosted else ActingServer
    server = kind(tool_context, **options)
    server.config, server.audience = tool_context.context.config, tools_audience(settings)
    wallet.register(server, tool_context)
    reads.register(server, tool_context)
    checkup.register(server, tool_context)
    earnings.register(server, tool_context)
    policy.register(server, tool_context)
    cash_out.register(server, tool_context)
    for register in registry.hooks("read_tools", settings.is_on).values():
        register(server, tool_context)
    if settings.mode == "write":
        register_preparing(server, tool_context)
        groups.register(server, tool_context)
    watches.register(server, tool_context)
    follow.register(server, tool_context)
    prompts.register(server, settings)
    return server
