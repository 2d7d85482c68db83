"""The bundle for Claude Desktop: this source as a uv project, with its dependencies pinned."""

import zipfile
from pathlib import Path

import tomlkit

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
# The pinned dependencies may have no wheels for the newest Python, which uv would otherwise take.
PYTHON = "3.11"


def build(folder: Path) -> Path:
    pyproject = tomlkit.parse((ROOT / "pyproject.toml").read_text("utf-8")).unwrap()
    project, hatch = pyproject["project"], pyproject["tool"]["hatch"]
    # Nobody can add an extra to an installed bundle, and uv would resolve the tests' packages too.
    project["dependencies"] += project.pop("optional-dependencies")["solana"]
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = [line for line in lines if line and not line.startswith("#")]
    uv = {"constraint-dependencies": pins, "build-constraint-dependencies": pins}
    pyproject["tool"] = {"hatch": hatch, "uv": uv}

    wheel = hatch["build"]["targets"]["wheel"]
    sources = [ROOT / name for name in (project["readme"], *project["license-files"])]
    for name in (*wheel["packages"], *wheel["force-include"]):
        found = sorted((ROOT / name).rglob("[!.]*"))
        sources += [file for file in found if file.is_file() and "__pycache__" not in file.parts]

    folder.mkdir(parents=True, exist_ok=True)
    bundle = folder / f"wetink-{project['version']}.mcpb"
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("manifest.json", "server.py"):
            archive.write(HERE / name, name)
        archive.writestr("pyproject.toml", tomlkit.dumps(pyproject))
        archive.writestr(".python-version", f"{PYTHON}\n")
        for file in sources:
            archive.write(file, file.relative_to(ROOT))
    return bundle
