import gzip
import hashlib
import zlib
from contextlib import ExitStack

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.clock import seconds_of, stamp
from crawler.core.status import Reason, Status
from crawler.core.web import Request
from crawler.parsing.page import PageReader
from crawler.visit import VisitRules
from crawler.warc.files import Damage, open_archive
from crawler.warc.index import WarcIndex
from crawler.warc.records import MAX_BLOCK_BYTES, read_records
from crawler.warc.web import ArchiveWeb
from registry.engine.archives import identify, scratch_database
from registry.engine.replay import visit_archived
from support.archives import WINE, digest, http, inner_page, record, write_warc

HOME, NOW, LATER = "http://vino.it/", "2014-03-01T10:00:00Z", "2015-03-01T10:00:00Z"
PAGES = [record(f"{HOME}{number}", http(inner_page(number)), record_id=number) for number in range(3)]


@pytest.fixture
def indexed(tmp_path):
    def index_of(*files, packing="members"):
        index = WarcIndex(stack.enter_context(scratch_database()))
        for number, records in enumerate(files):
            index.add(Damage(write_warc(tmp_path / f"{number}.warc", records, packing), pytest.fail))
        index.finish()
        return index

    with ExitStack() as stack:
        yield index_of


@pytest.fixture(scope="module")
def visit():
    reader, rules = PageReader(None), VisitRules()

    async def read(response):
        return reader.read(response)

    async def visit_site(index):
        site, time = await visit_archived("vino.it", dict(index.domains())["vino.it"], index, read, rules)
        return site, stamp(time)

    return visit_site


async def fetch(index, url=HOME, when=NOW):
    return await ArchiveWeb(index, int(seconds_of(when))).fetch(Request(url))


def chunked(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:20], body[20:], b""))


def read(path):
    warnings = []
    with open_archive(path) as stream:
        return [found.get("target-uri") for found in read_records(stream, Damage(path, warnings.append))], warnings


@pytest.mark.parametrize("packing", ["plain", "members", "whole", "blocks"])
@pytest.mark.parametrize("version", ["1.0", "1.1"])
async def test_every_packing_is_read(indexed, packing, version):
    home = record(f"<{HOME}>", http(WINE), "2014-03-01T10:00:00.123Z", version=version, ip_address="192.0.2.1")
    response = await fetch(indexed([*PAGES, record("dns:vino.it", b"x"), home], packing=packing))
    assert (response.status, response.body, response.address) == (200, WINE.encode(), "192.0.2.1")


@pytest.mark.parametrize(
    "block",
    [
        http(chunked(WINE.encode()), transfer_encoding="Chunked"),
        http(chunked(gzip.compress(WINE.encode())), transfer_encoding="chunked", content_encoding="gzip"),
        http(zlib.compress(WINE.encode()), content_encoding="deflate"),
        http(brotli.compress(WINE.encode()), content_encoding="br"),
        http(WINE, transfer_encoding="chunked", content_encoding="gzip"),
        b"HTTP/1.1 100 Continue\r\n\r\n" + http(WINE),
    ],
    ids=["chunked", "both", "deflate", "brotli", "stored decoded", "interim"],
)
async def test_bodies_are_decoded(indexed, block):
    response = await fetch(indexed([record(HOME, block)]))
    assert (response.body, response.truncated) == (WINE.encode(), False)


@pytest.mark.parametrize(
    "block",
    [http("<html><head>", content_length=500), http(b"1f4\r\n<html><head>", transfer_encoding="chunked")],
    ids=["by length", "chunked"],
)
async def test_a_body_that_broke_off_is_not_a_blank_page(indexed, visit, block):
    site, _ = await visit(indexed([record(HOME, block)]))
    assert site.status is Status.UNSEEN


@pytest.mark.parametrize("packing", ["plain", "whole"])
def test_a_changed_body_is_found_by_its_digest(tmp_path, packing):
    block = http(WINE)
    stated = (digest(block.decode()), f"SHA256:{hashlib.sha256(block).hexdigest()}")
    good = [record(HOME, block, block_digest=value) for value in stated]
    path = write_warc(tmp_path / "a.warc", [*good, good[0].replace(b"Poggio", b"\0" * 6)], packing)
    urls, (warning,) = read(path)
    assert len(urls) == 3
    assert "does not match its digest" in warning
    assert packing == "whole" or f"offset {sum(map(len, good))}:" in warning


async def test_a_huge_record_is_cut_and_the_next_is_read(indexed):
    index = indexed([record(HOME, http(b"a" * (MAX_BLOCK_BYTES + 1))), PAGES[0]])
    assert (await fetch(index)).truncated
    assert (await fetch(index, f"{HOME}0")).status == 200


@pytest.mark.parametrize(
    "revisit",
    [
        record(HOME, http(), LATER, "revisit", payload_digest=digest(WINE)),
        record(HOME, b"", LATER, "revisit", refers_to="<urn:first>"),
        record(HOME, http(), LATER, "revisit", refers_to_target_uri=HOME, refers_to_date=NOW, payload_digest="md5:0"),
        record(HOME, http(status=304), LATER, "revisit"),
        record(HOME, http(status=304), LATER, payload_digest=digest("")),
    ],
    ids=["by digest", "by id", "by URL and date", "not modified", "plain 304"],
)
async def test_a_revisit_takes_its_body_from_another_file(indexed, revisit):
    block = http(gzip.compress(WINE.encode()), content_encoding="gzip")
    first = record(HOME, block, record_id="<urn:first>", payload_digest=digest(WINE))
    response = await fetch(indexed([revisit], [first]), when=LATER)
    assert (response.status, response.body) == (200, WINE.encode())
    assert await fetch(indexed([revisit]), when=LATER) is Reason.NOT_ARCHIVED


