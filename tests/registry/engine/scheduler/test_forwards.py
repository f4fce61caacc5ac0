"""Names that forward to another's site."""

from itertools import pairwise

from support.nights import LAW, OIL, small_site
from support.web import Reply, redirect

TARGET, FORWARDER = "127.9.0.1", "127.9.1.1"


def add_aliases(web, count, url="http://target.com/", address=None):
    return [web.add(f"alias{n}.it", {"*": redirect(url, 301)}, address=address).name for n in range(count)]


def test_a_popular_target_is_read_once_a_night(simulation):
    web = simulation.web
    target, names = web.add("target.com", small_site(), address=TARGET), add_aliases(web, 20)
    simulation.night(names, addresses=4)
    assert web.paths("target.com") == ["/robots.txt", "/", "/sitemap.xml", "/storia"]
    for record in simulation.records():
        assert (record["category"], record["redirects_to"], len(record["pages"])) == ("wine", "target.com", 2)
        assert record["addresses"] == [web.domains[record["domain"]].address]

    assert simulation.night(names, addresses=4).unchanged == 20
    assert web.paths("target.com") == ["/robots.txt", "/"]

    target.pages = small_site(OIL)
    simulation.night(names, addresses=4)
    assert web.paths("target.com").count("/") == 1
    assert simulation.count("category") == {"oil": 20}


def test_a_new_alias_of_an_unchanged_site_reads_it_in_full(simulation):
    web = simulation.web
    web.add("target.com", small_site(), address=TARGET)
    names = add_aliases(web, 6)
    simulation.night(names[:5])
    simulation.night(names)
    assert [len(record["pages"]) for record in simulation.records()] == [2] * 6


def test_forwards_to_different_pages_of_one_host_are_different_sites(simulation):
    web = simulation.web
    web.add("target.com", {"/vino/": small_site()["/"], "/olio/": small_site(OIL)["/"]}, address=TARGET)
    for name in ("vino", "olio"):
        web.add(f"{name}.it", {"*": redirect(f"http://target.com/{name}/")})
    simulation.night(["vino.it", "olio.it"])
    assert {record["domain"]: record["category"] for record in simulation.records()} == {
        "vino.it": "wine",
        "olio.it": "oil",
    }


def test_a_round_trip_through_a_sign_in_service_is_not_shared(simulation):
    web = simulation.web
    back = iter(["uno.it", "due.it"])
    web.add("sso.com", {"/": lambda asked: redirect(f"http://{next(back)}/home")}, address=TARGET)
    for name, text in (("uno.it", OIL), ("due.it", LAW)):
        web.add(name, {"/": redirect("http://sso.com/"), "/home": small_site(text)["/"]})
    simulation.night(["uno.it", "due.it"])
    assert web.paths("sso.com").count("/") == 2


def test_names_that_forward_to_each_other_do_not_wait_for_each_other(simulation):
    for name, other in (("a.it", "b.it"), ("b.it", "a.it")):
        simulation.web.add(name, {"/": redirect(f"http://{other}/")})
    simulation.night()
    assert simulation.count("reason") == {"bad-redirect": 2} and simulation.seconds < 30


def test_a_visit_that_waits_at_another_address_frees_its_own(simulation):
    web = simulation.web
    web.front[TARGET] = lambda asked: Reply(status=429, headers={"Retry-After": 100})
    for n in range(10):
        web.add(f"target{n}.com", small_site(), address=TARGET)
        web.add(f"alias{n}.it", {"/": redirect(f"http://target{n}.com/")}, address=FORWARDER)
        web.add(f"own{n}.it", small_site(), address=FORWARDER)
    simulation.night([name for name in web.domains if name.endswith(".it")], lasts=20)
    assert simulation.count("status", "own") == {"active": 10}


def test_a_crawl_delay_holds_between_a_sites_own_visit_and_a_forward(simulation):
    web = simulation.web
    web.add("target.it", {**small_site(), "/robots.txt": Reply("User-agent: *\nCrawl-delay: 5")}, address=TARGET)
    web.add("alias.it", {"/": redirect("http://target.it/")})
    simulation.night()
    pages = [asked for asked in simulation.asked_at(TARGET) if asked.path != "/robots.txt"]
    assert len(pages) == 6 and min(after.start - before.end for before, after in pairwise(pages)) >= 4.999
