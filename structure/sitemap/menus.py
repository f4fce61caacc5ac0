"""Evidence from menus: the main one, submenus, a section's own menu, and the item shown as current."""

from collections import Counter
from itertools import islice

from crawler.core.site import UNDER_LABEL, Zone
from structure.addresses import is_cross_listing, stem
from structure.graph import HOME, MENU_ZONES, NOWHERE, Node
from structure.roles import INDEX
from structure.sitemap.evidence import ParentEvidence
from structure.sitemap.layout import Group, SiteLayout
from structure.words import opens

MAX_CLAIMS = 12  # Menu entries that are tried as the parent of one page.
MAX_MEAN_LABEL = 25  # Characters. Longer entries are headlines.


def add_menus(layout: SiteLayout, evidence: ParentEvidence) -> list[Group]:
    """Add the evidence of all menus, and return the other groups of links, which may be listings."""
    rest = []
    claims: dict[int, dict[int, str]] = {}
    seen: set[tuple[int, int, str]] = set()
    sections: set[tuple[int, int, str]] = set()
    open_menus: list[tuple[Node, str, int]] = []
    navs = [group for group in layout.groups if group.first.zone is Zone.NAV and len(group.members) > 2]
    has_main = any(group.host == HOME and not _is_widget(group) for group in navs)
    for group in layout.groups:
        above, label = (NOWHERE, "") if group.first.under == -1 else _entry_above(layout, group)
        shown = (id(group.hosts), above, label)
        if shown in seen:
            if shown in sections and _is_overview(group):
                rest.append(group)
            continue
        site_wide, name = layout.is_site_wide(group), "submenu"
        if above != NOWHERE and above == next(iter(group.members)) and label != group.first.anchor:
            name = "submenu.first"  # The entry has no page of its own, and leads to the first of those under it.
        if above == NOWHERE and label:
            above, name = _stand_in(layout, group, label)
            outer = _enclosing(open_menus, group, above)
            if above != NOWHERE and outer != NOWHERE:
                claims.setdefault(above, {})[outer] = name
        if above not in (NOWHERE, layout.language_home[group.host]):
            seen.add(shown)
            for member, link in group.members.items():
                if member != above and not link.fragment:
                    claims.setdefault(member, {}).setdefault(above, name)
                    if site_wide:
                        layout.in_submenu.setdefault(member, above)
                        layout.list_of.setdefault(member, id(group))
            if site_wide and above in group.members:
                evidence.add(layout.language_home[group.host], above, "main-menu")
                layout.main_menu.add(above)
        elif site_wide:
            seen.add(shown)
            if not _add_captioned_menu(group, evidence):
                _add_main_menu(layout, group, evidence, bool(navs), has_main)
                _add_headed_list(layout, group, evidence)
        elif len(group.hosts) > 1 and _add_section_menu(layout, group, evidence):
            seen.add(shown)
            sections.add(shown)
            if _is_overview(group):
                rest.append(group)
        else:
            rest.append(group)
    for child, parents in claims.items():
        # A page under many entries, such as a category under each post of a listing, is weak evidence for each.
        for parent, name in islice(parents.items(), MAX_CLAIMS):
            evidence.add(parent, child, name, 1 / max(1, len(parents) - 0.5))
    _add_current_items(layout, evidence)
    return rest


def _is_overview(group: Group) -> bool:
    """A list in the content of a page that is not in it: a category's products, which also list each other."""
    return group.first.zone is Zone.MAIN and group.plain and group.host not in group.members


def _entry_above(layout: SiteLayout, group: Group) -> tuple[int, str]:
    """The page of the menu entry that a group stands under, and that entry's label."""
    node, under = group.node, group.first.under
    if under == UNDER_LABEL:
        return NOWHERE, node.page.blocks[group.first.block - 1].text if node.page and group.first.block > 0 else "?"
    entry, target = node.links[under], node.targets[under]
    if entry.fragment and target >= 0 and layout.graph.nodes[target] is node:
        # "#" is either a label that opens a submenu, or how a table of contents links to the page being read.
        is_this_page = entry.current and not layout.is_site_wide(group)
        return (target if is_this_page else NOWHERE), entry.anchor or "?"
    # A sentence in a list, with points under it, is no menu entry.
    text = node.page.blocks[entry.block].text if node.page and 0 <= entry.block < len(node.page.blocks) else ""
    if entry.fragment or (entry.zone not in MENU_ZONES and len(text) > 2 * len(entry.anchor) + 15):
        return NOWHERE, ""
    return target, entry.anchor


def _enclosing(open_menus: list[tuple[Node, str, int]], group: Group, head: int) -> int:
    """The page that stands for the labelled submenu around this one, as their DOM paths show."""
    path = group.node.page.paths[group.first.path] if group.node.page else ""
    place = path[: max(path.rfind("/ul"), path.rfind("/ol"), 0)]
    while open_menus and not (open_menus[-1][0] is group.node and place.startswith(open_menus[-1][1] + "/")):
        open_menus.pop()
    outer = open_menus[-1][2] if open_menus else NOWHERE
    open_menus.append((group.node, place, head))
    return outer


