"""A signature that came too late. Its time runs from before the wallet is asked, so a slow one
is no verdict on the plan: the step is offered again, with a new time."""

from planner.core.submission import SubmissionStatus, SubmitResult

TOO_LATE = SubmitResult(taken=False, data={"too_late": True})
LAPSED = SubmissionStatus(
    outcome="lapsed",
    note="It was signed too late for Polymarket to take it. Nothing was spent.",
    watched=False,
    spent=True,
)
