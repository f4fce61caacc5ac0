"""Politeness, as the servers see them. Only lower bounds are put on times, so a slow machine fails nothing."""

import asyncio
import time
from ipaddress import ip_network
from itertools import pairwise

import pytest

from crawler.core.settings import CrawlSettings, HostAgreement
from crawler.core.status import Reason
from crawler.core.web import Response
from crawler.politeness.feedback import retry_after
from crawler.politeness.networks import canonical, dialling_rule
from crawler.politeness.pace import paces
from crawler.politeness.slots import AddressSignal, Feedback, SlotRequest
from crawler.politeness.throttle import AddressThrottle
from support.crawling import crawler, html, paths, site_of, visit
from support.web import Reply, redirect

SHARED = "127.9.0.1"


async def visit_all(web, names, **settings):
    async with crawler(web, **settings) as live:
        return await asyncio.gather(*map(live.visit, names))


def pauses(requests):
    return [after.start - before.end for before, after in pairwise(requests)]


async def test_forwards_into_one_address_never_overlap(web):
    web.latency = 0.005
    names = [f"f{n}.it" for n in range(30)]
    for n, name in enumerate(names):
        web.add(name, {"*": redirect(f"http://t{n % 3}.it/")})
    for n in range(3):
        web.add(f"t{n}.it", {"/": html(links=[f"http://shop.t{n}.it/s"]), "/s": html("Shop")}, address=SHARED)
    assert [len(site.pages) for site in await visit_all(web, names)] == [2] * 30
    assert web.overlaps == 0


async def test_the_delay_holds_across_an_addresses_sites(web):
    for name in ("a.it", "b.it"):
        web.add(name, site_of("/a"), address=SHARED)
    await visit_all(web, ["a.it", "b.it"], delay=0.05)
    assert len(web.requests) == 8 and min(pauses(web.requests)) >= 0.05


async def test_a_slow_address_holds_up_nobody_else(web):
    web.add("slow.it", {"/": Reply(trick="silent")})
    web.add("a.it", site_of("/a"))
    async with crawler(web, timeout=100) as live:
        slow = asyncio.create_task(live.visit("slow.it"))
        assert (await live.visit("a.it")).reason is Reason.READ and not slow.done()
        slow.cancel()
        await asyncio.gather(slow, return_exceptions=True)


async def test_waiting_is_no_time_out_and_a_time_out_no_overlap(web):
    names = ["s1.it", "s2.it", "a.it"]
    for name in names:
        web.add(name, {"/": html() if name == "a.it" else Reply(trick="silent")}, address=SHARED)
    sites = await visit_all(web, names, timeout=0.6)
    assert [site.reason for site in sites] == [Reason.TIMEOUT, Reason.TIMEOUT, Reason.READ]
    assert web.overlaps == 0


def at(address, host="a.it"):
    return SlotRequest(host, host, (address,), 80)


async def starts(settings, addresses):
    throttle, began = AddressThrottle(settings), time.monotonic()

    async def start(address):
        await throttle.acquire(at(address))
        return time.monotonic() - began

    return await asyncio.gather(*map(start, addresses))


@pytest.mark.parametrize(
    ("settings", "addresses"),
    [
        (CrawlSettings(delay=0.25), ["192.0.2.1", "192.0.2.2", "192.0.2.200"]),
        (CrawlSettings(delay=0.25), ["2001:db8:1:1::1", "2001:db8:1:2::1", "2001:db8:1:ffff::1"]),
        (CrawlSettings(delay=0, max_rate=20), ["192.0.2.1", "198.51.100.1", "203.0.113.1"]),
        (CrawlSettings(delay=0.01, max_rate=20), ["192.0.2.1", "198.51.100.1", "203.0.113.1"]),
    ],
)
async def test_neighbours_and_the_total_are_spaced(settings, addresses):
    _, second, third = await starts(settings, addresses)
    assert second >= 0.05 and third >= 0.1


