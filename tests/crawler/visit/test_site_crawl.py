"""How a visit spends its pages."""

import gc
import gzip

import pytest

from crawler.core.errors import InputError
from crawler.core.status import Reason
from crawler.core.web import Response
from crawler.visit import VisitRules
from crawler.visit import visit as visit_any
from crawler.visit.redirects import RedirectFollower
from support.crawling import html, paths, read, site_of, visit
from support.web import Reply, redirect

MANY = [f"/p{n}" for n in range(30)]


def sitemap(*urls, root="urlset"):
    return Reply(f"<?xml version='1.0'?><{root}>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</{root}>")


async def test_ten_pages_however_deep(web):
    web.add("a.it", {path: html(path, [after]) for path, after in zip(["/", *MANY], MANY, strict=False)})
    assert paths(await visit(web)) == ["/", *MANY[:9]]


async def test_a_finished_visit_leaves_no_pages_to_the_cycle_collector(web):
    def followers():
        return sum(type(it) is RedirectFollower for it in gc.get_objects())

    web.add("a.it", site_of("/storia"))
    gc.disable()
    try:
        before = followers()
        assert paths(await visit(web)) == ["/", "/storia"]
        assert followers() <= before
    finally:
        gc.enable()


async def test_telling_pages_first_and_spread_across_the_menu(web):
    links = [f"/{section}/{n}" for section in ("news", "rossi", "bianchi") for n in range(12)] + ["/chi-siamo.html"]
    web.add("a.it", site_of(*links))
    assert paths(await visit(web, max_pages=4)) == ["/", "/chi-siamo.html", "/rossi/0", "/bianchi/0"]


@pytest.mark.parametrize(
    "link",
    [
        "/privacy-policy/",
        "/Note_Legali.html",
        "/index.php?route=account/login",
        "/de/datenschutzerkl%C3%A4rung",
        "/warenkorb",
        "/fr/mon-compte",
        "/shop/cart/",
        ("/p?id=7", "Politique de confidentialité"),
        "/listino.PDF",
        "/index.html",
        "/?utm_source=x",
        "http://www.a.it/",
    ],
)
async def test_pages_not_worth_a_request(web, link):
    web.add("a.it", {"/": html(links=[link])})
    await visit(web)
    assert web.paths("a.it") == ["/robots.txt", "/", "/sitemap.xml"]


async def test_trades_that_sound_like_skipped_pages_are_read(web):
    links = ["/lenti-a-contatto", "/carrelli-elevatori", "/studio-legale", "/cartoleria", "/accounting"]
    web.add("a.it", site_of(*links))
    assert [page.boilerplate for page in (await visit(web)).pages] == [False] * 6


async def test_the_contact_page_is_read_only_for_missing_facts(web):
    owner = "<footer>Via Roma 1, 53024 Montalcino (SI) - P.IVA 12345678903</footer>"
    domain = web.add("a.it", site_of("/contatti", *MANY) | {"/contatti": html("Contatti", body=owner)})
    site = await visit(web)
    assert [page.boilerplate for page in site.pages] == [False] * 9 + [True]
    assert site.facts.postcode == "53024"
    domain.pages["/p0"] = html("P0", body=owner)
    assert "/contatti" not in paths(await visit(web))


async def test_duplicates_and_dead_links_are_not_pages(web):
    pages = {"/b": redirect("/a"), "/c": html("Pagina /a"), "/d": Reply(status=404), "/e": redirect("http://b.it/")}
    web.add("a.it", site_of("/a", "/a/", "/b", "/c", "/d", "/e", "/f") | pages)
    web.add("b.it", site_of())
    site = await visit(web)
    assert paths(site) == ["/", "/a", "/f"] and web.paths("a.it").count("/a") == 1 and not web.paths("b.it")
    assert site.redirects == {"http://a.it/b": "http://a.it/a", "http://a.it/c": "http://a.it/a"}


async def test_sub_domains_come_after_internal_links_and_outside_links_never(web):
    links = ["http://b.it/", "http://shop.a.it/", "/news"]
    web.add("a.it", {"a.it/": html(links=links), "shop.a.it/": html("Shop"), "/news": html("News")})
    web.add("b.it", site_of())
    assert [page.title for page in (await visit(web)).pages[1:]] == ["News", "Shop"]
    assert not web.paths("b.it")


async def test_outside_links_are_read_from_a_site_that_says_too_little(web):
    text = "<h1>Cantina Rossi</h1><p>Produciamo vino rosso e olio a Montalcino dal 1920, con uve dei nostri vigneti."
    links = (
        '<a href="https://facebook.com/x">Seguici</a> <a href="http://b.it/">I nostri vini</a> <a href="/a">Vini</a>'
    )
    web.add("a.it", {"/": f"<title>Cantina Rossi</title>{text} {links}"})
    web.add("b.it", site_of("/more"))
    site = await visit(web)
    assert [(page.url, page.outside) for page in site.pages] == [("http://a.it/", False), ("http://b.it/", True)]
    assert site.redirects_to is None


