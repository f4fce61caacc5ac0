from registry.engine.scheduler.backlog import Backlog
from support.nights import FOR_SALE, small_site
from support.web import Reply


def test_large_hosts_that_fill_the_machine_starve_no_small_one():
    backlog, places = Backlog(), 6
    for number in range(10):
        backlog.add(f"large{number}", 100_000)
    for number in range(50):
        backlog.add(f"small{number}", 1)
    in_work = []
    for _ in range(40):
        in_work += [backlog.open_next() for _ in range(places - len(in_work))]
        for address in list(in_work):
            backlog.take(address, 9)
            if address in backlog.in_turn or address not in backlog.waiting:
                backlog.close(address)
                in_work.remove(address)
    assert len(in_work) >= 4
    assert [address for address in backlog.waiting if address.startswith("small")] == []


def test_a_crawl_delay_does_not_hold_up_the_addresses_other_sites(simulation):
    for name in ("uno.it", "due.it", "tre.it"):
        pages = {**small_site(), "/robots.txt": Reply("User-agent: *\nCrawl-delay: 10\n")}
        simulation.web.add(name, pages, address="127.10.0.1")
    assert simulation.night().active == 3
    assert simulation.seconds < 35


def test_a_machine_too_slow_for_its_night_reaches_the_small_hosts_too(simulation):
    for n in range(180):
        simulation.web.add(f"big{n}.it", FOR_SALE, address=f"127.9.{n % 3}.1")
    for n in range(6):
        simulation.web.add(f"small{n}.it", FOR_SALE)
    assert simulation.night(lasts=25, addresses=3, crawling={"delay": 0.25}).ending == "deadline"
    assert simulation.count("status", "small") == {"parked": 6}
