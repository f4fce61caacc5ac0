"""From a name to the page where its site starts, or to the reason that there is none."""

import socket

import pytest

from crawler.core.status import Reason
from crawler.live import LiveCrawler
from crawler.politeness.throttle import AddressThrottle
from support.crawling import TEXT, TITLE, crawler, html, paths, read, site_of, visit
from support.web import CLOSED_ADDRESS, Reply, redirect

DEFAULT_PAGE = "<title>Welcome to nginx!</title><h1>Welcome to nginx!</h1><p>Further configuration is required.</p>"
BOTH = ("http", "https")


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ({"dns": "www-only"}, "http://www.a.it/"),
        ({"dns": "apex-only"}, "http://a.it/"),
        ({"schemes": ("https",)}, "https://a.it/"),
        ({"schemes": BOTH}, "https://a.it/"),
        ({"dns": "www-only", "schemes": ("https",)}, "https://www.a.it/"),
        ({"hosts": {"a.it": [CLOSED_ADDRESS]}}, "http://www.a.it/"),
        ({"hosts": {"a.it": ["127.1.0.1", "127.10.0.1"]}}, "http://a.it/"),
    ],
)
async def test_a_site_on_only_some_of_its_home_urls(web, fields, url):
    web.add("a.it", {"/": html()}, **fields)
    site = await visit(web)
    assert (site.reason, site.final_url, site.name_servers) == (Reason.READ, url, ("ns1.hosting.test",))


@pytest.mark.parametrize("ipv4", [[], [CLOSED_ADDRESS]])
async def test_ipv6(web, ipv4):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("no IPv6 loopback")
    web.add("a.it", {"/": html()}, address="::1", hosts={"a.it": [*ipv4, "::1"]}, dns="apex-only")
    site = await visit(web)
    assert (site.reason, site.addresses[0]) == (Reason.READ, "::1")


NO_SITE = [
    *(Reply(status=n) for n in (403, 404, 500)),
    Reply(trick="reset"),
    DEFAULT_PAGE,
    "",
    "<h1>Sito in costruzione",
]


async def test_a_silent_server_is_asked_once(web):
    web.add("a.it", {"*": Reply(trick="silent")})
    assert (await visit(web, settings={"timeout": 0.5})).reason is Reason.TIMEOUT
    assert len(web.requests) <= 1


async def test_a_chain_of_redirects_as_long_as_browsers_follow(web):
    web.add("a.it", {"/": redirect("/1"), **{f"/{n}": redirect(f"/{n + 1}") for n in range(1, 20)}, "/20": html()})
    assert (await visit(web)).final_url == "http://a.it/20"


@pytest.mark.parametrize("apex", NO_SITE)
async def test_www_is_tried_when_the_apex_has_no_site(web, apex):
    web.add("a.it", {"a.it/": apex, "www.a.it/": html()})
    assert (await visit(web)).final_url == "http://www.a.it/"


@pytest.mark.parametrize("secure", [html("Un altro cliente"), DEFAULT_PAGE, Reply(status=502), Reply(trick="reset")])
async def test_http_is_the_site_where_https_is_not_set_up(web, secure):
    web.add("a.it", {"https://a.it/": secure, "/": html()}, schemes=BOTH)
    site = await visit(web)
    assert (site.final_url, site.pages[0].title) == ("http://a.it/", TITLE)
    assert site.certificate == (None if getattr(secure, "trick", None) else "unknown-issuer")


@pytest.mark.parametrize(
    ("dns", "reason"),
    [
        ("nxdomain", Reason.NO_SUCH_NAME),
        ("nodata", Reason.NO_ADDRESS),
        ("servfail", Reason.DNS_FAILURE),
        ("silent", Reason.DNS_TIMEOUT),
    ],
)
async def test_dns_outcomes(web, dns, reason):
    web.add("a.it", {"/": html()}, dns=dns)
    assert (await visit(web, settings={"timeout": 0.3} if dns == "silent" else {})).reason is reason
    assert web.connections == 0


async def test_a_failed_query_for_www_leaves_a_refusal_in_doubt(web):
    web.add("a.it", address=CLOSED_ADDRESS)
    web.add("www.a.it", dns="servfail")
    assert (await visit(web)).reason is Reason.DNS_FAILURE


