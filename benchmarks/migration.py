"""Time the upgrade of a large store of release 1.0.

    python benchmarks/migration.py FOLDER [--records 3500000] [--postgresql]

The store is that of tests/fixtures/release-1, with its names copied until there are so many. Every copy has its record,
details, history and work, and one in twenty its text, which no migration reads.
"""

import argparse
import gzip
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psycopg
from sqlalchemy import Connection, inspect, text

from registry.store import Store

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))
from support.servers import Postgres  # noqa: E402

RELEASE = TESTS / "fixtures/release-1"
EVERY = {"records": 1, "details": 1, "history": 1, "work": 1, "sites": 20}


def count_records(connection: Connection) -> int:
    return connection.scalar(text("SELECT count(*) FROM records"))


def multiply(connection: Connection, records: int) -> None:
    copies = records // count_records(connection)
    for table, every in EVERY.items():
        columns = [column["name"] for column in inspect(connection).get_columns(table)]
        names = ", ".join(f'"{name}"' for name in columns if name not in ("id", "domain"))
        connection.execute(
            text(
                f"WITH RECURSIVE copies(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM copies WHERE n < {copies}), "
                f"originals AS MATERIALIZED (SELECT * FROM {table}) "  # Or each copy would scan the growing table.
                f"INSERT INTO {table} (domain, {names}) SELECT 'n' || (1000000 + n) || '-' || domain, {names} "
                f"FROM copies CROSS JOIN originals WHERE n % {every} = 0"
            )
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, default=3_500_000)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        if options.postgresql:
            db = stack.enter_context(Postgres()).new_database()
            with psycopg.connect(db, autocommit=True) as connection:
                connection.execute(gzip.decompress((RELEASE / "postgresql.gz").read_bytes()))
        else:
            db = options.folder / "release-1.db"
            db.write_bytes(gzip.decompress((RELEASE / "sqlite.gz").read_bytes()))
            stack.callback(db.unlink)
        with Store.attach(db) as store, store.write() as connection:
            multiply(connection, options.records)
            before = count_records(connection)
        began = time.monotonic()
        with Store.open(db) as store, store.read() as connection:
            seconds = time.monotonic() - began
            assert count_records(connection) == before
        print(f"{before:,} records migrated in {seconds:.0f} s")


if __name__ == "__main__":
    main()
