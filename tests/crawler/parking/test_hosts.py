import subprocess
import sys

import pytest

from crawler.core.errors import InputError
from crawler.core.status import Reason
from crawler.core.web import Response
from crawler.parking.hosts import HostSignals
from crawler.parking.phrases import Phrases
from crawler.parsing.page import PageReader
from support.pages import page

THIN = "<p>" + "Lolo mimi nunu papa. " * 8


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://www.sedo.com:8443/search/details/?domain=x.it", Reason.FOR_SALE),
        ("http://ww1.sedoparking.com", Reason.PLACEHOLDER),
        ("https://godaddy.com/forsale/x.it", Reason.FOR_SALE),
        ("http://example.it/cgi-sys/suspendedpage.cgi", Reason.SUSPENDED),
        ("https://godaddy.com/", None),
        ("https://jordan.com/", None),
        ("https://sedo.com@example.it/?from=sedo.com", None),
    ],
)
def test_by_target(url, reason):
    assert HostSignals().by_target(url) is reason


def test_hosting_settles_a_thin_page():
    signals = HostSignals()
    assert signals.by_hosting(page(THIN), ["NS1.SedoParking.com."], []) is Reason.PLACEHOLDER
    assert signals.by_hosting(page(THIN), [], ["2001:db8::1", "185.53.177.9"]) is Reason.PLACEHOLDER
    assert signals.by_hosting(page(THIN), ["dns.technorail.com", "ns.jordan.com"], ["192.0.2.1"]) is None


@pytest.mark.parametrize(
    "html",
    [THIN * 5, f"{THIN}<a href=/a>a</a> <a href=/b>b</a>", f"{THIN} Via Roma 1, 53100 Siena", "<h1>404 Not Found"],
)
def test_hosting_alone_is_no_verdict(html):
    assert HostSignals().by_hosting(page(html), ["ns1.sedoparking.com"], ["185.53.177.9"]) is None


def own_file(folder, name, text, encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding, newline="\r\n")
    return folder


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_analyst_adds_a_phrase(tmp_path, encoding):
    response = Response("http://example.it/", 200, body=f"{THIN}<p>Zuzù de nos vendù".encode())
    own = own_file(tmp_path, "parking/phrases/own.txt", "# Ours\n[for-sale]\n! (zuzù|zaza) * vendù\n", encoding)
    assert PageReader().read(response).not_a_site is None
    assert PageReader(own).read(response).not_a_site is Reason.FOR_SALE


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("parking/phrases/own.txt", "\nno section"),
        ("parking/phrases/own.txt", "\n[for-rent]"),
        *[("parking/phrases/own.txt", f"[blank]\n{line}") for line in ("(a|b", "a|b", "* a", "(a|) b", "!", "ab~")],
        ("parking/targets.txt", "[for-sale]\ntwo words"),
        ("parking/hosting.txt", "[for-sale]\n10.0.0.0/99"),
    ],
)
def test_a_faulty_line_is_named(tmp_path, name, text):
    with pytest.raises(InputError, match=rf"{name}, line 2: "):
        PageReader(own_file(tmp_path, name, text))


@pytest.mark.parametrize(
    ("clause", "found"),
    [("ZUZU xy.it vendu", True), ("zuzu a b c d e www.xy.it vendu", True), ("zuzu a b c d e f xy.it vendu", False)],
)
def test_a_gap_spans_five_words(tmp_path, clause, found):
    phrases = Phrases(own_file(tmp_path, "parking/phrases/own.txt", "[blank]\nzuzu * @ vendu"))
    assert any(match.signal.reason is Reason.BLANK for match in phrases.find(clause)) is found


def test_the_socket_process_needs_no_parser():
    code = "import sys, crawler.parking.hosts, crawler.facts.merge; sys.exit('selectolax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
