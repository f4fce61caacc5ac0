import csv
import gzip
import io
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from crawler.core.errors import InputError
from registry.formats.sheets import DOMAIN_HEADINGS, read_rows, read_table
from registry.formats.sheets.delimited import split_lines
from support.workbooks import workbook

COLUMNS = {"domain": DOMAIN_HEADINGS, "town": ("città",)}
ROWS = [{"domain": "pane.it", "town": "Forlì"}, {"domain": "vino.it", "town": "Asti, AT"}]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_table(path, COLUMNS, required=["domain"], **options))

    return read


@pytest.mark.parametrize(
    "content",
    [
        'domain,town\npane.it,Forlì\nvino.it,"Asti, AT"\n',
        "CITTÀ;Nome a dominio\r\nForlì;pane.it\r\n;\r\nAsti, AT;vino.it".encode("cp1252"),
        "Domain_Name\tTown (seat)\npane.it\tForlì\nvino.it\tAsti, AT\n".encode("utf-16"),
        "sep=:\ndomain:town\npane.it:Forlì\nvino.it:Asti, AT\n",
        'Elenco, 2024\n# a "note\n\n domain | town \n pane.it | Forlì\n# gone.it|Roma\nvino.it| "Asti, AT" \n\x1a',
        "# domain;town\npane.it;Forlì\nvino.it;Asti, AT\n",
        "#;domain;town\n1;pane.it;Forlì\n\ufeff#;domain;town\n2;vino.it;Asti, AT\n",
        "domain;town\npane.it;Forlì\n\ufeffdomain;town\nvino.it;Asti, AT\n",
        "url;domain;town\nx;pane.it;Forlì\ny;vino.it;Asti, AT\n",
        gzip.compress("domain;town\npane.it;Forlì\nvino.it;Asti, AT\n".encode()),
        workbook([["Notes"]], [["Title"], [], ["Dominio", "Città"], ["pane.it", "Forlì"], ["vino.it", "Asti, AT"]]),
        workbook([["domain", "town"], ["pane.it", "Forlì"]], [["town", "domain"], ["Asti, AT", "vino.it"]]),
    ],
    ids=range(12),
)
def test_a_table_reads_alike_however_it_was_saved(read, content):
    assert [row for _, row in read(content)] == ROWS


def test_rows_are_numbered_by_their_first_line(read):
    rows = read('title\n\ndomain,town\na.it,"two\nlines"\nb.it\n')
    assert rows == [(4, {"domain": "a.it", "town": "two\nlines"}), (6, {"domain": "b.it", "town": ""})]


def test_a_quote_left_open_swallows_no_row(read):
    rows = read('domain,town\na.it,"Asti\nb.it,Bra\nc.it,"Como"\n')
    assert [row["town"] for _, row in rows] == ["Asti", "Bra", "Como"]


def test_a_header_is_needed_unless_an_order_is_given(read):
    content = "pane.it;Forlì\nvino.it;Asti, AT\n"
    assert [row for _, row in read(content, without_header=["domain", "town"])] == ROWS
    with pytest.raises(InputError, match="no header row names the columns domain"):
        read(content)


def test_a_workbook_on_standard_input_gives_dates_and_numbers_as_text(monkeypatch):
    content = workbook([[datetime.fromisoformat("2024-02-01"), 3.0, None, 0.5]])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    assert list(read_rows(Path("-"))) == [(1, ["2024-02-01", "3", "", "0.5"])]


def test_other_binary_files_are_refused_by_name(read):
    other = io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("content.xml", "<a/>")
    unknown_packing = workbook([["a"]]).replace(b"\x14\0\0\0\x08\0", b"\x14\0\0\0\x63\0")
    for content in (other.getvalue(), unknown_packing, workbook([["a"]])[:300], b"\xd0\xcf\x11\xe0\0\0"):
        with pytest.raises(InputError, match="save it as XLSX or CSV"):
            read(content)


@given(
    st.lists(st.lists(st.text('ab ,;|"\n', max_size=6), min_size=2, max_size=2), max_size=5), st.sampled_from(",;|\t")
)
@example([["\n;;;", "\n;;;a"]], ",")
def test_what_a_csv_writer_quotes_reads_back(cells, separator):
    rows = [["name", "one", "two"], *(["x", *pair] for pair in cells)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    found = [row for _, row in split_lines(text.getvalue().split("\n"))]
    assert found == [[cell.strip() for cell in row] for row in rows]


@given(st.lists(st.text('a,;"# \t\0', max_size=12), max_size=8))
def test_any_text_gives_rows_in_order(lines):
    numbers = [number for number, _ in split_lines(lines)]
    assert numbers == sorted(set(numbers))
