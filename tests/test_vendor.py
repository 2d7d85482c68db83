"""Nothing installs a release of WalletConnect that is not open source."""

import json
import re
from pathlib import Path

import pytest

from scripts.vendor import locked
from scripts.vendor.sign_client import SOURCE
from tests.support.phone.phone import FOLDER

VENDOR = Path(__file__).parent.parent / "static" / "vendor"


@pytest.mark.parametrize(
    ("source", "name", "version"),
    [(SOURCE, "@walletconnect/sign-client", "2.21.8"), (FOLDER, "@reown/walletkit", "1.2.10")],
)
def test_each_lock_holds_the_last_open_release_and_no_address(source, name, version):
    text = (source / locked.LOCK).read_text("utf-8")
    locked.check(lock := json.loads(text))
    assert lock["packages"][""]["dependencies"][name] == version
    assert lock["packages"][f"node_modules/{name}"]["version"] == version
    assert "://" not in text


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("node_modules/a/node_modules/@walletconnect/core", {"version": "2.21.9"}),
        ("node_modules/@walletconnect/utils", {"version": "2.100.0-canary.1"}),
        ("node_modules/alias", {"name": "@walletconnect/types", "version": "3.0.0"}),
        ("node_modules/@reown/walletkit", {"version": "1.2.11"}),
        ("node_modules/other", {"license": "SEE LICENSE IN LICENSE.md"}),
        ("node_modules/other", {"resolved": "http://127.0.0.1/other.tgz"}),
    ],
)
def test_anything_else_is_refused_before_npm_runs(tmp_path, path, change):
    package = {"version": "1.0.0", "license": "MIT", "integrity": "sha512-"}
    locked.check({"packages": {path: package}})
    (tmp_path / locked.LOCK).write_text(json.dumps({"packages": {path: package | change}}))
    with pytest.raises(ValueError, match="must"):
        locked.install(tmp_path)


def test_the_shipped_bundle_is_that_release_with_its_notices():
    notices = (VENDOR / "walletconnect.NOTICES.txt").read_text("utf-8")
    assert "\n@walletconnect/sign-client 2.21.8\n" in notices
    assert "Community License" not in notices
    bundle = (VENDOR / "walletconnect.js").read_text("utf-8")
    assert set(re.findall(r'"(2\.\d\d\.\d+)"', bundle)) == {"2.21.8", "2.31.0"}  # The last is viem.
