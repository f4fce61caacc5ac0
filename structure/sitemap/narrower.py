"""A section, or a part of it such as a category: which of the two holds a page that both claim."""

from crawler.core.site import Zone
from structure import addresses
from structure.graph import HOME, Node
from structure.sitemap.layout import SiteLayout
from structure.sitemap.tree import Parents, ancestors
from structure.sitemap.votes import ParentEvidence, Votes
from structure.words import words

_PLACING = (
    ParentEvidence.SUBMENU,
    ParentEvidence.SECTION_MENU,
    ParentEvidence.CURRENT_ITEM,
    ParentEvidence.FOLDER,
    ParentEvidence.NUMBERING,
    ParentEvidence.TITLE,
)


def vote_narrower(layout: SiteLayout, templates: list[list[int]], draft: Parents, votes: Votes) -> None:
    """Evidence that a page is in a section does not speak against a part of that section that also claims it."""
    nodes = layout.graph.nodes
    template_of = {number: index for index, template in enumerate(templates) for number in template}
    for child, wider in draft.items():
        scores = votes.scores[child]
        if len(scores) < 3 - (wider == HOME) or wider not in scores:
            continue
        if votes.strength(wider, child, ParentEvidence.BREADCRUMB):
            continue
        if wider != HOME and votes.strength(HOME, child, ParentEvidence.MAIN_MENU) == 1:
            continue
        folder = nodes[child].key.path.rpartition("/")[0]
        trails = {part: [*ancestors(part, draft)] for part in scores if part not in (wider, HOME)}
        for part in sorted(trails, key=lambda part: len(trails[part])):
            above = trails[part]
            is_category = (
                wider != HOME
                and part in layout.pure_listings
                and votes.strength(part, child, ParentEvidence.LISTING) >= 0.15
                # Pages of one template, or in one folder, that list each other are peers.
                and template_of.get(part) != template_of.get(child, template_of.get(part))
                and not (folder and nodes[part].key.path.rpartition("/")[0] == folder)
            )
            is_only_way = (
                votes.strength(part, child, ParentEvidence.LISTING) >= 0.65
                and not votes.strength(wider, child, ParentEvidence.LISTING)
                and layout.clicks[part] < layout.clicks[child]
            )
            if is_category and _is_mere_label(layout, votes, part, wider, child):
                continue
            is_placed = (
                ((is_category or is_only_way) and votes.strength(wider, child, ParentEvidence.SUBMENU) < 1)
                or (wider == HOME and _is_filed_under(layout, votes, part, child))
                or any(votes.strength(part, child, kind) >= 0.7 for kind in _PLACING)
            )
            is_named = votes.strength(part, child, ParentEvidence.CURRENT_ITEM) == 1 or (
                _is_filed_under(layout, votes, part, child) and not _is_settled(votes, wider, child)
            )
            if is_category and is_named:
                # The page and the listing agree, so it need not stand under the wider section.
                if part not in ancestors(wider, draft):
                    votes.add(part, child, ParentEvidence.NARROWER, scores[wider])
            elif is_placed and wider in above and child not in above:
                between = [scores.get(page, 0.0) for page in above[: above.index(wider)]]
                votes.add(
                    part, child, ParentEvidence.NARROWER, max([scores[wider] * (1.0 if wider else 0.5), *between])
                )


def _is_filed_under(layout: SiteLayout, votes: Votes, part: int, child: int) -> bool:
    """A post names a category, and the category lists the post."""
    is_mutual = votes.strength(part, child, ParentEvidence.BACK_LINK) and votes.strength(
        part, child, ParentEvidence.LISTING
    )
    return bool(is_mutual) and addresses.is_category(layout.graph.nodes[part].key)


def _is_settled(votes: Votes, wider: int, child: int) -> bool:
    """Its URL, a menu or another category has placed it already."""
    kinds = (ParentEvidence.FOLDER, ParentEvidence.SUBMENU, ParentEvidence.BACK_LINK)
    return any(votes.strength(wider, child, kind) for kind in kinds)


def _is_mere_label(layout: SiteLayout, votes: Votes, part: int, wider: int, child: int) -> bool:
    """The menu offers the blog that holds a post, and not the post's category."""
    nodes = layout.graph.nodes
    return (
        (votes.strength(wider, child, ParentEvidence.CURRENT_ITEM) == 1 or wider in layout.main_menu)
        and addresses.is_category(nodes[part].key)
        and part not in layout.main_menu
        and not votes.strength(wider, part, ParentEvidence.SUBMENU)
        and not votes.strength(part, child, ParentEvidence.FOLDER)
        # A shop's categories are its aisles. Bylines tell a blog from a shop.
        and _has_bylines(nodes[wider])
    )


def _has_bylines(node: Node) -> bool:
    marks = node.page.marks if node.page else ()
    return any(mark.zone is Zone.MAIN for mark in marks) or any(
        link.zone is Zone.MAIN and not words().profiles.isdisjoint(link.url.split("/")) for link in node.links
    )
