import pytest
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import insert

from registry.core.report_request import FORMATS
from registry.store.tables.archive import archive_domains, archive_years
from support.stores import printed, report


@pytest.fixture
def archived(sqlite):
    """Ten wineries with ten captures in each of two years, but for one that has most of 2009's."""
    names = [f"vino{number}.it" for number in range(10)]
    about = {"first_capture": "2006", "last_capture": "2009", "summarised": True, "guess": "wine", "confidence": 0.9}
    years = [
        {"domain": name, "year": year, "language": "it", "urls": 5}
        | {"captures": 910 if (name, year) == ("vino3.it", 2009) else 10}
        for name in names
        for year in (2006, 2009)
    ]
    with sqlite.write() as connection:
        connection.execute(insert(archive_domains), [{"domain": name, **about} for name in names])
        connection.execute(insert(archive_years), years)
    return sqlite


def test_years_their_gaps_and_dominant_domains_are_drawn(archived):
    page = LexborHTMLParser(printed(report(archived), "html"))
    charts = {figure.css_first("figcaption").text(): figure.text(separator="|") for figure in page.css("figure")}
    assert "|2006|100|2007–2008|0|2009|1,000" in charts["Captures of agrifood domains alone"]
    assert "Italian" in charts["URLs by year and language"]
    assert "|2009 vino3.it|91.0%" in charts["Domains that distort a year: their share of its captures"]
    rows = [[cell.text() for cell in row.iter()] for row in page.css("tr")]
    assert ["2009 Wine", "vino3.it", "910", "91.0%"] in rows


@pytest.mark.parametrize("file_format", FORMATS)
def test_a_frozen_or_suppressed_report_names_no_dominant_domain(archived, file_format):
    assert "vino3.it" in printed(report(archived), file_format)
    assert "vino3.it" not in printed(report(archived, nameless=True), file_format)
    assert "vino3.it" not in printed(report(archived, min_group=5), file_format)
