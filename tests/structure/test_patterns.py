"""URL patterns and rewrite rules."""

import re
from re import _parser

from hypothesis import given
from hypothesis import strategies as st

from crawler.core.urls import url_key
from structure.patterns import PatternTree
from structure.report.text import short_pattern
from structure.rewriting import learn_rules, rewrite
from structure.urls import describe_urls

SITE = "http://a.it"
_PIECES = st.sampled_from(
    [*"/////??&&==..1270aab-%;+*()[]{}|^$\\~é", ".html", "index.php", "page", "/" * 17, "&a=" * 9]
)
URLS = st.lists(_PIECES, max_size=12).map(lambda pieces: f"{SITE}/{''.join(pieces)}")


def test_functions_are_spelt_out_and_things_are_not():
    names = [f"{a}{b}" for a in "abcd" for b in "xyz"]
    urls = [f"{SITE}/t/{n}.aspx" for n in range(30)] + [f"{SITE}/t/{n}.aspx?PageIndex={n}" for n in range(9)]
    urls += [f"{SITE}/members/{name}" for name in names] + [f"{SITE}/tags/{name}" for name in names]
    patterns = set(PatternTree(urls).pattern_of.values())
    assert r"^https?://a\.it/t/\d+\.aspx\?PageIndex=\d+$" in patterns
    assert set(map(short_pattern, patterns)) == {"/t/N.aspx", "/t/N.aspx?PageIndex=N", "/members/*", "/tags/*"}


@given(st.lists(URLS, max_size=25), URLS)
def test_every_url_matches_its_pattern(urls, unseen):
    tree = PatternTree(urls)
    for url in [*urls, unseen]:
        assert re.fullmatch(tree.match(url), url)


@given(st.lists(URLS, min_size=1, max_size=25))
def test_no_pattern_can_backtrack_far(urls):
    """Each repeat is of one character, and a character that it cannot take stands before the next repeat."""
    for pattern in set(PatternTree(urls).pattern_of.values()):
        open_repeat = None
        for kind, value in _parser.parse(pattern.removeprefix("^https?")):
            if kind.name == "MAX_REPEAT":
                assert open_repeat is None and value[2].getwidth() == (1, 1), pattern
                open_repeat = re._compiler.compile(value[2])
            elif kind.name == "LITERAL":
                open_repeat = open_repeat if open_repeat and open_repeat.match(chr(value)) else None
            else:
                assert kind.name == "AT", pattern


def test_spellings_of_a_page_meet():
    spellings = [
        "https://www.a.it/v/",
        "http://a.it/v/index.php",
        "http://a.it/v?utm_source=x",
        f"{SITE}/v?sid={'a' * 32}",
    ]
    assert len(set(map(url_key, spellings))) == 1
    assert url_key(f"{SITE}/v?sid=12") != url_key(f"{SITE}/v?sid=13")


def test_rules_drop_what_never_matters_and_keep_what_does():
    originals = [f"{SITE}/t?id={n}" for n in range(5)] + [f"{SITE}/t?id={n}&start=10" for n in range(5)]
    originals += [f"{SITE}/a/{name}" for name in "xyz"]
    same_as = {f"{SITE}/t?id={n}&sort=up&token=k{n}": originals[n] for n in range(3)}
    same_as |= {f"{SITE}/print/a/{name}": f"{SITE}/a/{name}" for name in "xy"}
    same_as |= {f"{SITE}/t?id={n}&start=0": originals[n] for n in range(3)}
    rules = learn_rules([*originals, *same_as], same_as)
    assert rewrite(f"{SITE}/t?id=99&sort=down&token=new", rules) == f"{SITE}/t?id=99"
    assert rewrite(f"{SITE}/print/a/new", rules) == f"{SITE}/a/new"
    assert rewrite(f"{SITE}/t?id=99&start=0", rules) == f"{SITE}/t?id=99"
    assert [rewrite(url, rules) for url in originals] == originals


@given(st.lists(URLS, min_size=2, max_size=15, unique=True), st.randoms())
def test_any_duplicates_give_rules_that_stay_on_the_site(urls, dice):
    same_as = {url: dice.choice(urls[:2]) for url in urls[2:]}
    rules = learn_rules(urls, same_as)
    assert all(url_key(rewrite(url, rules)).host == "a.it" for url in urls)


def test_urls_alone_give_a_folder_tree():
    found = describe_urls([f"{SITE}/vini/", f"{SITE}/vini/rossi/a.html", f"{SITE}/vini/b.html", f"{SITE}/logo.png"])
    (wines,) = found["sitemap"]["children"]
    assert (found["urls"], found["depth"], wines["read"], len(wines["children"])) == (3, 2, False, 2)


@given(st.lists(URLS, max_size=60))
def test_any_urls_can_be_described(urls):
    assert describe_urls(urls)["urls"] <= len(urls)
