import time

from crawler.core.clock import DAY
from support.commands import export
from support.nights import night, small_site, write_list
from support.web import Reply


def test_a_robots_txt_that_has_failed_for_30_days_counts_as_absent(db, web, tmp_path):
    failing = {"rotto.it", "guarito.it"}

    def robots(asked):
        return Reply("", 500 if asked.headers["host"].removeprefix("www.") in failing else 404)

    for domain in failing:
        web.add(domain, {**small_site(), "/robots.txt": robots})

    def read_on(day):
        web.requests.clear()
        night(db, web, write_list(tmp_path, web.domains), clock=lambda: time.time() + day * DAY)
        return {asked.headers["host"].removeprefix("www.") for asked in web.requests if asked.path == "/"}

    assert read_on(0) == set()
    failing.remove("guarito.it")
    assert read_on(29) == {"guarito.it"}
    failing.add("guarito.it")  # Its 30 days start again.
    assert read_on(31) == {"rotto.it"}
    assert export(db)["rotto.it"]["status"] == "active"
    assert read_on(32) == {"rotto.it"}
