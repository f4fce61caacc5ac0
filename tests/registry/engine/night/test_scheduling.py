from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.clock import DAY, stamp
from registry.cli.deadline import parse_deadline
from registry.engine.scheduler.backlog import Backlog
from registry.store.saving import shuffle_of
from registry.store.work import is_due


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.integers(1, 40))), st.integers(1, 9))
def test_a_backlog_hands_out_every_domain_once(additions, turn):
    backlog, added, taken = Backlog(), Counter(), Counter()

    def work_one_turn():
        if address := backlog.open_busiest():
            taken[address] += backlog.take(address, turn)
            backlog.close(address)
        return address

    for address, count in additions:
        backlog.add(address, count)
        added[address] += count
        work_one_turn()
    while work_one_turn():
        pass
    assert taken == added


def test_the_busiest_address_opens_first_and_only_once():
    backlog = Backlog()
    for address in ["few", "some", "some", "some", *["many"] * 9]:
        backlog.add(address, 1)
    assert [backlog.open_busiest() for _ in range(4)] == ["many", "some", "few", None]


def test_rereads_are_spread_over_the_cycle_and_none_is_late():
    first_night = 20_000 * DAY + 80_000
    rows = [(stamp(first_night), shuffle_of(f"sito{n}.it")) for n in range(3000)]
    days = Counter(next(day for day in range(1, 99) if is_due(*row, 30, first_night + day * DAY)) for row in rows)
    assert set(days) == set(range(1, 31))
    assert max(days.values()) < 150


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("8h", 28_800), ("1h30m", 5400), ("2.5S", 2.5)])
def test_a_deadline_as_a_span(text, seconds):
    assert parse_deadline(text, 1000.0) == 1000 + seconds


@given(st.integers(10**9, 2 * 10**9))
def test_a_time_of_day_is_the_next_one(now):
    assert 0 < parse_deadline("06:30", now) - now <= DAY + 3600


@pytest.mark.parametrize("text", ["25:00", "soon", "2001-01-01T06:00", "-5", ""])
def test_a_deadline_that_makes_no_sense(text):
    with pytest.raises(ValueError, match="is not a time of day"):
        parse_deadline(text, 2e9)
