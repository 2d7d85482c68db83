"""What the manifests must agree on. `make clients` validates and starts each of them."""

import json
import re
import tomllib
import zipfile
from typing import get_args

from planner.tools.instructions import Mode
from scripts import bundle
from tests.support.distributions import ROOT, build_wheel

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PLUGIN, MARKETPLACE, BUNDLE, SERVER = (
    json.loads((ROOT / name).read_bytes())
    for name in (
        ".claude-plugin/plugin.json",
        ".claude-plugin/marketplace.json",
        "scripts/bundle/manifest.json",
        "server.json",
    )
)
[PACKAGE] = SERVER["packages"]


def test_they_have_the_projects_name_and_version():
    assert {it["version"] for it in (PLUGIN, BUNDLE, SERVER, PACKAGE)} == {PROJECT["version"]}
    names = {it["name"] for it in (PLUGIN, BUNDLE, *MARKETPLACE["plugins"])}
    assert names | {PACKAGE["identifier"]} == {PROJECT["name"]}
    assert {PLUGIN["license"], BUNDLE["license"]} == {PROJECT["license"]}


def test_they_share_a_description_and_keep_to_the_registrys_limits():
    [description] = {it["description"] for it in (PLUGIN, BUNDLE, SERVER)}
    assert 1 <= len(description) <= 100
    assert re.fullmatch(rf"[a-zA-Z0-9.-]+/{PROJECT['name']}", SERVER["name"])


def test_each_starts_in_read_mode():
    [variable] = PACKAGE["environmentVariables"]
    options = (PLUGIN["userConfig"]["mode"], BUNDLE["user_config"]["mode"], variable)
    assert {it["default"] for it in options} == {"read"}
    assert PLUGIN["userConfig"]["mode"]["options"] == variable["choices"] == list(get_args(Mode))


def test_the_bundle_builds_the_wheel_that_the_source_does(tmp_path):
    with zipfile.ZipFile(bundle.build(tmp_path)) as archive:
        archive.extractall(tmp_path / "bundle")
    assert (tmp_path / "bundle" / BUNDLE["server"]["entry_point"]).is_file()
    listings = []
    for name, source in (("ours", ROOT), ("bundled", tmp_path / "bundle")):
        with zipfile.ZipFile(build_wheel(tmp_path / name, source)) as wheel:
            listings.append(set(wheel.namelist()))
    assert listings[0] == listings[1]
