"""The kinds of change that a report counts and that `changes` lists, the most urgent first."""

from collections.abc import Iterable
from typing import NamedTuple

from crawler.core.errors import InputError

WEB, LIST, SIGHT, MODEL = CAUSES = ("web", "list", "sight", "model")


class ChangeKind(NamedTuple):
    key: str  # In a report's `changes.events`.
    cause: str
    text: str
    is_usual: bool = True  # It is listed without being asked for.


KINDS = {
    "takeover": ChangeKind("takeovers", WEB, "Likely takeovers: ordinary sites now flagged"),
    "flagged": ChangeKind("newly_flagged", WEB, "Other names newly flagged"),
    "new-login": ChangeKind("new_logins", WEB, "New registrations with a login form"),
    "new-shop": ChangeKind("new_shops", WEB, "New registrations with a shop"),
    "gone": ChangeKind("gone", WEB, "Sites gone"),
    "parked": ChangeKind("newly_parked", WEB, "Sites now parked"),
    "moved-category": ChangeKind("moved", WEB, "Sites that moved between categories"),
    "moved-industry": ChangeKind("moved_industry", WEB, "Sites that moved between industries"),
    "new-site": ChangeKind("new_sites", WEB, "New sites, on names that were parked or had none"),
    "other": ChangeKind("other", WEB, "Names that went from no site to parked, or back", False),
    "new-name": ChangeKind("new_names", LIST, "Names new to the list"),
    "anew": ChangeKind("anew", LIST, "Names registered anew"),
    "left": ChangeKind("left", LIST, "Names that left the list"),
    "back": ChangeKind("back", LIST, "Names back on the list"),
    "first-reached": ChangeKind("first_reached", SIGHT, "Names reached for the first time", False),
    "unseen": ChangeKind("lost_from_sight", SIGHT, "Names now unseen", False),
    "seen-again": ChangeKind("seen_again", SIGHT, "Unseen names now seen", False),
    "found-flagged": ChangeKind("found_flagged", SIGHT, "Names flagged at a first check, or by new lists", False),
    "reclassified": ChangeKind("reclassified", MODEL, "Sites moved by a new model or dictionaries", False),
}
# Words that select several kinds.
KIND_GROUPS = {
    "new": ("new-site", "new-name", "anew"),
    "moved": ("moved-category", "moved-industry"),
    "flagged": ("takeover", "flagged"),
    "all": tuple(KINDS),
}
KIND_CHOICES = tuple(KINDS | KIND_GROUPS)


def chosen_kinds(words: Iterable[str]) -> set[str]:
    """The kinds that these words select. With no word, the usual ones."""
    if unknown := set(words := list(words)).difference(KIND_CHOICES):
        raise InputError(f"no kind of change {min(unknown)[:60]!r}; there are {', '.join(KIND_CHOICES)}")
    chosen = {kind for word in words for kind in KIND_GROUPS.get(word, (word,))}
    return chosen or {name for name, kind in KINDS.items() if kind.is_usual}
