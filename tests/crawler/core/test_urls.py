"""Which URLs are the same page, and which are no page."""

import re
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.urls import is_file, resolve, url_key


@pytest.mark.parametrize(
    "spelling",
    [
        "https://www.a.it/v/",
        "http://a.it/v/index.jsp",
        "http://a.it/v/Default.aspx",
        "http://a.it/v/index.jsp;jsessionid=0A1B",
        "http://a.it/v?utm_id=x&fbclid=y",
        "http://a.it/v?PHPSESSID=1",
        "http://a.it/v?sid=0123456789abcdef0123",
        "http://a.it/v#top",
    ],
)
def test_spellings_of_one_page_share_a_key(spelling):
    assert url_key(spelling) == url_key("http://a.it/v") == ("a.it", "/v", "")


@pytest.mark.parametrize("name", ["ref", "sid", "s", "order", "session", "print"])
def test_parameters_that_may_choose_the_page_are_kept(name):
    assert str(url_key(f"http://a.it/v?{name}=101")) == f"a.it/v?{name}=101"


def test_the_order_of_parameters_does_not_count():
    assert url_key("http://a.it/?b=2&a=1") == url_key("http://a.it/index.php?a=1&b=2")


@pytest.mark.parametrize("target", ["/a.PDF", "/a.jpg?w=3", "/get.php?f=a.pdf", "/feed.xml", "/a.woff2", "/a.pdf;v=1"])
def test_files(target):
    assert is_file(target) and is_file(f"http://a.it{target}")


@pytest.mark.parametrize("url", ["http://a.md", "http://a.zip/", "http://a.it/three.js/", "/pdf", "/?page=about.txt"])
def test_pages(url):
    assert not is_file(url)


@given(
    st.sampled_from(["http://a.it", "https://xn--a.it", "http://b.xn--caff-8oa.it", "http://a.it:80", "http://A.it"]),
    st.lists(st.sampled_from([*"//?@:.&=+,'^| a", "..", "%2e", "%", "è"])),
)
def test_a_url_that_needs_no_parsing_is_resolved_as_the_parser_would(origin, parts):
    url = f"{origin}/{''.join(parts)}"
    with patch("crawler.core.urls._NORMALISED", re.compile("(?!)")):
        parsed = resolve(url, url)
    assert resolve(url, url) == parsed
