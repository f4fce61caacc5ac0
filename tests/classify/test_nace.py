import pytest

from classify.nace import section_of, sections_of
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
        ("45.20", "ateco2025", None),
        ("04", "nace2", None),
        ("", "nace2", None),
        ("n/a", "nace2", None),
    ],
)
def test_codes_convert_to_revision_2(code, revision, section):
    assert section_of(code, revision) == section


def test_a_code_can_draw_on_several_sections():
    assert sections_of("T", "nace2.1").startswith("SG")


def test_an_unknown_revision_is_refused():
    with pytest.raises(InputError, match="unknown revision"):
        section_of("01", "1.1")
