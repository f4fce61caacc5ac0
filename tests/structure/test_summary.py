"""A night's summary, and what each page says of itself."""

import json

import pytest
from msgspec.structs import replace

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
    assert {entry["url"] for entry in shown if "read" not in entry} <= {page.url for page in night.pages}
    assert summary["coverage"]["pages_read"] == 10 and all(row["pages"] > 1 for row in summary["templates"])
    edges = [(entry["url"], child["url"]) for entry in shown for child in entry["children"]]
    judged = [
        ORIGIN + made.parents[path] == parent
        for parent, child in edges
        if (path := child.removeprefix(ORIGIN)) in made.parents
    ]
    assert len(judged) >= 10 and all(judged)
    assert summary["coverage"]["pages_seen"] > 10 and not summary["coverage"]["complete"]
    labels = {entry["url"]: entry["title"] for entry in shown}
    assert all(labels[ORIGIN + item.url] == item.title for item in made.of("page"))
    assert summary == summarise(night)


def test_a_huge_site_fits_in_a_few_kilobytes():
    summary = summarise(crawl(endless.many_links, Sampler(), 10))
    assert len(json.dumps(summary)) < 7000 and summary["coverage"]["more_seen"]
    summary = summarise(site({"/": menu(*(f"/{'sezione' * 9}{number}x" for number in range(50)))}))
    assert len(json.dumps(summary)) < 7000
    assert len(summary["sitemap"]["children"]) + summary["sitemap"]["more"] == 50


def test_long_addresses_do_not_swell_it():
    paths = [f"/{number}/{'x' * 1500}" for number in range(9)]
    home = "".join(f'<a href="{path}">{"è" * 300}</a>' for path in paths)
    assert len(json.dumps(summarise(site({"/": home, **{path: path for path in paths}})), ensure_ascii=False)) < 7000


def test_labels_name_one_page_and_spellings_are_one_page():
    pictures = "".join(f'<a href="/{name}.html"><img alt="Foto"></a>' for name in ("rosso", "bianco", "rosato"))
    summary = summarise(site({"/": f'{pictures}<a href="/storia.html">x</a>', "/storia": "<title>Storia</title>"}))
    assert sorted(entry["title"] for entry in summary["sitemap"]["children"]) == ["Storia", "bianco", "rosato", "rosso"]


def menu(*paths):
    return "<nav><ul>" + "".join(f'<li><a href="{path}">{path}</a></li>' for path in paths) + "</ul></nav>"


def listed(paths):
    return "<main>" + "".join(f'<div><h2><a href="{path}">{path}</a></h2></div>' for path in paths) + "</main>"


def edges_of(summary):
    pairs = ((child["url"], entry["url"]) for entry in entries(summary["sitemap"]) for child in entry["children"])
    return {child.removeprefix(ORIGIN): parent.removeprefix(ORIGIN) for child, parent in pairs}


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/cdn-cgi/l/email-protection#a1b2">',
        '<a href="/wp-login.php">',
        '<a href="/storia/feed/">',
        '<a href="/?add-to-cart=12">',
        '<a href="/esci" rel="nofollow">',
        '<a href="/storia?ordine=data">',
    ],
)
def test_what_is_no_page_is_not_listed(link):
    assert edges_of(summarise(site({"/": f"{menu('/storia', '/vini')}<p>{link}Qui</a></p>"}))).keys() == {
        "/storia",
        "/vini",
    }


def test_a_page_of_the_main_menu_stays_at_the_top_though_another_lists_it():
    frame = menu("/chi-siamo", "/servizi", "/contatti")
    pages = dict.fromkeys(["/", "/servizi", "/contatti"], frame)
    pages["/chi-siamo"] = frame + listed(["/servizi", "/contatti"])
    assert edges_of(summarise(site(pages))) == dict.fromkeys(["/chi-siamo", "/servizi", "/contatti"], "/")


def test_a_page_whose_section_was_not_seen_is_counted_and_not_placed():
    teasers = [f"/progetti/2/documenti/{name}" for name in "abcdefgh"]
    summary = summarise(site({"/": menu("/storia", "/vini", "/contatti") + listed(teasers)}))
    assert edges_of(summary).keys() == {"/storia", "/vini", "/contatti"}
    assert (summary["coverage"]["pages_unplaced"], summary["depth"]) == (8, 1)


@pytest.mark.parametrize(
    "trail",
    [
        '<div class="breadcrumb"><a href="/">Home</a> <a href="/vini">Vini</a> <a href="/rossi">Rossi</a></div>',
        '<script type="application/ld+json">{"@type": "BreadcrumbList", "itemListElement": '
        '[{"position": 1, "item": "/vini"}, {"position": 2, "item": "/rossi"}]}</script>',
    ],
)
def test_a_breadcrumb_is_used_however_many_links_come_first(trail):
    found = edges_of(summarise(site({"/": listed([f"/p{n}x" for n in range(90)]), "/chianti": trail + "Chianti"})))
    assert (found["/chianti"], found["/rossi"], found["/vini"]) == ("/rossi", "/vini", "/")


def test_sitemap_xml_fills_in_a_site_without_links():
    urls = tuple(ORIGIN + path for path in ("/vini/", "/vini/rosso", "/storia"))
    summary = summarise(replace(site({"/": "Benvenuti"}), sitemap_urls=urls))
    assert edges_of(summary) == {"/vini/": "/", "/vini/rosso": "/vini/", "/storia": "/"}


SECTIONS = menu("/chi-siamo", "/servizi", "/lavori", "/dove", "/storia", "/contatti")
HEADLINES = [f"/la-vendemmia-di-quest-anno-{name}" for name in "abcdefgh"]


@pytest.mark.parametrize(
    ("home", "kind"),
    [
        (menu("#storia", "#vini") + '<a href="/privacy-policy">Privacy</a> <a href="/en/">English</a>', "one-page"),
        (SECTIONS, "brochure"),
        (SECTIONS + listed(HEADLINES[:3]), "brochure"),
        (menu(*(f"/index.php?page={number}" for number in range(1, 9))), "brochure"),
        (SECTIONS + listed(HEADLINES), "blog"),
        (SECTIONS + listed([f"/2024/05/{name}/" for name in "abcdef"]), "blog"),
        (SECTIONS + listed([f"/prodotto{path}" for path in HEADLINES]), "shop"),
        (menu(*(f"/ufficio{number}x" for number in range(80))), "portal"),
    ],
)
def test_kinds_of_site(home, kind):
    assert summarise(site({"/": home}))["kind"] == kind


def test_a_page_that_scripts_draw_is_not_taken_for_the_whole_site():
    drawn = site({"/": "Caricamento"})
    assert summarise(replace(drawn, pages=(replace(drawn.pages[0], is_shell=True),)))["kind"] is None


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
