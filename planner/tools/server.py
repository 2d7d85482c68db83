"""The MCP server, with the tools that its settings switch on."""

from mcp.server.mcpserver import RequestStateSecurity

from planner.config.notices import tools_audience
from planner.tools import (
    cash_out,
    checkup,
    follow,
    market_plans,
    market_reads,
    policy,
    prepare,
    prompts,
    reads,
    wallet,
)
from planner.tools.front import introduction
from planner.tools.hosted import HostedServer
from planner.tools.kit import Kit
from planner.tools.strict import StrictServer


def build_server(kit: Kit, seal_key: str | None = None) -> StrictServer:
    """With `seal_key`, any process that has the same can take up an elicitation."""
    settings = kit.context.settings
    options = introduction(settings)
    if seal_key:
        options["request_state_security"] = RequestStateSecurity(keys=[seal_key])
    server = HostedServer(kit, **options) if settings.hosted else StrictServer(**options)
    server.config, server.audience = kit.context.config, tools_audience(settings)
    wallet.register(server, kit)
    reads.register(server, kit)
    checkup.register(server, kit)
    policy.register(server, kit)
    cash_out.register(server, kit)
    market_reads.register(server, kit)
    if settings.mode == "write":
        prepare.register(server, kit)
        market_plans.register(server, kit)
    follow.register(server, kit)
    prompts.register(server, settings)
    return server
