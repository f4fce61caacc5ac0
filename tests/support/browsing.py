"""People at real browsers. A fault in a page's script, or a request to another site, fails the test."""

from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

from support.programs import require
from support.reviewing import Served

PATIENCE = 120_000  # Only ends a test that would hang.
expect.set_options(timeout=PATIENCE)
# The browser's own hidden pages, and its spare processes, cost more than the app's pages do.
UNUSED = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,"
    "SpareRendererForSitePerProcess,RenderDocument,Translate,OptimizationHints,MediaRouter,PaintHolding"
)
LEAN = ["--disable-gpu", "--disable-software-rasterizer", "--disable-smooth-scrolling", f"--disable-features={UNUSED}"]


class Person:
    def __init__(self, page, url, name, password):
        self.page, self.url, self.name, self.password, self.faults = page, url, name, password, []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("dialog", lambda dialog: dialog.accept())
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

    async def go(self, path):
        await self.page.goto(self.url + path)

    async def click(self, selector):
        """A click that leads to another page."""
        async with self.page.expect_navigation():
            await self.page.locator(selector).first.click()

    async def sign_in(self):
        await expect(self.page.locator("[name=name]")).to_be_focused()
        await self.page.keyboard.insert_text(self.name)
        await self.page.keyboard.press("Tab")
        await self.page.keyboard.insert_text(self.password)
        await self.press("Enter")

    async def sees(self, selector, text):
        await expect(self.page.locator(selector).first).to_contain_text(text)

    async def wineries(self):
        await self.page.goto(f"{self.url}/report")
        return await self.page.locator("#categories tr:has(th:text-is('Wine')) td").first.inner_text()


@asynccontextmanager
async def chromium():
    program = require("chromium")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=program, args=LEAN)


class Office(Served):
    async def person(self, browser, name, role="analyst", at="/queues", **options):
        context = await self.enter_async_context(await browser.new_context(**options))
        person = Person(await context.new_page(), self.url, name, self.reviewing.reviewer(name, role))
        self.callback(lambda: person.faults and pytest.fail(f"in {name}'s browser: {person.faults}"))
        await person.go(at)
        await person.sign_in()
        return person
