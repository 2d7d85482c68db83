"""Wetink installed away from the checkout, at a path that holds a space.

The dependencies are borrowed from this environment, so nothing is downloaded.
"""

import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support.distributions import ROOT, build_wheel, call, snapshot
from tests.wetink.command import started
from tests.wetink.walkthrough import share_address, sign_to_the_end

PACKAGED_AS = {
    "planner": "planner",
    "sandbox": "sandbox",
    "webapp": "webapp",
    "wetink": "wetink",
    "static": "webapp/static",
    "templates": "webapp/templates",
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("dist"))


@pytest.fixture
def git_url(tmp_path):
    return f"git+{snapshot(tmp_path)}"


def install(source, folder):
    """Returns the new environment's folder of programs."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    # Python reads no .pth file in a folder added this way, so the editable checkout stays unseen.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "bin" / "python"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    call(python, "-m", "pip", "install", *offline, "--no-cache-dir", "--ignore-installed", source)

    where = "import planner, sandbox, webapp, wetink as w\nfor m in planner, sandbox, webapp, w:"
    files = call(python, "-c", f"{where} print(m.__file__)", cwd=folder).splitlines()
    assert {Path(file).parents[1] for file in files} == {packages}
    return python.parent


def test_the_wheel_holds_every_file_that_the_source_does(wheel):
    expected = {
        f"{target}/{file.relative_to(ROOT / source).as_posix()}"
        for source, target in PACKAGED_AS.items()
        for file in (ROOT / source).rglob("[!.]*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        packaged = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packaged == expected
    assert packaged >= {
        "planner/config/builtin.toml",
        "planner/store/migrations/versions/v1_plans.py",
        "webapp/static/sign/sign.js",
        "webapp/templates/sign.html",
    }


@pytest.mark.parametrize("source", ["wheel", "git_url"])
@pytest.mark.timeout(400)
async def test_the_demo_runs_to_its_end(source, request, tmp_path, newcomer):
    programs = install(request.getfixturevalue(source), tmp_path / "my tools")
    # Someone else's project, whose package shares a name with one of ours.
    elsewhere = tmp_path / "elsewhere"
    (elsewhere / "planner").mkdir(parents=True)
    (elsewhere / "planner" / "__init__.py").write_text("raise SystemExit('the wrong planner')")

    command = (programs / "wetink", "demo", "--no-browser")
    async with started(*command, environment={}, cwd=elsewhere) as demo:
        await sign_to_the_end(demo, await share_address(demo, newcomer))
