"""The bundle's entry point, which the format requires to be a file."""

from wetink.__main__ import main

main()
