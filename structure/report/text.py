"""An analysis as lines for a terminal."""

import re
from typing import Any
from urllib.parse import unquote

from crawler.core.urls import split_url
from structure.sitemap.text import tree_lines

MAX_TEMPLATES = 15


def short_pattern(pattern: str) -> str:
    """A pattern as people write it: `/wine/*` and `/news/N`."""
    path = "/" + pattern.removeprefix("^https?://").removesuffix("$").partition("/")[2]
    for expression, sign in (("[^/?]*", "*"), ("[^?]*", "*"), ("[^&]*", "*"), (r"\d+", "N")):
        path = path.replace(expression, sign)
    return re.sub(r"\\(.)", r"\1", path)


def place(url: str) -> str:
    _, path, query = split_url(url)
    return unquote(path) + (f"?{query}" if query else "")


def template_labels(template: dict[str, Any]) -> list[str]:
    """Its patterns or, where those would say less, its few pages."""
    pages = template["pages"]
    return [*map(place, pages)] if len(pages) <= 2 else [*map(short_pattern, template["url_patterns"])]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def coverage_sentence(analysis: dict[str, Any]) -> str:
    coverage = analysis["coverage"]
    read = counted(coverage["pages_read"], "page")
    if not coverage["pages_read"]:
        return "No page could be read."
    if coverage["complete"]:
        return f"Read {read}: all that were found."
    if coverage["more_seen"] or coverage["pages_seen"] > coverage["pages_read"]:
        seen = f"{'more than ' if coverage['more_seen'] else ''}{coverage['pages_seen']:,}"
        sentences = [f"Read {read} of {seen} found, so the site may be larger and deeper than this."]
    else:
        sentences = [f"Read {read}."]
    if failed := coverage["pages_failed"]:
        sentences.append(f"Left out {counted(failed, 'linked URL')} that gave no page: broken, closed to us or silent.")
    if skipped := analysis["skipped"]:
        reasons = ", ".join([f"{count:,} {reason}" for reason, count in skipped.items()])
        sentences.append(f"Skipped {counted(sum(skipped.values()), 'URL')}: {reasons}.")
    return " ".join(sentences)


def report_lines(analysis: dict[str, Any]) -> list[str]:
    if not analysis["sitemap"]:
        return [coverage_sentence(analysis)]
    lines = [*tree_lines(analysis["sitemap"]), "", coverage_sentence(analysis)]
    lines.append(f"Depth {analysis['depth']}, and {counted(analysis['breadth'], 'page')} at the widest level.")
    templates = analysis["templates"]
    lines += ["", "Templates"]
    for template in templates[:MAX_TEMPLATES]:
        patterns = template_labels(template)
        shown = "  ".join(patterns[:3]) + (f"  and {len(patterns) - 3} more" if len(patterns) > 3 else "")
        lines.append(f"  {template['id']:>2}  {counted(len(template['pages']), 'page'):<11} {shown}")
    if len(templates) > MAX_TEMPLATES:
        lines.append(f"  and {len(templates) - MAX_TEMPLATES} more")
    if analysis["rewrite_rules"]:
        lines += ["", "Rewrite rules"]
        lines += [f"  {row['rule']} ({counted(row['duplicates'], 'duplicate')})" for row in analysis["rewrite_rules"]]
    lines += ["", "Links"]
    for key in ("link_types", "link_relations"):
        lines.append("  " + ", ".join([f"{count:,} {kind}" for kind, count in analysis[key].items()]))
    return lines
