"""STRK20, Starknet's privacy pool. The wallet holds every key, and does the private part."""

from planner.registry import VenueSpec

INSTRUCTIONS = """\
prepare_shield and prepare_unshield move USDC into and out of Starknet's privacy pool. Promise no
anonymity, and pass on every privacy warning. Say that an unshield reached the recipient, never that
the user paid it: the chain does not show that. You cannot see the shielded balance or send private
transfers. A wallet's prompt never expires, so never prepare one of these again while it is open."""

SPEC = VenueSpec(
    name="strk20",
    title="Starknet's privacy pool",
    factory=f"{__name__}.venue:PrivacyPool",
    probes=f"{__name__}.probes:probes",
    family="starknet",
    opt_in=True,
    intents=f"{__name__}.intents:INTENTS",
    settings=f"{__name__}.settings",
    remarks=f"{__name__}.privacy:remarks",
    write_tools=f"{__name__}.tools:register_plans",
    instructions=INSTRUCTIONS,
)
