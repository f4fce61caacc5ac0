import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.errors import InputError
from registry.reports.register.reading import read_register, vat_number
from support.stores import active, many, other, printed, report, run_night

A, B, C, D, E = "00743110157", "01234567897", "12345670017", "07643520567", "00000010215"
CLEAN = f"vat,ateco,region\n{A},01.21.00,Toscana\n{B},11.02.10,Valle d'Aosta\n{C},56.10.11,Lazio\n"
READ = {A: ("A", "Toscana"), B: ("C", "Valle d'Aosta"), C: ("I", "Lazio")}


def saved(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "register.csv").write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.partition("\n")[2], "utf-8-sig"),
        (CLEAN.replace(",", "\t").upper(), "utf-16"),
        (
            "Imprese attive;;;\r\n\r\nAttività;Provincia;Codice ATECO 2007;P. IVA\r\n"
            f"uva;SI;12100;{int(A)}\r\n;;;\r\nvino;Aosta;110210;IT {B}\r\nbar;RM;561011;{C},00\r\n",
            "cp1252",
        ),
        (f'Partita IVA;ATECO;CAP\n="{A}";01:21:00;53100\n\'{B};C 11.02 - Vini;11100\n{C};56,1;184\n', "utf-8"),
    ],
)
def test_a_register_reads_the_same_however_it_was_saved(tmp_path, caplog, text, encoding):
    assert read_register(saved(tmp_path, text, encoding)).businesses == READ
    assert not caplog.messages


def test_a_workbook_with_numbers_for_cells(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Partita IVA", "Ateco", "Regione"], [int(A), 1.21, "Toscana"], [int(C), 56.1, "Lazio"]):
        book.active.append(row)
    book.save(path := tmp_path / "register.xlsx")
    assert read_register(path).businesses == {A: READ[A], C: READ[C]}


@given(st.lists(st.text("0123456789.,: -AITEé٣²\0", max_size=14)))
def test_any_cell_is_read_or_refused(cells):
    assert all(vat is None or (vat.isalnum() and vat_number(vat) == vat) for vat in map(vat_number, cells))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no business"),
        ("vat,ateco,region\n1.23457E+10,11.02,Lazio\n", r"line 2: '1.23457E\+10' is no VAT number"),
        (f"vat,ateco,region\n{A},4711,\n{B},561011,\n{C},1412,\n", "line 4: the code '1412' may have lost"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_register(saved(tmp_path, text))


def test_bad_cells_are_named_and_cost_no_other_line(tmp_path, caplog):
    register = read_register(saved(tmp_path, f"{CLEAN}123,11.02,Lazio\n{D},vino,Atlantide\n"))
    assert (register.businesses, register.bad_lines) == (READ | {D: ("", None)}, 1)
    assert [message.partition(", ")[2].partition(";")[0] for message in caplog.messages] == [
        "line 5: '123' is no VAT number",
        "line 6: 'vino' is no ATECO code",
        "line 6: 'Atlantide' is no region",
    ]


def test_which_businesses_have_a_site_and_where_they_disagree(store, tmp_path):
    path = saved(tmp_path, f"{CLEAN}{A},11.02,Lazio\n{D},11.02,Toscana\n")
    sites = [
        active("a.it", "wine", vat_number=A, region="Toscana"),
        active("a-camere.it", "farmhouse", vat_number=A, region="Umbria"),
        active("b.it", "restaurant", vat_number=B, region="Piemonte"),
        active("c.it", vat_number=C, caveat="little-text"),
        other("d.it", "under-construction", vat_number=D),
        active("e.it", vat_number=E),
        active("f.it"),
    ]
    run_night(store, sites)
    made = report(store, register=path)
    found = made["register"]
    totals = {"businesses": 4, "repeated": 1, "with_site": 3, "not_in_register": 1, "names_without_vat": 1}
    assert found.items() >= totals.items()

    def figures(table):
        return [(row["id"], row["businesses"], row["with_site"]) for row in table]

    assert figures(found["by_sector"]) == [("A", 1, 1), ("C", 2, 1), ("I", 1, 1)]
    assert figures(found["by_region"]) == [("Lazio", 1, 1), ("Toscana", 2, 1), ("Valle d'Aosta", 1, 1)]
    tuscan = [row for row in found["by_sector_and_region"] if row["region"] == "Toscana"]
    assert figures(tuscan) == [("A", 1, 1), ("C", 1, 0)]
    assert found["disagreements"] == {
        "sector": {"count": 1, "of": 2, "pairs": [{"register": "C", "site": "I", "count": 1}]},
        "region": {"count": 1, "of": 2, "pairs": [{"register": "Valle d'Aosta", "site": "Piemonte", "count": 1}]},
    }
    assert f"register-disagreeing,{B},b.it,sector: C in the register" in printed(made, "csv").replace('"', "")
    assert all("Businesses with a site" in printed(made, file_format) for file_format in ("text", "html"))
    assert "b.it" not in printed(report(store, register=path, nameless=True), "json")


def test_small_groups_of_businesses_are_pooled(sqlite, tmp_path):
    codes = ["11.02"] * 8 + ["56.10"] * 6 + ["47.11"] * 6
    lines = "".join(f"{number:011},{code},Lazio\n" for number, code in enumerate(codes))
    sites = [active(f"s{number}.it", "wine", vat_number=f"{number:011}") for number in range(15)]
    run_night(sqlite, [*sites[:9], *many(3, "n"), *sites[14:]])
    found = report(sqlite, register=saved(tmp_path, lines), min_group=3)["register"]
    assert [(row["id"], row["businesses"], row["with_site"]) for row in found["by_sector"]] == [
        ("small-groups", 20, 10)
    ]
    assert found["disagreements"]["sector"] == {"count": None, "of": 10, "pairs": []}
    assert (found["by_sector_and_region"], found["disagreeing"]) == ([], [])
