from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.core.urls import resolve
from crawler.parsing.walk import HrefResolver

PIECES = [
    "/",
    "//",
    ".",
    "..",
    "%2e",
    "%2E",
    "%",
    "a",
    "B9",
    "-",
    "~",
    "?",
    "=",
    "&",
    " ",
    "\\",
    ":",
    "é",
    "'",
    "@",
    "\t",
]
STARTS = ["", "/", "http://vino.it", "http://vino.it/", "https://vino.it/", "//altro.it/", "mailto:"]
BASES = ["http://vino.it/", "http://vino.it/a/b.html?x=/y/z", "https://vino.it:8443/a/"]


@settings(max_examples=max(1500, settings().max_examples))
@given(st.sampled_from(BASES), st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES), min_size=1, max_size=6))
def test_the_short_cuts_resolve_as_a_browser_does(base, start, pieces):
    href = start + "".join(pieces)
    assert HrefResolver(base).resolve(href) == resolve(base, href)


@settings(max_examples=max(500, settings().max_examples))
@given(
    st.sampled_from(["vino.it", "Vino.it", "xn--a.it", "0x7f.1", "a..it", "-.it"]), st.lists(st.sampled_from(PIECES))
)
def test_a_url_that_looks_well_spelt_is_so(host, pieces):
    url = f"http://{host}/{''.join(pieces)}"
    assert resolve(url, url) == resolve(url, f" {url}")
