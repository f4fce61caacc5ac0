"""The terms of the three linear models, each with the sign that its weight may take: 1, -1, or 0 for either.

A term is a product of features, which structure/sitemap/{evidence,features,draft}.py describe. `default` is 1 where
the parent is the home page, and `inner` where it is not.
"""


def _signed(positive: list[str], negative: list[str], free: list[str]) -> dict[str, int]:
    return dict.fromkeys(positive, 1) | dict.fromkeys(negative, -1) | dict.fromkeys(free, 0)


DRAFT = _signed(
    positive=[
        # URLs and names.
        *("folder", "folder.direct", "folder * site.agreement", "folder.head", "folder.name", "folder.members"),
        *("name", "numbering", "title"),
        # Menus.
        *("main-menu", "main-menu.other", "section-menu", "current-item"),
        *("submenu", "submenu * same-folder", "submenu * site.flat"),
        *("submenu.first", "submenu.caption", "submenu.stand-in", "submenu.overview"),
        # Content.
        *("back-link", "back-link.category", "back-link.narrowest", "back-link.mutual"),
        *("listing * inner", "listing.list * inner", "listing.narrowest", "listing.heading * inner", "support"),
        # Shops and blogs.
        *("role * child.category", "role * child.category * parent.fills-folder"),
        *("parent.category", "parent.category * child.entry * listing", "parent.category * listing.narrowest"),
        *("parent.blog * child.post", "parent.blog * listing"),
        # Pages that belong at the top level.
        *("default * child.utility", "default * child.index", "default * child.category"),
        *("default * child.shop", "default * child.blog", "default * listing.list"),
        *("default * child.at-root * site.nested", "default * child.at-root * site.agreement"),
        *("default * child.at-root * child.page", "default * child.at-root * child.fills-folder"),
    ],
    negative=[
        # Lists that are not a section's own.
        *("listing.reach * inner", "listing.shared * inner", "listing.peers", "listing.in-folder * outside-folder"),
        *("listing * same-template", "listing * child.in-menu * inner", "farther"),
        # Pages that are seldom parents.
        *("parent.product", "parent.post", "parent.index", "parent.utility", "parent.long-name"),
        # URLs that disagree.
        *("parent.fills-folder * outside-folder * child.at-root", "parent.category * name"),
        *("parent.category * child.category * outside-folder", "default * child.has-folder", "default * child.product"),
    ],
    free=["default", "parent.unread"],
)

FINAL = DRAFT | _signed(
    positive=[
        *("siblings.folder * draft.unsure", "siblings.list * draft.unsure", "siblings.template * draft.unsure"),
        *("draft.narrower * submenu", "draft.narrower * current-item", "draft.narrower * parent.category"),
        *("draft.kept", "translation"),
    ],
    negative=["draft.cycle"],
    free=[],
)

# The softmax takes the true parent to be among the candidates. The terms with `site.unread` learn when it is not.
CONFIDENCE = _signed(
    positive=["log-odds", "folder.direct", "main-menu", "submenu", "default * site.nested"],
    negative=[
        *("site.unread", "child.unread", "child.lost-folder", "child.lost-folder * child.entry * site.unread"),
        *("child.product * site.unread", "child.category * site.unread", "child.entry * outside-folder * site.unread"),
    ],
    free=["one"],
)
