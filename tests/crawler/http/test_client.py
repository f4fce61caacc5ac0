import gzip
import ssl
import warnings
import zlib
from contextlib import suppress
from datetime import UTC, datetime

import brotli
import pytest
import trustme
import zstandard
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.status import Reason
from crawler.http import codings, tls
from crawler.http.client import MAX_BODY_BYTES, HttpClient
from crawler.http.cookies import Cookies
from crawler.http.framing import BadHead, ChunkState, Unchunker, split_head
from crawler.warc.messages import parse_message, to_response
from support.crawling import TITLE, html, site_of, visit
from support.web import LocalWeb, Reply, redirect

PAGE = html().encode()
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
CHUNK = b"%x\r\n%s\r\n" % (len(PAGE), PAGE)
GZIPPED = gzip.compress(PAGE)


async def get(web, reply, timeout=5):
    address = web.add("a.it", {"/": reply}).address
    client = HttpClient(timeout)
    try:
        return await client.get("http://a.it/", address, web.port, {})
    finally:
        client.close()


HEADS = {
    "control byte": OK + b"Set-Cookie: a=b\x01c\r\n\r\n",
    "nul": OK + b"X-A: b\0c\r\n\r\n",
    "space in a name": OK + b"Bad Name: x\r\nX-A : y\r\n\r\n",
    "no colon": OK + b"stray words\r\n: no name\r\n\r\n",
    "folded": OK + b"X-A: b\r\n  c\r\n\r\n",
    "latin-1": OK + b"X-Citt\xe0: Forl\xec\r\n\r\n",
    "long": OK + b"X-A: " + b"a" * 250_000 + b"\r\n\r\n",
    "many": OK + b"X-A: b\r\n" * 2000 + b"\r\n",
    "bare line feeds": b"HTTP/1.0 200 OK\nContent-Type: text/html\n\n",
    "no phrase": b"HTTP/1.1 200\r\n\r\n",
    "lower case": b"http/1.1  200  ok\r\n\r\n",
    "odd version": b"HTTP/2 200\r\n\r\n",
    "leading junk": b"\r\n\xef\xbb\xbf" + OK + b"\r\n",
    "early hints": b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n" + OK + b"\r\n",
    "two lengths": OK + b"Content-Length: 5\r\nContent-Length: 7\r\n\r\n",
    "one length twice": OK + b"Content-Length: %d, %d\r\n\r\n" % (len(PAGE), len(PAGE)),
    "negative length": OK + b"Content-Length: -1\r\n\r\n",
    "chunked in name only": CHUNKED,
    "no head": b"",
    "no space": b"HTTP/1.1200 OK\r\n\r\n",
    "no empty line": OK,
}


@pytest.mark.parametrize("head", HEADS.values(), ids=HEADS)
async def test_heads_that_browsers_accept(web, head):
    response = (await get(web, Reply(head + PAGE, trick="raw"))).result
    assert (response.status, response.body, response.truncated) == (200, PAGE, False)


BODIES = {
    "chunked": (CHUNKED + CHUNK + b"0\r\n\r\n", False),
    "chunked with a length": (OK + b"Content-Length: 3\r\n" + CHUNKED[len(OK) :] + CHUNK + b"0\r\n\r\n", False),
    "no last chunk": (CHUNKED + CHUNK, True),
    "bare line feeds": (CHUNKED + b"%x \n%s\n0\n\n" % (len(PAGE), PAGE), False),
    "odd trailer": (CHUNKED + CHUNK + b"0;a=b\r\nnot a header\r\n\r\n", False),
    "no end to the trailer": (CHUNKED + CHUNK + b"0\r\n", False),
    "a size too small": (CHUNKED + b"%x\r\n%s" % (len(PAGE) - 5, PAGE), True),
    "short of its length": (OK + b"Content-Length: 99999\r\n\r\n" + PAGE, True),
    "past its length": (OK + b"Content-Length: %d\r\n\r\n" % len(PAGE) + PAGE + b"\n<!-- cached -->", False),
}


@pytest.mark.parametrize(("raw", "truncated"), BODIES.values(), ids=BODIES)
async def test_what_arrived_of_a_body_is_kept(web, raw, truncated):
    response = (await get(web, Reply(raw, trick="raw"))).result
    assert (response.body, response.truncated) == (PAGE, truncated)


REPLIES = {**{f"head: {name}": (head + PAGE, False) for name, head in HEADS.items()}, **BODIES}


@pytest.mark.parametrize(("raw", "truncated"), REPLIES.values(), ids=REPLIES)
def test_an_archived_reply_is_framed_as_a_live_one(raw, truncated):
    response = to_response("http://a.it/", parse_message(raw), False, None)
    assert (response.status, response.body, response.truncated) == (200, PAGE, truncated)


