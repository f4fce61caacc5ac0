import gc
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler.core.site import UNDER_LABEL
from crawler.core.text import fold
from crawler.parsing.walk import HrefResolver, PhraseFilter, Walk, digit_groups, is_utf8, vocabulary
from support.pages import page
from support.soup import soup

SEEDS = st.integers(0, 1 << 32)
SHOW_NO_TEXT = vocabulary.TAGS["skipped"].split()


def walk(html):
    return Walk(LexborHTMLParser(html), HrefResolver("http://a.it/x/"))


def visible_text(node):
    if node.is_text_node:
        return node.text_content
    return "" if node.tag in SHOW_NO_TEXT else "".join(map(visible_text, node.iter(include_text=True)))


@given(SEEDS)
def test_no_visible_character_is_lost_or_added(seed):
    html = soup(seed).removeprefix("<div>" * (vocabulary.MAX_DEPTH - 3))[:20_000]
    tree, found = LexborHTMLParser(html), walk(html)
    expected = "".join(visible_text(tree.body).split()) if tree.body else ""
    assert "".join(block.text for block in found.blocks).replace(" ", "") == expected
    assert all(block.text.split() == block.text.split(" ") for block in found.blocks)
    assert found.words == sum(len(block.text.split()) for block in found.blocks)


@given(SEEDS, st.lists(st.tuples(SEEDS, st.binary(max_size=4)), max_size=8))
def test_every_index_of_a_damaged_page_points_at_something(seed, damage):
    html = bytearray(soup(seed).encode())
    for place, junk in damage:
        html[place % (len(html) + 1) : place % (len(html) + 1) + 2] = junk
    for found in (walk(bytes(html)), page(bytes(html))):  # The first is given invalid UTF-8 as it is.
        assert all(0 <= one.path < max(1, len(found.paths)) for one in (*found.blocks, *found.links, *found.marks))
        assert all(UNDER_LABEL <= link.under < number for number, link in enumerate(found.links))
        assert all(link.block <= len(found.blocks) for link in found.links)
        assert all(len(link.anchor) <= vocabulary.MAX_LABEL for link in found.links)


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="<&\0") | st.sampled_from(" \xa0\u2009\n")))
def test_white_space_is_what_python_takes_for_it(text):
    assert walk(f"<p>a{text}").blocks[0].text == " ".join(f"a{text}".split())


@pytest.mark.parametrize(
    ("html", "measure", "limit"),
    [
        pytest.param("<a href=/>a</a>" * 4000, lambda found: len(found.links), vocabulary.MAX_LINKS, id="links"),
        pytest.param("<p>a" * 6000, lambda found: len(found.blocks), vocabulary.MAX_BLOCKS, id="blocks"),
        pytest.param("é" * 300_000, lambda found: len(found.blocks[0].text), vocabulary.MAX_CHARACTERS, id="text"),
        pytest.param("<i>a</i>" * 70_000, lambda found: len(found.blocks[0].text), vocabulary.MAX_ELEMENTS, id="tags"),
        pytest.param("<time>1</time>" * 99, lambda found: len(found.marks), vocabulary.MAX_MARKS, id="marks"),
        pytest.param("<meta>" * 999, lambda found: len(found.index.all("meta")), vocabulary.MAX_TAGS, id="index"),
    ],
)
def test_limits(html, measure, limit):
    assert measure(walk(html)) == limit


def test_a_very_deep_page_gives_its_text():
    assert [block.text for block in walk("<span>" * 50_000 + "deep<script>no</script>").blocks] == ["deep"]


def test_an_indexed_element_keeps_its_document():
    title = walk("<title>Cantina</title>").index.all("title")[0]
    gc.collect()
    walk("<title>Another</title>")
    assert (title.text(), title.parent.tag) == ("Cantina", "head")


PHRASES = st.lists(st.text("abcèÈéœßñ1ди", min_size=1, max_size=3), min_size=1, max_size=3).map(" ".join)


@given(st.lists(PHRASES, min_size=1, max_size=3), st.text(), st.sampled_from([str, str.upper, fold]), st.text())
def test_the_phrase_filter_misses_no_phrase(phrases, before, spelt, after):
    assert PhraseFilter(phrases).may_match(f"{before} «{spelt(phrases[0]).replace(' ', ', ')}» {after}")


def test_the_phrase_filter_passes_over_other_words():
    phrases = PhraseFilter(["no deposit", "casinò", ""])
    assert phrases.may_match("CASI\u00adNO") and not phrases.may_match("No, a deposit for casinos")


@given(st.text("12 .aé€😀\n"), st.integers(1, 5))
def test_digit_groups(text, least):
    expected = re.finditer(rf"[0-9](?:[^0-9]{{0,3}}[0-9]){{{least - 1},}}", text)
    assert digit_groups(text, least) == [group.span() for group in expected]


@given(st.lists(st.sampled_from([b"abcdefghi", "è€😀".encode(), b"\xc3", b"\xed\xa0\x80"]) | st.binary(max_size=2)))
def test_utf_8_is_told_as_python_tells_it(pieces):
    data = b"".join(pieces)
    assert is_utf8(data) == (data.decode(errors="replace").encode() == data)
