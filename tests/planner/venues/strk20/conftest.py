from tests.planner.venues.strk20.stories import agent

__all__ = ["agent"]
