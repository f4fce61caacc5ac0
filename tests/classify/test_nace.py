import pytest
from hypothesis import given
from hypothesis import strategies as st

from classify.nace import REVISIONS, AmbiguousCodeError, division_section, sections_of
from crawler.core.errors import InputError


@pytest.mark.parametrize(
    ("code", "revision", "section"),
    [
        ("01.21.00", "ateco2007", "A"),
        ("1.21", "ateco2022", "A"),
        ("110210", "ATECO 2022", "C"),
        ("C 11.02", "NACE Rev. 2", "C"),
        ("45.20", "2", "G"),
        ("k", "nace2", "K"),
        ("K", "nace2.1", "J"),
        ("L", "2025", "K"),
        ("62.10.00", "ateco2025", "J"),
        ("95.31.10", "ateco2025", "G"),  # Car repair left trade for services in Rev. 2.1.
        ("95.10", "nace2.1", "S"),
        ("68.12", "nace2.1", "F"),  # Property development left construction.
        ("12100", "ateco2022", "A"),  # 01.21.00, after a spreadsheet dropped its zero.
        ("11", "nace2", "C"),
        ("68.31", "ateco2025", "L"),
        ("79.11", "ateco2025", "N"),
        ("81.21", "ateco2025", "N"),
        ("45.20", "ateco2025", None),
        ("04", "nace2", None),
        ("", "nace2", None),
        ("n/a", "nace2", None),
    ],
)
def test_codes_convert_to_revision_2(code, revision, section):
    assert sections_of([code], revision) == {code: section}


@pytest.mark.parametrize(
    "codes",
    [
        {"95.31.10": "G", "45.20.10": "G", "95.21": "S", "68.12.00": "F", "68.20": "L", "K 62.10.00": "J", "64": "K"},
        {"12100": "A", "14100": "A", "141000": "C", "471140": "G"},
        {"0121": "A", "141": "C", "14100": "C"},
        {"1102": "C", "1412": "C", "4711": "G"},
        {"1": "A", "11": "C", "56": "I"},
        dict.fromkeys(["", "K", "04.10", "11/02/2010", "2010-02-11", "1:21:00 PM", "1 day, 23:11:40", "47.11.4000"]),
    ],
)
def test_a_files_codes_of_any_revision_give_the_old_sections(codes):
    assert sections_of(codes) == codes


@given(st.lists(st.text("0123456789.,: -AITEé٣²\0", max_size=14)), st.sampled_from([None, *REVISIONS]))
def test_any_cell_is_read_or_refused(cells, revision):
    try:
        assert set(sections_of(cells, revision).values()) <= {None, *"ABCDEFGHIJKLMNOPQRSTU"}
    except AmbiguousCodeError as error:
        assert error.code in cells


def test_a_division_has_a_letter_in_each_revision():
    assert [division_section(code) for code in ("01", "45", "62", "68", "96")] == [*"AGJLS"]
    assert [division_section(code, "2.1") for code in ("01", "45", "62", "68", "96")] == ["A", None, *"KMT"]


def test_an_unknown_revision_is_refused():
    with pytest.raises(InputError, match="unknown revision"):
        sections_of(["01"], "1.1")
