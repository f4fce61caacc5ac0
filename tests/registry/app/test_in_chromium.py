"""The app in real Chromium, as reviewers and analysts use it."""

import csv

import openpyxl
import pytest
import pytest_asyncio
from playwright.async_api import expect

from registry.app import cache
from registry.core.settings import Settings
from registry.review.accounts import SIGN_IN_SECONDS
from registry.review.decisions import HOLD_SECONDS
from registry.store import Store
from support.browsing import Office, chromium
from support.nights import small_site
from support.reviewing import TRADES, disputed, trade
from support.stores import active, other, run_night
from support.web import LocalWeb

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as launched:
        yield launched


@pytest.fixture
def store(db):
    with Store.open(db, create=True) as store:
        run_night(store, [disputed("a.it", 0.3), disputed("b.it", 0.4), disputed("c.it", 0.5)])
        yield store


async def test_a_reviewer_settles_disagreements_and_sees_the_report_change(browser, store):
    async with Office(store) as office:
        anna = await office.person(browser, "anna")
        page, keyboard = anna.page, anna.page.keyboard
        assert await anna.wineries() == "0"
        await page.goto(f"{office.url}/queues")
        await anna.follow("#disagreements button")
        await anna.sees("h1", "a.it")
        await anna.sees(".text mark.dictionary", "cantina")
        await anna.sees(".verdict.svm", "Oil")
        await keyboard.press("j")
        await anna.sees("mark.visited", "cantina")
        await keyboard.press("?")
        await expect(page.locator("#definitions")).to_be_visible()
        await keyboard.press("Escape")

        await keyboard.press("t")
        await keyboard.type("would sound")  # Each letter is a key, outside the note.
        await keyboard.press("Enter")
        await anna.press("m")
        await anna.sees(".last", "a.it is Meat")
        await anna.press("u")
        await expect(page.locator("textarea")).to_have_value("would sound")
        await anna.press("W", "s")
        await anna.sees("h1", "c.it")

        async with page.expect_navigation():
            await keyboard.down("1")
        await keyboard.down("1")  # Still held: it must not label the next site.
        await keyboard.up("1")
        await anna.sees("h1", "b.it")
        await anna.press("c")
        await anna.sees("h1", "This batch is done")

        assert [office.reviewing.said(name)[0] for name in ("a.it", "b.it", "c.it")] == ["wine", "cannot-tell", "wine"]
        assert await anna.wineries() == "2"
        assert "sans-serif" in await page.evaluate("getComputedStyle(document.body).fontFamily")
        await page.goto(office.url)
        await anna.sees(".tiles li:last-child", "0 unsettled")
        await keyboard.press("/")
        await keyboard.type("a.it")
        await anna.press("Enter")
        await anna.sees("#history", "would sound")


async def test_two_label_blind_and_a_third_settles_with_no_script_at_all(browser, store):
    async with Office(store) as office:
        anna = await office.person(browser, "anna")
        await anna.tab_to("#disagreements [name=readers]")
        await anna.page.keyboard.press("ArrowDown")
        await anna.follow("#disagreements button")
        await anna.press("w", "o", "w")
        await anna.sees("h1", "Your part is done")

        bruno = await office.person(browser, "bruno")
        await bruno.follow("[href$='/review']")
        assert "anna" not in await bruno.page.content()
        await bruno.press("w", "o", "d")
        await bruno.follow(".card [href='/queues']")
        await bruno.sees("#agreement tbody tr", "anna and bruno367%0.50")
        assert await anna.wineries() == "1"

        carla = await office.person(browser, "carla", java_script_enabled=False)
        await carla.follow("[href$='/conflicts']")
        await carla.sees("#conflict", "anna: Wine")
        await carla.sees("#conflict", "bruno: Dairy")
        await carla.follow(".answers [value=wine]")
        assert (await anna.wineries(), office.reviewing.said("c.it")) == ("2", ("wine", "carla"))


async def test_a_sites_markup_is_shown_as_text(browser, store):
    markup = "\"'></textarea></title><script>document.title='ran'</script><img src=/ran id=injected>"
    script = "javascript:document.title='ran'"
    sitemap = {"sitemap": {"url": script, "title": markup, "children": []}}
    site = disputed("d.it", 0.1, f"cantina {markup}", title=markup, final_url=script, structure=sitemap, region=markup)
    run_night(store, [site])
    async with Office(store) as office:
        anna, batch = await office.person(browser, "anna"), office.reviewing.batch()
        office.reviewing.skip(office.reviewing.take(batch, "anna"), "anna", markup)
        for path in (f"/batches/{batch}/review", "/domains/d.it", f"/domains?q={markup}", "/report?by=region"):
            await anna.page.goto(office.url + path)
            await anna.sees("main", "<script>document.title")
            assert await anna.page.locator("#injected, [href^=javascript], body script").count() == 0


