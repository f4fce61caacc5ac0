"""`tld-census structure`, over real sockets."""

import json
from xml.etree import ElementTree

import pytest
from selectolax.lexbor import LexborHTMLParser

from support.commands import invoke, run
from support.crawling import crawler, html
from support.layouts import builders
from support.programs import require
from support.web import LocalWeb, Reply


@pytest.fixture
def web():
    with LocalWeb() as local:
        yield local


def structure(web, *arguments):
    return invoke("structure", *arguments, *web.options, env=web.environment)


def test_json_sitemap_xml_and_page(web, tmp_path):
    made = builders.bootstrap()
    listed = Reply("<urlset><url><loc>http://a.it/orfana.html?a=1&amp;b=2</loc></url></urlset>")
    hostile = html("&lt;script&gt;alert(1)&lt;/script&gt;")
    web.add("a.it", {**made.pages, "/sitemap.xml": listed, "/orfana.html?a=1&b=2": hostile})
    page, xml = tmp_path / "a.html", tmp_path / "a.xml"
    found = json.loads(structure(web, "http://a.it/", "--json", "--html", page, "--sitemap-xml", xml))
    assert {(f"http://a.it{up}", f"http://a.it{child}") for child, up in made.parents.items()} < set(
        map(tuple, found["edges"])
    )
    assert all(row["pages"] and row["url_patterns"] for row in found["templates"]) and found["template_links"]
    assert {entry.text for entry in ElementTree.parse(xml).findall(".//{*}loc")} == found["fields"].keys()
    assert "http://a.it/orfana.html?a=1&b=2" in found["fields"] and web.overlaps == 0
    tree = LexborHTMLParser(page.read_text(encoding="utf-8"))
    assert not tree.css("script, link, [src]") and "<script>alert(1)" in tree.body.text()
    assert len(tree.css("svg rect")) == len(found["templates"]) and len(tree.css(".tree a")) == len(found["edges"]) + 1


def test_the_tree_is_plain_text_and_the_budget_holds(web):
    web.add("a.it", {"/": html(links=[("/a", "Vini\x1b[31m"), ("/b", "Olio")]), "*": html("Altra")})
    printed = structure(web, "a.it", "--pages", 1, "--method", "walks", "--walks", 100)
    assert "\x1b" not in printed and "Olio  /b  (not read)" in printed and "Read 1 page of 3 found" in printed
    assert "/a" not in web.paths("a.it")


def test_a_site_that_is_not_there_is_an_answer(web, tmp_path):
    found = json.loads(
        structure(web, "none.it", "--json", "--html", tmp_path / "a.html", "--sitemap-xml", tmp_path / "a.xml")
    )
    assert (found["status"], found["edges"], found["coverage"]["complete"]) == ("no-site", [], False)


@pytest.mark.parametrize("wrong", [["ftp://a.it/"], ["a.it", "--min-support", "2"], ["a.it", "--html", "no/a.html"]])
def test_wrong_input_costs_no_request(web, tmp_path, wrong):
    web.add("a.it", {"/": html()})
    assert "Traceback" not in run("structure", *wrong, *web.options, env=web.environment, status=2, cwd=tmp_path).stderr
    assert not web.requests


async def test_rendered_web_lists_are_aligned_boxes(web):
    require("chromium")
    style = ".scattered p { position: absolute; top: 300px; left: 90px } .scattered p + p { top: 400px; left: 500px }"
    pair = '<div class="{0}"><p><a href="/{0}/1">Uno</a></p><p><a href="/{0}/2">Due</a></p></div>'
    home = html(
        body=f"<main>{pair.format('column')}<hr><section>{pair.format('scattered')}</section></main>",
        head='<link rel="stylesheet" href="/s.css">',
    )
    web.add("a.it", {"/": home, "/s.css": Reply(style, headers={"Content-Type": "text/css"})})
    lists = []
    for render in (False, True):
        async with crawler(web, render=render, timeout=60) as live:
            site = await live.visit("a.it", max_pages=1, deep=True)
        lists.append([link.web_list >= 0 for link in site.pages[0].links])
    assert lists == [[True, True, True, True], [True, True, False, False]]
