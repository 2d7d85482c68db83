"""A long history in a SQLite store, made of copies of real plans."""

from uuid import uuid4

from planner.store.tables import metadata

MONTH = 30 * 24 * 60 * 60
# What sets a copy apart. Each is older than the originals, and too old for today's budget.
CHANGED = {
    "id": "copy.id",
    "plan_id": "copy.id",
    "link_token": "copy.id",
    "hash": "copy.id",
    "deadline": f"original.deadline - {MONTH} - copy.number",
    "key": "original.key || copy.id",
    "document": "replace(original.document, copy.of, copy.id)",
    "created_ns": "original.created_ns - copy.number * 1000000000",
    "changed_at": f"original.changed_at - {MONTH} - copy.number",
    "mined_at": f"original.mined_at - {MONTH} - copy.number",
}


def copy_into_the_past(store, ids, count):
    """Adds `count` plans with all their rows. `store` is a sqlite3 connection."""
    copies = [(number + 1, ids[number % len(ids)], uuid4().hex[:20]) for number in range(count)]
    store.execute("CREATE TEMP TABLE copy (number INTEGER PRIMARY KEY, of, id)")
    store.executemany("INSERT INTO copy VALUES (?, ?, 'plan_' || ?)", copies)
    for table in metadata.sorted_tables:
        key = "id" if table.name == "plans" else "plan_id"
        if key in table.c:
            names = [each.name for each in table.c if each.name == key or each.name != "id"]
            values = [CHANGED.get(name, f"original.{name}") for name in names]
            store.execute(
                f"INSERT INTO {table.name} ({', '.join(names)}) SELECT {', '.join(values)} "
                f"FROM copy CROSS JOIN {table.name} AS original ON original.{key} = copy.of"
            )
    store.execute("DROP TABLE copy")
