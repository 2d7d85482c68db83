"""Proxies and a company's certificate authority: they work, or the error names them."""

import asyncio
import json
import logging
import socket
import ssl
import sys
from contextlib import aclosing
from pathlib import Path
from urllib.parse import urlsplit

import certifi
import httpx
import pytest

from planner.chains.rpc import failover
from planner.diagnosis.run import diagnose
from planner.http import services
from planner.http.proxies import proxy_for
from planner.http.transport import http_client, trusted_authorities
from tests.support.namespaces import UNSHARE, can_unshare
from tests.support.networks import Network
from tests.wetink.command import WETINK, started

PASSWORD = "pr0xy-s3cr3t"
LOGIN = f"me:{PASSWORD}@"
SYSTEM_STORE = Path(ssl.get_default_verify_paths().openssl_cafile)


@pytest.fixture
async def network(tmp_path, monkeypatch):
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    monkeypatch.setenv("NO_PROXY", "elsewhere.test")
    async with aclosing(Network(tmp_path)) as made:
        monkeypatch.setenv("SSL_CERT_FILE", str(made.authority.file))
        yield made


@pytest.fixture
def remote(network, world, chain, tmp_path):
    """Variables under which the node is node.test, and the APIs are api.test."""

    async def variables(scheme="https", hosts=("node.test", "api.test"), *, expired=False):
        tls = network.authority.server(expired=expired) if scheme == "https" else None
        apis = "http://" + urlsplit(world.services.url("apr", 31337)).netloc
        rpc, api = [
            f"{scheme}://{host}:{await network.in_front_of(url, tls)}"
            for host, url in zip(hosts, (chain.rpc_url, apis), strict=True)
        ]
        config = tmp_path / "remote.toml"
        config.write_text(world.config.read_text("utf-8").replace(apis, api), "utf-8")
        return {"WETINK_CONFIG": str(config), "WETINK_RPC_31337": rpc}

    return variables


@pytest.mark.parametrize(
    ("variable", "proxy", "scheme"),
    [
        ("HTTPS_PROXY", "http://", "https"),
        ("https_proxy", LOGIN, "https"),
        ("HTTPS_PROXY", f"https://{LOGIN}", "https"),
        ("HTTP_PROXY", f"http://{LOGIN}", "http"),
        ("ALL_PROXY", "socks5://", "https"),
        ("ALL_PROXY", f"socks5h://{LOGIN}", "https"),
        ("all_proxy", "socks://", "http"),
    ],
)
async def test_nodes_and_apis_answer_through_each_kind_of_proxy(
    start_agent, network, remote, monkeypatch, caplog, variable, proxy, scheme
):
    port = await network.proxy(proxy.partition("://")[0], LOGIN[:-1] if LOGIN in proxy else None)
    agent = await start_agent(**await remote(scheme))
    monkeypatch.setenv(variable, f"{proxy}127.0.0.1:{port}")
    caplog.set_level(logging.DEBUG)
    assert (await agent.call("get_vault", chain="31337", vault="sbUSD"))["gaps"] == []
    assert set(network.passed) == {"node.test", "api.test"}
    assert PASSWORD not in caplog.text


async def test_a_node_on_this_computer_is_reached_whatever_the_proxy(spawn_agent):
    async with spawn_agent(ALL_PROXY="socks5://127.0.0.1:1", HTTP_PROXY="socks4://") as agent:
        assert (await agent.deposit())["status"] == "prepared"


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("", ["localhost:8545", "127.0.0.2", "[::1]:8545"], ["node.test"]),
        ("other.test,*", ["node.test"], []),
        ("Node.test", ["node.test", "eu.node.test:8545"], ["mynode.test"]),
        (".a.test, *.b.test", ["x.a.test", "x.b.test"], ["c.test"]),
        ("a.test:8545 b.test:443", ["a.test:8545", "b.test"], ["a.test"]),
        ("192.0.2.0/28,192.0.2.99", ["192.0.2.9", "192.0.2.99:8545"], ["192.0.2.17"]),
        ("2001:db8::/64,[2001:db8:1::1]", ["[2001:db8::1]", "[2001:db8:1::1]"], ["a.test"]),
        ("https://a.test,http://b.test", ["a.test"], ["b.test"]),
    ],
)
def test_what_goes_round_the_proxy(monkeypatch, no_proxy, direct, proxied):
    monkeypatch.setenv("NO_PROXY", no_proxy)
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1")
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:3128")
    chosen = {host: proxy_for(httpx.URL(f"https://{host}")) for host in (*direct, *proxied)}
    assert {host: it.source for host, it in chosen.items() if it} == dict.fromkeys(
        proxied, "HTTPS_PROXY"
    )


@pytest.fixture
def failures(start_agent, environment, monkeypatch):
    """What a tool, an API's caller and `wetink check` each say, as (cause, remedy)."""

    async def failures(variables, **network_settings):
        agent = await start_agent(**variables)
        # Not sooner, or the test's own HTTP client would choke on them.
        with monkeypatch.context() as patch:
            for name, value in network_settings.items():
                patch.setenv(name, value)
            return await ask(agent, variables)

    async def ask(agent, variables):
        refusal, api, report = await asyncio.gather(
            agent.refused("prepare_deposit", chain="31337", vault="sbUSD", amount="1"),
            asyncio.gather(
                agent.tool_context.context.node(31337).services.ask("apr", object),
                return_exceptions=True,
            ),
            diagnose(environment | variables, lambda _line: None),
        )
        assert (refusal["code"], api[0].code) == ("rpc_unavailable", "service_unavailable")
        assert PASSWORD not in f"{refusal} {api[0].as_dict()} {report}"
        problems = [(it.detail, it.remedy) for it in report.checks if it.status == "problem"]
        assert len(problems) >= 2
        return [(refusal["message"], refusal["hint"]), (api[0].message, api[0].hint), *problems]

    return failures


