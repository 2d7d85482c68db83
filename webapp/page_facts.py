"""What every page's template is told of this Wetink. Anyone who reaches a page can read it."""

from planner.config.invocation import invocation
from planner.config.settings import Settings


def is_private(settings: Settings) -> bool:
    """Whether only this computer's own browser reaches the pages, which may then show paths."""
    return not settings.hosted and settings.public_url is None


def page_facts(settings: Settings) -> dict[str, object]:
    wetink = invocation(settings.sources.variables) if is_private(settings) else "wetink"
    return {
        "hosted": settings.hosted,
        "anonymous": settings.anonymous,
        "mode": settings.mode,
        "wetink": wetink,
    }
