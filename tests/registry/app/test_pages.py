import asyncio
import threading

import pytest
from sqlalchemy import text as sql

from crawler.core.errors import CensusError
from registry.app import cache, server
from registry.app.database import Database
from registry.app.pages import directory
from registry.store import Store
from support.archives import cdx_line, write_cdx
from support.classifying import LAWYER
from support.commands import invoke
from support.reviewing import Served, disputed
from support.stores import active, archive, audit, run_night


async def test_an_audit_shows_nothing_of_the_machine_or_of_other_labels_and_asks_the_sector(app):
    app.reviewing.give("first.it", "meat", who="someone-else")
    number, anna = audit(app.reviewing.store, lambda _: None), await app.visitor("anna")
    await anna.get("/queues")
    await anna.post("/batches", audit=str(number), asks_sector="true")
    seen = []
    while "item" in anna.fields:
        seen.append(anna.text)
        for word in ("<mark", "Dictionary", "SVM", "% sure", "someone-else", "for-sale", 'href="/domains/'):
            assert word not in anna.html
        screen = anna.path
        assert "Wine: in which sector?" in await anna.post(answer="wine", note="vigna")
        assert ">vigna</textarea>" in anna.html
        await anna.post(screen, sector="A")
    assert len(seen) == 5 and any("La cantina e il frantoio di first.it" in text for text in seen)
    assert "This batch is done" in anna.text
    assert (app.reviewing.record("first.it").category, app.reviewing.record("first.it").sector) == ("wine", "A")


async def test_the_first_answer_of_two_shows_nowhere(app):
    batch, anna, bruno = app.reviewing.batch(readers=2), await app.visitor("annabella"), await app.visitor("bruno")
    await anna.get(f"/batches/{batch}/review")
    await anna.post(answer="dairy", note="a private thought")
    for path in (f"/batches/{batch}/review", "/domains/first.it", "/domains?q=first", "/labels.csv"):
        await bruno.get(path)
        assert "annabella" not in bruno.html and "private thought" not in bruno.html
    assert app.reviewing.record("first.it").category == "oil"


async def test_an_answer_on_text_that_has_since_been_replaced_is_asked_again(app):
    anna = await app.visitor("anna")
    await anna.get(f"/batches/{app.reviewing.batch()}/review")
    run_night(app.reviewing.store, [disputed("first.it", text=LAWYER[1])])
    text = await anna.post(answer="wine", note="keep me")
    assert "was read again" in text and "avvocati" in text and "keep me" in text
    assert app.reviewing.said("first.it") is None
    assert "second.it" in await anna.post(answer="non-agrifood")  # Which has left the list, and is still shown.
    assert app.reviewing.said("first.it") == ("non-agrifood", "anna")


async def test_a_reviewer_who_comes_second_is_told(app):
    anna = await app.visitor("anna")
    await anna.get(f"/batches/{app.reviewing.batch()}/review")
    app.reviewing.give("first.it", "meat")
    assert "dora labelled first.it “Meat” while you looked" in await anna.post(answer="wine")
    assert "anna answered" in await anna.get("/domains/first.it")


async def test_a_domains_page_has_its_history_and_labels_without_overwriting(app):
    anna, bruno = await app.visitor("anna"), await app.visitor("bruno")
    for visitor in (anna, bruno):
        await visitor.get("/domains?q=https://www.FIRST.it/")
    assert anna.path == "/domains/first.it"
    assert "Labelled by anna" in await anna.post(answer="wine", note="ho telefonato")
    assert "Nothing was changed: first.it: anna has labelled it wine" in await bruno.post(answer="meat")
    assert "only a label of your own" in await bruno.post(action="withdraw")

    run_night(app.reviewing.store, [disputed("first.it", text=LAWYER[1], svm="non-agrifood")])
    text = await anna.get("/domains/first.it")
    events = ["Visited, night 2", "Labelled by anna", "outdated", "ho telefonato", "Visited, night 1"]
    assert sorted(events, key=text.index) == events
    assert "La cantina" in await bruno.get(f"/domains/first.it/labelled/{anna.fields['seen']}")
    assert "has changed since anna labelled it Wine" in await bruno.get("/batches/1/review")
    assert "stays open" in await bruno.post("/batches/1/close", 400)
    assert "withdrawn" in await anna.post(action="withdraw")
    assert app.reviewing.said("first.it") is None


