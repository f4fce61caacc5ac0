import gzip
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.errors import InputError
from crawler.core.names import normalise
from crawler.warc.captures import parse_time
from crawler.warc.files import MAX_WARNINGS_A_FILE, Damage, open_archive
from registry.archive.cdx import MAX_LINE_BYTES, read_cdx
from registry.archive.staging import CaptureStaging
from registry.engine.archives import identify, scratch_database
from support.archives import cdx_line

URL = "http://www.pane.it/città"
CAPTURE = (URL, 1393668000, "text/html", "200")
ELEVEN = cdx_line(URL)
NINE = f"it,pane)/ 20140301100000 {URL} text/html 200 DIGEST - 0 a.warc.gz\n"
FORMS = {
    "eleven": ELEVEN,
    "eleven with header": " CDX N b a m s k r M S V g\n" + ELEVEN,
    "nine": NINE,
    "nine with header": " CDX N b a m s k r V g\n" + NINE,
    "seven": f"it,pane)/ 20140301100000 {URL} text/html 200 DIGEST 100\n",
    "another order": f"CDX a s m b\n{URL} 200 text/html 20140301100000\n",
    "cdxj": f"it,pane)/ 20140301100000 {json.dumps({'url': URL, 'mime': 'text/html', 'status': '200'})}\n",
    "openwayback": "!OpenWayback-CDXJ 1.0\nit,pane,)/ 2014-03-01T10:00:00Z response "
    + json.dumps({"uri": URL, "mct": "text/html", "hsc": 200}),
}
SAVINGS = {
    "utf-8": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "no last newline": lambda text: text.rstrip().encode(),
}


def read(folder, data):
    path, warnings = folder / "index", []
    path.write_bytes(data)
    damage = Damage(path, warnings.append)
    with open_archive(path) as stream:
        captures = list(read_cdx(stream, damage))
    damage.sum_up()
    return captures, warnings


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_capture(tmp_path, form, saving):
    assert read(tmp_path, SAVINGS[saving](FORMS[form])) == ([CAPTURE], [])


@pytest.mark.parametrize("bad", ["rubbish\n", cdx_line(URL, "20141301100000"), 'key 20140301100000 {"url": \n'])
def test_a_bad_line_is_skipped_with_its_offset(tmp_path, bad):
    captures, (warning,) = read(tmp_path, (ELEVEN + bad + ELEVEN).encode())
    assert captures == [CAPTURE] * 2
    assert warning.startswith(f"{tmp_path / 'index'}, offset {len(ELEVEN.encode())}:")


def test_an_overlong_line_is_skipped(tmp_path):
    captures, warnings = read(tmp_path, (ELEVEN + cdx_line(URL + "a" * 5 * MAX_LINE_BYTES) + ELEVEN).encode())
    assert captures == [CAPTURE] * 2
    assert warnings


def test_warnings_are_limited_and_counted(tmp_path):
    _, warnings = read(tmp_path, (ELEVEN + "rubbish\n" * (MAX_WARNINGS_A_FILE + 7)).encode())
    assert len(warnings) == MAX_WARNINGS_A_FILE + 1
    assert warnings[-1].endswith("7 more faults")


@pytest.mark.parametrize("cut", [15, 50])
def test_a_cut_plain_file_is_reported(tmp_path, cut):
    captures, warnings = read(tmp_path, (ELEVEN * 3).encode()[:-cut])
    assert captures[:2] == [CAPTURE] * 2
    assert len(warnings) == 1


def many_lines(count):
    chance = random.Random(count)
    return "".join(cdx_line(f"http://pane.it/{chance.random()}") for _ in range(count)).encode()


def test_a_cut_gzip_file_gives_what_came_before(tmp_path):
    packed = gzip.compress(many_lines(2000))
    captures, (warning,) = read(tmp_path, packed[: len(packed) // 2])
    assert 900 < len(captures) < 1100
    assert f"offset {len(packed) // 2}: the file is cut short" in warning


def test_a_wrong_checksum_casts_doubt_on_what_came_before(tmp_path):
    packed = gzip.compress(many_lines(2000), 0).replace(b"pane.it", b"cane.it", 1)
    _, (warning,) = read(tmp_path, packed)
    assert "the gzip member that starts at 0 is garbled" in warning


def test_reading_goes_on_at_the_next_gzip_member(tmp_path):
    first, second, third = (gzip.compress(many_lines(count)) for count in (10, 20, 30))
    captures, (warning,) = read(tmp_path, first + second[:40] + b"\xff" * 40 + second[80:] + third)
    assert len(captures) == 40
    assert f"going on at {len(first) + len(second)}" in warning


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"pane.it\nvino.it\n",
        b"%PDF-1.4" + bytes(range(256)) * 99,
        gzip.compress(b"<html>"),
        b'{"url": "x"}',
        b"# x",
    ],
    ids=["empty", "list", "pdf", "gzipped page", "json", "comment"],
)
def test_another_kind_of_file_is_refused_by_name(tmp_path, data):
    (path := tmp_path / "other.cdx").write_bytes(data)
    with pytest.raises(InputError, match=r"other\.cdx: "):
        identify(path)


def test_a_header_without_urls_is_refused(tmp_path):
    with pytest.raises(InputError, match="lacks the field 'a'"):
        read(tmp_path, b" CDX N b m s\n")


@given(st.binary(max_size=300))
def test_no_bytes_after_a_capture_lose_it(tmp_path, noise):
    assert read(tmp_path, ELEVEN.encode() + noise)[0][0] == CAPTURE


PIECES = [*'{}":,[]- \t\r\n\0\x85\ufeff/@%.', "CDX a b m s", "null", "²", "٣", "9" * 30, "\\ud800", "xn--", "http://"]


@given(st.lists(st.sampled_from(list(FORMS.values())), min_size=1, max_size=3), st.sampled_from([0, 1, 2]), st.data())
def test_a_garbled_index_is_read_or_refused(tmp_path, forms, saving, data):
    text = "".join(forms)
    edits = st.tuples(st.integers(0, len(text)), st.integers(0, 15), st.sampled_from(PIECES) | st.text(max_size=3))
    for at, length, piece in data.draw(st.lists(edits, max_size=6)):
        text = text[:at] + piece + text[at + length :]
    try:
        captures, _ = read(tmp_path, SAVINGS[("utf-8", "gzip", "utf-16")[saving]](text))
    except InputError as error:
        assert str(error).startswith(f"{tmp_path / 'index'}: ")
        return
    with scratch_database() as scratch:
        staging = CaptureStaging(scratch, lambda _: True)
        staging.add(captures)
        staging.finish()
        assert {url.domain for url in staging.urls()} <= {domain for domain, _, _ in staging.domains()}
        assert all(domain == normalise(domain) and first <= last for domain, first, last in staging.domains())


def test_times_may_have_fewer_or_more_digits():
    assert parse_time("2014") == parse_time("201401") == parse_time("2014-01-01T00:00:00.123456Z") == 1388534400
