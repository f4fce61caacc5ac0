import json
import time
from datetime import datetime

import pytest

from crawler.core.clock import stamp
from registry.cli.deadline import missed_deadline, parse_deadline
from registry.engine.night.staging import ListSelection
from registry.engine.night.start import Guards, start_night
from registry.store import Store
from support.commands import invoke, run
from support.nights import small_site, write_list
from support.web import LocalWeb


def at(day, clock):
    return datetime.fromisoformat(f"2030-01-{day:02}T{clock}").timestamp()


@pytest.mark.parametrize("text", ["06:30", "6:30", "06.30", "6.30", "6,30", "0630", "06.30.00"])
def test_a_time_of_day_in_any_usual_spelling(text):
    assert parse_deadline(text, at(1, "22:00")) == at(2, "06:30")


@pytest.mark.parametrize("text", ["2330", "1800", "06", "6.3", "06.75", "0675", "24.00", "063000"])
def test_what_may_be_a_time_is_never_taken_for_seconds(text):
    with pytest.raises(ValueError, match="06:30"):
        parse_deadline(text, at(1, "22:00"))


@pytest.mark.parametrize(("text", "seconds"), [("600", 600), ("3600", 3600), ("1800s", 1800), ("6.30h", 22_680)])
def test_other_numbers_are_spans(text, seconds):
    assert parse_deadline(text, 0) == seconds


@pytest.mark.parametrize(
    ("began", "now", "is_missed"),
    [
        (at(1, "22:00"), at(2, "06:29"), False),
        (at(1, "22:00"), at(2, "06:31"), True),
        (at(1, "22:00"), at(2, "15:00"), True),
        (at(1, "22:00"), at(2, "22:00"), False),
        (at(1, "17:00"), at(2, "17:00"), False),
        (at(2, "06:00"), at(2, "22:00"), False),
        (at(2, "06:31"), at(2, "06:40"), False),
    ],
)
def test_a_deadline_is_missed_until_the_next_night_is_due(began, now, is_missed):
    assert missed_deadline("06:30", began, now) == (at(2, "06:30") if is_missed else None)
    assert missed_deadline("8h", began, now) is None


def test_a_restart_just_past_the_deadline_closes_the_night(tmp_path):
    db, now = tmp_path / "census.db", time.time()
    with LocalWeb(latency=600) as web:
        web.add("a.it", small_site())
        names = write_list(tmp_path, web.domains)
        with Store.open(db, create=True) as store:
            start_night(store, ListSelection(names), Guards(), version=lambda: "", at=stamp(now - 9000))
        deadline = time.strftime("%H:%M", time.localtime(now - 120))
        run("crawl", names, "--db", db, "--deadline", deadline, *web.options, env=web.environment, status=3)
    status = json.loads(invoke("status", "--db", db, "--format", "json"))
    assert (status["night"], status["state"]) == (1, "deadline")
