import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crawler.core.errors import InputError
from registry.cli.options import FILE, Parsed, fetch_options, output_option
from registry.core.settings import Settings

if TYPE_CHECKING:
    from crawler.core.site import Page, Site
    from structure.crawling.sampler import Sampler

MAX_PAGES = 20_000


def _share(text: str) -> float:
    try:
        share = float(text.replace(",", "."))
    except ValueError:
        share = 0.0
    if not 0 < share <= 1:
        raise ValueError(f"{text!r} is not a share above 0 and up to 1")
    return share


@click.command("structure")
@click.argument("url")
@click.option("--pages", type=click.IntRange(1, MAX_PAGES), default=100, show_default=True, help="Most pages to read.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole analysis as one JSON object, and not the tree.")
@output_option
@click.option("--html", type=FILE, help="Also write a page with the tree and the template graph drawn.")
@click.option("--sitemap-xml", type=FILE, help="Also write the pages read as a sitemap.xml.")
@click.option("--focused", is_flag=True, help="Skip duplicates and worthless templates, as learnt on the way.")
@click.option(
    "--method",
    type=click.Choice(["combined", "walks"]),
    default="combined",
    show_default=True,
    help="How the sitemap is found: from all evidence, or from random walks over web lists alone.",
)
@click.option("--walk-length", type=click.IntRange(2, 10), default=5, show_default=True, help="Pages in one walk.")
@click.option("--walks", type=click.IntRange(1, 1_000_000), default=100_000, show_default=True, help="Number of walks.")
@click.option(
    "--min-support",
    type=Parsed("share", _share),
    default=0.0005,
    show_default=True,
    help="Share of the walks that must hold a path.",
)
@click.option(
    "--sequences",
    type=click.Choice(["contiguous", "normal"]),
    default="contiguous",
    show_default=True,
    help="Whether a path must follow links, or may skip pages of a walk.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Of the random walks.")
@fetch_options
def command(
    url: str,
    pages: int,
    as_json: bool,
    output: Path | None,
    html: Path | None,
    sitemap_xml: Path | None,
    focused: bool,
    method: str,
    walk_length: int,
    walks: int,
    min_support: float,
    sequences: str,
    seed: int,
    settings: Settings,
) -> None:
    """Read one site in depth: its sitemap, templates, URL patterns and links.

    URL is where the site starts, or just its name. The options of walks apply to `--method walks`.

    \b
    Example:
      tld-census structure https://example.it/ --pages 300 --html example.html
    """
    from registry.core.json_text import json_line
    from registry.core.terminal import plain, warn
    from registry.engine.pipeline import run, warn_without_contact
    from registry.formats.output import text_output
    from structure.analysis import analyse
    from structure.crawling.focused import FocusedSampler
    from structure.crawling.sampler import Sampler
    from structure.report.text import report_lines
    from structure.sitemap.walks import WalkSettings
    from structure.sitemap.xml import sitemap_xml as as_xml

    domain, start_url = _start(url)
    paths = [path.resolve() for path in (output or Path("-"), html, sitemap_xml) if path]
    if len(set(paths)) < len(paths):
        raise InputError("--output, --html and --sitemap-xml must each go to a place of their own")
    walking = WalkSettings(walk_length, walks, min_support, sequences == "contiguous", seed)
    sampler = FocusedSampler() if focused else Sampler()
    with ExitStack() as stack:
        # Opened first, so that a wrong path costs the site no request.
        result, html_file, xml_file = (
            stack.enter_context(text_output(path)) if path else None
            for path in (output or Path("-"), html, sitemap_xml)
        )
        assert result
        warn_without_contact(settings)
        site = run(_visit(domain, start_url, sampler, pages, replace(settings, workers=1)))
        analysis: dict[str, Any] = {
            "domain": domain,
            "status": site.status.value,
            "reason": site.reason.value,
            **analyse(site, walks=walking if method == "walks" else None, asked=sampler.asked, skipped=sampler.skipped),
        }
        if site.status.value != "active":
            warn(f"{domain} is {site.status.value}: {site.reason.value}")
        result.write(
            json_line(analysis) if as_json else "".join([f"{plain(line)}\n" for line in report_lines(analysis)])
        )
        if html_file:
            from structure.report.page import report_page

            html_file.write(report_page(analysis))
        if xml_file:
            xml_file.write(as_xml(analysis["sitemap"]))


def _start(text: str) -> tuple[str, str | None]:
    """The domain, and the URL to start at. A bare domain has its usual home URLs tried."""
    from crawler.core.names import registered_domain
    from crawler.core.urls import host_of, resolve
    from registry.formats.lists import domain_of

    text = text.strip()
    written = text if "://" in text else f"http://{text}"
    if not (url := resolve(written, written)):
        raise InputError(f"{text[:80]!r} is not a web address")
    host = host_of(url)
    is_address = ":" in host or host.replace(".", "").isdecimal()
    domain = host if is_address else registered_domain(host) or domain_of(host)
    return domain, None if text != written and not is_address and url == f"http://{domain}/" else url


class _Counted:
    """Passes a sampler on, and counts its pages on a terminal."""

    def __init__(self, sampler: "Sampler") -> None:
        self._sampler, self._pages = sampler, 0
        self.next_url, self.offer = sampler.next_url, sampler.offer

    def add(self, page: "Page") -> None:
        self._sampler.add(page)
        self._pages += 1
        self.show(f"Pages read: {self._pages:,}")

    def show(self, text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{text:<20}\r", end="", file=sys.stderr, flush=True)


async def _visit(domain: str, start_url: str | None, sampler: "Sampler", pages: int, settings: Settings) -> "Site":
    from registry.engine.pipeline import live_pipeline

    counted = _Counted(sampler)
    async with live_pipeline(settings, whole_pages=True) as pipeline:
        site = await pipeline.crawler.visit(domain, start_url=start_url, frontier=counted, max_pages=pages, deep=True)
    counted.show("")
    return site