async def write_note(person, words):
    await person.page.keyboard.press("t")
    await person.page.keyboard.insert_text(words)
    await person.page.keyboard.press("Enter")


async def test_a_double_click_gives_one_label(browser, store):
    async with Office(store) as office:
        anna = await office.person(browser, "anna", at=f"/batches/{office.reviewing.batch()}/review")
        await anna.click(".answers [value=wine]")
        # The second half of the double click, when the next site has long been shown.
        await anna.page.locator(".answers [value=wine]").hover()
        await anna.page.mouse.down(click_count=2)
        await anna.page.mouse.up(click_count=2)
        await anna.press("o")
        assert [office.reviewing.said(name) for name in ("a.it", "b.it", "c.it")] == [
            ("wine", "anna"),
            ("oil", "anna"),
            None,
        ]


async def test_undo_brings_back_notes_and_skips_and_is_refused_in_a_closed_batch(browser, store):
    async with Office(store) as office:
        reviewing, batch = office.reviewing, office.reviewing.batch()
        anna = await office.person(browser, "anna", at=f"/batches/{batch}/review")
        for name in "abc":
            await write_note(anna, f"about {name}")
            await anna.press("w")
        for name in "cba":
            await anna.press("u")
            await anna.sees("h1", f"{name}.it")
            await expect(anna.page.locator("textarea")).to_have_value(f"about {name}")

        await anna.press("w", "w", "s", "u")
        await anna.sees(".last", "Undone: your skip of c.it")
        reviewing.close(batch)
        await anna.press("u")
        await anna.sees(".last", "Nothing was changed: batch 1 is closed")
        assert [reviewing.said(name) for name in ("a.it", "b.it", "c.it")] == [("wine", "anna")] * 2 + [None]


async def test_a_double_batch_stays_blind_and_its_answers_can_be_read_once_it_is_closed(browser, store):
    async with Office(store) as office:
        reviewing, batch = office.reviewing, office.reviewing.batch(readers=2)
        screen = f"/batches/{batch}/review"
        reviewing.label_next(batch, "bruno", "dairy", note="formaggi")
        anna = await office.person(browser, "anna", at=screen)
        await anna.press("w")
        for path in ("/queues", f"/batches/{batch}", "/domains/a.it"):
            await anna.go(path)
            shown = " ".join(await anna.page.locator("main table").all_inner_texts())
            assert "Dairy" not in shown and "formaggi" not in shown
        await anna.go(screen)
        await anna.press("u", "d")

        await anna.sees("h1", "b.it")
        reviewing.waited += HOLD_SECONDS
        for who, said in (("bruno", "oil"), ("carla", "meat")):
            assert reviewing.label_next(batch, who, said, note=f"{who} says so") == "b.it"
        await anna.press("w")
        await anna.sees("#conflict", "your “Wine” was not saved")
        await anna.sees("#conflict", "carla: Meat")
        assert reviewing.said("b.it") is None

        await anna.go("/queues")
        await anna.sees("#agreement tbody tr", "anna and bruno10%")  # Her first answer counts, and not the second.
        await anna.click("[aria-label='Close batch 1']")
        await anna.click("a:text-is('Answers')")
        await anna.sees("#answers", "carla says so")


async def test_an_expired_sign_in_leads_back_and_signing_out_frees_the_site(browser, store):
    async with Office(store) as office:
        reviewing, batch = office.reviewing, office.reviewing.batch()
        anna = await office.person(browser, "anna", at=f"/batches/{batch}/review")
        await write_note(anna, "vigne")
        reviewing.waited += SIGN_IN_SECONDS
        await anna.press("w")
        await anna.sees("main", "Your sign-in has expired")
        await anna.sign_in()
        await anna.sees(".last", "was not saved")
        await expect(anna.page.locator("textarea")).to_have_value("vigne")

        await anna.go("/reports?by=region")
        reviewing.waited += SIGN_IN_SECONDS
        await anna.click("#publish a:text-is('CSV')")
        await anna.sign_in()
        await anna.sees(".told", "nothing was downloaded")
        assert anna.page.url.endswith("/reports?by=region")

        await anna.go(f"/batches/{batch}/review")
        await anna.sees("h1", "a.it")
        await anna.click(".who button")
        assert reviewing.take(batch, "bruno").domain == "a.it"


