import pytest

from registry.app.visits import HOUR
from registry.core.settings import Settings
from registry.store import Store
from support.nights import small_site
from support.reviewing import Served
from support.web import LocalWeb


@pytest.fixture
def web():
    with LocalWeb() as started:
        for name in ("cantina.it", "chiuso.it"):
            started.add(name, small_site())
        yield started


async def test_a_name_is_visited_within_the_opt_outs_and_the_cap_and_nothing_is_stored(web, tmp_path):
    (tmp_path / "opt-out.txt").write_text("chiuso.it\n")
    settings = Settings(web.settings(opt_out=tmp_path / "opt-out.txt"))
    with Store.open(tmp_path / "census.db", create=True) as store:
        async with Served(store, settings=settings, visits_per_hour=2) as app:
            anna, bruno = await app.visitor("anna"), await app.visitor("bruno", "reviewer")
            await bruno.post("/visit", 403, name="cantina.it")
            await anna.post("/visit", 400, name="not a name")
            assert not web.paths("cantina.it")

            assert "Wine" in await anna.post("/visit", name="https://www.Cantina.it/")
            asked = web.paths("cantina.it")
            assert asked[0] == "/robots.txt" and app.reviewing.record("cantina.it") is None
            assert "Wine" in await anna.post("/visit", name="cantina.it")
            assert "opted-out" in await anna.post("/visit", name="chiuso.it")
            assert (web.paths("cantina.it"), web.paths("chiuso.it")) == (asked, [])

            app.reviewing.waited += HOUR / 2
            assert "the next is free in 30 min" in await anna.post("/visit", 429, name="cantina.it")
            assert web.paths("cantina.it") == asked


async def test_visits_can_be_switched_off(app):
    assert "switched visits off" in await (await app.visitor("anna")).post("/visit", 403, name="rossi.it")
