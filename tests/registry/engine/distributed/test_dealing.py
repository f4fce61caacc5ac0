from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from registry.engine.distributed.dealing import GUILTY, Dealer
from registry.engine.distributed.roster import Taken
from registry.engine.distributed.tasks import Report


def take(dealer, ready, deaths=None):
    taken = []
    for address, most in dealer.wanted().items():
        taken += [Taken(name, address, 0, deaths[name] if deaths else 0) for name in ready[address][:most]]
        del ready[address][:most]
    return taken


def dealer_of(sizes):
    dealer = Dealer(())
    ready = {f"192.0.2.{n}": [f"{n}-{i}.it" for i in range(size)] for n, size in enumerate(sizes)}
    for address, names in ready.items():
        dealer.backlog.add(address, len(names))
    return dealer, ready


def test_the_busiest_addresses_are_spread_over_those_with_room():
    dealer, ready = dealer_of([1, 50, 1, 200, 1])
    for report in (Report("a", "", 1), Report("b", "", 1), Report("c", "", 9, congested=True)):
        dealer.hear(report)
    batches = dealer.deal(take(dealer, ready))
    assert {(batch.member, batch.address) for batch in batches} == {("a", "192.0.2.3"), ("b", "192.0.2.1")}
    assert len(dealer.deal(take(dealer, ready))) == 2
    assert dealer.deal(take(dealer, ready)) == []


def test_a_slow_cluster_still_reaches_small_hosts():
    dealer, ready = dealer_of([1000] * 3 + [1] * 5)
    finished = ()
    for _ in range(12):
        dealer.hear(Report("a", "", 3, finished=finished))
        finished = tuple(batch.id for batch in dealer.deal(take(dealer, ready)))
    assert [bool(names) for names in ready.values()] == [True] * 3 + [False] * 5


@given(st.lists(st.integers(1, 25), min_size=1, max_size=8), st.integers(1, 3), st.integers(0, 3), st.randoms())
def test_each_domain_is_done_once_and_only_killers_are_set_aside(sizes, machines, killer_count, random):
    dealer, ready = dealer_of(sizes)
    address_of = {name: address for address, names in ready.items() for name in names}
    killers = set(random.sample(sorted(address_of), min(killer_count, len(address_of))))
    members, deaths, done, set_aside = [f"m{n}" for n in range(machines)], Counter(), [], []
    for member in members:
        dealer.hear(Report(member, "", 4))
    for _ in range(5000):
        taken = take(dealer, ready, deaths)
        set_aside += [one.domain for one in taken if one.deaths >= GUILTY]
        dealer.deal(one for one in taken if one.deaths < GUILTY)
        for place, member in enumerate(members):
            batches = list(dealer.hands[member].batches.values())
            if any(killers & batch.tries.keys() for batch in batches):
                for name in dealer.dismiss(member):
                    deaths[name] += 1
                    ready[address_of[name]].append(name)
                    dealer.backlog.add(address_of[name], 1)
                members[place], batches = member + "'", []
            done += [name for batch in batches for name in batch.tries]
            dealer.hear(Report(members[place], "", 4, finished=tuple(batch.id for batch in batches)))
        if len(done) + len(set_aside) >= len(address_of):
            break
    assert sorted(set_aside) == sorted(killers)
    assert sorted(done) == sorted(address_of.keys() - killers)
