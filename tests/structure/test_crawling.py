"""What a visit in depth reads."""

import pytest

from crawler.core.status import Reason
from structure.analysis import NO_PAGE, analyse
from structure.crawling.focused import FocusedSampler
from structure.crawling.sampler import Sampler
from support.layouts import endless, forum
from support.layouts.scoring import ORIGIN, crawl, parents


def explored(html_at, limit=1000):
    sampler = Sampler()
    site = crawl(html_at, sampler, limit)
    return site, analyse(site, asked=sampler.asked, skipped=sampler.skipped)


@pytest.mark.parametrize("name", endless.ENDLESS)
def test_an_endless_space_ends_and_the_real_pages_are_read(name):
    site, analysis = explored(endless.ENDLESS[name])
    assert len(site.pages) < 100 and analysis["depth"] <= 3
    assert {ORIGIN + path for path in endless.REAL_PAGES} <= analysis["fields"].keys()
    assert analysis["skipped"]["trap"] and not analysis["coverage"]["complete"]


def test_fifty_thousand_links_are_cut_and_said_to_be():
    _, analysis = explored(endless.many_links, 5)
    assert analysis["coverage"]["more_seen"] and analysis["coverage"]["pages_seen"] <= 3001


def test_one_page():
    _, analysis = explored(endless.one_page)
    assert (analysis["edges"], analysis["depth"], analysis["coverage"]["complete"]) == ([], 0, True)
    assert analysis["link_types"]["internal"] == 2


def test_sampling_goes_both_wide_and_deep():
    site, analysis = explored(endless.catalogue, 40)
    assert {f"{ORIGIN}/scheda-{n}.html" for n in range(1, 11)} <= {page.url for page in site.pages}
    assert analysis["depth"] > 8


def test_a_folder_is_guessed_last_and_never_in_place_of_its_link():
    pages = {
        "/": '<a href="/a/x">x</a> <a href="/b/y">y</a>',
        "/a/x": "X",
        "/b/y": '<a href="/b">b</a>',
        "/a/": "A",
        "/b": "B",
    }
    site, analysis = explored(pages.get)
    assert site.pages[-1].url == f"{ORIGIN}/a/"
    assert parents(analysis) == {"/a/": "/", "/b": "/", "/a/x": "/a/", "/b/y": "/b"}


def test_what_a_server_answers_for_a_guessed_folder_is_no_page():
    listing = '<title>Index of /a</title><h1>Index of /a</h1><a href="/">Parent Directory</a> <a href="x">x</a>'
    site, analysis = explored({"/": '<a href="/a/x">x</a>', "/a/x": "X", "/a/": listing}.get)
    assert len(site.pages) == 3 and parents(analysis) == {"/a/x": "/"}
    assert set(NO_PAGE) <= {reason.value for reason in Reason}


def test_a_link_that_gave_no_page_is_counted_and_left_out():
    _, analysis = explored({"/": '<a href="/gone">Via</a>'}.get)
    assert (analysis["edges"], analysis["coverage"]["pages_failed"], analysis["coverage"]["complete"]) == ([], 1, False)


@pytest.mark.parametrize("sessions", [False, True])
@pytest.mark.parametrize("style", forum.STYLES)
def test_focused_crawling_saves_half_the_bytes_and_reads_the_posts(style, sessions):
    made = forum.forum(forum.STYLES[style], topics=6)
    site = crawl(forum.with_sessions(made) if sessions else made.pages.get, FocusedSampler())
    assert sum(page.size for page in site.pages) < sum(map(len, made.pages.values())) / 2
    assert forum.posts_read(made, site) >= 0.95


def test_duplicates_teach_rules_and_leave_the_tree():
    made = forum.forum(topics=2, members=3)
    _, analysis = explored(made.pages.get)
    assert "drop view from the query" in [row["rule"] for row in analysis["rewrite_rules"]]
    assert not [child for child in parents(analysis) if "print" in child or "sk=" in child]