@pytest.mark.parametrize(
    "records",
    [
        [record(HOME, http(content_length=500))],
        [record(HOME, http("<p>", 206))],
        [
            record(HOME, http("ok"), record_id="<a>"),
            record(HOME, b"POST / HTTP/1.1", kind="request", concurrent_to="<a>"),
        ],
        [record(HOME, b"HEAD / HTTP/1.1", kind="request", record_id="<a>"), record(HOME, http(), concurrent_to="<a>")],
    ],
    ids=["head alone", "range", "post", "head"],
)
async def test_what_is_not_the_page_does_not_stand_for_it(indexed, records):
    assert await fetch(indexed(records)) is Reason.NOT_ARCHIVED


@pytest.mark.parametrize("home", ["https://www.vino.it/", "http://vino.it/index.html", "http://VINO.it:80"])
async def test_a_visit_starts_from_whichever_home_was_captured(indexed, visit, home):
    inner = record("https://vino.it/vini.html", http(inner_page("Vini")))
    robots = record(f"{HOME}robots.txt", http("User-agent: *\nDisallow: /", content_type="text/plain"))
    site, when = await visit(indexed([inner, robots], [record(home, http(WINE))]))
    assert (site.reason, [page.title for page in site.pages], when) == (Reason.READ, ["Cantina Poggio", "Vini"], NOW)


async def test_a_forward_is_followed(indexed, visit):
    records = [record(HOME, http(status=301, location="//poggio.it")), record("http://poggio.it/", http(WINE))]
    site, _ = await visit(indexed(records))
    assert (site.reason, site.redirects_to) == (Reason.READ, "poggio.it")


async def test_the_latest_home_is_read_without_the_pages_of_other_years(indexed, visit):
    old = [record(HOME, http(inner_page("Prima"))), record(f"{HOME}vini.html", http(inner_page("Vini")))]
    site, when = await visit(indexed([record(HOME, http(WINE), LATER)], old))
    assert ([page.title for page in site.pages], when) == (["Cantina Poggio"], LATER)


async def test_an_outage_gives_way_to_an_earlier_capture(indexed, visit):
    site, when = await visit(indexed([record(HOME, http(WINE)), record(HOME, http(status=503), LATER)]))
    assert (site.reason, when) == (Reason.READ, NOW)


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        (PAGES, Reason.NOT_ARCHIVED),
        ([record(HOME, http(status=302, location="/it/"))], Reason.NOT_ARCHIVED),
        ([record(HOME, http('<frameset><frame src="main.html"></frameset>'))], Reason.NOT_ARCHIVED),
        ([record(HOME, http('<a href="/entra.html"><img src="logo.gif"></a>'))], Reason.NOT_ARCHIVED),
        (
            [record(HOME, http(status=404)), record("http://www.vino.it/", http(status=302, location="/it/"))],
            Reason.NOT_ARCHIVED,
        ),
        ([record(HOME, http(status=404))], Reason.NO_HOME_PAGE),
    ],
    ids=["no home", "redirect", "frame", "splash", "404 beside a lost redirect", "404"],
)
async def test_a_missing_page_is_no_evidence(indexed, visit, records, reason):
    assert (await visit(indexed(records)))[0].reason is reason


@given(st.data())
async def test_a_garbled_plain_file_is_replayed_without_an_error(tmp_path, visit, data):
    block = http(chunked(WINE.encode()), transfer_encoding="chunked", content_length=9)
    revisit = record(HOME, http(), LATER, "revisit", refers_to_date=NOW, refers_to_target_uri=HOME)
    content = bytearray(record(HOME, block, record_id="<a>") + revisit)
    for at, noise in data.draw(st.lists(st.tuples(st.integers(0, len(content)), st.binary(max_size=4)), max_size=4)):
        content[at : at + len(noise)] = noise
    with scratch_database() as scratch:
        index = WarcIndex(scratch)
        index.add(Damage(write_warc(tmp_path / "a.warc", [PAGES[0], content], "plain"), lambda _: None))
        index.finish()
        assert (await fetch(index, f"{HOME}0")).status == 200
        assert (await visit(index))[0].domain == "vino.it"


@pytest.mark.parametrize("packing", ["plain", "members"])
def test_damage_costs_one_record_and_is_located(tmp_path, packing):
    pieces = [write_warc(tmp_path / "a.warc", [page], packing).read_bytes() for page in PAGES]
    path, second = tmp_path / "a.warc", len(pieces[0])
    path.write_bytes(pieces[0] + pieces[1][:-30])
    assert read(path) == ([f"{HOME}0"], [f"{path}, offset {second}: the file is cut short; nothing after it was read"])
    path.write_bytes(pieces[0] + pieces[1][:-30] + pieces[2])
    urls, (warning,) = read(path)
    assert urls == [f"{HOME}0", f"{HOME}2"]
    assert warning.startswith(f"{path}, offset {second}: ")
    path.write_bytes(pieces[0][:2] + b"x" * 20 + pieces[1])
    assert identify(path).is_warc
    assert read(path)[0] == [f"{HOME}1"]


@given(st.data())
def test_a_changed_byte_loses_at_most_its_record_and_never_silently(tmp_path, data):
    path = write_warc(tmp_path / "a.warc.gz", PAGES)
    content = bytearray(path.read_bytes())
    content[data.draw(st.integers(2, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content)
    urls, warnings = read(path)
    assert len(urls) >= 2
    assert len(urls) == 3 or warnings
