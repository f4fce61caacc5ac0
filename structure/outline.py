"""A page's own structure: sections under headings, and paragraphs in sections."""

from typing import Any

from crawler.core.site import Page, Zone

MAX_HEADINGS = 100
MAX_HEADING = 120


def outline(page: Page) -> dict[str, Any]:
    """Of the main content. Depth counts nested sections, and not heading levels, which authors skip."""
    top: list[dict[str, Any]] = []
    open_sections: list[tuple[int, dict[str, Any]]] = []
    sections = paragraphs = depth = 0
    for block in page.blocks:
        if block.zone is not Zone.MAIN:
            continue
        if not block.heading:
            paragraphs += 1
            if open_sections:
                open_sections[-1][1]["paragraphs"] += 1
            continue
        while open_sections and open_sections[-1][0] >= block.heading:
            open_sections.pop()
        section = {"heading": block.text[:MAX_HEADING], "paragraphs": 0, "children": []}
        sections += 1
        if sections <= MAX_HEADINGS:
            (open_sections[-1][1]["children"] if open_sections else top).append(section)
        open_sections.append((block.heading, section))
        depth = max(depth, len(open_sections))
    return {"sections": sections, "paragraphs": paragraphs, "depth": depth, "headings": top}
