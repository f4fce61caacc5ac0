"""Where the boxes and arrows of the template graph go."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from structure.report.text import short_pattern, template_labels

MAX_BOXES = 16
MAX_ARROWS_IN = 2  # Besides the one that reaches a box from the home page's side.
WIDTH, HEIGHT, COLUMN, ROW, MARGIN = 200, 46, 290, 66, 12
MAX_LABEL = 27


@dataclass(frozen=True)
class Box:
    template: int
    pages: int
    label: str
    x: int
    y: int


@dataclass(frozen=True)
class Arrow:
    path: str
    label: str
    is_main: bool


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    arrows: list[Arrow]
    width: int
    height: int


def draw_templates(analysis: dict[str, Any]) -> Drawing:
    """Columns by steps from the home page's template. Links in content lead the way, since menus link to everything."""
    home = analysis["pages"][analysis["url"]]["template"]
    templates = {row["id"]: row for row in analysis["templates"] if row["id"] <= MAX_BOXES or row["id"] == home}
    weights: Counter[tuple[int, int]] = Counter()
    labels: dict[tuple[int, int], list[str]] = {}
    for link in analysis["template_links"]:
        if link["from"] in templates and link["to"] in templates and link["from"] != link["to"]:
            weights[link["from"], link["to"]] += link["links"] - link["in_menus"]
            labels.setdefault((link["from"], link["to"]), []).append(short_pattern(link["pattern"]))
    main = _main_edges(analysis, home, templates.keys() - {home}, weights)

    columns, rows, order = {home: 0}, {}, [home]
    next_row = 0
    while order:
        template = order.pop()
        rows[template] = next_row
        below = [target for target, source in main.items() if source == template]
        columns.update(dict.fromkeys(below, columns[template] + 1))
        order.extend(reversed(below))
        next_row += not below
    boxes = {
        number: Box(
            number,
            len(row["pages"]),
            _cut("  ".join(template_labels(row)[:3])),
            MARGIN + COLUMN * columns[number],
            MARGIN + ROW * rows[number],
        )
        for number, row in templates.items()
    }
    arrows, arriving = [], Counter[int]()
    for (source, target), weight in weights.most_common():
        is_main = main.get(target) == source
        arriving[target] += not is_main
        if is_main or (weight and target != home and arriving[target] <= MAX_ARROWS_IN):
            label = f"{source} → {target}: {', '.join(labels[source, target][:5])}"
            arrows.append(Arrow(_curve(boxes[source], boxes[target]), label, is_main))
    width = max([box.x for box in boxes.values()]) + WIDTH + 50
    return Drawing([*boxes.values()], arrows, width, max([box.y for box in boxes.values()]) + HEIGHT + MARGIN)


def _main_edges(
    analysis: dict[str, Any], home: int, others: set[int], linked: Counter[tuple[int, int]]
) -> dict[int, int]:
    """Each template, to the one that links to it and holds most of its pages' parents."""
    pages = analysis["pages"]
    parents = Counter(
        (pages[a]["template"], pages[b]["template"]) for a, b in analysis["edges"] if a in pages and b in pages
    )
    main: dict[int, int] = {}
    while others:
        options = [edge for edge in linked if edge[1] in others and (edge[0] == home or edge[0] in main)]
        source, target = max(options, key=lambda edge: (parents[edge], linked[edge]), default=(home, min(others)))
        main[target] = source
        others.remove(target)
    return main


def _cut(label: str) -> str:
    return label if len(label) <= MAX_LABEL else label[: MAX_LABEL - 1] + "…"


def _curve(source: Box, target: Box) -> str:
    y1, y2 = source.y + HEIGHT // 2, target.y + HEIGHT // 2
    if source.x == target.x:
        x = source.x + WIDTH
        return f"M{x} {y1 + 8}C{x + 45} {y1 + 8} {x + 45} {y2 + 8} {x} {y2 + 8}"
    if source.x < target.x:
        x1, x2 = source.x + WIDTH, target.x
    else:
        x1, x2, y1, y2 = source.x, target.x + WIDTH, y1 + 12, y2 + 12
    return f"M{x1} {y1}C{(x1 + x2) // 2} {y1} {(x1 + x2) // 2} {y2} {x2} {y2}"