def all_say(failures, cause, remedy):
    assert [it for it in failures if cause not in it[0] or remedy not in it[1]] == []


async def test_each_failure_of_a_proxy_is_named(network, remote, failures):
    http, socks, https = [await network.proxy(kind) for kind in ("http", "socks5", "https")]
    locked_http, locked_socks = [await network.proxy(it, "me:other") for it in ("http", "socks5")]
    secure, plain = await remote(), await remote("http")
    forbidden = await remote(hosts=["forbidden.test"] * 2)
    login, address = ("wants a valid user name and password", "user:password@"), "NO_PROXY"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cases = [
            ("http://", closed.getsockname()[1], secure, "takes no connection", address),
            ("socks5://", closed.getsockname()[1], plain, "takes no connection", address),
            (f"http://{LOGIN}", locked_http, secure, *login),
            ("http://", locked_http, plain, *login),
            (f"socks5://{LOGIN}", locked_socks, secure, *login),
            ("socks5://", locked_socks, secure, *login),
            ("http://", http, forbidden, "did not connect to it (403 Forbidden)", address),
            ("socks5://", socks, forbidden, "did not connect to it (", address),
            ("socks5://", http, secure, "does not speak SOCKS5", address),
            ("http://", socks, secure, "does not speak HTTP", address),
            ("http://", https, secure, "does not speak HTTP", address),
            ("https://", http, secure, "failed the TLS handshake", "speaks HTTPS"),
            (f"socks4://{LOGIN}", socks, secure, "is not a URL that Wetink can use", "socks5h://"),
            (f"http://{LOGIN}", "port", secure, "is not a URL that Wetink can use", "socks5h://"),
        ]
        for proxy, port, variables, cause, remedy in cases:
            said = await failures(variables, ALL_PROXY=f"{proxy}127.0.0.1:{port}")
            all_say(said, f"the proxy in ALL_PROXY {cause}", remedy)


async def test_a_silent_proxy_is_told_from_a_silent_node(
    network, remote, failures, environment, monkeypatch
):
    monkeypatch.setattr(failover, "ENDPOINT_SECONDS", 1)
    monkeypatch.setattr(services, "SERVICE_SECONDS", 1)
    silent, variables = await network.silent(), await remote()
    monkeypatch.setenv("HTTPS_PROXY", f"socks5://127.0.0.1:{silent}")
    all_say(await failures(variables), "the proxy in HTTPS_PROXY timed out", "NO_PROXY")

    monkeypatch.setenv("HTTPS_PROXY", f"socks5://127.0.0.1:{await network.proxy('socks5')}")
    report = await diagnose(
        environment | variables | {"WETINK_RPC_31337": f"https://node.test:{silent}"},
        lambda _line: None,
    )
    found = {it.name: it for it in report.checks}
    assert found["RPC 1 node.test: chain id"].detail == "node.test timed out."
    assert "socks5://127.0.0.1:" in found["proxy in HTTPS_PROXY"].detail


async def test_each_failure_of_tls_is_named(network, remote, failures, monkeypatch, tmp_path):
    monkeypatch.setenv("HTTPS_PROXY", f"127.0.0.1:{await network.proxy('http')}")
    here = ["127.0.0.1"] * 2
    all_say(await failures(await remote(expired=True)), "certificate has expired", "clock")
    all_say(await failures(await remote(hosts=["other.test"] * 2)), "mismatch", "check the URL")
    for hosts in (here, ["node.test", "api.test"]):
        said = await failures(await remote(hosts=hosts), SSL_CERT_FILE=certifi.where())
        all_say(said, "TLS handshake: its certificate is not trusted", "system's trust store")
    said = await failures(await remote(hosts=here), SSL_CERT_FILE=str(tmp_path / "missing.pem"))
    all_say(said, "SSL_CERT_FILE cannot be read", "unset")


async def test_failed_tunnels_do_not_fill_the_pool(network, chain, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", f"127.0.0.1:{await network.proxy('http')}")
    port = await network.in_front_of(chain.rpc_url, network.authority.server())
    async with http_client() as http:
        for _ in range(101):
            with pytest.raises(httpx.ConnectError, match="mismatch"):
                await http.post(f"https://other.test:{port}")


@pytest.mark.skipif(not SYSTEM_STORE.exists(), reason="It needs a store that is one file.")
@pytest.mark.skipif(not can_unshare("--mount"), reason="It needs a mount namespace.")
async def test_an_authority_in_the_systems_store_is_trusted(network, remote, environment):
    variables = environment | await remote(hosts=["127.0.0.1"] * 2)
    # Only this command sees the store replaced.
    replacing = ("sh", "-c", 'mount --bind "$0" "$1" && shift && exec "$@"')
    command = (*UNSHARE, "--mount", *replacing, network.authority.file, SYSTEM_STORE, *WETINK)
    async with started(*command, "check", "--json", environment=variables) as check:
        assert await check.finish() == 0, check.stdout + check.stderr
    passed = {it["name"] for it in json.loads(check.stdout)["checks"] if it["status"] == "ok"}
    assert {"RPC 1 127.0.0.1: chain id", "API apr"} <= passed


@pytest.mark.parametrize("platform", ["linux", "darwin"])
async def test_by_default_a_strange_authority_is_refused(network, chain, monkeypatch, platform):
    port = await network.in_front_of(chain.rpc_url, network.authority.server())
    monkeypatch.delenv("SSL_CERT_FILE")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        context = trusted_authorities()
    async with httpx.AsyncClient(verify=context) as http:
        with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            await http.post(f"https://127.0.0.1:{port}")