async def test_forms_keep_a_note_and_say_what_is_wrong_beside_them(browser, store):
    async with Office(store) as office:
        office.reviewing.give("a.it", "wine", sector="A", note="ho telefonato")
        anna = await office.person(browser, "anna", at="/domains/a.it")
        for label in ("wine", "parked"):
            await anna.page.select_option("#label [name=answer]", label)
            await anna.click("#label .primary")
            assert office.reviewing.said("a.it") == (label, "anna")
            await anna.sees("#history tbody tr", "ho telefonato")

        office.reviewing.batch()
        await anna.go("/queues")
        await anna.click("#disagreements button")
        await anna.sees("#disagreements [role=alert]", "No site is waiting")


async def test_a_long_site_keeps_its_answers_in_reach_and_its_sitemap_opens_by_keyboard(browser, store):
    pages = [{"url": f"https://long.it/{number}", "title": f"Page {number}", "children": []} for number in range(31)]
    sitemap = {"sitemap": {"url": "https://long.it/", "title": "Home", "children": pages}}
    text = "\n".join(f"La cantina e il frantoio, capitolo {number}. " * 5 for number in range(60))
    run_night(store, [disputed("long.it", text=text, structure=sitemap)])
    async with Office(store) as office:
        anna = await office.person(browser, "anna", at=f"/batches/{office.reviewing.batch()}/review")
        for width, height in ((390, 844), (768, 1024), (1366, 768)):
            await anna.page.set_viewport_size({"width": width, "height": height})
            for answer in ("agriculture", "cannot-tell"):
                await expect(anna.page.locator(f".answers [value={answer}]")).to_be_in_viewport(ratio=0.9)
        await anna.tab_to(".tree summary")
        await anna.page.keyboard.press("Enter")
        await anna.tab_to(".tree [href$='/30']")


async def test_an_analyst_goes_from_a_search_to_a_frozen_figure_with_its_margin(browser, db, monkeypatch):
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 200)

    async def answer_all():
        while (heading := await anna.page.inner_text("h1")).endswith(".it"):
            await anna.press("y" if heading.startswith("bici") else "n")

    with Store.open(db, create=True) as store:
        run_night(store, TRADES)
        async with Office(store) as office:
            anna = await office.person(browser, "anna", at="/search")
            page = anna.page
            await page.fill("[name=words]", "noleggio bicicletta")
            await anna.press("Enter")
            await anna.sees("#total", "3 sites")
            await anna.sees(".snippet mark", "Noleggio")
            await anna.click("text=Count these as a topic")
            await page.fill("#add [name=name]", "bikes")
            await anna.press("Enter")
            await page.fill("#round [name=size]", "4")
            await anna.press("Enter")
            await answer_all()
            await anna.click("text=See the topic")
            await anna.click("#apply button")
            await anna.sees("#figure .rows", "3")

            await anna.click("text=Correct it by an audit")
            await page.fill("#plan [name=size]", "9")
            await anna.press("Enter")
            await anna.click("#draw button")
            await anna.click("#audit-1 button")
            await answer_all()
            await anna.go("/topics/bikes")
            await anna.sees("#figure", "95% interval 3")

            await anna.click("text=Break it down")
            await anna.sees("#by-region tr:has-text('Toscana') small", "2 (2–2)")
            await anna.click("#by-region tr:has-text('Toscana') td:nth-of-type(2) a")
            await anna.sees("#total", "2 names")
            async with page.expect_download() as started:
                await page.click("text=CSV with ;")
            lines = (await (await started.value).path()).read_text("utf-8-sig").splitlines()
            assert [row["domain"] for row in csv.DictReader(lines, delimiter=";")] == ["bici1.it", "bici2.it"]
            await anna.click("#back")
            await page.fill("[name=min_group]", "2")
            await anna.press("Enter")
            await anna.sees("#by-region tr:has-text('Molise') td:nth-of-type(2)", "*")
            await page.fill("#freeze [name=name]", "bikes-2026")
            await anna.press("Enter")
            await anna.click("#frozen a")
            await anna.sees("#by-region", "*")
            await anna.click("text=Back to the app")
            await anna.sees("h1", "Reports")


