from registry.engine.night.lanes import Backlog
from support.nights import night, small_site, write_list
from support.web import LocalWeb, Reply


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


def test_a_crawl_delay_does_not_hold_up_the_addresses_other_sites(tmp_path):
    robots = Reply("User-agent: *\nCrawl-delay: 1\n", headers={"Content-Type": "text/plain"})
    names = ["uno.it", "due.it", "tre.it"]
    with LocalWeb() as web:
        for name in names:
            web.add(name, {**small_site(), "/robots.txt": robots}, address="127.10.0.1")
        assert night(tmp_path / "census.db", web, write_list(tmp_path, names)).active == 3
    paths = [asked.path for asked in web.requests]
    assert "/robots.txt" not in paths[paths.index("/storia") :]
    assert web.overlaps == 0