async def test_an_agreement_opens_slots():
    wide, narrow = HostAgreement(ip_network("192.0.0.0/8"), 9), HostAgreement(ip_network("192.0.2.0/24"), 0, 2)
    settings = CrawlSettings(agreements=(wide, narrow))
    assert [paces(settings)(address).delay for address in ("192.0.2.1", "192.9.9.9", "203.0.113.1")] == [0, 9, 0.25]
    throttle = AddressThrottle(settings)
    slots = [await throttle.acquire(at("192.0.2.1")) for _ in range(2)]
    cancelled, third = (asyncio.create_task(throttle.acquire(at("192.0.2.1"))) for _ in range(2))
    await asyncio.sleep(0.02)
    assert not cancelled.done() and not third.done()
    cancelled.cancel()
    throttle.release(slots[0], Feedback())
    assert await third


async def test_outside_a_night_a_long_pause_turns_away_those_who_wait():
    throttle = AddressThrottle(CrawlSettings(delay=0))
    slot = await throttle.acquire(at(SHARED))
    waiting = asyncio.create_task(throttle.acquire(at(SHARED, "b.it")))
    await asyncio.sleep(0)
    throttle.release(slot, Feedback(AddressSignal.LIMIT, retry_after=90))
    assert await waiting is Reason.RATE_LIMITED


@pytest.mark.parametrize("path", ["/robots.txt", "/"])
async def test_a_retry_after_past_the_cap_leaves_the_site_for_tonight(web, path):
    web.add("a.it", {path: Reply(status=429, headers={"Retry-After": "86400"})}, address=SHARED)
    async with crawler(web) as live:
        reason = (await live.visit("a.it")).reason
        assert reason is Reason.RETRY_AFTER and not reason.is_transient
    assert web.paths("a.it")[-1] == path


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("1.5", 1.5), ("Sat, 14 Mar 2026 02:00:20 GMT", 20), ("Sat, 14 Mar 2020 02:00:00 GMT", 0)]
    + [(junk, 0) for junk in ("soon", "-3", "nan", "²", "Sat, 99 Mar 99999 99:00:00 GMT")],
)
def test_retry_after_values(value, seconds):
    headers = (("retry-after", value), ("date", "Sat, 14 Mar 2026 02:00:00 GMT"))
    assert retry_after(Response("http://a.it/", 503, headers), now=0) == seconds


ROBOTS = {
    "disallowed": (Reply("User-agent: *\nDisallow: /"), Reason.ROBOTS),
    "moved": (redirect("/rules.txt"), Reason.ROBOTS),
    "moved abroad": (redirect("http://b.it/robots.txt"), Reason.ROBOTS),
    "500": (Reply(status=500), Reason.ROBOTS_UNAVAILABLE),
    "429": (Reply(status=429), Reason.RATE_LIMITED),
    "reset": (Reply(trick="reset"), Reason.CONNECTION_FAILED),
    "cut short": (
        Reply("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nUser-ag", trick="raw"),
        Reason.ROBOTS_UNAVAILABLE,
    ),
    "403": (Reply("User-agent: *\nDisallow: /", 403), Reason.READ),
    "loop": (redirect("/robots.txt"), Reason.READ),
    "to the home page": (redirect("/"), Reason.READ),
    "a page": (html(), Reason.READ),
}


@pytest.mark.parametrize(("robots", "reason"), ROBOTS.values(), ids=ROBOTS)
async def test_robots_outcomes(web, robots, reason):
    web.add("a.it", {"/": html(), "/robots.txt": robots, "/rules.txt": ROBOTS["disallowed"][0]})
    web.add("b.it", {"/robots.txt": ROBOTS["disallowed"][0]})
    assert (await visit(web)).reason is reason
    assert web.paths("a.it").count("/") == (reason is Reason.READ)


async def test_each_origin_and_each_hop_obeys_its_own_robots(web):
    pages = {
        "a.it/": html(links=["/secret", "/hop", "/open", "http://shop.a.it/open", "http://shop.a.it/secret"]),
        "a.it/robots.txt": Reply("User-agent: *\nDisallow: /secret\nDisallow: /sitemap"),
        "shop.a.it/robots.txt": Reply("User-agent: *\nDisallow: /open"),
        "/hop": redirect("/secret"),
        "*": lambda asked: html(asked.host + asked.path),
    }
    web.add("a.it", pages)
    assert paths(await visit(web)) == ["/", "/open", "/secret"]
    asked = {request.host + request.path for request in web.requests}
    assert asked.isdisjoint({"a.it/secret", "shop.a.it/open", "a.it/sitemap.xml"})


