"""A report as one HTML file that needs nothing else, and prints well."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from registry.core.report_request import NAMES
from registry.core.terminal import plain
from registry.reports.render import charts, svg
from registry.reports.render.archive_charts import archive_charts
from registry.reports.render.sections import sections, title
from registry.reports.render.tables import number, percent
from registry.store.tally import share

_FOLDER = Path(__file__).parent
_STYLE = (_FOLDER / "report.css").read_text("utf-8") + svg.STYLE
# For a content security policy's style-src.
STYLE_HASH = f"'sha256-{base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()}'"


def render(report: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    return environment.get_template("report.html.j2").render(
        report=report,
        title=title(report),
        sections=list(sections(report)),
        charts=_charts(report),
        headlines=headlines(report) if report["night"] else [],
        style=Markup(_STYLE),
        style_hash=Markup(STYLE_HASH),
    )


def _charts(report: dict[str, Any]) -> dict[str, dict[str, Markup]]:
    """By section, and then by caption."""
    return {
        "funnel": {"": charts.funnel_chart(report)},
        "categories": {"": charts.category_chart(report)},
        "sectors": {"": charts.sector_chart(report)},
        **{
            f"by-{table['by']}": {"Agrifood alone" * (len(table["columns"]) > 1): charts.breakdown_chart(table)}
            for table in report["breakdowns"]
        },
        "register": {"Share with a site": charts.register_chart(report["register"])} if report["register"] else {},
        "archive": archive_charts(report["archive"]) if report["archive"] else {},
    }


def headlines(report: dict[str, Any]) -> list[tuple[str, str, str]]:
    """A figure, what it counts, and what it is a share of."""
    funnel, unit = report["funnel"], report["count"]

    def of(key: str, whole: str, words: str) -> str:
        return f"{percent(share(funnel[key], funnel[whole]))} of {words}"

    active = of("active", "told", "names with an answer") if unit == NAMES else f"on {funnel['active']:,} names"
    unknown = funnel["unseen"] + funnel["not_reached"]
    lines = [
        (number(funnel["listed"]), "names listed", f"{unknown:,} unseen or not reached"),
        (number(funnel["parked"]), "parked names", of("parked", "told", "names with an answer")),
        (number(funnel["counted"]), f"active {unit}", active),
    ]
    if total := report["categories"]["agrifood"]:
        if found := total["corrected"]:
            interval = f"95% interval {found['low']:,}–{found['high']:,}"
            if not report["audit"]["night_is_current"]:
                interval += f", on night {report['audit']['night']}"
            lines.append((number(found["count"]), f"agrifood {unit}, corrected", interval))
        else:
            lines.append(
                (number(total["count"]), "agrifood, uncorrected", f"{percent(total['share'])} of active {unit}")
            )
    return lines
