import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.errors import InputError
from crawler.core.textfile import MAX_LINE_CHARACTERS, read_entries, read_lines, read_toml

TEXT = "# Però\ncaffè – € # a comment\n\n  pane#vino  \n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, ending, pack):
    path = tmp_path / "words.txt"
    path.write_bytes(pack(TEXT.replace("\n", ending).encode(encoding)))
    assert list(read_entries(path)) == [(2, "caffè – €"), (4, "pane#vino")]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "lines",
    [
        ["a.it"] * 60_000 + ["caffè.it"],
        ["BMW.it", "città.it"],
        ["1;2;3", "4;5;6"],
        ["è.it\x1b[0m", "\x1a"],
        ["a.it"] * 2,
    ],
    ids=["late accent", "like a bitmap", "no letters", "controls", "short"],
)
def test_the_encoding_is_found_whatever_the_text(tmp_path, encoding, lines):
    (tmp_path / "list").write_bytes("\r\n".join(lines).encode(encoding))
    assert list(read_lines(tmp_path / "list")) == list(enumerate(lines, 1))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (gzip.compress(b"a\n" * 1000)[:-12], "damaged gzip"),
        (b"a\n" + b"x" * (MAX_LINE_CHARACTERS + 1), "line 2: longer than"),
    ],
    ids=["binary", "cut", "long"],
)
def test_what_cannot_be_read_is_named(tmp_path, content, cause):
    (tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"words.txt.*{cause}"):
        list(read_lines(tmp_path / "words.txt"))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("census.db", "needs quotes"),
        ('"C:\\data"', "single quotes"),
        ("9" * 5000, "too long"),
        ("[" * 5000, "too deep"),
    ],
    ids=range(4),
)
def test_a_fault_in_toml_is_named(tmp_path, value, cause):
    (tmp_path / "a.toml").write_text(f"db = {value}")
    with pytest.raises(InputError, match=cause):
        read_toml(tmp_path / "a.toml")


@given(st.binary(max_size=200))
def test_any_bytes_give_lines_or_a_clear_error(tmp_path, content):
    (tmp_path / "any").write_bytes(content)
    try:
        lines = list(read_lines(tmp_path / "any"))
    except InputError:
        return
    assert [number for number, _ in lines] == list(range(1, len(lines) + 1))
    assert not any("\n" in line or "\r" in line for _, line in lines)


@pytest.mark.parametrize("line", ["{}x = 1", "[{}x]", "a = {{{}x = 1}}"])
@pytest.mark.parametrize("part", ["x.", '"=" . '])
def test_a_key_of_very_many_parts_is_refused_before_it_is_parsed(tmp_path, line, part):
    path = tmp_path / "deep.toml"
    path.write_text(f'text = "{"x." * 500}"\n' + line.format(part * 500))
    with pytest.raises(InputError, match="line 2: a key has more than 100 parts"):
        read_toml(path)