def test_an_archived_body_that_its_recorder_inflated_is_not_cut_to_the_old_length():
    raw = OK + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n" % len(GZIPPED) + PAGE
    assert to_response("http://a.it/", parse_message(raw), False, None).body == PAGE


async def test_a_bad_chunk_ends_the_wait_on_a_connection_that_stays_open(web):
    exchange = await get(web, Reply(CHUNKED + CHUNK + b"zz\r\n", trick="raw-open"), timeout=60)
    assert exchange.result.body.startswith(PAGE) and not exchange.abandoned


@given(st.lists(st.binary(min_size=1), max_size=5), st.sampled_from([b"\r\n", b"\n", b" ;x\r\n"]), st.integers(1, 9))
def test_chunks_may_arrive_in_any_pieces(chunks, end, step):
    sent = b"".join(b"%X%s%s\r\n" % (len(chunk), end, chunk) for chunk in chunks) + b"0\r\n\r\n"
    reader = Unchunker()
    assert b"".join(reader.feed(sent[at : at + step]) for at in range(0, len(sent), step)) == b"".join(chunks)
    assert (reader.state, reader.spare) == (ChunkState.ENDED, False)


@given(st.lists(st.sampled_from([b"\r\n", b"\n", b"0", b"3", b";", b"f" * 13]) | st.binary()))
def test_any_bytes_unchunk_to_no_more_than_came(pieces):
    reader = Unchunker()
    assert sum(len(reader.feed(piece)) for piece in pieces) <= sum(map(len, pieces))


async def test_junk_after_the_last_chunk_loses_nothing(web):
    assert (await get(web, Reply(CHUNKED + CHUNK + b"0\r\n\r\njunk", trick="raw"))).result.body == PAGE


FAILURES = {
    "another protocol": (Reply(b"SSH-2.0-OpenSSH_9\r\n", trick="raw"), Reason.BAD_RESPONSE),
    "endless head": (Reply(OK + b"X-A: b\r\n" * 200_000, trick="raw"), Reason.BAD_RESPONSE),
    "nothing": (Reply(trick="raw"), Reason.CONNECTION_FAILED),
    "half a head": (Reply(OK, trick="raw"), Reason.CONNECTION_FAILED),
    "a head and no body": (Reply(OK + b"Content-Length: 9\r\n\r\n", trick="raw"), Reason.CONNECTION_FAILED),
    "reset": (Reply(trick="reset"), Reason.CONNECTION_FAILED),
    "silence": (Reply(trick="silent"), Reason.TIMEOUT),
    "ruined gzip": (Reply(b"\x1f\x8b" + b"\xff" * 50), Reason.BAD_RESPONSE),
}


@pytest.mark.parametrize(("reply", "reason"), FAILURES.values(), ids=FAILURES)
async def test_failures_are_reasons(web, reply, reason):
    assert (await get(web, reply, timeout=0.3 if reason is Reason.TIMEOUT else 5)).result is reason


@pytest.mark.parametrize("trick", ["drip", "endless"])
async def test_a_body_with_no_end_is_cut(web, trick):
    exchange = await get(web, Reply(PAGE, trick=trick), timeout=1 if trick == "drip" else 20)
    assert exchange.result.body.startswith(PAGE) and len(exchange.result.body) <= MAX_BODY_BYTES
    assert exchange.result.truncated and exchange.abandoned


CODED = {
    "gzip": ("gzip", GZIPPED),
    "x-gzip": ("X-GZIP", GZIPPED),
    "undeclared": ("", GZIPPED),
    "twice": ("gzip", gzip.compress(GZIPPED)),
    "two members": ("gzip", gzip.compress(PAGE[:99]) + gzip.compress(PAGE[99:])),
    "trailing junk": ("gzip", GZIPPED + b"<!-- -->"),
    "bad checksum": ("gzip", GZIPPED[:-8] + bytes(8)),
    "no trailer": ("gzip", GZIPPED[:-8]),
    "deflate": ("deflate", zlib.compress(PAGE)),
    "raw deflate": ("deflate", zlib.compress(PAGE)[2:-4]),
    "brotli": ("br", brotli.compress(PAGE)),
    "brotli and junk": ("br", brotli.compress(PAGE) + b"<!-- -->"),
    "stray output first": ("gzip", b"\xef\xbb\xbf\r\n" + GZIPPED),
    "deflate, called gzip": ("gzip", zlib.compress(PAGE)),
    "brotli, called gzip": ("gzip", brotli.compress(PAGE)),
    "zstd": ("zstd", zstandard.compress(PAGE)),
    "zstd, undeclared": ("", zstandard.compress(PAGE)),
    "zstd in two frames": ("zstd", zstandard.compress(PAGE[:99]) + zstandard.compress(PAGE[99:])),
    "zstd and junk": ("zstd", zstandard.compress(PAGE) + b"<!-- -->"),
    "zstd after a skippable frame": ("zstd", b"\x50\x2a\x4d\x18\1\0\0\0x" + zstandard.compress(PAGE)),
    "stacked": ("br, gzip", gzip.compress(brotli.compress(PAGE))),
    **{f"plain, called {name}": (name, PAGE) for name in ("gzip", "deflate", "br", "zstd", "utf-8", "none")},
}


