"""Dead addresses, and names that have several."""

from collections import Counter

import pytest

from support.nights import small_site
from support.simulation import HOUR
from support.web import CLOSED_ADDRESS, Reply

HOST = "127.9.0.1"


def add_small_hosts(web, count):
    for n in range(count):
        web.add(f"small{n}.it", small_site())


@pytest.mark.parametrize("lasts", [None, 8 * HOUR])
def test_a_silent_address_is_learnt_once(simulation, lasts):
    for n in range(200):
        simulation.web.add(f"dead{n}.it", {"*": Reply(trick="silent")}, address=HOST)
    row = simulation.night(lasts=lasts)
    assert row.ending == "complete" and simulation.seconds < 90
    assert len(simulation.asked_at(HOST)) <= 10
    assert simulation.count("reason") == {"timeout": 200}


def test_an_address_that_keeps_refusing_has_no_sites(simulation):
    add_small_hosts(simulation.web, 15)
    for n in range(25):
        simulation.web.add(f"closed{n}.it", address=CLOSED_ADDRESS)
    row = simulation.night()
    assert (row.troubles, simulation.count("reason", "closed")) == ([], {"refused": 25})
    assert row.counters["fetch_refused"] < 15 + 20
    assert all(record["name_servers"] == ["ns1.hosting.test"] for record in simulation.records("closed"))


def test_a_firewall_that_refuses_everything_does_not_empty_the_tld(simulation):
    for n in range(20):
        simulation.web.add(f"sito{n}.it", address=CLOSED_ADDRESS)
    row = simulation.night()
    assert ([trouble["kind"] for trouble in row.troubles], row.no_site, row.unseen) == (["network"], 0, 20)
    assert simulation.count("status") == {"unseen": 20}


@pytest.mark.parametrize("names", [1, 30])
def test_an_address_that_comes_back_is_read(simulation, names):
    web = simulation.web
    for n in range(names):
        web.add(f"sito{n}.it", small_site(), address=HOST)
    web.stop_listening(HOST)
    simulation.loop.call_later(63, lambda: simulation.loop.create_task(web.start_listening(HOST)))
    simulation.night()
    assert simulation.count("status") == {"active": names}


def test_one_refusal_at_the_deadline_is_no_proof(simulation):
    simulation.web.add("closed.it", address=CLOSED_ADDRESS)
    simulation.night(lasts=3)
    assert simulation.count("status") == {"unseen": 1}


def test_a_slow_address_holds_up_nobody_else(simulation):
    for n in range(30):
        simulation.web.add(f"muto{n}.it", {"*": Reply(trick="silent")}, address=HOST)
    add_small_hosts(simulation.web, 20)
    simulation.night(lasts=5, crawling={"timeout": 200})
    assert simulation.count("reason") == {"read": 20, "not-reached": 30}


def add_platform(web, addresses, count):
    for n in range(count):
        name = f"big{n}.it"
        web.add(name, small_site(), address=addresses[0], hosts={name: addresses, f"www.{name}": addresses})


def test_visits_are_spread_over_a_names_addresses(simulation):
    four = [f"127.9.{n}.1" for n in range(4)]
    add_platform(simulation.web, four, 40)
    for address in four:
        simulation.web.listen(address)
    simulation.night()
    shares = Counter(asked.address for asked in simulation.web.requests)
    assert min(shares[address] for address in four) >= 0.2 * shares.total()


@pytest.mark.parametrize("first_is", ["silent", "closed"])
def test_the_addresses_that_answer_are_preferred(simulation, first_is):
    web = simulation.web
    add_platform(web, [HOST, "127.9.1.1"], 40)
    web.listen("127.9.1.1")
    if first_is == "silent":
        web.front[HOST] = lambda asked: Reply(trick="silent")
    else:
        web.stop_listening(HOST)
    simulation.night()
    assert simulation.count("status") == {"active": 40}
    assert len(simulation.asked_at(HOST)) <= 6
