"""Stand-ins for the makers' vaults, listed and held."""

from tests.planner.config.editing import edited_config, with_vault
from tests.planner.venues.autopools.envelopes import USDC, hold_shares


def held_vault(chain, contract, assets=1000 * USDC):
    vault = chain.add_vault(contract, chain.addresses.usdc, "held")
    hold_shares(chain, assets, vault)
    return vault


def listing(world, folder, vault):
    """A WETINK_CONFIG under which the vault takes deposits."""
    return edited_config(world, folder, with_vault("held", vault, "erc4626"))


def leave_cash(chain, contract, vault, cash):
    if contract == "LendingVault":
        chain.send(vault, "lend(uint256,uint256)", cash, 2)
    else:
        chain.send(vault, "setCash(uint256)", cash)


def usdc(chain, holder=None):
    return chain.balance(chain.addresses.usdc, holder or chain.owner)


def halt(plan):
    """The one halt's code and message."""
    assert plan["status"] == "halted"
    assert all(step["data"] is None for step in plan["steps"])
    (found,) = [each for each in plan["warnings"] if each["level"] == "halt"]
    return found["code"], found["message"]


async def follow(agent, plan):
    return await agent.call(plan["next_action"]["tool"], **plan["next_action"]["arguments"])
