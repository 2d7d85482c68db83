"""What `wetink check` asks of each vault of a plug-in."""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import EntryPoint

from planner.config.catalog import ListedVault
from planner.interfaces.probes import DoubtError, Probe, Site
from planner.products.vaults.plug_ins.adapter import Order
from planner.products.vaults.plug_ins.build import encoded
from planner.products.vaults.plug_ins.loading import load_adapter
from planner.products.vaults.plug_ins.reads import pin
from planner.values import ZERO_ADDRESS

# A deposit that is redeemed at once should come back as between a half and a little over the whole.
ROUND_TRIP_PERCENT = range(50, 102)


def probes(entry_point: EntryPoint, site: Site) -> Iterator[Probe]:
    for vault in site.chain.vaults:
        if vault.venue == entry_point.name.lower():
            yield Probe(f"vault {vault.symbol}", partial(_vault, entry_point, site, vault))


async def _vault(entry_point: EntryPoint, site: Site, listed: ListedVault) -> str:
    await site.code(listed.address, "vaults")
    vault = await pin(listed.venue, load_adapter(entry_point), site.node, listed.address)
    tokens = await vault.tokens()
    asset, status, (total, _) = tokens.asset, await vault.status(), await vault.size(tokens)
    code = await site.code(router := await vault.router(), "vaults")
    await vault.apy()
    one = 10**asset.decimals
    shares = await vault.to_shares(one)
    back = await vault.to_assets(shares)
    said = (
        f"{asset.show(one)} buys {tokens.share.show(shares)}, which redeem for {asset.show(back)}."
    )
    for deposits, amount, least in ((True, one, shares), (False, shares, back)):
        parties = listed.address, asset.address, ZERO_ADDRESS, ZERO_ADDRESS
        order = Order(*parties, amount, least, vault.head.now)
        function = encoded(vault, order, deposits=deposits)[1]
        # The compiler leaves out a selector's leading zeros.
        if function.selector.lstrip(b"\0") not in code:
            remedy = "Check the plug-in's signature. If that contract is a proxy, this is expected."
            raise DoubtError(f"The code at {router} has no {function.signature}.", remedy)
    if back * 100 // one not in ROUND_TRIP_PERCENT:
        raise DoubtError(said, "The plug-in's to_shares() and to_assets() should agree.")
    return f"{listed.address} is {status}, and holds {asset.show(total)}. {said}"
