"""Hosts that limit or block us, and sites that only look as if they did."""

from itertools import pairwise

import pytest

from support.nights import small_site
from support.simulation import HOUR
from support.web import Reply

HOST = "127.9.0.1"
CHALLENGE = Reply("<title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"})
CHALLENGE_200 = Reply(
    '<title>One moment</title><form id="wsidchk-form" action="/z0f76"></form><script src="/c.js"></script>'
)


def add_sites(simulation, count, prefix="big", address=HOST):
    return [simulation.web.add(f"{prefix}{n}.it", small_site(), address=address) for n in range(count)]


class Limiter:
    """After `allowed` requests, gives `refusal` for `seconds`."""

    def __init__(self, simulation, allowed, seconds, refusal):
        self.simulation, self.left, self.seconds, self.refusal = simulation, allowed, seconds, refusal
        self.until, self.refused = 0.0, 0
        simulation.web.front[HOST] = self

    def __call__(self, asked):
        self.left -= 1
        if self.left == -1:
            self.until = self.simulation.now + self.seconds
        if self.simulation.now >= self.until:
            return None
        self.refused += 1
        return self.refusal


def whole_sites(simulation, prefix="big"):
    return sum(record["status"] == "active" and len(record["pages"]) == 2 for record in simulation.records(prefix))


@pytest.mark.parametrize(("seconds", "most_refused"), [(45, 1), (400, 2)])
def test_a_retry_after_pauses_the_host_and_loses_no_site(simulation, seconds, most_refused):
    add_sites(simulation, 20)
    limiter = Limiter(simulation, 30, seconds, Reply(status=429, headers={"Retry-After": seconds}))
    row = simulation.night(lasts=8 * HOUR)
    assert (row.ending, row.troubles, whole_sites(simulation)) == ("complete", [], 20)
    assert limiter.refused <= most_refused


@pytest.mark.parametrize("allowed", [0, 30, 31, 33])
@pytest.mark.parametrize(
    "refusal",
    [Reply(status=429), Reply(status=430), Reply("No", 403), Reply(status=503), CHALLENGE, CHALLENGE_200],
    ids=str,
)
def test_a_block_without_a_time_is_waited_out(simulation, refusal, allowed):
    add_sites(simulation, 20)
    limiter = Limiter(simulation, allowed, 20, refusal)
    row = simulation.night(lasts=8 * HOUR)
    assert (row.troubles, whole_sites(simulation)) == ([], 20)
    assert limiter.refused <= 15


def test_a_host_that_stops_answering_is_waited_for(simulation):
    add_sites(simulation, 30)
    limiter = Limiter(simulation, 30, 60, Reply(trick="silent"))
    simulation.night(lasts=8 * HOUR)
    assert whole_sites(simulation) == 30
    assert limiter.refused <= 12


@pytest.mark.parametrize(
    "page", [Reply("Manutenzione", 503, {"Retry-After": 600}), Reply("No", 403), CHALLENGE, CHALLENGE_200], ids=str
)
def test_one_sites_refusal_stops_no_neighbour(simulation, page):
    for site in add_sites(simulation, 20)[::7]:
        site.pages = {"*": page}
    simulation.night(lasts=8 * HOUR)
    first_tries = simulation.asked_at(HOST)[:70]
    assert whole_sites(simulation) == 17
    assert max(after.start - before.end for before, after in pairwise(first_tries)) < 1


def test_names_behind_a_block_that_outlasts_the_night_keep_their_records(simulation):
    add_sites(simulation, 20)
    add_sites(simulation, 3, "small", None)
    simulation.night()
    simulation.web.front[HOST] = lambda asked: Reply(status=429, headers={"Retry-After": 86_400})
    for _ in range(2):
        row = simulation.night(lasts=8 * HOUR, unseen_nights=1)
        assert simulation.seconds < 200 and len(simulation.asked_at(HOST)) <= 2
        assert (row.ending, row.done, [trouble["kind"] for trouble in row.troubles]) == ("deadline", 3, ["blocking"])
        assert [host["address"] for host in row.stalled_addresses] == [HOST] and row.full_addresses == []
    assert simulation.count("status") == {"active": 23}


def test_a_night_without_a_deadline_does_not_wait_for_ever(simulation):
    add_sites(simulation, 20)
    simulation.night()
    simulation.web.front[HOST] = lambda asked: Reply("No", 403)
    row = simulation.night(unseen_nights=1)
    assert "127.9.0.1 (20 names left)" in next(t["message"] for t in row.troubles if t["kind"] == "blocking")
    assert simulation.count("status") == {"active": 20}


def test_a_host_whose_sites_have_always_refused_everybody_is_believed_and_an_alarm_only_once(simulation):
    for site in add_sites(simulation, 12):
        site.pages = {"/": Reply("Forbidden", 403)}
    add_sites(simulation, 13, "small", None)
    assert [trouble["kind"] for trouble in simulation.night(lasts=8 * HOUR).troubles] == ["blocking"]
    assert simulation.count("reason", "big") == {"error-page": 12}
    assert simulation.night(lasts=8 * HOUR).troubles == []


def test_a_paused_host_keeps_no_other_from_its_turn(simulation):
    add_sites(simulation, 20)
    add_sites(simulation, 5, "small", None)
    Limiter(simulation, 0, 100, Reply(status=429, headers={"Retry-After": 100}))
    simulation.night(lasts=50, addresses=1)
    assert whole_sites(simulation, "small") == 5


def test_a_long_crawl_delay_allows_the_home_page_in_time(simulation):
    simulation.web.add("a.it", {**small_site(), "/robots.txt": Reply("User-agent: *\nCrawl-delay: 3600")})
    simulation.night()
    robots, home = simulation.web.requests
    assert home.path == "/" and home.start - robots.end >= 59.999
    assert simulation.count("status") == {"active": 1}
