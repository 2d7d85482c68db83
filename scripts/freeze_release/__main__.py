"""Writes tests/releases/VERSION/. It never overwrites one, since a release must not change."""

import asyncio
import gzip
import json
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from planner.config.settings import load_settings
from sandbox.world import start_sandbox
from scripts.freeze_release.contents import contents
from scripts.freeze_release.stories import live_through
from scripts.freeze_release.surface import surface
from tests.support import network_guard
from tests.support.worlds import keep_services_on_loopback, variables_for

ROOT = Path(__file__).parents[2]


async def freeze(scratch: Path) -> dict[str, bytes]:
    with start_sandbox(scratch, stage_seconds=0) as world:
        keep_services_on_loopback(world)
        variables = variables_for(world, scratch)
        offered = await surface(variables | {"WETINK_STATE_DIR": str(scratch / "empty")})
        now = await live_through(world, variables, scratch)
        held = await contents(load_settings(variables), now)
    file = scratch / "state" / "wetink.db"
    with closing(sqlite3.connect(file)) as database:
        database.execute("VACUUM")
    stored = file.read_bytes()
    if named := [path for path in (scratch, ROOT, Path.home()) if bytes(path) in stored]:
        raise SystemExit(f"The store names a path of this computer: {named[0]}")
    return {
        "wetink.db.gz": gzip.compress(stored, mtime=0),
        "contents.json": _by_line({"now": now} | held),
        "surface.json": _by_line(_without_repeats(offered)),
    }


def _without_repeats(schemas: dict[str, object]) -> dict[str, object]:
    """A schema that came earlier is given as that entry's name."""
    first: dict[str, str] = {}
    names = {name: first.setdefault(json.dumps(it), name) for name, it in schemas.items()}
    return {name: it if names[name] == name else names[name] for name, it in schemas.items()}


def _by_line(entries: dict[str, object]) -> bytes:
    compact = json.JSONEncoder(separators=(",", ":")).encode
    lines = [f"{compact(name)}:{compact(value)}" for name, value in entries.items()]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def main() -> None:
    folder = ROOT / "tests" / "releases" / version("wetink")
    if folder.exists():
        raise SystemExit(f"{folder.relative_to(ROOT)} exists. Set the new version first.")
    network_guard.install()
    with tempfile.TemporaryDirectory(prefix="wetink-release-") as scratch:
        files = asyncio.run(freeze(Path(scratch)))
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
        print(f"{(folder / name).relative_to(ROOT)}: {len(data) // 1000} kB")


if __name__ == "__main__":
    main()
