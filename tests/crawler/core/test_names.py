from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.errors import InputError
from crawler.core.names import normalise, registered_domain


@pytest.mark.parametrize(
    ("text", "host"),
    [
        (" Pane.IT. ", "pane.it"),
        ("HTTPS://user:word@WWW.Pane.it:8443/a?b#c", "www.pane.it"),
        ("pane.it/chi-siamo", "pane.it"),
        ("straße.it", "xn--strae-oqa.it"),
        ("CAFFE\u0300。it", "xn--caff-8oa.it"),
        ("XN--CAFF-8OA.it", "xn--caff-8oa.it"),
        ("123.it", "123.it"),
    ],
)
def test_spellings(text, host):
    assert normalise(text) == host


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("pane", "ending"),
        ("a..it", "empty label"),
        ("a b.it", "' '"),
        ("info@pane.it", "'@'"),
        ("-a.it", "hyphen"),
        ("a" * 64 + ".it", "63"),
        ("a." * 130 + "it", "253"),
        ("192.0.2.1", "address"),
        ("xn--a.it", "not allowed"),
        ("☕.it", "not allowed"),
    ],
)
def test_a_bad_name_is_given_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        normalise(text)


@given(st.text() | st.text("aZ9-.ßè/:@ ", max_size=12).map("{}.it".format))
def test_a_name_is_refused_or_settles(text):
    host = "a.it"
    with suppress(InputError):
        host = normalise(text)
    assert host.isascii() and normalise(host) == host


def test_registered_domains():
    hosts = {"www.pane.mi.it": "pane.mi.it", "a.b.pane.it": "pane.it", "mi.it": None, "192.0.2.1": None, "::1": None}
    assert {host: registered_domain(host) for host in hosts} == hosts
