"""The tool that puts several plans under one link."""

import re
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from planner.errors import WetinkError
from planner.lifecycle.grouping import make_group
from planner.text import timestamp
from planner.toolkit.common import NextAction
from planner.toolkit.envelope import warning_results
from planner.toolkit.group_report import GroupLink, group_summary, group_url
from planner.toolkit.links import no_link, show_and_wait
from planner.toolkit.tool_context import ToolContext, stores


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    @server.tool(annotations=stores(idempotent=False, chain=True))
    async def group_plans(
        plan_ids: Annotated[list[str] | str, Field(description="Up to 20, in signing order")],
    ) -> GroupLink:
        """Puts one wallet's independent plans under one link. Its plan_id works like a plan's: one
        await_signature waits for them all."""
        typed = re.findall(r"\w+", plan_ids) if isinstance(plan_ids, str) else plan_ids
        group = await make_group(tool_context.context, tool_context.follower, typed)
        link = GroupLink(
            plan_id=group.id,
            status=group.status,
            summary=group_summary(group),
            url=None,
            ssh_command=None,
            warnings=[],
            expires_at=timestamp(group.expires_at),
            next_action=NextAction(
                tool="request_signature", arguments={"plan_id": group.id}, why="Get the link."
            ),
        )
        try:
            page_origin = await tool_context.page_origin()
        except WetinkError as error:
            link.warnings = warning_results([no_link(error)])
            return link
        link.url, link.ssh_command = group_url(group, page_origin), page_origin.ssh_command
        link.next_action = show_and_wait(group.id, page_origin)
        return link
