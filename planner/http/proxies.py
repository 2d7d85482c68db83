"""Which proxy a request goes through: by the usual variables, or else the system's settings."""

import ipaddress
import os
import re
import urllib.request
from dataclasses import dataclass, field

import httpx

from planner.config.serving import is_loopback

# Each kind of proxy, with the port that it has when none is given.
USUAL_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
SPELLING = "http://, https://, socks5:// or socks5h://, then host:port"


@dataclass(frozen=True)
class Proxy:
    # Errors name this and not the address, since a hosted server's errors reach strangers.
    source: str
    # None if what is set is not a usable URL. It may hold a password.
    url: httpx.URL | None = field(repr=False)


def configured_proxies() -> dict[str, Proxy]:
    """By the scheme of the requests that each takes: "http", "https" or "all"."""
    return {
        scheme: Proxy(_source(scheme), _parsed(text))
        for scheme, text in urllib.request.getproxies().items()
        if scheme in ("http", "https", "all") and text.strip()
    }


def proxy_for(url: httpx.URL) -> Proxy | None:
    proxies = configured_proxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return None if proxy is None or _goes_direct(url) else proxy


def _source(scheme: str) -> str:
    names = (f"{scheme}_proxy", f"{scheme.upper()}_PROXY")
    return next((name for name in names if os.environ.get(name)), "the system's settings")


def _parsed(text: str) -> httpx.URL | None:
    # GNOME writes socks:// for SOCKS5.
    text = re.sub(r"(?i)^socks://", "socks5://", text.strip())
    try:
        url = httpx.URL(text if "://" in text else f"http://{text}")
        if url.scheme not in USUAL_PORTS or not url.host or (url.port or 0) not in range(2**16):
            return None
        return url.copy_with(port=url.port or USUAL_PORTS[url.scheme])
    except (httpx.InvalidURL, UnicodeError):
        return None


def _goes_direct(url: httpx.URL) -> bool:
    # To a proxy, loopback is its own computer.
    if is_loopback(url.host):
        return True
    if variables := urllib.request.getproxies_environment():
        return any(_covers(entry, url) for entry in re.findall(r"[^,\s]+", variables.get("no", "")))
    return bool(urllib.request.proxy_bypass(url.host))


def _covers(entry: str, url: httpx.URL) -> bool:
    """One entry of NO_PROXY. Neither urllib nor httpx reads a range of addresses there."""
    entry = entry.lower().removeprefix(f"{url.scheme}://")
    entry = entry.removesuffix(f":{url.port or USUAL_PORTS[url.scheme]}")
    try:
        return ipaddress.ip_address(url.host) in ipaddress.ip_network(entry.strip("[]"), False)
    except ValueError:
        return entry == "*" or f".{url.host}".endswith(f".{entry.lstrip('*.')}")
