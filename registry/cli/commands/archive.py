"""tld-census archive"""

import sys
import time
from pathlib import Path

import click

from crawler.core.clock import stamp
from crawler.core.settings import CrawlSettings
from registry.cli import options
from registry.core.settings import Settings
from registry.core.terminal import plain, warn


def _tld(text: str) -> str:
    from crawler.core.errors import InputError
    from crawler.core.names import normalise

    try:
        return normalise(f"a.{text.removeprefix('.')}").removeprefix("a.")
    except InputError:
        raise ValueError(f"{text!r} is not a top-level domain") from None


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.FILE)
@options.db_option
@click.option(
    "--tld",
    type=options.Parsed("tld", _tld),
    multiple=True,
    help="Keep only the domains with this ending; repeatable. Default: all.",
)
@options.dictionaries_option
@options.country_option
@options.model_option
@options.workers_option
def command(
    files: tuple[Path, ...],
    db: str,
    tld: tuple[str, ...],
    dictionaries: Path | None,
    country: str | None,
    model: Path | None,
    workers: int,
) -> None:
    """Read WARC, CDX and CDXJ files in place of the live web.

    Files may be gzipped, and - is an index on standard input. Name all the WARC files of a crawl in one command, since
    a site's pages may be in any of them.

    \b
    Example:
      tld-census archive crawl-2014/*.warc.gz index-2009.cdx.gz --db census.db --tld it
    """
    from registry.engine.archives import ArchiveReader, identify
    from registry.store import Store

    crawl = CrawlSettings(dictionaries=dictionaries, country=options.country_code(country, dictionaries))
    # A crawler that is killed may leave an empty file among thousands, and that must not stop the rest.
    empty = {path for path in files if path.is_file() and path.stat().st_size == 0}
    archives = [identify(path) for path in sorted(set(files) - empty or empty)]
    for path in sorted(empty):
        warn(f"{path}, offset 0: the file is empty")
    with Store.open(db, create=True) as store:
        reader = ArchiveReader(store, tld, warn, lambda step: print(plain(step), file=sys.stderr))
        reader.read(archives, Settings(crawl, model, workers), stamp(time.time()))
    lines = {
        "files": len(archives),
        "faults in them": reader.counts["faults"],
        "captures read": reader.counts["captures"],
        "of no domain, or of one left out": reader.counts["left out"],
        "HTML captures of URLs that succeeded": reader.counts["kept captures"],
        "their URLs": reader.counts["kept urls"],
        "domains": reader.counts["domains"],
        "visited in WARC files": reader.counts["visited"],
        "active": reader.counts["active"],
    }
    for name, count in lines.items():
        print(f"{count:>12,}  {name}")