async def test_the_morning_starts_from_the_dashboard_and_no_page_is_cut_or_tiny_on_a_phone(browser, store, monkeypatch):
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 200)
    run_night(store, [other("a.it", "no-such-name"), disputed("b.it"), active("xn--caff-8oa.it", "restaurant")])
    async with Office(store) as office:
        anna = await office.person(browser, "anna", at="/", viewport={"width": 390, "height": 844})
        await anna.sees(".tiles li:nth-child(2)", "1 names with no site")
        await anna.sees("#trends", "Names listed")
        sizes = "[...document.querySelectorAll('.chart *')].map(it => parseFloat(getComputedStyle(it).fontSize))"
        assert min(await anna.page.evaluate(sizes)) >= 12
        await anna.click("#changed [href$=gone]")
        await anna.sees("#changes", "oil → no-site")
        await anna.page.fill(".bar [name=q]", "caffè")
        await anna.press("Enter")
        await anna.sees("main table", "caffè.it")
        for path in ("/", "/changes", "/domains/b.it", "/reports?by=region", "/report", "/queues", "/audits?size=2"):
            await anna.go(path)
            assert await anna.page.evaluate("document.documentElement.scrollWidth") <= 390, path


@pytest.mark.parametrize(
    ("taxonomy", "typed", "labels"),
    [
        ("industry", "", ["healthcare", "agriculture", "trade"]),
        ("activity", "denti", ["dentist", "winery", "wine-shop"]),
    ],
)
async def test_among_many_answers_a_few_letters_or_one_key_give_a_label(browser, store, taxonomy, typed, labels):
    names = ["a.it", "b.it", "c.it"]
    run_night(store, [disputed(name, **trade("wine-shop", dictionary="winery")) for name in names])
    async with Office(store) as office:
        anna = await office.person(browser, "anna", viewport={"width": 768, "height": 1024})
        await anna.click(f".switch [href*={taxonomy}]")
        await anna.click("#disagreements button")
        shown = []
        first = "Enter" if typed else await anna.page.get_attribute(f".answers [value={labels[0]}]", "data-key")
        for letters, key in ((typed, first), ("", "1"), ("", "2")):
            shown.append(await anna.page.inner_text("h1"))
            if typed:
                await expect(anna.page.locator("#finder")).to_be_focused()
            await expect(anna.page.locator("#finder")).to_be_in_viewport()
            await anna.page.keyboard.type(letters)
            await anna.press(key)
        assert [office.reviewing.said(name, taxonomy)[0] for name in shown] == labels
        assert not any(map(office.reviewing.said, names))


async def test_a_list_is_filtered_from_lists_and_downloaded_by_an_analyst_alone(browser, store, monkeypatch):
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 200)
    regions = {"a.it": "Emilia-Romagna", "b.it": "Molise", "c.it": None}
    sites = [active(name, region=region, **trade("dentist")) for name, region in regions.items()]
    run_night(store, sites, listed={"c.it": {"list_region": "Emilia Romagna"}})
    async with Office(store) as office:
        anna = await office.person(browser, "anna", at="/domains")
        await anna.page.select_option("[name=region]", "Emilia-Romagna")
        await anna.page.select_option("[name=industry]", label="Healthcare")
        await anna.click("#filters .primary")
        await anna.sees("#total", "2 names")
        async with anna.page.expect_download() as started:
            await anna.page.click("text=XLSX")
        with (await (await started.value).path()).open("rb") as file:
            assert [row[0] for row in openpyxl.load_workbook(file).active.values] == ["domain", "a.it", "c.it"]

        await anna.go("/reports?min-group=5")
        await anna.sees("main", "min-group")
        assert ["400" in fault for fault in anna.faults] == [True]
        anna.faults.clear()

        bruno = await office.person(browser, "bruno", "labeller", at="/domains")
        await bruno.sees("#total", "3 names")
        assert await bruno.page.locator(".downloads, [href='/visit']").count() == 0


async def test_an_analyst_visits_a_name_now(browser, store):
    with LocalWeb() as web:
        web.add("cantina.it", small_site())
        async with Office(store, settings=Settings(web.settings()), visits_per_hour=1) as office:
            anna = await office.person(browser, "anna", at="/visit")
            await anna.page.fill("#visit [name=name]", "cantina.it")
            await anna.press("Enter")
            await anna.sees(".verdicts", "Wine")
            assert web.paths("cantina.it")[0] == "/robots.txt" and office.reviewing.record("cantina.it") is None
