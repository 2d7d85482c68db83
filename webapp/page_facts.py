"""What every page's template is told of this Wetink. Anyone who reaches a page can read it."""

from planner import registry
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
        "accounts": settings.oauth,
        "mode": settings.mode,
        "wetink": wetink,
        "wallet_services": _wallet_services(settings),
    }


def _wallet_services(settings: Settings) -> dict[str, object]:
    """`WalletServices` in types/wallets.d.ts."""
    chains = [chain.id for chain in settings.evm_chains]
    services: dict[str, object] = {}
    if project_id := settings.walletconnect_project_id:
        relay = settings.walletconnect_relay_url
        services["walletconnect"] = {"project_id": project_id, "relay_url": relay, "chains": chains}
    if settings.base_account:
        services["base_account"] = {"url": settings.base_account_url, "chains": chains}
    if any(name != registry.EVM for name in settings.families):
        services["families"] = {name: registry.families()[name].title for name in settings.families}
    on = (registry.families()[name] for name in settings.families)
    if cautions := {family.name: family.caution for family in on if family.caution}:
        services["cautions"] = cautions
    return services
