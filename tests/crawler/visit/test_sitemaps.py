from html import escape

from hypothesis import given
from hypothesis import strategies as st

from crawler.core.web import Response
from crawler.visit.sitemaps import listed_urls

PIECES = [b"<loc>", b"</loc>", b"<![CDATA[", b"]]>", b"http://", b"a.it", b"/", b"&#", b"&#xD800;", b"\n", b"[", b"@"]


def listed(body):
    return listed_urls(Response("http://a.it/sitemap.xml", 200, (), body), 5)


@given(st.lists(st.from_regex(r"http://a\.it/[a-z]{1,5}\?a=1&[a-z]{1,5}=2", fullmatch=True), max_size=7))
def test_urls_come_back_as_written(urls):
    entries = "".join(f"<url><loc>\n {escape(url)} </loc><image:loc>/a</image:loc></url>" for url in urls)
    assert listed(f"<urlset>{entries}</urlset>".encode()) == listed("\r\n".join(urls).encode()) == urls[:5]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=8)))
def test_any_bytes_list_only_web_urls(pieces):
    assert all(url.startswith(("http://", "https://")) and url.isascii() for url in listed(b"".join(pieces)))
