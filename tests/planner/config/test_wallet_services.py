import pytest

from planner.config.settings import load_settings
from planner.errors import WetinkError
from webapp.page_facts import page_facts


def test_both_are_off_until_they_are_set_up():
    assert page_facts(load_settings({}))["wallet_services"] == {}
    variables = {"WETINK_WALLETCONNECT_PROJECT_ID": "a1" * 16, "WETINK_BASE_ACCOUNT": "on"}
    assert page_facts(load_settings(variables | {"WETINK_CHAINS": "base"}))["wallet_services"] == {
        "walletconnect": {
            "project_id": "a1" * 16,
            "relay_url": "wss://relay.walletconnect.org",
            "chains": [8453],
        },
        "base_account": {"url": None, "chains": [8453]},
    }


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("WALLETCONNECT_PROJECT_ID", "the id", "letters and digits"),
        ("WALLETCONNECT_RELAY_URL", "ws://relay.example.com", "wss://"),
        ("WALLETCONNECT_RELAY_URL", "https://relay.example.com", "scheme"),
        ("WALLETCONNECT_RELAY_URL", "wss://*.example.com", "only the scheme and the host"),
        ("WALLETCONNECT_RELAY_URL", "wss://example.com/;script-src", "only the scheme"),
        ("BASE_ACCOUNT_URL", "http://keys.example.com", "https://"),
        ("BASE_ACCOUNT_URL", "https://me:secret@keys.example.com", "no name or password"),
    ],
)
def test_a_value_that_would_loosen_the_pages_stops_the_start(name, value, words):
    with pytest.raises(WetinkError, match=f"WETINK_{name}: .*{words}"):
        load_settings({f"WETINK_{name}": value})
