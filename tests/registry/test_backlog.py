from registry.night.lanes import Backlog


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
