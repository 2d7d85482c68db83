"""`python -m scripts.update_docs [--pictures]` brings the generated parts of docs/ up to date."""

import argparse
import asyncio
import tempfile
from pathlib import Path

from scripts.update_docs.pages import DOCS, stale_pages
from scripts.update_docs.pictures import photograph
from scripts.update_docs.stories import record
from tests.support import network_guard

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--pictures", action="store_true", help="take docs/images again, in Chromium")
asked = parser.parse_args()

network_guard.install()
with tempfile.TemporaryDirectory() as scratch:
    if asked.pictures:
        asyncio.run(photograph(DOCS / "images", Path(scratch) / "pictures"))
    for path, text in stale_pages(asyncio.run(record(Path(scratch) / "stories"))).items():
        path.write_text(text, "utf-8", newline="\n")
        print(f"Rewrote docs/{path.name}")
