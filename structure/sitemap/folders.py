"""Evidence from URLs: folders, names that extend another's, and the pages that a shop or a blog is known to hold."""

from structure import roles
from structure.addresses import stem
from structure.graph import HOME, NOWHERE
from structure.sitemap.evidence import ParentEvidence
from structure.sitemap.layout import SiteLayout

MAX_SECTIONS = 3  # Shops, and blogs, of one site that are tried as parents by their role alone.
_HELD_BY = {roles.PRODUCT: (roles.SHOP,), roles.POST: (roles.BLOG,)}


def add_folders(layout: SiteLayout, evidence: ParentEvidence) -> None:
    """The page of the nearest folder that has one, and the first page of a listing."""
    nodes, folder_page = layout.graph.nodes, layout.folder_page
    for number, parent in enumerate(folder_page):
        if number in layout.first_page:
            evidence.add(layout.first_page[number], number, "pagination")
        elif parent != layout.language_home[number] and parent > 0:
            evidence.add(parent, number, "folder")
            if nodes[number].key.path.count("/") == nodes[parent].key.path.count("/") + 1:
                evidence.add(parent, number, "folder.direct")


def add_names(layout: SiteLayout, evidence: ParentEvidence) -> None:
    """`/vini-rossi` may stand under `/vini`."""
    for number, node in enumerate(layout.graph.nodes):
        name = stem(node.key.path)
        start = name.rfind("/") + 3
        while (cut := max(name.rfind("-"), name.rfind("_"))) > start:
            name = name[:cut]
            if parent := layout.by_stem.get((node.key.host, name), HOME):
                evidence.add(parent, number, "name")
                break


def add_folder_heads(layout: SiteLayout, evidence: ParentEvidence) -> None:
    """For a folder with no page: a page elsewhere that bears its name, or its one page in the main menu."""
    nodes = layout.graph.nodes
    pageless = {folder: members for folder, members in layout.folders.items() if folder not in layout.by_stem}
    if not pageless:
        return
    by_start: dict[str, list[tuple[str, int]]] = {}
    for (_, path), number in layout.by_stem.items():
        name = path[path.rfind("/") + 1 :]
        if number and len(namesakes := by_start.setdefault(name[:4], [])) < 200:
            namesakes.append((name, number))
    for (_, folder), members in pageless.items():
        name = folder[folder.rfind("/") + 1 :]
        heads = [number for other, number in by_start.get(name[:4], ()) if _is_same_word(name, other)]
        for head in heads[:MAX_SECTIONS]:
            evidence.add_all(head, members, "folder.name")
        if len(members) > 1 and len(members) < 0.7 * len(nodes):
            heads = [m for m in members if evidence.value(layout.language_home[m], m, "main-menu")]
            if len(heads) == 1:
                evidence.add_all(heads[0], members, "folder.head")


def _is_same_word(one: str, other: str) -> bool:
    """Equal, or singular and plural: `prodotto` and `prodotti`."""
    shared = max(len(one), len(other)) - 1
    return not one.isdecimal() and (one == other or (shared >= 4 and one[:shared] == other[:shared]))


def add_roles(layout: SiteLayout, evidence: ParentEvidence) -> None:
    """A shop may hold any product or category, and a blog any post or category, even with no link between them."""
    sections: dict[tuple[int, str], list[int]] = {}
    for number, role in enumerate(layout.roles):
        if role in (roles.SHOP, roles.BLOG) and number not in layout.first_page:
            sections.setdefault((layout.language_home[number], role), []).append(number)
    if not sections:
        return
    for number, role in enumerate(layout.roles):
        holders = _HELD_BY.get(role, ())
        if role == roles.CATEGORY:
            holders = (roles.SHOP,) if is_of_products(layout, number) else (roles.BLOG,)
        for holder in holders:
            for section in sections.get((layout.language_home[number], holder), [NOWHERE])[:MAX_SECTIONS]:
                evidence.add(section, number, "role")


def is_of_products(layout: SiteLayout, category: int) -> bool:
    node = layout.graph.nodes[category]
    if "produ" in node.key.path or "prodo" in node.key.path or "collections" in node.key.path:
        return True
    listed = [layout.roles[target] for target in node.targets if target > 0]
    return listed.count(roles.PRODUCT) > listed.count(roles.POST)
