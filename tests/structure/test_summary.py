"""A night's summary, and what each page says of itself."""

import json

import pytest

from crawler.core.errors import InputError
from structure.analysis import analyse
from structure.crawling.sampler import Sampler
from structure.summary import summarise
from structure.words import SHIPPED, read_words
from support.layouts import cms, endless
from support.layouts.scoring import ORIGIN, crawl
from support.pages import site


def entries(entry):
    return [entry, *(below for child in entry["children"] for below in entries(child))]


def test_ten_pages_claim_no_more_than_they_show():
    made = cms.wordpress()
    night = crawl(made.pages.get, Sampler(), 10)
    summary = summarise(night)
    shown = entries(summary["sitemap"])
    assert {entry["url"] for entry in shown if "read" not in entry} == {page.url for page in night.pages}
    assert summary["coverage"]["pages_read"] == sum(row["pages"] for row in summary["templates"]) == 10
    assert summary["coverage"]["pages_seen"] > 10 and not summary["coverage"]["complete"]
    labels = {entry["url"]: entry["title"] for entry in shown}
    assert all(labels[ORIGIN + item.url] == item.title for item in made.of("page"))
    assert summary == summarise(night)


def test_a_huge_site_fits_in_a_few_kilobytes():
    summary = summarise(crawl(endless.many_links, Sampler(), 10))
    assert len(json.dumps(summary)) < 7000 and summary["coverage"]["more_seen"] and summary["sitemap"]["more"] > 0


def test_long_addresses_do_not_swell_it():
    paths = [f"/{number}/{'x' * 1500}" for number in range(9)]
    home = "".join(f'<a href="{path}">{"è" * 300}</a>' for path in paths)
    assert len(json.dumps(summarise(site({"/": home, **{path: path for path in paths}})), ensure_ascii=False)) < 7000


def test_labels_name_one_page_and_spellings_are_one_page():
    pictures = "".join(f'<a href="/{name}.html"><img alt="Foto"></a>' for name in ("rosso", "bianco", "rosato"))
    summary = summarise(site({"/": f'{pictures}<a href="/storia.html">x</a>', "/storia": "<title>Storia</title>"}))
    assert sorted(entry["title"] for entry in summary["sitemap"]["children"]) == ["Storia", "bianco", "rosato", "rosso"]


def test_link_types_and_meanings():
    targets = ["#top", "/", "/a/b/c/", "/a/b/d.html", "/e/", "http://shop.example.it/", "http://other.it/"]
    html = "".join(f'<p><a href="{target}">Vedi</a></p>' for target in targets) + '<a rel="next" href="y.html">Poi</a>'
    page = analyse(site({"/": "Casa", "/a/b/": html}))["pages"][f"{ORIGIN}/a/b/"]
    assert page["link_types"] == {
        **dict.fromkeys(["internal", "up", "down", "transversal", "cross-site", "out"], 1),
        "horizontal": 2,
    }
    assert page["link_relations"] == {"composition": 4, "sequence": 1, "reference": 2}


def test_outline_counts_nesting_and_not_heading_levels():
    html = "<nav><h2>Menu</h2></nav><h1>A</h1><p>1</p><h4>B</h4><p>2</p><p>3</p><h2>C</h2>"
    outline = analyse(site({"/": html}))["pages"][f"{ORIGIN}/"]["outline"]
    assert (outline["sections"], outline["paragraphs"], outline["depth"]) == (3, 3, 2)
    assert [(part["heading"], part["paragraphs"]) for part in outline["headings"][0]["children"]] == [
        ("B", 2),
        ("C", 0),
    ]


def test_a_mistyped_word_list_is_named(tmp_path):
    path = tmp_path / "words.toml"
    path.write_text(SHIPPED.read_text(encoding="utf-8").replace("\nback =", "\nbak ="), encoding="utf-8")
    with pytest.raises(InputError, match=r"words\.toml.*bak"):
        read_words(path)