HOMES = {
    "404": (Reply(status=404), Reason.NO_HOME_PAGE),
    "410": (Reply(status=410), Reason.NO_HOME_PAGE),
    "401": (Reply(status=401), Reason.ERROR_PAGE),
    "403": (Reply("<title>403 Forbidden</title><h1>Forbidden</h1><hr>nginx", 403), Reason.ERROR_PAGE),
    "500": (Reply(html(), 500), Reason.SERVER_ERROR),
    "429": (Reply(status=429), Reason.RATE_LIMITED),
    "wall": (Reply("<title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"}), Reason.BOT_WALL),
    "empty": (Reply(), Reason.BLANK),
    "204": (Reply(status=204), Reason.BLANK),
    "pdf": (Reply(b"%PDF-1.4", headers={"Content-Type": "application/pdf"}), Reason.NOT_HTML),
    "json": (Reply("{}", headers={"Content-Type": "application/json"}), Reason.NOT_HTML),
    "noise": (Reply(bytes(range(1, 200))), Reason.NOT_HTML),
    "plain notice": (Reply("Sito in costruzione", headers={"Content-Type": "text/plain"}), Reason.UNDER_CONSTRUCTION),
    "plain prose": (Reply(TEXT, headers={"Content-Type": "text/plain"}), Reason.NOT_HTML),
    "cookie by script": ("<script>document.cookie='a=1';location.reload()</script>", Reason.NEEDS_JAVASCRIPT),
    "no type": (Reply(html(), headers={"Content-Type": None}), Reason.READ),
    "wrong type": (Reply(html(), headers={"Content-Type": "text/plain"}), Reason.READ),
    "unasked 304": (Reply(status=304), Reason.BAD_REDIRECT),
    "no location": (Reply(status=302), Reason.BAD_REDIRECT),
    "loop": (redirect("/"), Reason.BAD_REDIRECT),
    "endless chain": (lambda asked: redirect(f"/?{asked.start}"), Reason.BAD_REDIRECT),
    "bad host": (redirect("https://.../"), Reason.BAD_REDIRECT),
    "bad port": (redirect("http://a.it:99999/"), Reason.BAD_REDIRECT),
    "other scheme": (redirect("mailto:a@a.it"), Reason.BAD_REDIRECT),
    "reset": (Reply(trick="reset"), Reason.CONNECTION_FAILED),
    "cut early": (
        Reply(f"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n{html()[:130]}", trick="raw"),
        Reason.CONNECTION_FAILED,
    ),
    "shell": ('<title>App</title><div id="root"></div><script src="/app.js"></script>', Reason.NEEDS_JAVASCRIPT),
}


@pytest.mark.parametrize(("home", "reason"), HOMES.values(), ids=HOMES)
async def test_what_a_home_page_means(web, home, reason):
    web.add("a.it", {"/": home})
    assert (await visit(web)).reason is reason


async def test_a_page_that_breaks_the_parser_costs_its_domain(web):
    async def broken(response):
        return None

    web.add("a.it", {"/": html()})
    async with LiveCrawler(web.settings(), broken) as live:
        assert (await live.visit("a.it")).reason is Reason.UNREADABLE


async def test_a_refusal_is_nothing_there_unless_the_address_has_answered(web):
    web.add("a.it", address=CLOSED_ADDRESS)
    async with LiveCrawler(web.settings(), read, throttle=(throttle := AddressThrottle(web.settings()))) as live:
        assert (await live.visit("a.it")).reason is Reason.REFUSED
        throttle.answered.add(CLOSED_ADDRESS)
        assert (await live.visit("a.it")).reason is Reason.BLOCKED


async def test_a_closed_https_port_does_not_hide_a_missing_home_page(web):
    web.add("a.it")
    async with crawler(web) as live:
        assert [(await live.visit("a.it")).reason for _ in range(2)] == [Reason.NO_HOME_PAGE] * 2


