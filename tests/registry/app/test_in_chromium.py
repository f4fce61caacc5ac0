"""People at real browsers, with the keyboard alone."""

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from registry.store import Store
from support.programs import require
from support.reviewing import Served, disputed
from support.stores import run_night

pytestmark = pytest.mark.asyncio(loop_scope="module")
PATIENCE = 120_000  # Only ends a test that would hang.
expect.set_options(timeout=PATIENCE)
# The browser's own hidden pages, and its spare processes, cost more than the app's pages do.
UNUSED = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,"
    "SpareRendererForSitePerProcess,RenderDocument,Translate,OptimizationHints,MediaRouter,PaintHolding"
)
LEAN = ["--disable-gpu", "--disable-software-rasterizer", "--disable-smooth-scrolling", f"--disable-features={UNUSED}"]


class Person:
    def __init__(self, page, url):
        self.page, self.url, self.faults = page, url, []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or self.faults.append(request.url))

    async def press(self, *keys):
        """Keys that each lead to another page."""
        for key in keys:
            async with self.page.expect_navigation():
                await self.page.keyboard.press(key)

    async def tab_to(self, selector):
        for _ in range(60):
            if await self.page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
            await self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {selector}")

    async def follow(self, selector):
        await self.tab_to(selector)
        await self.press("Enter")

    async def sees(self, selector, text):
        await expect(self.page.locator(selector).first).to_contain_text(text)

    async def wineries(self):
        await self.page.goto(f"{self.url}/report")
        return await self.page.locator("#categories tr:has(th:text-is('Wine')) td").first.inner_text()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    program = require("chromium")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=program, args=LEAN)


class Office(Served):
    async def person(self, browser, name, **options):
        context = await self.enter_async_context(await browser.new_context(**options))
        person = Person(await context.new_page(), self.url)
        self.callback(lambda: person.faults and pytest.fail(f"in {name}'s browser: {person.faults}"))
        await person.page.goto(f"{self.url}/queues")
        await expect(person.page.locator("[name=name]")).to_be_focused()
        await person.page.keyboard.insert_text(name)
        await person.page.keyboard.press("Tab")
        await person.page.keyboard.insert_text(self.desk.reviewer(name))
        await person.press("Enter")
        return person


@pytest.fixture
def store(tmp_path):
    with Store.open(tmp_path / "census.db", create=True) as store:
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

        assert [office.desk.said(name)[0] for name in ("a.it", "b.it", "c.it")] == ["wine", "cannot-tell", "wine"]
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
        assert (await anna.wineries(), office.desk.said("c.it")) == ("2", ("wine", "carla"))


async def test_a_sites_markup_is_shown_as_text(browser, store):
    markup = "\"'></textarea></title><script>document.title='ran'</script><img src=/ran id=injected>"
    script = "javascript:document.title='ran'"
    sitemap = {"sitemap": {"url": script, "title": markup, "children": []}}
    site = disputed("d.it", 0.1, f"cantina {markup}", title=markup, final_url=script, structure=sitemap, region=markup)
    run_night(store, [site])
    async with Office(store) as office:
        anna, batch = await office.person(browser, "anna"), office.desk.batch()
        office.desk.skip(office.desk.take(batch, "anna"), "anna", markup)
        for path in (f"/batches/{batch}/review", "/domains/d.it", f"/domains?q={markup}", "/report?by=region"):
            await anna.page.goto(office.url + path)
            await anna.sees("main", "<script>document.title")
            assert await anna.page.locator("#injected, [href^=javascript], body script").count() == 0
