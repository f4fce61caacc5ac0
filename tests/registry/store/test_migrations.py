import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from sqlalchemy import inspect, text

from crawler.core.errors import InputError
from registry.store import Store, migrate
from registry.store.tables import all_tables, metadata

NEXT_RELEASE = """
import os
from alembic import op
revision, down_revision = "9000", "{last}"

def upgrade():
    op.execute("ALTER TABLE records ADD COLUMN colour TEXT")
    op.execute("UPDATE records SET title = 'migrated'")
    if os.environ.get("DIE"):
        os.kill(os.getpid(), 9)
"""
OPEN = """
import pathlib, sys
from registry.store import Store, migrate
migrate.MIGRATIONS = pathlib.Path(sys.argv[1])
Store.open(sys.argv[2]).close()
"""


@pytest.fixture
def open_as_next_release(db, tmp_path):
    with Store.open(db, create=True) as store, store.write() as connection:
        connection.execute(text("INSERT INTO records (domain, listed, shuffle, title) VALUES ('a.it', TRUE, 1, 'old')"))
    folder = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
    (folder / "versions/9000_colour.py").write_text(NEXT_RELEASE.format(last=migrate.known_revisions()[-1]))
    return lambda **env: subprocess.run([sys.executable, "-c", OPEN, folder, db], env=env, check=False).returncode


def title_and_columns(db):
    with Store.attach(db) as store, store.read() as connection:
        columns = {column["name"] for column in inspect(connection).get_columns("records")}
        return connection.scalar(text("SELECT title FROM records")), "colour" in columns


def schema_of(connection):
    inspector = inspect(connection)

    def columns(table):  # Their order has no meaning.
        return sorted(inspector.get_columns(table), key=lambda column: column["name"])

    parts = (columns, inspector.get_pk_constraint, inspector.get_indexes, inspector.get_foreign_keys)
    schema = {
        table.name: re.sub(r" at 0x\w+", "", repr([part(table.name) for part in parts])) for table in all_tables()
    }
    if connection.dialect.name == "sqlite":
        query = "SELECT iif(type = 'table', name || (sql LIKE '%AUTOINCR%'), sql) FROM sqlite_schema"
    else:
        query = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'"
    return schema, set(connection.scalars(text(query)))


def test_the_migrations_make_the_schema_that_the_code_expects(db):
    with Store.open(db, create=True) as store, store.write() as connection:
        created = schema_of(connection)
        metadata.drop_all(connection)
        assert inspect(connection).get_table_names() == ["alembic_version"]
        connection.execute(text("DELETE FROM alembic_version"))
        migrate.run_migrations(connection)
        assert schema_of(connection) == created


def test_a_killed_migration_changes_nothing_and_can_be_run_again(db, open_as_next_release):
    assert open_as_next_release(DIE="1") == -signal.SIGKILL
    Store.open(db).close()
    assert title_and_columns(db) == ("old", False)
    assert open_as_next_release() == 0
    assert title_and_columns(db) == ("migrated", True)


def test_a_store_of_a_newer_release_is_refused_untouched(db, open_as_next_release):
    assert open_as_next_release() == 0
    before = None if "://" in db else Path(db).read_bytes()
    with pytest.raises(InputError, match="made by a newer release"):
        Store.open(db, create=True)
    assert before is None or Path(db).read_bytes() == before
    assert title_and_columns(db) == ("migrated", True)
