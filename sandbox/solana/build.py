"""Build the stand-in Solana programs: `python -m sandbox.solana.build`, with clang 19.

The artifacts are committed. `--check` needs no compiler: it compares their recorded hashes.
"""

import json
import os
import subprocess
import sys
from base64 import b64decode, b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

from sandbox.solana.link import link

PROGRAMS = Path(__file__).with_name("programs")
FLAGS = "-target bpfel -mcpu=v1 -O2 -fno-builtin -fPIC -mllvm -bpf-stack-size=4096 -c"


@cache
def program(name: str) -> bytes:
    return b64decode(json.loads((PROGRAMS / f"{name}.json").read_bytes())["elf"])


def _digest(source: Path) -> str:
    texts = [path.read_text("utf-8") for path in [source, *sorted(PROGRAMS.glob("*.h"))]]
    return sha256("".join([FLAGS, *texts]).encode()).hexdigest()


def main(*, check: bool) -> None:
    for source in sorted(PROGRAMS.glob("*.c")):
        artifact = source.with_suffix(".json")
        if not check:
            command = [os.environ.get("CC", "clang-19"), *FLAGS.split(), str(source), "-o", "-"]
            elf = link(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
            built = {"source_sha256": _digest(source), "elf": b64encode(elf).decode()}
            artifact.write_text(json.dumps(built) + "\n", "utf-8")
        elif not artifact.exists() or _digest(source) not in artifact.read_text("utf-8"):
            sys.exit(f"{artifact.name} is out of date. Run: python -m sandbox.solana.build")


if __name__ == "__main__":
    main(check="--check" in sys.argv)
