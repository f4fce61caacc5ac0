import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.parsing.decoding import header_text, to_utf8

ITALIAN = "Cantina Però – vini di qualità, già dal 1950: l’uva è nostra, 12 € a bottiglia"
RUSSIAN = "Наша винодельня производит красные и белые вина из собственного винограда уже много лет"
POLISH = "Nasza piekarnia piecze świeży chleb, bułki i pączki. Zapraszamy również do sklepu w Łodzi, życzymy smacznego"
JAPANESE = "私たちの蔵では、昔ながらの方法で日本酒を造っています。ぜひお越しください。"


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (ITALIAN, "utf-8", "", ""),
        (ITALIAN, "utf-8", "iso-8859-1", "windows-1252"),
        (ITALIAN, "utf-8", "", "utf-16"),
        (ITALIAN, "utf-8-sig", "koi8-r", ""),
        (ITALIAN, "cp1252", "", ""),
        (ITALIAN, "cp1252", "ISO-8859-1", ""),
        (ITALIAN, "cp1252", "utf-8", "utf-8"),
        (ITALIAN, "cp1252", "us-ascii", ""),
        (ITALIAN, "cp1252", "base64", "no-such-thing"),
        (ITALIAN, "cp1252", "", "x-user-defined"),
        (ITALIAN, "cp1252", "shift_jis", ""),
        (ITALIAN, "cp1252", "windows-1251", "iso-8859-1"),
        (ITALIAN, "cp1252", "iso-8859-15", ""),
        (ITALIAN, "utf-16", "utf-8", ""),
        (ITALIAN, "utf-16-le", "", ""),
        (ITALIAN, "utf-16-be", "utf-16", ""),
        (ITALIAN, "utf-32", "", ""),
        ("Perché sì, 12 €", "iso8859-15", '"ISO-8859-15"', ""),
        ("Caffè", "cp1252", "", ""),
        ("Qualità", "mac-roman", "", "macintosh"),
        ("Вина", "koi8-r", "koi8-r", "windows-1251"),
        (RUSSIAN, "cp1251", "", ""),
        (RUSSIAN, "cp1251", "iso-8859-1", ""),
        (RUSSIAN, "koi8-r", "utf-8", ""),
        (POLISH, "iso8859-2", "iso-8859-1", "iso-8859-2"),
        (POLISH, "cp1250", "", ""),
        (JAPANESE + "①", "cp932", "", "Shift_JIS"),
        (JAPANESE, "euc-jp", "", ""),
        (JAPANESE, "iso2022_jp", "iso-2022-jp", ""),
    ],
)
def test_text_survives_any_declaration(text, encoding, header, meta):
    html = f'<html><head><meta charset="{meta}"></head><p>{text}</p>'
    assert to_utf8(html.encode(encoding), f"text/html; charset={header}").decode() == html


@pytest.mark.parametrize(
    "start",
    [
        '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; CHARSET=koi8-r">',
        '<!-- <meta charset="windows-1251"> --><meta charset=koi8-r>',
        '<?xml version="1.0" encoding="koi8-r"?>',
        f"<style>{' ' * 5000}</style><meta charset='koi8-r'>",
    ],
)
def test_declarations_are_found_where_browsers_find_them(start):
    assert to_utf8(f"{start}Да".encode("koi8-r")).decode().endswith("Да")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_character_cut_in_half_is_dropped(encoding):
    assert to_utf8("<p>Però è".encode(encoding)[:-1]).decode() == "<p>Però "


def test_an_old_footer_pasted_into_a_utf8_page():
    assert to_utf8("Però, qualità ".encode() + b"\xa9 1999").decode() == "Però, qualità © 1999"


def test_nuls_are_dropped():
    assert to_utf8(b"\0" * 600 + b"<p>vi\0no</p>") == b"<p>vino</p>"


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_header_text(encoding):
    assert header_text("0;url=/caffè/".encode(encoding).decode("latin-1")) == "0;url=/caffè/"


@given(
    st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE, b"<\0a\0", b"\x1b$B"]),
    st.binary(max_size=200),
    st.sampled_from(["", "utf-8", "gbk", "big5", "iso-2022-jp", "euc-kr", "tis-620", "iso-8859-8-i", "x-mac-cyrillic"]),
)
def test_any_bytes_give_valid_utf8_without_nul(start, rest, label):
    assert "\0" not in to_utf8(start + rest, f"text/html; charset={label}").decode()


def test_xhtml_closes_its_empty_elements():
    assert to_utf8(b'<script src="a.js"/><br/>', "application/xhtml+xml") == b'<script src="a.js"></script><br/>'


def test_a_charset_that_a_description_speaks_of_is_no_declaration():
    html = "<meta name=description content='Usa charset=iso-8859-2'><meta charset=latin1><p>Caffè e tè"
    assert to_utf8(html.encode("latin-1")).decode() == html
