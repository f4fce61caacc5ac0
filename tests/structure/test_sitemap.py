"""Each kind of evidence alone, and the tree as a whole."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.site import UNDER_LABEL, Block, Link, Page, Site, Zone
from crawler.core.status import Reason
from structure.analysis import analyse
from structure.sitemap.tree import MAX_DEPTH, best_tree, level_sizes
from structure.summary import summarise
from support.crawling import TEXT
from support.layouts.scoring import ORIGIN, parents
from support.pages import site


def links(*paths):
    return "<ul>" + "".join(f'<li><a href="{path}">{path}</a></li>' for path in paths) + "</ul>"


def titled(pages):
    return site({path: f"{html}<title>{path}</title><p>{path} {TEXT}</p>" for path, html in pages.items()})


@pytest.mark.parametrize(
    ("evidence", "parent", "child", "child_path"),
    [
        ("breadcrumb", "", '<div class="breadcrumb"><a href="/">Home</a> <a href="/a">A</a></div>', "/b"),
        ("up-link", "", '<link rel="up" href="/a">', "/b"),
        ("folder", "", "", "/a/b"),
        ("pagination", "", "", "/a?page=2"),
        ("name", "", "", "/vini-rossi"),
        ("numbering", "<h1>3 Vini</h1>", "<h1>3.1 Rossi</h1>", "/b"),
        ("title", "<title>Vini</title>", "<title>Rossi | Vini</title>", "/b"),
        ("back-link", "", '<p><a href="/a">Torna ai vini</a></p>', "/b"),
        ("listing", links("/b", "/c", "/d"), "", "/b"),
        ("current-item", "", '<nav><ul><li class="active"><a href="/a">A</a><li><a href="/z">Z</a></ul></nav>', "/b"),
    ],
)
def test_one_kind_of_evidence_places_a_page(evidence, parent, child, child_path):
    path = "/vini" if evidence == "name" else "/a"
    analysis = analyse(titled({"/": links(path, "/z"), path: parent, "/z": "", child_path: child}))
    (entry,) = [
        entry for entry in analysis["sitemap"]["children"][0]["children"] if entry["url"] == ORIGIN + child_path
    ]
    assert evidence in entry["evidence"]


def test_a_folder_with_no_page_is_led_by_its_namesake():
    found = parents(analyse(titled({"/": links("/vini/vini.html"), "/vini/vini.html": "", "/vini/rosso.html": ""})))
    assert found["/vini/rosso.html"] == "/vini/vini.html"


def test_next_and_previous_do_not_lead_down():
    pages = {"/": links("/p0", "/z")}
    pages |= {f"/p{n}": f'<ul><li><a href="/p{n + 1}">Next</a><li><a href="/">Home</a></ul>' for n in range(4)}
    assert set(parents(analyse(titled(pages))).values()) == {"/"}


def test_back_beside_forward_is_the_page_before():
    pager = '<p><a href="/a">Indietro</a></p><p><a href="/c">Avanti</a></p>'
    assert parents(analyse(titled({"/": links("/a", "/b", "/c"), "/a": "", "/b": pager})))["/b"] == "/"


def test_a_post_stands_under_the_category_that_it_names():
    pages = {"/": "<p>Ciao</p>", "/post": '<p>In <a href="/category/miele/">Miele</a></p>'}
    assert parents(analyse(titled(pages))) == {"/post": "/category/miele/", "/category/miele/": "/"}


def test_pages_that_only_sitemap_xml_names_are_placed():
    home = titled({"/": links("/vini/")}).pages
    found = analyse(Site("example.it", Reason.READ, home, sitemap_urls=(f"{ORIGIN}/vini/rosso",)))
    assert parents(found)["/vini/rosso"] == "/vini/"


def test_a_later_page_speaks_for_a_first_that_was_not_read():
    found = parents(analyse(titled({"/": links("/news", "/news?page=2"), "/news?page=2": links("/a", "/b", "/c")})))
    assert found["/a"] == found["/news?page=2"] == "/news"


def test_a_chain_deeper_than_the_limit_is_flattened():
    paths = ["/", *(f"/passo-{'x' * n}" for n in range(1, 30))]
    chain = titled({path: links(*paths[at + 1 : at + 2], f"/foglia{'y' * at}") for at, path in enumerate(paths)})
    assert summarise(chain)["depth"] <= analyse(chain)["depth"] == MAX_DEPTH


def is_tree(tree):
    return sum(level_sizes(tree)) == len(tree)


@given(st.lists(st.dictionaries(st.integers(0, 5), st.integers(-9, 9)), min_size=6, max_size=6))
def test_the_tree_is_the_best_of_all_trees(drawn):
    scores = [{to: score for to, score in {0: -5, **row}.items() if to != page} for page, row in enumerate(drawn)]

    def total(tree):
        return sum(scores[child][parent] for child, parent in tree.items())

    every = (dict(enumerate(choice, 1)) for choice in product(*scores[1:]))
    found = best_tree(scores)
    assert is_tree(found) and len(found) == 5 and total(found) == max(map(total, filter(is_tree, every)))


def test_confidence_follows_the_evidence():
    trail = '<div class="breadcrumb"><a href="/">Home</a> <a href="/a">A</a></div>'
    pages = {"/": links("/a", "/z"), "/a": links("/x", "/y"), "/z": links("/x", "/w"), "/x": "", "/t": trail}
    sections = analyse(titled(pages))["sitemap"]["children"]
    confidence = {
        entry["url"]: entry["confidence"] for section in sections for entry in (section, *section["children"])
    }
    assert confidence[f"{ORIGIN}/t"] > 0.95 and 0 < confidence[f"{ORIGIN}/x"] < 0.6


def test_a_category_keeps_products_that_also_list_each_other():
    frame, products = f"<nav>{links('/negozio', '/a', '/z')}</nav>", [f"/prodotto/{name}" for name in "abcdefgh"]
    pages = dict.fromkeys(["/", "/a", "/z"], frame) | {"/negozio": f"{frame}<main>{links(*products)}</main>"}
    expected = {}
    for category, held in (("/categoria-prodotto/rossi", products[:4]), ("/categoria-prodotto/bianchi", products[4:])):
        pages[category] = f"{frame}<main>{links(*held)}</main>"
        for path in held:
            related = links(*(other for other in held if other != path))
            pages[path] = f'{frame}<main><p><a rel="tag" href="{category}">Categoria</a></p>{related}</main>'
            expected[path] = category
    assert parents(analyse(titled(pages))).items() >= expected.items()


PATHS = [
    "/",
    "/a",
    "/a/",
    "/a.html",
    "/a/b",
    "/a/b/c",
    "/a?page=2",
    "/en/",
    "/en/a",
    "/tag/x",
    "/category/x/",
    "/2020/01/",
]
URLS = st.sampled_from([ORIGIN + path for path in PATHS] + ["http://b.example.it/", "http://other.it/"])
TEXTS = st.sampled_from(["", "A", "2", "Next", "Torna su", "Tutti", "1.1 A", "di Anna Verdi, 3 maggio 2020", "x " * 60])
ZONES = st.sampled_from(Zone)


@st.composite
def pages(draw):
    blocks = draw(st.lists(st.builds(Block, TEXTS, ZONES, st.integers(0, 3), st.integers(0, 2)), max_size=4))
    made = [
        Link(
            *draw(st.tuples(URLS, TEXTS, ZONES, st.integers(0, 2), st.integers(-1, 1))),
            under=draw(st.integers(UNDER_LABEL, at - 1)),
            rel=draw(st.sampled_from(["", "", "", "next", "prev", "up", "category tag"])),
            fragment=draw(st.sampled_from(["", "", "#"])),
            current=draw(st.booleans()),
            block=draw(st.integers(-1, len(blocks))),
        )
        for at in range(draw(st.integers(0, 8)))
    ]
    return Page(
        draw(URLS),
        draw(TEXTS),
        blocks=tuple(blocks),
        links=tuple(made),
        paths=("", "/ul.a/li/a", "/div/h2/a"),
        canonical=draw(st.none() | URLS),
        alternates=draw(st.dictionaries(st.just("en"), URLS)),
    )


def urls_in(entry):
    return [entry["url"], *(url for child in entry["children"] for url in urls_in(child))]


@given(st.lists(pages(), min_size=1, max_size=7, unique_by=lambda page: page.url))
def test_any_site_gives_a_tree_with_each_page_once(read):
    any_site = Site("example.it", Reason.READ, tuple(read))
    for result in (analyse(any_site), summarise(any_site)):
        placed = result["coverage"]["pages_seen"] - result["coverage"].get("pages_unplaced", 0)
        urls = urls_in(result["sitemap"])
        assert urls[0] == read[0].url and len(set(urls)) == len(urls) == placed


POSTS = [f"/un-articolo-dal-titolo-assai-lungo-{name}" for name in "abcd"]


@pytest.mark.parametrize("later", ["/news2.html", "/news/index-4.html", "/news4f2a.html", "/news%3Fpage=1.html"])
@pytest.mark.parametrize("anchor", ["2", "»", "Articoli precedenti"])
def test_a_later_page_may_only_add_a_suffix(later, anchor):
    first = "/news/" if "index" in later else "/news.html"
    pages = {"/": links(first, "/z"), first: f'<p><a href="{later}">{anchor}</a></p>', later: links(*POSTS)}
    found = parents(analyse(titled(pages)))
    assert {found[post] for post in POSTS} == {first}


def test_a_suffix_alone_makes_no_later_page():
    pages = {"/": links("/sala.html", "/sala2.html"), "/sala.html": links("/sala2.html"), "/sala2.html": links(*POSTS)}
    assert parents(analyse(titled(pages)))[POSTS[0]] == "/sala2.html"


def test_the_latest_posts_are_no_main_menu():
    frame = f"<nav>{links('/a', '/blog', '/z')}</nav><div><nav>{links(*POSTS[:3])}</nav></div>"
    pages = dict.fromkeys(["/", "/a", "/z", *POSTS], frame) | {"/blog": f"{frame}<main>{links(*POSTS)}</main>"}
    found = parents(analyse(titled(pages)))
    assert {found[post] for post in POSTS} == {"/blog"}


def test_a_category_divides_the_section_that_lists_everything():
    menu = '<nav><ul><li class="{}"><a href="/all">All</a><li><a href="/a">A</a><li><a href="/z">Z</a></ul></nav>'
    post = menu.format("active") + "".join(f'<div class="part-{name}"><p>{name}</p></div>' for name in "abcdef")
    post += '<p><a href="/category/miele/">Miele</a></p>'
    pages = dict.fromkeys(["/", "/a", "/z"], menu.format("")) | dict.fromkeys(POSTS, post)
    pages["/all"] = f"{menu.format('')}<main>{links(*POSTS)}</main>"
    pages["/category/miele/"] = f"{menu.format('')}<main>{links(*POSTS[:3])}</main>"
    assert parents(analyse(titled(pages)))[POSTS[0]] == "/category/miele/"


def test_a_menu_captioned_as_its_first_entry_stands_under_it():
    menu = f"<nav>{links('/a', '/z')}<p>/vini</p>{links('/vini', '/rossi', '/bianchi')}</nav>"
    found = parents(analyse(titled(dict.fromkeys(["/", "/a", "/z", "/vini"], menu))))
    assert found == {"/a": "/", "/z": "/", "/vini": "/", "/rossi": "/vini", "/bianchi": "/vini"}