@pytest.mark.parametrize(("coding", "body"), CODED.values(), ids=CODED)
async def test_content_codings(web, coding, body):
    assert (await get(web, Reply(body, headers={"Content-Encoding": coding}))).result.body == PAGE


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("br", lambda x: brotli.compress(x, quality=2)),
        ("zstd", zstandard.compress),
    ],
)
def test_a_bomb_stops_at_the_limit(coding, pack):
    assert codings.decode(pack(PAGE + bytes(5_000_000)), coding, 1_000_000) == (PAGE.ljust(1_000_000, b"\0"), False)
    assert codings.decode(pack(PAGE + bytes(900_000)), coding, 1_000_000) == (PAGE + bytes(900_000), True)


@given(
    st.sampled_from([b"", b"\x1f\x8b", GZIPPED[:40], zstandard.compress(PAGE)[:9]]),
    st.binary(),
    st.sampled_from(["", "br", "deflate, br"]),
)
def test_any_bytes_decode_within_the_limit(start, rest, coding):
    assert len(codings.decode(start + rest, coding, 50)[0]) <= 50


@given(st.lists(st.sampled_from([OK, b"\r\n", b"\n", b" ", b"HTTP/1.1 100\r\n", b"Content-Length:"]) | st.binary()))
def test_any_bytes_are_a_head_or_refused(parts):
    with suppress(BadHead):
        if found := split_head(b"".join(parts), ended=True):
            assert found[0].status >= 200 and b"".join(parts).endswith(found[1])


@pytest.mark.parametrize(
    "name", [name for name in HEADS if len(HEADS[name]) < 200 and not name.endswith(("head", "line"))]
)
def test_a_head_may_arrive_a_byte_at_a_time(name):
    head = HEADS[name]
    assert [n for n in range(1, len(head) + 1) if split_head(head[:n])] == [len(head)]


async def test_a_visit_uses_one_connection(web):
    web.add("a.it", site_of("/a", "/b", "/c", "/d"))
    assert len((await visit(web)).pages) == 5
    assert web.connections == 1


async def test_a_kept_connection_that_the_server_dropped_is_dialled_again(web):
    replies = iter([Reply(trick="reset"), html()])
    web.add("a.it", {"/": lambda asked: next(replies)})
    assert (await visit(web)).final_url == "http://a.it/"


async def test_cookies_last_for_one_visit(web):
    def home(asked):
        return html() if asked.headers.get("cookie") == "seen=1" else redirect("/", Set_Cookie="seen=1; Path=/")

    web.add("a.it", {"/": home})
    for _ in range(2):
        assert (await visit(web)).reason is Reason.READ
    assert [asked.headers.get("cookie") for asked in web.requests if asked.path == "/"] == [None, "seen=1"] * 2


def test_cookies_go_only_where_they_belong():
    jar = Cookies()
    lines = ["a=1", "b=2; Domain=.a.it", "c=3; Domain=it", "d=4; Domain=b.it", "e=5; Path=/x", "f=6; Secure", "g=\x01"]
    for line in [*lines, "h=8", "h=; Max-Age=0"]:
        jar.keep("https://a.it/", line)
    assert jar.header("https://a.it/x/y") == "e=5; a=1; f=6; b=2"
    assert jar.header("http://a.it/xy") == "a=1; b=2"
    assert jar.header("http://www.a.it/") == "b=2"
    assert jar.header("http://b.it/") == ""


@pytest.mark.parametrize("year", [1970, 2021, datetime.now(UTC).year])
def test_a_cookie_that_has_expired_is_deleted(year):
    jar = Cookies()
    jar.keep("http://a.it/", "a=1; Expires=Fri, 01 Jan 2100 00:00:00 GMT")
    assert jar.header("http://a.it/") == "a=1"
    jar.keep("http://a.it/", f"a=deleted; Expires=Thu, 01-Jan-{year} 00:00:00 GMT")
    assert jar.header("http://a.it/") == ""


