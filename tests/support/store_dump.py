"""All that a SQLite file holds, for telling whether anything in it has changed."""

import sqlite3
from contextlib import closing


def dump_file(file):
    """Not `iterdump`, which has printed 0.0 as NaN in a process that also ran Solana programs."""
    with closing(sqlite3.connect(file)) as database:
        schema = database.execute("SELECT type, name, sql FROM sqlite_master").fetchall()
        tables = [name for kind, name, _ in schema if kind == "table"]
        rows = [
            (name, row) for name in tables for row in database.execute(f'SELECT * FROM "{name}"')
        ]
    return [repr(each) for each in (*schema, *rows)]