def _stand_in(layout: SiteLayout, group: Group, label: str) -> tuple[int, str]:
    """The page that stands for a submenu whose label leads nowhere."""
    graph = layout.graph
    first, *others = group.members
    node, label = graph.nodes[first], label.casefold()
    if others and layout.roles[first] != INDEX:
        names = (
            group.first.anchor.casefold(),
            node.title.casefold(),
            stem(node.key.path).split("/")[-1],
        )
        if opens().overview(group.first.anchor) or label in names or label.replace(" ", "-") in names:
            return first, "submenu.overview"
    if (named := layout.page_named(label)) != NOWHERE:
        return named, "submenu.overview"
    if others:
        linked = {target for link, target in zip(node.links, node.targets, strict=True) if link.zone is Zone.MAIN}
        if group.first.zone is not Zone.MAIN and 2 * len(linked.intersection(others)) > len(others):
            return first, "submenu.stand-in"
    return NOWHERE, ""


def _is_widget(group: Group) -> bool:
    """A box in a sidebar, or the headlines of the latest posts. Themes mark these as navigation too."""
    if group.node.page and "/aside" in group.node.page.paths[group.first.path]:
        return True
    return sum([len(link.anchor) for link in group.members.values()]) > MAX_MEAN_LABEL * len(group.members)


def _add_main_menu(layout: SiteLayout, group: Group, evidence: ParentEvidence, has_nav: bool, has_main: bool) -> None:
    zone, name = group.first.zone, "main-menu.other"
    if zone is Zone.FOOTER or (has_main and _is_widget(group)):
        return
    if group.first.under == -1 and zone in ((Zone.NAV,) if has_nav else MENU_ZONES):
        name = "main-menu"
        layout.main_menu.update(group.members)
    evidence.add_all(layout.language_home[group.host], group.members, name)


def _add_captioned_menu(group: Group, evidence: ParentEvidence) -> bool:
    """A menu whose caption is the text of its first entry stands under that entry. Returns whether this is one."""
    page, at = group.node.page, group.first.block - 1
    if not page or at < 0 or group.first.zone is not Zone.NAV or page.blocks[at].text != group.first.anchor:
        return False
    head, *others = group.members
    if head == HOME or not others or any(link.block == at for link in group.node.links):
        return False
    evidence.add_all(head, others, "submenu.caption")
    return True


def _add_headed_list(layout: SiteLayout, group: Group, evidence: ParentEvidence) -> None:
    """A column of a footer or a sidebar, under the name of a section."""
    page, at = group.node.page, group.first.block - 1
    if page and at >= 0 and len(group.members) >= 3 and group.first.zone in (Zone.FOOTER, Zone.ASIDE):
        section = layout.page_named(page.blocks[at].text.casefold())
        if section > 0 and (page.blocks[at].heading or all(link.block != at for link in group.node.links)):
            for member in group.members:
                evidence.add(section, member, "submenu.stand-in")


def _add_section_menu(layout: SiteLayout, group: Group, evidence: ParentEvidence) -> bool:
    """A menu that its own members show joins siblings. Their parent is the page, nearest home, that shows it too."""
    hosts, clicks = set(group.hosts), layout.clicks
    members = [*group.members] if group.host in group.members or group.plain else [*group.members, group.host]
    inside = hosts.intersection(members)
    read = sum([member < len(layout.graph.read) for member in members])
    if len(members) < 2 or not inside or 2 * len(inside) < read:
        return False
    if len(hosts) < 3 and (group.first.zone is Zone.MAIN or len(members) < 3):
        return False
    if group.first.zone is Zone.MAIN and group.first.web_list < 0:
        return False  # Links in prose, which several pages happen to share.
    candidates = [host for host in hosts if host != HOME]
    nearest = min([clicks[host] for host in candidates], default=0)
    heads = sorted(host for host in candidates if clicks[host] == nearest)
    if len(heads) > 1:
        heads = [host for host in heads if host not in inside]
    if len(heads) != 1 and opens().overview(group.first.anchor):
        heads = members[:1]
    if len(heads) == 1 and not is_cross_listing(layout.graph.nodes[heads[0]].key):
        # A member heads the others only from the top of the menu.
        strength = 1.0 if heads[0] not in inside or (group.plain and heads[0] == members[0]) else 0.4
        for member in members:
            evidence.add(heads[0], member, "section-menu", strength)
    for member in members:
        layout.list_of.setdefault(member, id(group))
    return True


def _add_current_items(layout: SiteLayout, evidence: ParentEvidence) -> None:
    """A menu that marks another page as current says that the reader is somewhere under that page."""
    marked: dict[int, set[int]] = {}
    main = Zone.MAIN
    for group in layout.groups:
        if group.first.zone is not main or len(group.hosts) > 1:
            current = [target for target, link in group.members.items() if link.current]
            if len(current) == 1 and current[0] not in (HOME, group.host) and not group.members[current[0]].fragment:
                marked.setdefault(group.host, set()).add(current[0])
    if not marked:
        return
    # A mark that the home page shows too, or nearly every page, was copied with the menu.
    counts = Counter([section for sections in marked.values() for section in sections])
    for host, sections in marked.items():
        for section in sorted(sections.difference(marked.get(HOME, ()))):
            if counts[section] < 0.9 * len(layout.graph.read):
                evidence.add(section, host, "current-item")
