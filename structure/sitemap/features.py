"""A table with a row for each candidate edge: its evidence, and what is known of its two pages and of the site."""

import numpy as np
from numpy.typing import NDArray

from structure import roles
from structure.sitemap.evidence import NAMES, ParentEvidence
from structure.sitemap.layout import SiteLayout
from structure.sitemap.supports import path_costs

Table = NDArray[np.float64]
Indexes = NDArray[np.intp]

LONG_NAME = 5  # Words in the last part of a URL, from which it reads as a headline.
FLAT = 0.2  # A site's flatness falls from 1 to 0 as this share of its pages comes to stand in another page's folder.

_OF_PAGE = (
    *roles.ROLES,
    "unread",
    "in-menu",  # At the first level of the main menu.
    "at-root",  # Its URL is in no folder, other than its language's.
    "has-folder",  # One of its folders has a page.
    "lost-folder",  # Its nearest folder has no known page.
    "fills-folder",  # It is the page of a folder that holds others.
    "long-name",
    "entry",  # It may be one of many posts or products.
)
_OF_SITE = (
    "one",
    "site.nested",  # The share of pages whose folder has a page.
    "site.flat",
    "site.agreement",  # The share of submenu entries that are in the folder of the entry above.
    "site.unread",
)
# These, and the parent's features, are 0 where the parent is the home page.
_OF_PAIR = (
    "inner",
    "support",  # Of the child's best path, the share that the parent's best path and its web lists give.
    "farther",  # Fewer walks reach the parent than the child.
    "same-template",
    "same-folder",
    "outside-folder",  # The parent is not the page of the child's folder.
)
_OF_DRAFT = ("draft.narrower", "draft.cycle", "draft.kept", "draft.unsure")  # See draft.py.
FEATURES = (
    *NAMES,
    *(f"parent.{name}" for name in _OF_PAGE),
    *(f"child.{name}" for name in _OF_PAGE),
    *_OF_SITE,
    *_OF_PAIR,
    *_OF_DRAFT,
    "log-odds",  # Of the edge among its page's candidates, by the final score.
)
AT = {name: column for column, name in enumerate(FEATURES)}
_PARENT, _CHILD, _SITE, _PAIR, _DRAFT = (
    AT[name] for name in (f"parent.{_OF_PAGE[0]}", f"child.{_OF_PAGE[0]}", _OF_SITE[0], _OF_PAIR[0], _OF_DRAFT[0])
)
_ROLE_NUMBERS = {role: number for number, role in enumerate(roles.ROLES)}
_ROLE_ROWS = np.eye(len(roles.ROLES))


class Candidates:
    """The candidate edges of one site. `table` has a row for each row of the evidence and a column for each feature."""

    def __init__(self, layout: SiteLayout, evidence: ParentEvidence, templates: list[list[int]]) -> None:
        self.layout, self.evidence = layout, evidence
        count = len(layout.graph.nodes)
        self.template_of = _group_numbers(templates, count)
        self.folder_of = _group_numbers(list(layout.folders.values()), count)
        self._of_page = _describe_pages(layout)
        self._of_site = _describe_site(layout)
        reach, onward = path_costs(layout)
        self._compared = np.array([reach, onward, self.template_of, self.folder_of, layout.folder_page])
        self.fill()

    def fill(self) -> None:
        """Build the table from the evidence as it stands."""
        evidence = self.evidence
        self.parents: Indexes = np.array(evidence.parents, np.intp)
        self.children: Indexes = np.array(evidence.children, np.intp)
        self.table: Table = np.zeros((len(evidence.parents), len(FEATURES)))
        table, cells = self.table, evidence.cells
        rows, columns = np.divmod(np.fromiter(cells, np.intp, len(cells)), len(NAMES))
        table[rows, columns] = np.fromiter(cells.values(), float, len(cells))
        inner = 1 - table[:, AT["default"], None]
        table[:, _PARENT:_CHILD] = self._of_page[self.parents] * inner
        table[:, _CHILD:_SITE] = self._of_page[self.children]
        table[:, _SITE:_PAIR] = self._of_site
        parent_reach, onward, parent_template, parent_folder, _ = self._compared[:, self.parents]
        reach, _, template, folder, folder_page = self._compared[:, self.children]
        table[:, AT["inner"]] = 1
        table[:, AT["support"]] = np.exp(np.minimum(reach - onward, 0)) * table[:, AT["listing.list"]]
        table[:, AT["farther"]] = parent_reach > reach
        table[:, AT["same-template"]] = parent_template == template
        table[:, AT["same-folder"]] = parent_folder == folder
        table[:, AT["outside-folder"]] = folder_page != self.parents
        table[:, _PAIR:_DRAFT] *= inner

    def probabilities(self, scores: Table) -> Table:
        """The softmax of the scores over each page's candidates."""
        odds = np.exp(scores)
        result: Table = odds / np.bincount(self.children, odds)[self.children]
        return result

    def add_log_odds(self, scores: Table) -> None:
        chances = np.minimum(np.maximum(self.probabilities(scores), 0.001), 0.999)
        self.table[:, AT["log-odds"]] = np.log(chances / (1 - chances))


def _group_numbers(groups: list[list[int]], count: int) -> list[int]:
    """Each page's group. A page in none gets a negative number of its own."""
    numbers = [-1 - page for page in range(count)]
    for number, members in enumerate(groups):
        for member in members:
            numbers[member] = number
    return numbers


def _describe_pages(layout: SiteLayout) -> Table:
    """A row of `_OF_PAGE` for each page."""
    nodes, homes, folder_page = layout.graph.nodes, layout.language_home, layout.folder_page
    depths = [node.key.path.count("/") for node in nodes]
    filled, main_menu = set(folder_page), layout.main_menu
    facts: list[bool] = []
    for number, node in enumerate(nodes):
        path, home, folder = node.key.path, homes[number], folder_page[number]
        facts += [
            node.page is None,
            number in main_menu,
            depths[number] <= (2 if home else 1) and not node.key.query,
            folder != 0 and folder != home,
            depths[number] > depths[folder] + 1,
            number in filled,
            path.count("-", path.rfind("/")) >= LONG_NAME - 1,
            layout.roles[number] in (roles.PRODUCT, roles.POST, roles.OTHER) and number not in main_menu,
        ]
    of_role = _ROLE_ROWS[[_ROLE_NUMBERS[role] for role in layout.roles]]
    return np.concatenate([of_role, np.frombuffer(bytes(facts), np.uint8).reshape(len(nodes), -1)], 1)


def _describe_site(layout: SiteLayout) -> list[float]:
    """The values of `_OF_SITE`."""
    homes, folder_page, count = layout.language_home, layout.folder_page, len(layout.graph.nodes)
    nested = sum([folder != 0 and folder != homes[number] for number, folder in enumerate(folder_page)]) / count
    agreeing = sum([folder_page[child] == parent for child, parent in layout.in_submenu.items()])
    agreement = agreeing / (len(layout.in_submenu) + 1)
    return [1.0, nested, max(0.0, 1 - nested / FLAT), agreement, 1 - len(layout.graph.read) / count]
