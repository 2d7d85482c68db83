"""`wetink vaults`, beside a server that keeps running."""

import tomllib
from pathlib import Path

import pytest

from planner.config.catalog import ListedVault
from planner.config.settings import load_settings
from planner.errors import WetinkError
from planner.products.vaults.vetting import vet
from tests.planner.config.editing import edited_config
from tests.planner.venues.autopools.envelopes import levels, sign
from tests.planner.venues.erc4626.makers import troubled_vault
from tests.wetink.command import run
from wetink.vault_list import add_vault, remove_vault

OLD, NEW = "0x" + "11" * 20, "0x" + "22" * 20
ROW = f'venue = "erc4626", symbol = "old", address = "{OLD}"'


async def test_a_vault_is_added_used_and_removed(start_agent, world, tmp_path, chain, environment):
    config, vault = edited_config(world, tmp_path), troubled_vault(chain).address
    agent, before = await start_agent(WETINK_CONFIG=config), Path(config).read_bytes

    async def vaults(*arguments):
        return await run("vaults", *arguments, environment=environment | {"WETINK_CONFIG": config})

    text = before()
    status, out, _ = await vaults("add", vault.lower(), "--chain", "31337")
    assert (status, before()) == (1, text)
    for words in ("Morpho Vault V1", "A single key", "Take care: bold has lost money"):
        assert words in out

    assert (await vaults("add", vault, "--chain", "31337", "--yes"))[0] == 0
    assert f"{vault}  Sandbox  erc4626    config file" in (await vaults("list"))[1]
    await sign(agent, chain, await agent.deposit("10", vault="bold"))
    assert chain.balance(vault, chain.owner) > 0

    assert (await vaults("remove", "BOLD", "--chain", "31337"))[0] == 0
    assert tomllib.loads(before().decode()) == tomllib.loads(text.decode())
    assert levels(await agent.deposit("11", vault=vault))["vault_unlisted"] == "halt"


async def test_what_is_no_plain_vault_or_poses_as_another_is_refused(agent, chain):
    context, usdc = agent.tool_context.context, chain.addresses.usdc
    on, twin = context.chain(31337), chain.add_vault("PlainVault", usdc, "sbVau1t")
    false_usdc = chain.deploy("Token", "USD Coin", "USD\u0421", 6)
    for address, symbol, code in (
        ("0x12", None, "invalid_address"),
        (chain.stranger, None, "not_a_vault"),
        (usdc, None, "not_a_vault"),
        (chain.addresses.vault, None, "already_listed"),
        (chain.add_vault("AsyncVault", usdc, "later"), None, "vault_unsupported"),
        (chain.add_vault("CooldownVault", usdc, "slow"), None, "vault_unsupported"),
        (chain.add_vault("PlainVault", false_usdc, "fine"), None, "lookalike_asset"),
        (twin, None, "lookalike_symbol"),
        (twin, "u.s.d.c", "lookalike_symbol"),
        (twin, "0xmine", "invalid_symbol"),
    ):
        with pytest.raises(WetinkError) as refusal:
            await vet(context, on, address, symbol)
        assert refusal.value.code == code
    vetted = await vet(context, on, twin, "mine")
    assert (vetted.entry.symbol, "is not the sbVault" in vetted.cautions[0]) == ("mine", True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        'mode = "write"\r\n[policy]\r\n',
        '[chain.1.services]\napr = "http://127.0.0.1:1"\n[policy]\n[chain.10]\nname = "O"\n',
        f"[chain.1]\nvaults = [\n  {{ {ROW} }},  # why\n]\n",
        f"chain = {{ 1 = {{ vaults = [{{ {ROW} }}] }} }}\n",
        'chain.1.name = "Main"\n',
        "[[chain.1.vaults]]\n" + ROW.replace(", ", "\n") + "\n",
    ],
)
def test_any_layout_of_the_config_keeps_its_comments(tmp_path, text):
    file = tmp_path / "config.toml"
    file.write_bytes(f"# Mine\r\n{text}".encode() if "\r" in text else f"# Mine\n{text}".encode())
    variables = {"WETINK_CONFIG": str(file)}
    add_vault(load_settings(variables), 1, ListedVault(venue="erc4626", symbol="new", address=NEW))
    added = load_settings(variables)
    assert added.known_chains[1].vault(NEW).symbol == "new"
    assert file.read_text().count("#") == 1 + text.count("#")
    for address in (NEW, OLD)[: 1 + (OLD in text)]:
        remove_vault(added, 1, address)
        assert load_settings(variables).known_chains[1].vault(address) is None
    assert file.read_text().startswith("# Mine")


def test_a_removal_that_would_break_the_policy_changes_nothing(tmp_path):
    file = tmp_path / "config.toml"
    text = f'[policy]\nallowed_vaults = ["old"]\n[chain.1]\nvaults = [{{ {ROW} }}]\n'
    file.write_text(text)
    with pytest.raises(WetinkError, match="allowed_vaults"):
        remove_vault(load_settings({"WETINK_CONFIG": str(file)}), 1, OLD)
    assert file.read_text() == text
