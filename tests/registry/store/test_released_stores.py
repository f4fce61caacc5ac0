"""Stores as each release left them, with what it answered. They are never made again."""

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
from support.releases import RELEASES, answers_of

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def answers(db, release):
    """Puts the store at `db`."""
    kind = "postgresql" if "://" in db else "sqlite"
    stored = gzip.decompress((release / f"{kind}.gz").read_bytes())
    if kind == "sqlite":
        Path(db).write_bytes(stored)
    else:
        with psycopg.connect(db, autocommit=True) as connection:
            connection.execute(stored)
    return json.loads(gzip.decompress((release / f"{kind}-answers.json.gz").read_bytes()))


def assert_holds(new, old):
    """A later release may add fields and columns."""
    assert len(new) == len(old) > 0
    for new_row, old_row in zip(new, old, strict=True):
        assert {name: new_row[name] for name in old_row} == old_row


def rows(text):
    return list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name)
def test_its_topic_its_labels_in_other_taxonomies_and_its_index_still_serve(db, answers):
    invoke("topic", "apply", "stays", "--db", db)
    topic = {name: (record["taxonomies"] or {}).get("stays", {}).get("category") for name, record in export(db).items()}
    assert topic == {n: (r["taxonomies"] or {}).get("stays", {}).get("category") for n, r in answers["records"].items()}
    assert "hotelbelvederelago.example" in invoke("labels", "export", "--taxonomy", "industry", "--db", db)
    assert "hotelbelvederelago.example" in invoke("search", "hotel", "--db", db)


@each_release
def test_it_opens_whole(db, answers):
    now = answers_of(db)
    assert_holds(now["records"].values(), answers["records"].values())
    assert_holds(rows(now["labels"]), rows(answers["labels"]))
    assert_holds(rows(now["audit"]), rows(answers["audit"]))
    assert now["frozen"] == answers["frozen"]
    assert "analyst" in invoke("reviewers", "list", "--db", db)
    assert "notizie.example" in invoke("entities", "Montalcino", "--db", db)
    assert json.loads(invoke("report", "--db", db, "--format", "json"))
    with Store.open(db) as store, store.read() as connection:
        stored = [unpack_site(row.packed) for row in connection.execute(sites.select())]
    assert sum(len(page.blocks) for site in stored for page in site.pages) > 100
