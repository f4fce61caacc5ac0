"""A report as one HTML file that needs nothing else, and prints well."""

import base64
import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from registry.core.terminal import plain
from registry.reports.figures import Report
from registry.reports.render import charts, svg
from registry.reports.render.archive_charts import archive_charts
from registry.reports.render.headlines import headlines
from registry.reports.render.sections import sections, title
from registry.reports.render.trends import trend_charts

_FOLDER = Path(__file__).parent
_STYLE = (_FOLDER / "report.css").read_text("utf-8") + svg.STYLE
# For a content security policy's style-src.
STYLE_HASH = f"'sha256-{base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()}'"


def render(report: Report) -> str:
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
        headlines=headlines(report),
        style=Markup(_STYLE),
        style_hash=Markup(STYLE_HASH),
    )


def _charts(report: Report) -> dict[str, dict[str, Markup]]:
    """By section, and then by caption."""
    default = report.taxonomy.default
    caption = f"Without {default}" if default else ""
    return {
        "estimate": {"": charts.estimate_chart(report)},
        "funnel": {"": charts.funnel_chart(report), "Names in use": charts.use_chart(report)},
        "adoption": {"": charts.adoption_chart(report)},
        "trends": trend_charts(report),
        "categories": {"": charts.category_chart(report)},
        "industries": {"": charts.industry_chart(report)},
        "sectors": {"": charts.sector_chart(report)},
        **{
            f"by-{table.by}": {caption * (len(table.columns) > 1): charts.breakdown_chart(table, default)}
            for table in report.breakdowns
        },
        "register": {"Share with a site": charts.register_chart(report.register)} if report.register else {},
        "archive": archive_charts(report.archive) if report.archive else {},
    }
