"""The bounds on a person's screen, sealed. The browser holds them; the server keeps no consent."""

from itsdangerous import BadData, URLSafeSerializer

from planner.core.plan import Plan
from planner.core.step import Bounds
from planner.errors import WetinkError


class BoundsSigner:
    def __init__(self, key: str) -> None:
        self._serializer = URLSafeSerializer(key)

    def seal(self, plan: Plan, bounds: Bounds) -> str:
        return self._serializer.dumps(dict(bounds), salt=f"bounds:{plan.id}")

    def open(self, plan: Plan, sealed: str) -> Bounds:
        try:
            bounds: Bounds = self._serializer.loads(sealed, salt=f"bounds:{plan.id}")
        except BadData as error:
            message = "These limits were not offered for this plan."
            raise WetinkError("bad_terms", message, "Reload the page.") from error
        return bounds
