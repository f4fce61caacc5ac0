"""The evidence that one page is another's parent, as named measurements of pairs of pages."""

from collections.abc import Iterable

from structure.graph import HOME

# A name is a kind of evidence, as results show it, and after a dot one of its details.
DECLARED = ("breadcrumb", "breadcrumb.above", "up-link", "pagination", "language")
MEASURED = (
    "default",  # The parent is the home page.
    "folder",
    "folder.direct",  # No folder lies between the two.
    "folder.head",  # The one page of a folder that is in the main menu.
    "folder.name",  # The parent bears the name of a folder that has no page.
    "folder.members",  # The share of a category's entries that are in the parent's folder.
    "name",
    "numbering",
    "title",
    "role",
    "main-menu",
    "main-menu.other",  # A list on every page, which is neither the main menu nor in the footer.
    "submenu",
    "submenu.first",  # The entry above links to the submenu's first page.
    "submenu.caption",  # The menu's caption is the text of its first entry.
    "submenu.overview",  # The entry above is no link, and the parent bears its name or is called "Overview".
    "submenu.stand-in",  # The entry above is no link, and the parent lists the others.
    "section-menu",
    "current-item",
    "back-link",
    "back-link.category",
    "back-link.narrowest",  # The deepest of the categories that the page names.
    "back-link.mutual",  # The page links to one that lists it.
    "listing",
    "listing.list",  # The links are a web list.
    "listing.heading",  # The links are headings.
    "listing.shared",  # The logarithm of the number of pages that show the same list.
    "listing.in-folder",  # The share of the list that is in the parent's folder.
    "listing.reach",  # The share of the site that the parent lists.
    "listing.narrowest",  # Of several good listings, the shortest.
    "listing.peers",  # Another list shows the two side by side.
    "siblings.folder",
    "siblings.list",
    "siblings.template",
    "translation",
)
NAMES = DECLARED + MEASURED
_KINDS = [name.partition(".")[0] for name in NAMES]
COLUMNS = {name: column for column, name in enumerate(NAMES)}


class ParentEvidence:
    """Any evidence makes a page a candidate parent. The home page of a page's language is always one."""

    def __init__(self, language_home: list[int]) -> None:
        self._homes = language_home
        self.rows: list[dict[int, int]] = [{} for _ in language_home]  # By child, then by parent.
        self.parents: list[int] = []  # Of each row.
        self.children: list[int] = []
        self.cells: dict[int, float] = {}  # By row times the number of names, plus column.
        for child in range(1, len(language_home)):
            home = language_home[child]
            self.add(HOME if home == child else home, child, "language" if home == child else "default")

    def add(self, parent: int, child: int, name: str, value: float = 1.0) -> None:
        """Record a measurement. Of several under one name, the largest holds."""
        row = self.row(parent, child)
        if row >= 0:
            cell = row * len(NAMES) + COLUMNS[name]
            if value > self.cells.get(cell, 0.0):
                self.cells[cell] = value

    def add_all(self, parent: int, children: Iterable[int], name: str, value: float = 1.0) -> None:
        for child in children:
            self.add(parent, child, name, value)

    def row(self, parent: int, child: int) -> int:
        """The pair's row, which is made if need be, or -1 if the pair cannot be an edge."""
        if child <= 0 or parent < 0 or parent == child:
            return -1
        row = self.rows[child].get(parent, -1)
        if row < 0 and (self._homes[parent] == self._homes[child] or (self._homes[child] == child and not parent)):
            row = self.rows[child][parent] = len(self.parents)
            self.parents.append(parent)
            self.children.append(child)
        return row

    def value(self, parent: int, child: int, name: str) -> float:
        row = self.rows[child].get(parent, -1)
        return self.cells.get(row * len(NAMES) + COLUMNS[name], 0.0)

    def kinds(self, parent: int, child: int) -> list[str]:
        """The kinds of evidence for an edge, or `default` where there is none."""
        start, cells = self.rows[child].get(parent, -1) * len(NAMES), self.cells
        found = [kind for cell, kind in enumerate(_KINDS, start) if cell in cells and kind != "default"]
        return list(dict.fromkeys(found)) or ["default"]
