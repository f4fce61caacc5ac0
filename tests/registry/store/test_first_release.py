"""Stores as release 1 left them, with what it answered. They are never made again."""

import csv
import gzip
import json
from pathlib import Path

import psycopg
import pytest

from registry.core.packing import unpack_site
from registry.store import Store
from registry.store.tables.records import sites
from support.commands import export, invoke

RELEASE = Path(__file__).parents[2] / "fixtures" / "release-1"


@pytest.fixture
def answers(db):
    """Puts the store at `db`."""
    kind = "postgresql" if "://" in db else "sqlite"
    stored = gzip.decompress((RELEASE / f"{kind}.gz").read_bytes())
    if kind == "sqlite":
        Path(db).write_bytes(stored)
    else:
        with psycopg.connect(db, autocommit=True) as connection:
            connection.execute(stored)
    return json.loads(gzip.decompress((RELEASE / f"{kind}-answers.json.gz").read_bytes()))


def assert_holds(new, old):
    """A later release may add fields and columns."""
    assert len(new) == len(old) > 0
    for new_row, old_row in zip(new, old, strict=True):
        assert {name: new_row[name] for name in old_row} == old_row


def rows(text):
    return list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))


def test_it_opens_whole(db, answers):
    assert_holds(export(db).values(), answers["records"].values())
    assert_holds(rows(invoke("labels", "export", "--db", db)), rows(answers["labels"]))
    assert_holds(rows(invoke("audit", "items", 1, "--db", db)), rows(answers["audit"]))
    assert invoke("report", "--db", db, "--frozen", "first", "--format", "text") == answers["frozen"]
    assert "analyst" in invoke("reviewers", "list", "--db", db)
    assert "notizie.example" in invoke("entities", "Montalcino", "--db", db)
    assert json.loads(invoke("report", "--db", db, "--format", "json"))
    with Store.open(db) as store, store.read() as connection:
        stored = [unpack_site(row.packed) for row in connection.execute(sites.select())]
    assert sum(len(page.blocks) for site in stored for page in site.pages) > 100
