"""Check the database and Redis, and change neither."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sqlalchemy import text

from crawler.core.errors import CensusError
from registry.engine.night.resolving import known_names
from registry.store import Store, nights


@dataclass(frozen=True)
class Check:
    subject: str
    result: Literal["ok", "warning", "failed", "skipped"]
    finding: str
    remedy: str = ""


def check_database(db: str | None) -> tuple[Check, list[str]]:
    """With some names that it knows to exist."""
    if db is None:
        return Check("database", "skipped", "no --db"), []
    # SQLite's journal and the night's lock go beside the store.
    if "://" not in db and not os.access(Path(db).parent, os.W_OK):
        return Check("database", "failed", f"{db} cannot be written", "Make its folder, writable by this user."), []
    try:
        with Store.attach(db) as store:
            if not store.is_current():
                return _check_unmade(store), []
            with store.write() as connection:  # Changes nothing, but needs the right to.
                nights.update_night(connection, -1, done=0)
            with store.read() as connection:
                last, names = nights.find_night(connection), list(known_names(connection, ()))
    except CensusError as error:
        remedy = "Check --db, that the server runs, and that this user may write there with this release."
        return Check("database", "failed", str(error), remedy), []
    return Check("database", "ok", f"{store.name} is writable and holds {last.id if last else 0:,} night(s)"), names


def _check_unmade(store: Store) -> Check:
    if store.path is None:
        with store.read() as connection:
            if not connection.scalar(text("SELECT has_schema_privilege(current_schema(), 'CREATE')")):
                finding = f"this user may not make tables in {store.name}"
                return Check("database", "failed", finding, "Make it the database's owner.")
    return Check("database", "ok", f"{store.name} will be made, or brought up to date, by the next night")


async def check_redis(url: str | None, db: str | None) -> Check:
    if url is None:
        return Check("redis", "skipped", "no --redis; one machine needs none")
    from registry.engine.distributed import connection

    try:
        release = await connection.check_redis(url)
    except CensusError as error:
        remedy = "Run Redis 7 or later as docs/many-machines.md says, and check the host, port and password in --redis."
        return Check("redis", "failed", str(error), remedy)
    remark = "; with SQLite, only workers on this machine can join" if db and "://" not in db else ""
    return Check("redis", "ok", f"{connection.server_name(url)} answers, version {release}{remark}")