async def test_a_parked_site_is_left_at_its_first_page(web):
    web.add("a.it", {"/": '<title>a.it</title><h1>Questo dominio è in vendita</h1><a href="/a">Offerta</a>'})
    assert (await visit(web)).reason is Reason.FOR_SALE
    assert web.paths("a.it") == ["/robots.txt", "/"]


WAYS_IN = {
    **{str(status): redirect("/it/", status) for status in (301, 302, 303, 307, 308)},
    "relative": redirect("it/#top"),
    "no scheme": redirect("//A.IT/it/"),
    "credentials": redirect("http://user:word@a.it/it/"),
    "refresh header": Reply(headers={"Refresh": "0; url=/it/"}),
    "meta refresh": "<meta http-equiv=REFRESH content=\"3; URL='it/'\">",
    "script": "<script>location.replace('/it/')</script>",
    "slow refresh": '<meta http-equiv=refresh content="60;url=/it/">Benvenuti',
    "refresh for no script": '<noscript><meta http-equiv=refresh content="0;url=/it/"></noscript>',
    "script by language": "<script>location = navigator.language.startsWith('it') ? '/it/' : '/en/'</script>",
    "written frames": "<script>document.write('<frameset><frame src=\"/it/\"></frameset>')</script>",
    "object": '<object type="text/html" data="/it/"></object>',
    "button": '<form action="/it/">Hai 18 anni?<input type=submit value="Sì"></form>',
    "versions": '<link rel=alternate hreflang=en href="/en/"><link rel=alternate hreflang=it href="/it/">',
    "frame": '<frameset rows="100%"><frame src="/it/"></frameset>',
    "nested frames": '<frameset><frame src="/missing"><frame src="/set"></frameset>',
    "inline frame": '<iframe src="/it/" width="100%" height="100%"></iframe>',
    "picture": '<title>Cantina</title><a href="/it/"><img src="logo.png"></a>',
    "splash": '<title>Cantina</title><h1>Benvenuti</h1><a href="/door">Entra</a><a href="/privacy">Privacy</a>',
    "any one link": '<title>Cantina</title><a href="/door">Scopri il nostro mondo</a>',
    "languages": '<title>Cantina</title><a href="/en/">English</a> <a href="/it/">Italiano</a>',
}


@pytest.mark.parametrize("home", WAYS_IN.values(), ids=WAYS_IN)
async def test_ways_to_the_real_start(web, home):
    inner = {"/set": '<frameset><frame src="/it/"></frameset>', "/door": redirect("/it/"), "/en/": html("Winery")}
    web.add("a.it", {"/": home, "/it/": html(links=["vini.html"]), "/it/vini.html": html("Vini"), **inner})
    site = await visit(web)
    assert (site.reason, site.final_url, site.redirects_to) == (Reason.READ, "http://a.it/it/", None)
    assert site.pages[0].title == TITLE and "/it/vini.html" in paths(site)


async def test_a_short_home_page_with_a_menu_is_no_splash_page(web):
    menu = '<a href="/vini">Vini</a> <a href="/cantina">La cantina</a> <a href="/en/">English</a>'
    web.add("a.it", {"/": f"<title>Casa</title><p>Vini di collina dal 1920.</p>{menu}", "*": html()})
    assert (await visit(web)).final_url == "http://a.it/"


@pytest.mark.parametrize(("location", "path"), [("/caff\xe8", "/caff%E8"), ("/caff\xc3\xa8 a", "/caff%C3%A8%20a")])
async def test_a_location_goes_back_byte_for_byte(web, location, path):
    web.add("a.it", {"/": redirect(location), path: html()})
    assert (await visit(web)).final_url == f"http://a.it{path}"


async def test_a_full_page_stands_when_its_refresh_leads_nowhere(web):
    web.add("a.it", {"/": html(head='<meta http-equiv="refresh" content="0;url=/gone">')})
    assert (await visit(web)).final_url == "http://a.it/"


FORWARDS = {
    "http": redirect("http://www.b.it/"),
    "refresh": '<meta http-equiv="refresh" content="0;url=http://www.b.it/">',
    "frame": '<frameset><frame src="http://www.b.it/"></frameset>',
}


