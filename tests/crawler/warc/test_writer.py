import signal
import subprocess
import sys

import pytest
from warcio.archiveiterator import ArchiveIterator

from crawler.core.errors import CensusError, InputError
from crawler.core.web import Request, Response
from crawler.live import LiveCrawler
from crawler.warc.files import Damage, open_archive
from crawler.warc.records import read_records
from crawler.warc.writer import WarcWriter
from support.crawling import read, site_of
from support.servers import wait_until
from support.web import Reply

URL = "http://vino.it/a?b"
HEADERS = (("content-type", "text/html"), ("content-encoding", "gzip"), ("content-length", "3"))
EXCHANGE = Request(URL, (("User-Agent", "test"),)), Response(URL, 200, HEADERS, b"<p>vino", True, "192.0.2.1")


def test_warcio_reads_it_and_the_headers_are_true_of_the_body(tmp_path):
    with WarcWriter(tmp_path / "new", clock=lambda: 1393668000) as writer:
        writer.write(*EXCHANGE)
    (path,) = (tmp_path / "new").iterdir()
    with path.open("rb") as file:
        info, (response, body), (request, _) = [
            (record, record.content_stream().read()) for record in ArchiveIterator(file, check_digests="raise")
        ]
    assert (info[0].rec_type, body, response.digest_checker.passed) == ("warcinfo", b"<p>vino", True)
    assert response.http_headers["content-encoding"] is None
    assert (response.http_headers["content-length"], response.http_headers["x-crawler-content-encoding"]) == (
        "7",
        "gzip",
    )
    about = [response.rec_headers[f"WARC-{name}"] for name in ("Date", "IP-Address", "Truncated", "Record-ID")]
    assert about == ["2014-03-01T10:00:00Z", "192.0.2.1", "length", request.rec_headers["WARC-Concurrent-To"]]
    assert (request.http_headers.statusline, request.http_headers["user-agent"]) == ("/a?b HTTP/1.1", "test")


async def test_a_request_record_holds_the_headers_that_the_server_received(web, tmp_path):
    web.add("a.it", {**site_of("/a"), "/robots.txt": Reply("", headers={"Set-Cookie": "a=1", "X-Town": "Forlì"})})
    with WarcWriter(tmp_path) as writer:
        async with LiveCrawler(web.settings(), read, on_response=writer.write) as crawler:
            await crawler.visit("a.it")
    with next(tmp_path.iterdir()).open("rb") as file:
        _, *heads = [record.http_headers for record in ArchiveIterator(file)]
    written = [{name.lower(): value for name, value in head.headers} for head in heads[1::2]]
    assert written == [asked.headers for asked in web.requests]
    assert written[-1].keys() >= {"host", "user-agent", "accept-encoding", "cookie"}
    assert heads[0]["x-town"] == "Forlì"


def test_writers_share_a_folder_and_start_new_files(tmp_path):
    with WarcWriter(tmp_path, max_file_bytes=1) as one, WarcWriter(tmp_path) as other:
        for writer in (one, other) * 2:
            writer.write(*EXCHANGE)
    assert len(list(tmp_path.iterdir())) == 3


def test_a_killed_writer_leaves_a_readable_file(tmp_path):
    program = f"""
from pathlib import Path
from crawler.core.web import Request, Response
from crawler.warc.writer import WarcWriter
with WarcWriter(Path({str(tmp_path)!r})) as writer:
    while True:
        writer.write(Request({URL!r}), Response({URL!r}, 200))
"""
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        try:
            path = wait_until(lambda: next((path for path in tmp_path.iterdir() if path.stat().st_size > 50_000), None))
        finally:
            process.send_signal(signal.SIGKILL)
    damage = Damage(path, print)
    with open_archive(path) as stream:
        assert len(list(read_records(stream, damage))) > 100
    assert damage.count <= 1


def test_a_folder_that_cannot_be_written_is_an_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be made"):
        WarcWriter(tmp_path / "file/warc").__enter__()
    with pytest.raises(CensusError, match="cannot be written"), WarcWriter(tmp_path / "gone") as writer:
        (tmp_path / "gone").rmdir()
        writer.write(*EXCHANGE)
