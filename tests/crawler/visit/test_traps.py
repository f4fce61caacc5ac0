"""Links that no visit follows."""

import pytest

from crawler.visit.pagewords import PageWords
from crawler.visit.traps import is_trap
from support.crawling import html, paths, visit
from support.web import Reply

WORDS = PageWords()


@pytest.mark.parametrize(
    "target",
    [
        "/p?id=1&action=delete",
        "/p?act=deleteItem",
        "/index.php?option=com_x&task=item.vote",
        "/p?do=logout",
        "/p?del=3",
        "/?action=plugin-compare-add-product&id=1",
        "/?mylogout=",
        "/cart/change?line=1&quantity=0",
        "/calendar/export",
        "/?cal=202703",
        "/vini?add_to_wishlist=1",
        "/?add-to-cart=12",
        "/p?addToCompare=3",
        "/p?remove_item=ab",
        "/p?x=1&_wpnonce=1f",
        "/cart/add/3",
        "/wishlist/index/add/product/3/",
        "/post/7/upvote",
        "/newsletter/unsubscribe/abc",
        "/logout.php",
        "/AddToCart.aspx",
        "/elimina.asp?id=2",
        "/eventi/?ical=1",
        "/e?format=ics",
        "/index.php?route=checkout/cart/add",
        "/post/?share=facebook",
        "/artikel/3/loeschen",
        "/agenda?dy=1&month=3&yr=2027",
        "/c?mese=4&anno=2027",
        "/eventi/?tribe-bar-date=2027-03-01",
        "/c?d=01/03/2027",
        "/c?m=3&y=2027",
        "/events/month/2027-03/",
        "/eventi/2027-03-01/",
        "/calendario/2027/3/14",
        "/c?tx_cal%5Bmonth%5D=3",
        "/shop?filter_colore=rosso",
        "/shop?orderby=price",
        "/shop?min_price=5",
        "/c?sort_by=title",
        "/c?dir=desc",
        "/c?filter.v.price.gte=1",
        "/shop/filter/rosso/",
        "/c?product_list_order=name",
    ],
)
def test_a_trap(target):
    assert is_trap(f"http://a.it{target}", WORDS)


@pytest.mark.parametrize(
    "target",
    [
        "/vino.php?ref=101",
        "/index.php?action=view&id=2019",
        "/index.php?option=com_content&view=article&id=3&Itemid=101",
        "/?page_id=12",
        "/?p=chi-siamo",
        "/?q=node/3",
        "/index.php?dir=prodotti",
        "/index.php?page=vini-del-sud",
        "/eventi/",
        "/calendario",
        "/2020/03/14/la-vendemmia/",
        "/elimina-code",
        "/rimozione-amianto",
        "/filtri-olio",
        "/prodotti/filtri/",
        "/prodotti/filtri/olio/",
        "/add-ons",
        "/index.php?route=product/category&path=20",
        "/p?address=1",
        "/p?lang=it",
        "/brunello-2019",
        "/castel-del-monte",
        "/p?nome_del_vino=x",
    ],
)
def test_an_ordinary_page(target):
    assert not is_trap(f"http://a.it{target}", WORDS)


class EveryLink:
    def __init__(self):
        self.urls = []

    def add(self, page):
        self.urls += [link.url for link in page.links]

    def next_url(self):
        return self.urls.pop(0) if self.urls else None


@pytest.mark.parametrize("own_frontier", [True, False])
async def test_no_frontier_gets_to_follow_them(web, own_frontier):
    body = """<a href=/v?id=1&action=delete>1</a> <a href=/x/7>Rimuovi</a> <a href=/segreto rel='me NoFollow'>S</a>
        <a href=/events/2027-03/>Marzo</a> <a href=/vini rel=nofollow>V</a> <a href=/vini>Vini</a>"""
    web.add("a.it", {"/": html(body=body), "/vini": html("Vini")})
    site = await visit(web, **{} if own_frontier else {"frontier": EveryLink(), "deep": True})
    assert paths(site) == ["/", "/vini"]
    assert set(web.paths("a.it")) <= {"/robots.txt", "/", "/sitemap.xml", "/vini"}


async def test_a_splash_page_is_not_left_by_a_link_that_acts(web):
    web.add("a.it", {"/": "<a href=/?do=logout><img src=a.png></a>"})
    await visit(web)
    assert "/?do=logout" not in web.paths("a.it")


async def test_a_query_is_sent_in_the_pages_encoding(web):
    home = html(links=["/città?q=caffè"]).replace("utf-8", "windows-1252").encode("cp1252")
    web.add("a.it", {"/": Reply(home)})
    await visit(web)
    assert "/citt%C3%A0?q=caff%E8" in web.paths("a.it")
