from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from registry.cli.commands.export import format_of, separator_option
from registry.cli.filters import filter_options
from registry.cli.options import db_option, output_option
from registry.core.record_filter import RecordFilter
from registry.core.terminal import plain, warn
from registry.formats.output import text_output

if TYPE_CHECKING:
    from registry.search import SearchHit, SearchResult

FORMATS = ("text", "jsonl", "csv")
MAX_RESULTS = 100_000
FIELDS = ("domain", "title", "status", "category", "language", "region", "score", "match", "snippet", "url")


@click.command("search")
@click.argument("words", nargs=-1)
@db_option
@click.option("--widen", is_flag=True, help="Also find words of related meaning, in every language.")
@click.option("--like", metavar="NAME", help="In place of WORDS, find the sites most like this one.")
@click.option("--limit", type=click.IntRange(1, MAX_RESULTS), default=20, show_default=True, help="Most sites shown.")
@click.option("--format", "file_format", type=click.Choice(FORMATS), help="Default: as --output ends, or text.")
@output_option
@separator_option
@filter_options
def command(
    words: tuple[str, ...],
    db: str,
    widen: bool,
    like: str | None,
    limit: int,
    file_format: str | None,
    output: Path | None,
    separator: str,
    wanted: RecordFilter,
    dictionaries: Path | None,
) -> None:
    """Find sites by their stored text, the best first.

    A site must have all the WORDS, in any case, accent or inflection. A "phrase" goes in double quotes, OR stands
    between alternatives, and -word leaves out the sites that have it.

    \b
    Examples:
      tld-census search noleggio biciclette --db census.db --region Toscana --widen
      tld-census search '"olio extravergine" -ristorante' --db census.db --format csv
      tld-census search --like example.it --db census.db
    """
    if bool(words) == bool(like):
        raise click.UsageError("give either WORDS or --like NAME")
    from registry.formats.export.writers import write_csv, write_jsonl
    from registry.formats.lists import domain_of
    from registry.search import search, sites_like
    from registry.store import Store
    from registry.store.filters import check_filter

    file_format = file_format or format_of(output, FORMATS)
    with Store.open(db) as store, store.read() as connection:
        check_filter(connection, wanted, dictionaries)
        if like:
            result = sites_like(connection, domain_of(like), wanted, limit=limit)
        else:
            result = search(connection, " ".join(words), wanted, limit=limit, widen=widen)
    with text_output(output) as file:
        if file_format == "text":
            _write_text(file, result.hits)
        elif file_format == "csv":
            write_csv(file, map(_row, result.hits), FIELDS, separator)
        else:
            write_jsonl(file, map(_row, result.hits))
    _sum_up(result, "Key words of" if like else "Also looked for, beside")


def _row(hit: "SearchHit") -> dict[str, Any]:
    of_snippet = {"snippet": hit.snippet.text, "url": hit.snippet.url}
    return {name: of_snippet[name] if name in of_snippet else getattr(hit, name) for name in FIELDS}


def _write_text(file: TextIO, hits: "list[SearchHit]") -> None:
    """One line for each site, and its snippet under it. On a terminal the words found are bold."""
    for hit in hits:
        notes = ", ".join(filter(None, (hit.category, hit.region, "by related words" * (hit.match == "related"))))
        snippet = plain(hit.snippet.text)
        for start, end in reversed(hit.snippet.highlights if file.isatty() else ()):
            snippet = snippet[:start] + click.style(snippet[start:end], bold=True) + snippet[end:]
        file.write(
            plain("  ".join(filter(None, (hit.domain, hit.title, notes and f"({notes})")))) + f"\n    {snippet}\n"
        )


def _sum_up(result: "SearchResult", lead: str) -> None:
    """On standard error, so that the results can be piped."""
    for word, others in result.added_words.items():
        click.echo(plain(f"{lead} {word}: {', '.join(others)}"), err=True)
    if not result.is_complete:
        click.echo(f"Over {result.matches:,} sites match, too many to rank them all; add a word or a filter.", err=True)
    elif result.matches > len(result.hits):
        click.echo(f"{len(result.hits):,} of the {result.matches:,} sites that match; --limit shows more.", err=True)
    elif not result.hits:
        click.echo("No site matches.", err=True)
    if result.unindexed:
        warn(f"{result.unindexed:,} stored sites are not indexed, and may be missing; run `tld-census index`")
