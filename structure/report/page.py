"""An analysis as one HTML page, with no script and nothing to fetch."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from crawler.core.urls import split_url
from structure.report import drawing
from structure.report.text import counted, coverage_sentence, place, short_pattern


def report_page(analysis: dict[str, Any]) -> str:
    environment = Environment(
        loader=PackageLoader("structure.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(short=short_pattern, counted=counted, place=place)
    return environment.get_template("page.html.j2").render(
        site=analysis,
        host=split_url(analysis["url"])[0] if analysis["url"] else analysis["domain"],
        coverage=coverage_sentence(analysis),
        drawing=drawing.draw_templates(analysis) if analysis["url"] else None,
        box_width=drawing.WIDTH,
        box_height=drawing.HEIGHT,
    )
