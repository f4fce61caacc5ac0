"""One record, explained to a person at a terminal."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from classify.taxonomy import ACTIVITY, AGRIFOOD, INDUSTRY, NACE, NON_AGRIFOOD, Category, load_taxonomies
from crawler.core.status import Status
from registry.core.record import Record
from registry.core.terminal import plain
from structure.sitemap.text import tree_lines

_COLOURS = {Status.ACTIVE: "green", Status.PARKED: "yellow", Status.NO_SITE: "red", Status.UNSEEN: "magenta"}
_MEANINGS = {
    Status.PARKED: "it answers, but has no site of its own",
    Status.NO_SITE: "there is nothing there",
    Status.UNSEEN: "we could not tell",
}
_LABEL_WIDTH = 14
_CAVEATS = {
    "little-text": "the site has too little text to be sure",
    "unreadable-language": "we cannot read its language",
}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with status 1, and `| head` is no failure.


def print_record(record: Record, dictionaries: Path | None) -> None:
    console, status = _Console(highlight=False), Status(record.status)
    heading = Text.assemble((record.domain, "bold"), "  ", (status.value, f"bold {_COLOURS[status]}"))
    if status is not Status.ACTIVE:
        heading.append(f"  {_MEANINGS[status]} ({record.reason})")
    console.print(heading)
    for name, value in (*_site_rows(record), *_verdict_rows(record, dictionaries), *_fact_rows(record)):
        if value:
            _print_row(console, name, value)
    if record.structure:
        console.print(Text(f"  Sitemap, from {len(record.pages)} page{'s' * (len(record.pages) != 1)}", style="dim"))
        for line in tree_lines(record.structure["sitemap"]):
            console.print(Text(f"    {plain(line)}"), soft_wrap=True)
        if unplaced := record.structure["coverage"].get("pages_unplaced"):
            console.print(Text(f"    Pages left out, as their place is uncertain: {unplaced}", style="dim"))
    console.print()


def _print_row(console: Console, name: str, value: str) -> None:
    label = f"  {name} ".ljust(_LABEL_WIDTH)
    text = Text(plain(value), style="bold" if name in ("Category", "Industry") else "")
    # Lines that go to a file or to grep stay whole.
    for line in text.wrap(console, max(20, console.width - len(label))) if console.is_terminal else [text]:
        line.rstrip()
        console.print(Text.assemble((label, "dim"), line), soft_wrap=True)
        label = " " * len(label)


def _site_rows(record: Record) -> Iterator[tuple[str, str | None]]:
    yield "Forwards to", record.redirects_to
    yield "Title", record.title
    yield "Starts at", record.final_url
    yield "Language", record.language


def _verdict_rows(record: Record, dictionaries: Path | None) -> Iterator[tuple[str, str | None]]:
    if not (record.category and record.verdicts):
        return
    taxonomies = load_taxonomies(dictionaries)
    categories = taxonomies[AGRIFOOD].categories
    yield "Category", f"{_named(record.category, categories)}, {_percent(record.confidence or 0)} sure"
    yield "But", _CAVEATS.get(record.caveat or "")
    yield "Also", record.secondary and _named(record.secondary, categories)
    yield "Sector", record.sector and _named(record.sector, taxonomies[NACE].categories)
    yield from _classifier_rows(record.verdicts, record.agreement)
    answers = record.taxonomies or {}
    for name in sorted(answers, key=lambda name: (name != INDUSTRY, name != ACTIVITY)):
        answer, known = answers[name], taxonomies[name].categories if name in taxonomies else {}
        if answer["category"] is None:
            yield name.capitalize(), None if name == ACTIVITY else "none"
            continue
        sure = f", {_percent(answer['confidence'])} sure" if answer.get("confidence") else ""
        yield name.capitalize(), _named(answer["category"], known) + sure
        if name != ACTIVITY:  # The industry's words explain it too.
            yield from _classifier_rows(answer.get("verdicts", {}), answer.get("agreement"))


def _classifier_rows(verdicts: Mapping[str, Any], agreement: bool | None) -> Iterator[tuple[str, str | None]]:
    if "dictionary" in verdicts:
        yield "Dictionary", _word_list_verdict(verdicts["dictionary"])
    if "svm" in verdicts:
        yield "SVM", _verdict(verdicts["svm"])
        yield "Agreement", "they agree" if agreement else "they disagree: a case for a reviewer"


def _named(key: str, categories: Mapping[str, Category]) -> str:
    name = categories[key].name if key in categories else key
    return key if name.lower() == key or key == NON_AGRIFOOD else f"{key} ({name})"


def _percent(probability: float) -> str:
    """Rounding must not make a machine's answer look certain."""
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def _verdict(verdict: Mapping[str, Any], words: str | None = None) -> str:
    sure = f" ({_percent(verdict['confidence'])})" if verdict["confidence"] else ""
    words = words or ", ".join(item["word"] for item in verdict["evidence"])
    return f"{verdict['category'] or 'none'}{sure}" + (f": {words}" if words else "")


def _word_list_verdict(verdict: Mapping[str, Any]) -> str:
    """Its evidence is that of the best category, even where that lost."""
    found = ", ".join(item["word"] for item in verdict["evidence"] if item["weight"] > 0)
    against = ", ".join(item["word"] for item in verdict["evidence"] if item["weight"] < 0)
    if verdict["category"] in (NON_AGRIFOOD, None):
        nothing = "no telling agrifood word" if verdict["category"] else "no telling word"
        found = f"not enough for a category ({found})" if found else nothing
    return _verdict(verdict, found + (f"; against: {against}" if against else ""))


def _fact_rows(record: Record) -> Iterator[tuple[str, str | None]]:
    yield "Place", " ".join(filter(None, (record.postcode, record.province, record.region)))
    yield "VAT number", record.vat_number
    yield "Made with", record.cms or record.generator
    yield "Site kind", record.site_kind
    yield "Shop", "yes" if record.shop else None
    yield "Login form", "yes" if record.login_form else None
    for flag, evidence in (record.flag_evidence or {}).items():
        yield f"Flag {flag}", f"{', '.join(evidence['found'])} ({evidence['url']})"
    yield "Hosted at", ", ".join(record.addresses)
    yield "Certificate", record.certificate
