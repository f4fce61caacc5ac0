import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.politeness.robots import MAX_ROBOTS_BYTES, parse_robots

ALL = "User-agent: *\n"


@pytest.mark.parametrize(
    ("text", "allowed", "forbidden"),
    [
        (ALL + "Disallow: /a", "/A", "/abc"),
        ("\ufeffuser-AGENT : * # all\rdisallow:/a#b\r", "/", "/a"),
        (ALL + "Disallow: /\nAllow: /a", "/a/b", "/b"),
        (ALL + "Disallow: /a\nAllow: /a\nDisallow: /ab", "/a", "/ab"),
        (ALL + "Disallow: /\nAllow: /$", "/", "/?a"),
        (ALL + "Disallow: /", "/robots.txt", "/"),
        (ALL + "Disallow: /*.php$", "/a.php?b", "/a/b.php"),
        (ALL + "Disallow: *?*id=", "/id=", "/a?b&id=1"),
        (ALL + "Disallow: /caffè", "/caffe", "/caff%c3%a8"),
        (ALL + "Disallow: /%62%7e", "/a", "/b~"),
        (ALL + "Disallow: /a%2Fb", "/a/b", "/a%2fb"),
        (ALL + "Disallow: /a%2A\nDisallow: /%24", "/ab", "/a*"),
        (ALL + "Disallow:\n\nDisallow: /a", "/", "/a"),
        (ALL + "Disallow: /a\nUser-agent: other\nDisallow: /b\n" + ALL + "Disallow: /c", "/b", "/c"),
        (ALL + "Sitemap: http://a.it/s\nUser-agent: other\nDisallow: /a", "/", "/a"),
        (ALL + "Disallow: /a\nUser-agent: TLD-Census/1.0\nDisallow: /b", "/a", "/b"),
        ("User-agent: tld\nUser-agent: tld-census-x\nDisallow: /\n" + ALL + "Disallow: /a", "/", "/a"),
        ("Disallow: /b\n" + ALL + "Disallow /a", "/b", "/a"),
        # Crawl-delay is not in the RFC, and so must not end a group.
        (ALL + "Crawl-delay: 1\nUser-agent: other\nDisallow: /a", "/", "/a"),
    ],
)
def test_rules(text, allowed, forbidden):
    robots = parse_robots(text.encode())
    assert robots.allows(allowed) and not robots.allows(forbidden)


def test_an_empty_group_of_our_own_allows_all():
    assert parse_robots(f"{ALL}Disallow: /\nUser-agent: tld-census\n".encode()).allows("/")


def test_utf_16():
    assert not parse_robots(f"{ALL}Disallow: /".encode("utf-16")).allows("/")


def test_a_line_cut_by_the_limit_is_dropped():
    start = f"{ALL}Disallow: /a\n".encode().ljust(MAX_ROBOTS_BYTES - len("\nDisallow: /"), b"#")
    robots = parse_robots(start + b"\nDisallow: /private")
    assert robots.allows("/") and not robots.allows("/a")


@pytest.mark.parametrize(("value", "seconds"), [("2", 2), ("0,5", 0.5), ("nan", 0), ("-1", 0), ("slow", 0)])
def test_crawl_delay(value, seconds):
    assert parse_robots(f"User-agent: other\nCrawl-delay: 9\n{ALL}Crawl-delay: {value}".encode()).crawl_delay == seconds


@given(st.text("ab/*", max_size=8), st.booleans(), st.text("ab/", max_size=8))
def test_wildcards_match_as_a_regular_expression_would(pattern, anchored, path):
    robots = parse_robots(f"{ALL}Disallow: /{pattern}{'$' * anchored}".encode())
    assert robots.allows(f"/{path}") == (not re.match(pattern.replace("*", ".*") + "$" * anchored, path))


@given(st.lists(st.sampled_from([ALL.encode(), b"Disallow:", b"Crawl-delay:", b"\n", b"%"]) | st.binary()))
def test_any_bytes_parse(parts):
    assert parse_robots(b"".join(parts)).crawl_delay >= 0


def test_a_url_that_would_cost_too_much_to_match_is_left():
    robots = parse_robots(ALL.encode() + b"".join(b"Disallow: *b%d\n" % n for n in range(1000)))
    assert robots.allows("/" + "a" * 100) and not robots.allows("/" + "a" * 3000)


@pytest.mark.parametrize("rule", ["/go?to=http://a.it", "/go?to=http%3a%2f%2fa.it", "/*%2Fa.it", "/*//a.it"])
@pytest.mark.parametrize("target", ["/go?to=http://a.it", "/go?to=http%3A%2F%2Fa.it"])
def test_a_url_in_a_query_matches_encoded_or_not(rule, target):
    assert not parse_robots(f"User-agent: *\nDisallow: {rule}".encode()).allows(target)


def test_an_encoded_slash_in_a_path_is_no_slash():
    assert parse_robots(b"User-agent: *\nDisallow: /a/b").allows("/a%2Fb")


@pytest.mark.parametrize(
    "url", ["https://other.host/", "HTTP://other.host", "https://a.it.other.host/", "http://b.a.it/"]
)
def test_a_rule_for_another_host_matches_nothing(url):
    assert parse_robots(f"{ALL}Disallow: {url}".encode(), "a.it").allows("/")


@pytest.mark.parametrize("origin", ["https://a.it", "http://WWW.A.IT:80"])
def test_a_rule_that_spells_out_the_sites_own_url_is_obeyed(origin):
    robots = parse_robots(f"{ALL}Disallow: {origin}/private".encode(), "a.it")
    assert robots.allows("/") and not robots.allows("/private")