async def test_crawl_delay_binds_its_origin_alone(web):
    web.add("a.it", site_of() | {"/robots.txt": Reply("User-agent: *\nCrawl-delay: 1")}, address=SHARED)
    web.add("b.it", site_of("/a", "/b"), address=SHARED)
    await visit_all(web, ["a.it", "b.it"])
    assert min(pauses([asked for asked in web.requests if asked.host == "a.it"])) >= 0.99
    assert web.requests[-1].host == "a.it"


async def test_the_user_agent_names_the_contact_page(web):
    web.add("a.it", site_of())
    await visit(web, settings={"contact": "https://registry.example/crawler"})
    agents = {asked.headers["user-agent"] for asked in web.requests}
    assert len(agents) == 1 and "+https://registry.example/crawler" in agents.pop()


async def test_by_default_loopback_gets_no_connection(web):
    web.add("a.it", site_of())
    assert (await visit(web, settings={"networks": ()})).reason is Reason.OUTSIDE_NETWORKS
    assert web.connections == 0


@pytest.mark.parametrize("host", ["b.it", SHARED, "0x7f090001", "2131296257", f"[::ffff:{SHARED}]"])
async def test_networks_are_checked_at_every_hop(web, host):
    own = web.add("a.it", {"*": redirect(f"http://{host}/x")}).address
    web.add("b.it", site_of(), address=SHARED)
    assert (await visit(web, settings={"networks": (ip_network(own),)})).reason is Reason.OUTSIDE_NETWORKS
    assert {asked.address for asked in web.requests} == {own}


async def test_only_web_ports_are_dialled(web):
    with type(web)() as other:
        other.add("a.it", site_of())
        web.add("a.it", {"/": redirect(f"http://a.it:{other.port}/")})
        assert (await visit(web)).reason is Reason.OUTSIDE_NETWORKS
        assert other.connections == 0


def test_what_is_public():
    may_dial = dialling_rule(())
    private = "0.0.0.0 10.0.0.1 100.64.0.1 169.254.0.1 172.16.0.1 192.168.0.1 224.0.0.1 :: ::1 fe80::1 fd00::1 ff02::1"
    hidden = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::1 ::10.0.0.1"
    assert not [address for address in f"{private} {hidden}".split() if may_dial(canonical(address))]
    assert may_dial("192.12.192.1") and may_dial("2a00:d40::1")


@pytest.mark.parametrize("entry", ["b.it", "127.9.0.0/16"])
async def test_opt_outs_hold_for_names_and_forwards_and_reach_a_running_night(web, tmp_path, monkeypatch, entry):
    monkeypatch.setattr("crawler.politeness.optout.RELOAD_SECONDS", 0)
    (path := tmp_path / "opt-out.txt").write_text("# nobody yet\n")
    web.add("a.it", {"*": redirect("http://www.b.it/")})
    web.add("b.it", site_of(), address=SHARED)
    async with crawler(web, opt_out=path) as live:
        assert (await live.visit("b.it")).reason is Reason.READ
        path.write_text(entry)
        web.requests.clear()
        assert [(await live.visit(name)).reason for name in ("a.it", "b.it")] == [Reason.OPTED_OUT] * 2
    assert not web.paths("b.it")


@pytest.mark.parametrize(("robots", "calls"), [("User-agent: *\nCrawl-delay: 0.01", 1), ("", 0)])
async def test_a_visit_says_once_that_it_will_mostly_wait(web, robots, calls):
    web.add("a.it", {"/": html(), "/robots.txt": Reply(robots)})
    heard = []

    async def hear(host):
        heard.append(host)

    await visit(web, on_crawl_delay=hear)
    assert heard == ["a.it"] * calls