@pytest.mark.parametrize("home", FORWARDS.values(), ids=FORWARDS)
@pytest.mark.parametrize(
    ("target", "reason"),
    [
        (site_of("/vini"), Reason.READ),
        ({"/": DEFAULT_PAGE}, Reason.DEFAULT_PAGE),
        ({"/": Reply(status=503)}, Reason.SERVER_ERROR),
    ],
)
async def test_a_forward_takes_the_status_of_its_target(web, home, target, reason):
    web.add("a.it", {"*": home})
    web.add("b.it", target)
    site = await visit(web)
    assert (site.reason, site.redirects_to) == (reason, "b.it")
    assert web.paths("b.it")[0] == "/robots.txt" and ("/vini" in paths(site)) == (reason is Reason.READ)


async def test_a_forward_to_a_dead_name(web):
    web.add("a.it", {"*": redirect("http://b.it/robots.txt"), "/": redirect("http://b.it/")})
    site = await visit(web)
    assert (site.reason, site.redirects_to) == (Reason.NO_SUCH_NAME, "b.it")


@pytest.mark.parametrize("home", [redirect("https://m.facebook.com/x"), '<frameset><frame src="//facebook.com/x">'])
async def test_a_forward_to_a_platform_is_not_followed(web, home):
    web.add("a.it", {"*": home})
    site = await visit(web)
    assert (site.reason, site.redirects_to) == (Reason.PLATFORM, "facebook.com")
    assert not any("facebook" in name for name, _ in web.queries)


async def test_a_platforms_own_name_is_a_site(web):
    web.add("subito.it", {"subito.it/": redirect("http://www.subito.it/"), "/": html()})
    assert (await visit(web, "subito.it")).reason is Reason.READ


async def test_a_forward_to_a_domain_market_is_for_sale(web):
    web.add("a.it", {"/": redirect("https://sedo.com/search/details/?domain=a.it")})
    assert (await visit(web)).reason is Reason.FOR_SALE


@pytest.mark.parametrize("home", [html(links=["/a"]), Reply(html(links=["/a"]))], ids=["etag", "same text"])
async def test_an_unchanged_home_page_ends_the_visit(web, home):
    domain = web.add("a.it", {"/": home, "/a": html("A")})
    first = await visit(web)
    web.requests.clear()
    second = await visit(web, previous=first.validators)
    assert (second.unchanged, second.validators, second.final_url) == (True, first.validators, first.final_url)
    assert web.paths("a.it") == ["/robots.txt", "/"]
    domain.pages["/"] = html("Nuova gestione", ["/a"])
    third = await visit(web, previous=first.validators)
    assert (third.unchanged, paths(third)) == (False, ["/", "/a"])


async def test_last_nights_page_does_not_hide_a_new_redirect(web):
    domain = web.add("a.it", {"/": redirect("/old"), "/old": html(), "/new": html("Nuova")})
    first = await visit(web)
    assert (await visit(web, previous=first.validators)).unchanged
    domain.pages["/"] = redirect("/new")
    assert (await visit(web, previous=first.validators)).final_url == "http://a.it/new"


async def test_a_link_to_the_same_short_page_is_no_way_in(web):
    home = '<title>Casa</title><p>Vini di collina dal 1920, fatti con le nostre uve.</p><a href="/index.html">Home</a>'
    web.add("a.it", {"/": home, "/index.html": home})
    assert paths(await visit(web)) == ["/"]


async def test_a_page_that_sets_a_cookie_and_reloads(web):
    first = Reply('<meta http-equiv="refresh" content="0">', headers={"Set-Cookie": "seen=1"})
    web.add("a.it", {"/": lambda asked: html() if "cookie" in asked.headers else first}, dns="apex-only")
    assert (await visit(web)).pages[0].title == TITLE


@pytest.mark.parametrize(
    "host", ["a" * 70 + ".it", "a." * 200 + "it", "a_b!.it", "*.it", "xn--", "localhost", "a{b}.a.it"]
)
@pytest.mark.parametrize("scheme", BOTH)
async def test_a_redirect_to_an_odd_host_raises_nothing(web, scheme, host):
    web.add("a.it", {"/": redirect(f"{scheme}://{host}/x")}, schemes=BOTH)
    assert (await visit(web)).reason.status in ("unseen", "no-site")