SITEMAPS = {
    "plain": {"/sitemap.xml": sitemap("http://b.it/x", "http://a.it/privacy", "http://a.it/v?a=1&amp;b=2")},
    "index": {
        "/sitemap.xml": redirect("/sitemap_index.xml"),
        "/sitemap_index.xml": sitemap("http://a.it/sitemap_index.xml", "http://a.it/p.xml.gz", root="sitemapindex"),
        "/p.xml.gz": Reply(gzip.compress(sitemap("<![CDATA[http://a.it/v?a=1&b=2]]>").body.encode())),
    },
    "declared": {"/robots.txt": Reply("Sitemap: http://a.it/map.txt"), "/map.txt": Reply("http://a.it/v?a=1&b=2\r\n")},
}


@pytest.mark.parametrize("files", SITEMAPS.values(), ids=SITEMAPS)
async def test_a_home_page_with_few_links_takes_pages_from_the_sitemap(web, files):
    web.add("a.it", {"/": html(), "/v": html("Vini"), **files})
    assert paths(await visit(web)) == ["/", "/v?a=1&b=2"]


async def test_a_site_in_trouble_is_left_with_what_was_read(web):
    web.add("a.it", site_of(*MANY) | dict.fromkeys(MANY[1:], Reply(trick="silent")))
    site = await visit(web, settings={"timeout": 0.5})
    assert (site.reason, paths(site), web.paths("a.it")[-1]) == (Reason.READ, ["/", "/p0"], "/p2")


async def test_a_deep_visit_skips_nothing_and_obeys_its_chooser(web):
    class Backwards:
        def __init__(self):
            self.urls = []

        def add(self, page):
            self.urls += [link.url for link in page.links]

        def offer(self, urls):
            self.urls[:0] = urls

        def next_url(self):
            return self.urls.pop() if self.urls else None

    extra = {"/sitemap.xml": sitemap("http://a.it/p0", "http://a.it/alone"), "/alone": html("Pagina /p0")}
    web.add("a.it", site_of("/privacy", *MANY) | extra)
    site = await visit(web, frontier=Backwards(), max_pages=100, deep=True)
    assert paths(site) == ["/", *reversed(MANY), "/privacy", "/alone"]
    assert site.sitemap_urls == ("http://a.it/p0", "http://a.it/alone")


async def test_a_start_url_with_its_own_port(web):
    address = web.add("a.it", {"/x/": html()}).address
    site = await visit(web, start_url=f"http://a.it:{web.port}/x/", settings={"http_port": 80})
    assert (paths(site), site.addresses) == (["/x/"], (address,))


async def test_a_visit_over_an_archive():
    class Archive:
        async def fetch(self, request):
            page = {"http://www.a.it/": html(links=MANY), "http://www.a.it/p29": html("Vini")}.get(request.url)
            return Response(request.url, 200, (), page.encode()) if page else Reason.NOT_ARCHIVED

    site = await visit_any("a.it", Archive(), read, VisitRules(), start_urls=["http://a.it/", "http://www.a.it/"])
    assert paths(site) == ["/", "/p29"]
    missing = await visit_any("a.it", Archive(), read, VisitRules(), start_urls=["http://a.it/"])
    assert missing.reason is Reason.NOT_ARCHIVED


async def test_an_analysts_own_pages_to_skip(web, tmp_path):
    (tmp_path / "skip.txt").write_text("Albo pretorio*\r\n", "utf-16")
    web.add("a.it", site_of("/albo-pretorio-online", "/vini"))
    assert paths(await visit(web, settings={"dictionaries": tmp_path})) == ["/", "/vini"]


@pytest.mark.parametrize(("name", "text"), [("skip.txt", "a\n[skp]"), ("platforms.txt", "x.com\nnot a host")])
def test_a_bad_dictionary_names_its_line(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}, line 2"):
        VisitRules(tmp_path)


async def test_links_are_asked_for_where_the_site_answers(web):
    web.add("a.it", {"/": html(links=["https://www.a.it/vini"]), "/vini": html("Vini")}, dns="apex-only")
    site = await visit(web)
    assert (paths(site), site.redirects) == (["/", "/vini"], {"https://www.a.it/vini": "http://a.it/vini"})


async def test_a_menu_in_a_script_of_its_own(web):
    menu = Reply("document.write('<a href=\"vini\">Vini</a>')", headers={"Content-Type": "text/javascript"})
    web.add("a.it", {"/": html(body='<script src="js/menu.js"></script>'), "/js/menu.js": menu, "/vini": html("Vini")})
    assert paths(await visit(web)) == ["/", "/vini"]


async def test_the_usual_sitemap_is_tried_when_the_declared_one_is_gone(web):
    files = {"/robots.txt": Reply("Sitemap: http://a.it/gone.xml"), "/sitemap.xml": Reply("<loc>/vini</loc>")}
    web.add("a.it", {"/": html(), "/vini": html("Vini"), **files})
    assert paths(await visit(web)) == ["/", "/vini"]
