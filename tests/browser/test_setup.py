"""The walkthrough, on this computer and hosted."""

import sys
from contextlib import aclosing
from html import unescape
from pathlib import Path

import httpx
import pytest
from fastapi import FastAPI
from playwright.async_api import expect

from planner.config.invocation import invocation
from planner.config.settings import load_settings
from planner.context import Context
from planner.lifecycle.follow import Follower
from tests.support.axe import violations
from tests.support.portfolio import console_url
from wetink.install.places import Computer
from wetink.install.snippets import snippets
from wetink.process import build_app
from wetink.setup_page import setup_page

API_KEY = "the-bearer-token-0123456789"
PUBLIC = "https://wetink.example.com"


async def test_it_copies_the_snippet_of_the_chosen_client_and_mode(
    agent, person, owner, environment
):
    page = await person.open(str(httpx.URL(await console_url(agent)).join("/setup")).split("#")[0])
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await expect(page.locator("[name=mode][value=write]")).to_be_checked()
    assert owner.lower() not in (await page.content()).lower()

    await page.check("[name=mode][value=read]")
    await page.select_option("#client", "codex")
    chosen = page.locator(".client:visible")
    await chosen.locator("summary").click()
    entries = snippets("read", Computer(environ=environment), "wetink-sandbox")
    document = next(each.document for each in entries if each.client == "codex")
    assert environment["WETINK_CONFIG"] in document
    flags = "--client codex --mode read --name wetink-sandbox --write"
    await expect(page.locator("body")).to_contain_text("uninstall --name wetink-sandbox")
    for position, text in enumerate([f"{invocation(environment)} install {flags}", document]):
        button = chosen.locator("button").nth(position)
        await button.click()
        await expect(button).to_have_text("Copied")
        assert await page.evaluate("() => navigator.clipboard.readText()") == text

    await expect(page.locator("main")).to_contain_text(
        "also started with WETINK_DESKTOP_NOTICES, WETINK_OWNER, WETINK_RPC_1"
    )
    assert environment["WETINK_RPC_1"] not in await page.content()
    await expect(page.get_by_text("Ask a first question")).to_be_visible()
    await expect(page.get_by_text("Make a first plan")).to_be_hidden()

    await page.set_viewport_size({"width": 360, "height": 700})
    assert await page.evaluate("() => document.documentElement.scrollWidth") == 360
    assert await violations(page) == []


@pytest.mark.parametrize(("hosted", "key"), [(True, API_KEY), (True, ""), (False, "")])
async def test_a_public_page_shows_no_path_and_no_key(environment, hosted, key):
    settings = load_settings(environment | {"WETINK_PUBLIC_URL": PUBLIC, "WETINK_API_KEY": key})
    app = FastAPI()
    app.include_router(setup_page(lambda: settings.for_hosting() if hosted else settings))
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as http:
        page = (await http.get(f"{PUBLIC}/setup")).text
    assert (f"{PUBLIC}/mcp" in page, "wetink install" in page) == (hosted, not hosted)
    assert ("runs on your own computer" in page) == (not hosted)
    assert ("Bearer YOUR_API_KEY" in page) == bool(key)
    # Its command carries no config, so it must not be offered as practice.
    assert "play money" not in page
    assert ("it sets up the live chains" in page) == (not hosted)
    for private in (API_KEY, sys.executable, f"{Path.home()}/", str(settings.file)):
        assert private not in page


async def test_no_page_at_a_public_address_shows_a_path(environment):
    settings = load_settings(environment | {"WETINK_PUBLIC_URL": PUBLIC})
    async with aclosing(Context(settings)) as context:
        transport = httpx.ASGITransport(await build_app(context, Follower(context)))
        async with httpx.AsyncClient(transport=transport, base_url=PUBLIC) as http:
            for path in ("/", "/connect", "/sign"):
                page = (await http.get(path)).raise_for_status().text
                assert [it for it in (sys.prefix, settings.state_dir) if str(it) in page] == []


async def test_with_no_config_it_says_how_to_write_one(tmp_path):
    settings = load_settings({"WETINK_STATE_DIR": str(tmp_path)})
    app = FastAPI()
    app.include_router(setup_page(lambda: settings))
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as http:
        page = unescape((await http.get("http://127.0.0.1/setup")).text)
    assert f"{invocation(settings.sources.variables)} init</pre>" in page
    assert "--name" not in page
