"""The bounds on a person's screen, sealed. The browser holds them; the server keeps no consent."""

from itsdangerous import BadData, URLSafeSerializer

from planner.core.plan import Plan
from planner.core.step import Bounds
from planner.errors import WetinkError


class BoundsSigner:
    def __init__(self, key: str) -> None:
        self._serializer = URLSafeSerializer(key)

    def seal(self, plan: Plan, bounds: Bounds) -> str:
        """It holds only what differs from the chat's, so that fifty payments fit a request."""
        drafted = plan.baseline.bounds
        changed = {key: limit for key, limit in bounds.items() if drafted.get(key) != limit}
        return self._serializer.dumps(changed, salt=f"bounds:{plan.id}")

    def open(self, plan: Plan, sealed: str) -> Bounds:
        try:
            bounds: Bounds = self._serializer.loads(sealed, salt=f"bounds:{plan.id}")
        except BadData as error:
            message = "These limits were not offered for this plan."
            raise WetinkError("bad_terms", message, "Reload the page.") from error
        return {**plan.baseline.bounds, **bounds}
