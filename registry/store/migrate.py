"""Bring a store up to this release's schema, in one transaction."""

from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, text

from crawler.core.errors import InputError
from registry.store.tables import all_tables, metadata

MIGRATIONS = Path(__file__).with_name("migrations")
_MIGRATION_LOCK = 0x746C6432


def known_revisions() -> list[str]:
    """Oldest first. Each migration's file name starts with its revision, so that no check needs Alembic loaded."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def is_current(connection: Connection, name: str, create: bool) -> bool:
    tables = inspect(connection).get_table_names()
    if "alembic_version" not in tables:
        if not create or (tables and connection.dialect.name == "sqlite"):
            raise InputError(f"{name}: not a tld-census store")
        return False
    revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    known = known_revisions()
    if revision not in known:
        raise InputError(f"{name}: made by a newer release (format {revision}; this one reads up to {known[-1]})")
    return bool(revision == known[-1])


def upgrade(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    if inspect(connection).has_table("alembic_version"):
        run_migrations(connection)
    else:
        _create(connection)


def _create(connection: Connection) -> None:
    """Make a new store from the tables, half a second sooner than the migrations would. A test holds the two equal."""
    metadata.create_all(connection, all_tables(), checkfirst=False)
    connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)"))
    connection.execute(text("INSERT INTO alembic_version VALUES (:last)"), {"last": known_revisions()[-1]})


def run_migrations(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