async def test_every_kind_of_domain_has_a_page_with_no_registrant(app):
    anna = await app.visitor("anna")
    for name, words in {
        "caffè.it": "caffè.it active",
        "sale.it": "for-sale",
        "later.it": "No night",
        "rossi.it": "Wine",
    }.items():
        assert words in await anna.get(f"/domains/{name}")
    assert "Private Person" not in anna.html and "Umbria" not in anna.html
    await anna.get("/report?by=registrant", 400)
    assert "first.it" not in await anna.get("/domains?limit=2&after=first.it")
    assert 'href="/domains?limit=2&amp;after=later.it"' in anna.html


async def test_a_record_from_an_archive_does_not_pass_for_a_nights(app, tmp_path):
    index = write_cdx(tmp_path / "index.cdx", [cdx_line("http://rossi.it/vini", "20090101000000")])
    invoke("archive", index, "--db", app.reviewing.store.name)
    archive(app.reviewing.store, [active("old.it", "wine")])
    anna, client = await app.visitor("anna"), await app.client(app.reviewing.token())
    assert "in an archive, 2015" in await anna.get("/domains?category=wine&source=archive")
    assert "old.it" not in await anna.get("/domains?category=wine")  # As in the report's count of wineries.
    assert "as archived on 2015-06-01" in await anna.get("/domains/old.it")
    assert "URLs: 1, from 2009 to 2009" in await anna.get("/domains/rossi.it") and "Guess from URLs" in anna.text
    found = (await (await client.get("/api/domains?category=wine")).json())["domains"]
    assert {row["domain"]: row["source"] for row in found} == {"old.it": "archive", "rossi.it": "night"}


async def test_mistakes_get_a_page_that_names_them(app):
    anna = await app.visitor("anna")
    assert "no batch 7" in await anna.get("/batches/7/review", 404)
    assert "nowhere.it is not in the store" in await anna.get("/domains/nowhere.it", 404)
    assert "nothing at this address" in await anna.get("/nowhere", 404)
    assert "from 1 to 5,000" in await anna.post("/batches", 400, size="5001")
    assert "No site is waiting" in await anna.post("/batches", category="meat")
    await anna.post("/batches")
    assert "Unknown label" in await anna.post(status=400, answer="vine", item="1")
    assert "nothing to undo" in await anna.post(action="undo")
    assert "no longer in this batch" in await anna.post(answer="wine", item="99")
    assert "Batch 1 is closed" in await anna.post("/batches/1/close")


async def test_an_empty_store_has_pages(db):
    with Store.open(db, create=True) as store:
        async with Served(store) as app:
            anna = await app.visitor("anna")
            assert "No batch is under way" in anna.text
            await anna.get("/report")
            assert "No domain matches" in await anna.get("/domains")


async def test_reviewing_goes_on_while_a_report_and_searches_take_their_time(app, monkeypatch):
    anna, go_on, builds = await app.visitor("anna"), threading.Event(), []

    def held_up(work, calls):
        return lambda *arguments, **more: (calls.append(1), go_on.wait(), work(*arguments, **more))[2]

    monkeypatch.setattr(server, "build_report", held_up(server.build_report, builds))
    monkeypatch.setattr(cache, "FRESH_FOR", 10**9)
    monkeypatch.setattr(directory, "Listing", held_up(directory.Listing, []))
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 0.05)
    batch, searches = app.reviewing.batch(), asyncio.gather(*(anna.session.get("/domains") for _ in range(6)))
    try:
        while not builds:
            assert "Counting" in await anna.get("/")
        assert "Counting" in await anna.get("/")
        await anna.get(f"/batches/{batch}/review")
        assert "second.it" in await anna.post(answer="non-agrifood")
    finally:
        go_on.set()
    assert {response.status for response in await searches} == {200}
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 200)
    for _ in range(2):
        assert "4 agrifood, uncorrected, estimated" in await anna.get("/")
    assert len(builds) == 2  # One from before the label, and one after it.


async def test_stopping_does_not_wait_for_a_long_query(db):
    endless = sql("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n")
    with Store.open(db, create=True) as store:
        database, begun = Database(store), threading.Event()
        scan = asyncio.ensure_future(database.scan(lambda connection: (begun.set(), connection.scalar(endless))))
        await asyncio.to_thread(begun.wait)
        await asyncio.to_thread(database.close)
        with pytest.raises(CensusError, match=r"interrupted|cancel"):
            await scan