def test_cookies_are_limited_and_never_cross_a_public_suffix():
    jar = Cookies()
    jar.keep("http://a.mi.it/", "a=1; Domain=mi.it")
    assert jar.header("http://b.mi.it/") == ""
    for number in range(100):
        jar.keep("http://a.it/", f"n{number}=1")
        jar.keep("http://b.it/", f"n{number}={'x' * 3000}") if number < 5 else None
    assert 50 < jar.header("http://a.it/").count("=") <= 60
    assert jar.header("http://b.it/").count("=") <= 2


@given(st.lists(st.sampled_from(["a=", ";", "Expires=", "Max-Age=", "Domain=", "Version=1", "Port="]) | st.text()))
def test_any_cookie_gives_a_header_of_one_line(parts):
    jar = Cookies()
    jar.keep("http://a.it/", "".join(parts))
    assert not set(jar.header("http://a.it/")) & set("\r\n\0")


@pytest.fixture
def authority(tmp_path, monkeypatch):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    tls.strict_context.cache_clear()
    yield trusted
    tls.strict_context.cache_clear()


@pytest.mark.parametrize("state", ["valid", "expired", "wrong-name", "unknown-issuer", "old-tls", "old-ciphers"])
async def test_a_site_is_read_whatever_its_certificate(authority, state):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issuer = trustme.CA() if state == "unknown-issuer" else authority
    end = datetime(2020, 1, 1, tzinfo=UTC) if state == "expired" else None
    issuer.issue_cert("b.it" if state == "wrong-name" else "a.it", not_after=end).configure_cert(context)
    if state == "old-tls":
        context.set_ciphers("ALL:@SECLEVEL=0")
        with warnings.catch_warnings(action="ignore"):
            context.minimum_version = context.maximum_version = ssl.TLSVersion.TLSv1
    if state == "old-ciphers":
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers("ECDHE-ECDSA-AES128-SHA")
    with LocalWeb(tls=context) as web:
        web.add("a.it", {"/": html()}, schemes=("https",))
        site = await visit(web)
    assert (site.final_url, site.certificate, site.pages[0].title) == ("https://a.it/", state, TITLE)


@pytest.mark.parametrize(
    ("trusted", "sends_chain", "state"),
    [(True, True, "valid"), (True, False, "missing-intermediate"), (False, True, "unknown-issuer")],
)
async def test_a_missing_intermediate_is_told_from_an_unknown_issuer(authority, tmp_path, trusted, sends_chain, state):
    intermediate = (authority if trusted else trustme.CA()).create_child_ca()
    issued = intermediate.issue_cert("a.it")
    old = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes())
    where = x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier("http://ca.invalid/ca.der"))
    fields = (old.public_key(), 1, old.not_valid_before_utc.replace(tzinfo=None), datetime(2100, 1, 1, tzinfo=UTC))
    leaf = (
        x509.CertificateBuilder(old.issuer, old.subject, *fields, list(old.extensions))
        .add_extension(x509.AuthorityInformationAccess([where]), critical=False)
        .sign(serialization.load_pem_private_key(intermediate.private_key_pem.bytes(), None), hashes.SHA256())
    )
    chain = leaf.public_bytes(serialization.Encoding.PEM) + intermediate.cert_pem.bytes() * sends_chain
    (tmp_path / "server.pem").write_bytes(issued.private_key_pem.bytes() + chain)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem")
    with LocalWeb(tls=context) as web:
        web.add("a.it", {"/": html()}, schemes=("https",))
        assert (await visit(web)).certificate == state


@given(st.text(st.characters(min_codepoint=32, max_codepoint=255), min_size=20), st.sampled_from(["gzip", "br"]))
def test_a_page_that_only_claims_a_coding_is_left_alone(text, coding):
    body = f"<p>{text}".encode("latin-1")
    assert codings.decode(body, coding, 10_000) == (body, True)


async def test_a_cookie_goes_back_in_the_bytes_that_it_came_in(web):
    again = b"HTTP/1.1 302 X\r\nLocation: /b\r\nSet-Cookie: a=caff\xe8\r\nContent-Length: 0\r\n\r\n"
    web.add("a.it", {"/": Reply(again, trick="raw"), "/b": html()})
    await visit(web)
    assert web.requests[-1].headers["cookie"] == "a=caff\xe8"


async def test_a_header_that_would_break_its_line_is_never_sent(web):
    client = HttpClient(5)
    exchange = await client.get("http://a.it/", web.add("a.it", {"/": html()}).address, web.port, {"X": "a\r\nb: c"})
    assert (exchange.result, exchange.connected, web.connections) == (Reason.BAD_RESPONSE, False, 0)


async def test_a_picture_is_read_only_far_enough_to_see_that_it_is_one(web):
    exchange = await get(web, Reply(b"\x89PNG" + bytes(2_000_000), headers={"Content-Type": "image/png"}))
    assert exchange.result.truncated and exchange.abandoned and len(exchange.result.body) < 1_000_000
