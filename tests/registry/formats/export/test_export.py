import csv
import io
import json
import re
import subprocess
from datetime import UTC, date, datetime
from pathlib import Path

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classify.classifier import SiteClassifier
from crawler.core.errors import InputError
from registry import public
from registry.core.record import FIELDS
from registry.engine.analysis import analyse
from registry.formats.export import parquet, writers
from registry.formats.export.selection import REGISTRANT_FIELDS, TEXT_FIELDS, VERDICT_FIELDS
from registry.formats.export.spreadsheet import MAX_CELL, SheetWriter, safe_text
from registry.store import Store
from support.commands import command_line, export, invoke
from support.crawling import html
from support.pages import site
from support.stores import active, archive, label, many, other, run_night, with_text

MANUAL = Path(__file__).parents[4] / "docs" / "record.md"
TEXT = st.text("=+-@＝,;\"' \t\r\n\\a1è\x1b\ufeff\u200b😀", max_size=12)


def fill(db):
    with Store.open(db, create=True) as store:
        run_night(store, [active("a.it", "oil"), active("b-c.it"), other("b.it", "for-sale"), active("left.it")])
        sites = [active("a.it", "wine", svm="oil", title="=Caffè, -5%", shop=True), active("b-c.it"), "b.it", "z.it"]
        run_night(store, sites, listed={"a.it": {"registrant": "Mario Rossi"}}, ending="deadline")
        label(store, {"b-c.it": "dairy"})
        archive(store, [active("old.it")])
    return db


@pytest.fixture
def filled(tmp_path):
    return fill(tmp_path / "census.db")


def sheet(printed, separator=","):
    assert printed.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(printed[1:], newline=""), delimiter=separator, strict=True))


def test_records_and_their_filters(db):
    records = export(fill(db))
    assert list(records) == ["a.it", "b-c.it", "b.it", "old.it", "z.it"]
    assert all(tuple(record) == FIELDS for record in records.values())
    assert (records["b-c.it"]["category"], records["b-c.it"]["label"]["by"]) == ("dairy", "anna")
    assert (records["z.it"]["status"], records["z.it"]["reason"]) == ("unseen", "not-reached")
    for options, domains in {
        "--status parked --status unseen": ["b.it", "z.it"],
        "--category dairy": ["b-c.it"],
        "--category non-agrifood --source night": [],
        "--disagreement": ["a.it"],
        "--where cms=Unknown --sector C": ["a.it"],
        "--where network=192.0.2.0/24 --language it --language de --source night": ["a.it", "b-c.it"],
        "--night 1": ["b.it"],
        "--as-of 1 --status active": ["a.it", "b-c.it", "left.it"],
        "--as-of 1 --category oil": ["a.it"],
        "--as-of 2": ["a.it", "b-c.it", "b.it"],
    }.items():
        assert list(export(db, *options.split())) == domains
    for fields in ("domain,category,agreement,shop,confidence", "domain,label,addresses"):
        chosen = {name: {key: record[key] for key in fields.split(",")} for name, record in records.items()}
        assert export(db, "--fields", fields) == chosen


def test_the_three_formats_hold_the_same_records(filled, tmp_path, monkeypatch):
    records = export(filled)
    monkeypatch.setattr(parquet, "ROW_GROUP", 2)
    invoke("export", "--db", filled, "--output", (path := tmp_path / "all.parquet"))
    for row, record in zip(pyarrow.parquet.read_table(path).to_pylist(), records.values(), strict=True):
        nested = {name: row[name] and json.loads(row[name]) for name in writers.NESTED if name in row}
        assert {name: row[name] for name in FIELDS} | nested == record
    first = sheet(invoke("export", "--db", filled, "--format", "csv"))[0]
    assert tuple(first) == FIELDS + VERDICT_FIELDS
    assert json.loads(first["verdicts"]) == records["a.it"]["verdicts"]
    cells = {"title": "'=Caffè,' -5%", "confidence": "0.9", "shop": "true", "region": "", "svm_category": "oil"}
    assert first.items() >= cells.items()
    assert sheet(invoke("export", "--db", filled, "--format", "csv", "--separator", ";"), ";")[0]["confidence"] == "0,9"


def test_page_text_is_written_when_asked_for(db):
    with Store.open(db, create=True) as store:
        run_night(store, [with_text(active("a.it"), "Menu\nPane e vino\nMenu"), other("b.it", "no-address")])
    assert [record["text"] for record in export(db, "--text").values()] == ["Menu\nPane e vino", None]
    pages = export(db, "--fields", "page_texts,domain")["a.it"]["page_texts"]
    assert pages == [{"url": "https://a.it/", "title": "A", "text": "Menu\nPane e vino\nMenu"}]


