"""What the start page showed spares the other pages a search, and changes no result."""

from crawler.core.site import Flag
from support.crawling import html, visit

OWNER = "<footer>Via Roma 1, 53100 Siena (SI) - P.IVA 00743110157</footer>"
CREDIT = "<a href=https://agenzia.example/>Agenzia</a>"


async def test_the_address_that_most_pages_give_wins_over_the_start_pages(web):
    fair = "<p>Ci trovi alla fiera, viale del Lavoro 8, 37135 Verona (VR)</p>"
    inner = {path: html(path, body=OWNER) for path in ("/a", "/b")}
    web.add("a.it", {"/": html(links=inner, body=fair + OWNER), **inner})
    site = await visit(web)
    assert site.pages[0].facts.province == "VR"
    assert (site.facts.postcode, site.facts.province, site.facts.vat_number) == ("53100", "SI", "00743110157")


async def test_a_page_without_the_owners_details_is_not_given_them(web):
    web.add("a.it", {"/": html(links=["/a", "/b"], body=OWNER), "/a": html("A", body=OWNER), "/b": html("B")})
    facts = {page.title: (page.facts.postcode, page.facts.vat_number) for page in (await visit(web)).pages[1:]}
    assert facts == {"A": ("53100", "00743110157"), "B": (None, None)}


async def test_spam_on_an_inner_page_alone_is_found(web):
    spam = f"<div style='position:absolute;left:-9999px'>{CREDIT} <a href=https://pillole.example/>offerte</a></div>"
    web.add("a.it", {"/": html(links=["/a"], body=CREDIT), "/a": html("A", body=spam)})
    assert [one.flag for one in (await visit(web)).flag_evidence] == [Flag.HIDDEN_LINKS]
