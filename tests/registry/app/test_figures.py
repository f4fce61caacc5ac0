"""Each figure leads to exactly the rows that it counts, and each list can be downloaded."""

import csv
import html
import io
import random
import re

import openpyxl
import pytest

from registry.app import cache
from registry.store import Store
from registry.store.dimensions import DIMENSIONS
from support.reviewing import Served, trade
from support.stores import active, archive, other, run_night

# A linked number in a tile or a table, and a chart's row with its linked name.
FIGURE = re.compile(r'<a class="rows" href="([^"]+)">([\d,]+)</a>')
BAR = re.compile(r'<span><a href="(/domains[^"]+)"(?:(?!<b>).)*<b>([\d,]+)', re.DOTALL)
REGIONS = ["Toscana", "Emilia-Romagna", None]


def zone(chance):
    """Names of every kind that a figure might count differently from a list."""
    for number in range(40):
        name, kind = (
            f"n{number}.it",
            chance.choice(["site"] * 6 + ["for-sale", "forwards-to-platform", "no-such-name", "timeout"]),
        )
        if kind != "site":
            yield other(name, kind, mail=chance.choice([True, False, None]))
            continue
        yield active(
            name,
            chance.choice(["wine", "oil", "non-agrifood"]),
            dictionary=chance.choice([None, None, "meat"]),
            caveat=chance.choice([None, None, None, "little-text"]),
            region=chance.choice(REGIONS),
            language=chance.choice(["it", "de", None]),
            cms=chance.choice(["WordPress", None]),
            redirects_to=chance.choice([None] * 5 + ["n0.it"]) if number else None,
            vat_number=chance.choice([None, "IT00743110157"]),
            **trade(chance.choice(["winery", "dentist", "wine-shop"]), chance.choice([None, None, "beekeeper"])),
        )


@pytest.fixture
async def app(db, monkeypatch):
    monkeypatch.setattr(cache, "PATIENCE_SECONDS", 200)
    monkeypatch.setattr(cache, "FRESH_FOR", 10**9)
    chance = random.Random(1)
    listed = {f"n{number}.it": {"list_region": chance.choice(["toscana", "Emilia Romagna"])} for number in range(20)}
    with Store.open(db, create=True) as store:
        run_night(store, [*zone(chance), active("left.it", "wine")])
        run_night(store, [*zone(chance), active("sum.it", "wine", title="=1+1")], listed=listed)
        archive(store, [active("old.it", "wine")])
        async with Served(store) as served:
            yield served


async def total(visitor, path):
    await visitor.get(path)
    return int(re.search(r'id="total">([\d,]+)', visitor.html)[1])


@pytest.mark.parametrize(
    "path",
    [
        *("/", "/?count=sites", "/?count=businesses", "/?taxonomy=industry", "/?taxonomy=activity"),
        *("/reports?by=region&category=wine", "/reports?by=activity&taxonomy=industry"),
    ],
)
async def test_each_figure_leads_to_the_rows_that_it_counts(app, path):
    anna = await app.visitor("anna")
    await anna.get("/domains?unsettled=true")
    for name, said in zip(
        re.findall(r'href="/domains/(n\d+\.it)', anna.html), ("cannot-tell", "parked", "oil"), strict=False
    ):
        app.reviewing.give(name, said)
    await anna.get("/domains?unsettled=true&taxonomy=industry")
    for name, said in zip(re.findall(r'href="/domains/(n\d+\.it)', anna.html), ("cannot-tell", "trade"), strict=False):
        app.reviewing.give(name, said, taxonomy="industry")
    await anna.get(path)
    figures = {(html.unescape(link), int(n)) for found in (FIGURE, BAR) for link, n in found.findall(anna.html)}
    assert len(figures) > 12
    assert {(link, await total(anna, link)) for link, _ in figures} == figures


async def test_the_directory_offers_every_breakdown_as_a_list(app):
    anna = await app.visitor("anna")
    await anna.get("/domains")
    offered = set(re.findall(r'<select name="([\w.-]+)"', anna.html))
    assert offered >= {name for name, dimension in DIMENSIONS.items() if not dimension.private}
    assert anna.html.count(">Emilia-Romagna</option>") == 1 and "Emilia Romagna" not in anna.html
    assert (
        await total(anna, "/domains?region=Emilia Romagna") == await total(anna, "/domains?region=Emilia-Romagna") > 0
    )
    app.reviewing.give("sum.it", "oil")
    assert await total(anna, "/domains?labelled=false") == await total(anna, "/domains") - 1


@pytest.mark.parametrize("path", ["/domains?category=wine&limit=2", "/changes?kind=all&limit=2"])
async def test_a_list_is_downloaded_whole_in_each_format(app, path):
    anna, files = await app.visitor("anna"), {}
    count = await total(anna, path)
    for link, file_format in re.findall(r'href="([^"]+format=(\w+))"', anna.html):
        async with anna.session.get(html.unescape(link)) as response:
            files[file_format] = await response.read()
    commas = list(csv.reader(io.StringIO(files["csv"].decode("utf-8-sig"))))
    semicolons = list(csv.reader(io.StringIO(files["semicolons"].decode("utf-8-sig")), delimiter=";"))
    sheet = list(openpyxl.load_workbook(io.BytesIO(files["xlsx"])).active)
    assert len(commas) == count + 1 > 3
    assert [row[0] for row in commas] == [row[0] for row in semicolons] == [row[0].value for row in sheet]
    assert any("'=1+1" in row for row in commas)
    assert {cell.data_type for row in sheet for cell in row if cell.value == "=1+1"} == {"s"}
    await (await app.visitor("bruno", "reviewer")).get(f"{path}&format=csv", 403)