def test_typed_parquet_loses_nothing_of_a_record(tmp_path):
    def holds(typed, value):
        if isinstance(typed, datetime):
            return typed == datetime.fromisoformat(value)
        if isinstance(value, dict):
            return all(holds(typed[key], part) for key, part in value.items() if key != "sitemap")
        return all(map(holds, typed, value)) and len(typed) == len(value) if isinstance(value, list) else typed == value

    read = site({"/": html(links=["/vini"]), "/vini": html("Vini")}, "a.it")
    with Store.open(db := tmp_path / "census.db", create=True) as store:
        answers = [(analyse(read, SiteClassifier.load()), read), "b.it"]
        run_night(store, answers, listed={"a.it": {"registered_on": "2019-12-25"}})
        label(store, {"a.it": "oil"})
    options = ("--fields", ",".join(FIELDS + TEXT_FIELDS))
    path = tmp_path / "all.parquet"
    invoke("export", "--db", db, "--typed", "--registrants", "-o", path, options[0], f"{options[1]},registered_on")
    rows = pyarrow.parquet.read_table(path).to_pylist(maps_as_pydicts="strict")
    assert all(holds(row, record) for row, record in zip(rows, export(db, *options).values(), strict=True))
    assert (rows[0]["seen_at"], rows[0]["registered_on"]) == (
        datetime(2026, 3, 1, 1, 1, tzinfo=UTC),
        date(2019, 12, 25),
    )
    tree = [(page["url"], page["parent"], page["level"]) for page in rows[0]["structure"]["sitemap"]]
    assert tree == [("http://a.it/", None, 0), ("http://a.it/vini", "http://a.it/", 1)]


def test_an_empty_export_keeps_its_columns(filled, tmp_path):
    invoke("export", "--db", filled, "--category", "meat", "--output", (path := tmp_path / "none.parquet"))
    assert pyarrow.parquet.read_table(path).shape == (0, len(FIELDS + VERDICT_FIELDS))
    assert (
        invoke("export", "--db", filled, "--category=meat", "--format=csv", "--fields=domain").strip() == "\ufeffdomain"
    )


def test_registrants_stay_out_unless_asked_for(filled):
    assert all("Rossi" not in invoke("export", "--db", filled, "--format", one) for one in ("jsonl", "csv"))
    assert export(filled, "--registrants")["a.it"]["registrant"] == "Mario Rossi"


def test_a_wrong_request_is_named_and_leaves_the_file_alone(filled, tmp_path):
    (path := tmp_path / "kept.csv").write_text("as it was")
    for options, message in {
        "--fields domain,registrant": "it needs --registrants",
        "--fields name": "no field 'name'",
        "--category vino": "no category 'vino'",
        f"--output {tmp_path}/all.xlsx": "cannot write .xlsx",
        "--where colour=red": "no dimension 'colour'",
        "--as-of 1 --region Lazio": "--as-of reads the history",
        "--night 9": "no night 9",
        "--as-of 1 --disagreement": "--as-of reads the history",
    }.items():
        with pytest.raises(InputError, match=message):
            invoke("export", "--db", filled, "--output", path, *options.split())
    assert path.read_text() == "as it was"


@pytest.mark.parametrize("options", ["export", "export --format csv", "export --format parquet", "report"])
def test_a_reader_that_leaves_early_causes_no_error(tmp_path, options):
    with Store.open(db := tmp_path / "census.db", create=True) as store:
        run_night(store, many(50, "sito"))
    with subprocess.Popen(
        command_line(*options.split(), "--db", db), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_stalled_reader_keeps_no_transaction_open_and_still_gets_one_snapshot(tmp_path):
    with Store.open(db := tmp_path / "census.db", create=True) as store:
        run_night(store, many(900, "sito"))
        with subprocess.Popen(command_line("export", "--db", db), stdout=subprocess.PIPE) as process:
            first, paused = process.stdout.readline(), public.read_records(db)
            next(paused)
            run_night(store, many(900, "sito", "wine"))
            store.empty_journal()  # It waits for every reader.
            assert (tmp_path / "census.db-wal").stat().st_size == 0
            lines = [first, *process.stdout]
    assert [json.loads(line)["category"] for line in lines] == ["non-agrifood"] * 900
    assert len(list(paused)) == 899


@given(st.lists(TEXT, min_size=1, max_size=3), st.sampled_from(",;"))
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(texts, separator):
    file = io.StringIO(newline="")
    row = {"title": texts[0], "pages": tuple(texts), "structure": {"words": texts}, "region": texts[-1]}
    writers.write_csv(file, [dict(row)], list(row), separator)
    for expected in ",;\t":
        _, cells = csv.reader(io.StringIO(file.getvalue(), newline=""), delimiter=expected)
        assert not any(re.match(r"[\s\ufeff\u200b]*[=+@＝-]", cell) for cell in cells)
    assert json.loads(sheet(file.getvalue(), separator)[0]["structure"]) == row["structure"]


def test_numbers_stay_numbers_and_long_text_fits_a_cell():
    SheetWriter(file := io.StringIO()).write([-3, 0.5, None, False, "-3"])
    assert file.getvalue() == "\ufeff-3,0.5,,false,'-3\r\n"
    assert safe_text("😀" * MAX_CELL) == "😀" * (MAX_CELL // 2)


def test_the_manual_has_every_field_with_its_type(filled, tmp_path):
    manual = MANUAL.read_text("utf-8")
    section = manual.partition("## Fields")[2].partition("## Formats")[0]
    documented = dict(re.findall(r"^\| `(\w+)` \| (\w+) \|", section, re.MULTILINE))
    assert tuple(documented) == FIELDS + VERDICT_FIELDS + REGISTRANT_FIELDS + TEXT_FIELDS
    invoke(
        "export",
        "--db",
        filled,
        "--registrants",
        "--fields",
        ",".join(documented),
        "--output",
        (path := tmp_path / "all.parquet"),
    )
    words = {"string": "text", "double": "number", "int32": "integer", "bool": "boolean", "list": "list"}
    words["int64"] = "integer"
    assert documented == {
        field.name: "object" if field.name in writers.NESTED else words[str(field.type).partition("<")[0]]
        for field in pyarrow.parquet.read_schema(path)
    }
