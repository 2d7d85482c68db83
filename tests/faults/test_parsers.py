"""The parsers' fuzzing, in a process of its own that has limits on its memory and its time."""

import subprocess
import sys
from pathlib import Path

import pytest

PLANTED = """
import re, sys
from tests.faults.parsers.__main__ import main
from tests.faults.parsers.target import fuzz

fuzz("crashes", "12")(int)
fuzz("spins", "a", share=0, hard=["a" * 60 + "!"])(re.compile("(a+)+").fullmatch)
fuzz("grows", 1, share=0, hard=[2**30])(bytearray)
sys.exit(main(20))
"""


def run(*arguments):
    root, command = Path(__file__).parents[2], [sys.executable, *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)


@pytest.mark.timeout(900)
def test_only_clear_errors_come_out_of_a_parser():
    ran = run("-m", "tests.faults.parsers")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "amounts: 0 faults" in ran.stdout


def test_a_crash_and_both_limits_are_noticed():
    ran = run("-c", PLANTED)
    assert ran.returncode == 1, ran.stderr
    found = {line.split()[0] for line in ran.stdout.splitlines() if line.startswith("  ")}
    assert found == {"ValueError", "TooSlow", *["MemoryError"] * (sys.platform == "linux")}
