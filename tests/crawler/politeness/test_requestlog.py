import json
from datetime import UTC, date, datetime, timedelta

import pytest
from click.testing import CliRunner

from crawler.politeness.requestlog import LoggedRequest, RequestLog, erase, expire, read_log
from registry.cli.commands.requests import command
from support.crawling import site_of, visit
from support.web import redirect

MIDNIGHT = datetime(2026, 3, 14, tzinfo=UTC)


def entry(second, domain="a.it", address="192.0.2.1", seconds=0.1):
    return LoggedRequest(
        MIDNIGHT + timedelta(seconds=second), address, domain, f"http://www.{domain}/", "200", 10, seconds
    )


@pytest.fixture
def folder(tmp_path):
    first, second = RequestLog(tmp_path), RequestLog(tmp_path)
    for moment in (-0.3, -0.1, 0.2, 0.6, 30):
        first.write(entry(moment))
    second.write(entry(0.3, "ba.it", "192.0.2.2", seconds=5))
    second.write(entry(2, "ba.it", "192.0.2.2"))
    second.write(entry(0.4, "c.it", "198.51.100.1"))
    first.close()
    second.close()
    return tmp_path


def ask(folder, *words):
    return CliRunner().invoke(command, [*words, "--request-log", str(folder)])


async def test_every_request_is_logged(web, tmp_path):
    web.add("a.it", {"/": redirect("http://b.it/")})
    web.add("b.it", site_of("/a"))
    await visit(web, settings={"request_log": tmp_path})
    logged = [(line.address, line.url) for line in read_log(tmp_path, domain="a.it") if line.outcome != "refused"]
    assert logged == [(asked.address, f"http://{asked.host}{asked.path}") for asked in web.requests]
    assert len(list(read_log(tmp_path, domain="b.it"))) == len(web.paths("b.it")) > 0


def test_a_complaint_about_a_network(folder):
    answer = json.loads(ask(folder, "192.0.2.0/24", "--format", "json").output)
    figures = ("requests", "peak_per_second", "peak_per_minute", "address_peak_per_second", "address_most_at_once")
    assert [answer[name] for name in figures] == [7, 5, 7, 4, 2]


@pytest.mark.parametrize(
    ("window", "count"),
    [
        ([], 5),
        (["--until", "2026-03-13"], 2),
        (["--since", "2026-03-14T01:00:10+01:00"], 1),
        (["--since", "2027-01-01"], 0),
    ],
)
def test_a_complaint_about_a_domain(folder, window, count):
    output = ask(folder, "WWW.A.it", *window).output
    assert output.count("http://www.a.it/") == count and "ba.it" not in output
    assert ("Peak rate" in output) == bool(count) and "2026-03-13 to 2026-03-14" in output


def test_a_missing_log_is_not_an_empty_one(tmp_path):
    assert "no request log" in str(ask(tmp_path, "a.it").exception)


def test_erasing_while_a_night_writes(folder):
    log = RequestLog(folder)
    log.write(entry(40, "c.it"))
    assert erase(folder, "a.it") == 5
    log.write(entry(41, "c.it"))
    log.close()
    assert [line.domain for line in read_log(folder)] == ["ba.it"] * 2 + ["c.it"] * 3
    assert not any(b"www.a.it" in path.read_bytes() for path in folder.iterdir())


def test_expiry(folder):
    assert expire(folder, date(2026, 3, 14)) == 1
    assert min(line.time for line in read_log(folder)) >= MIDNIGHT
