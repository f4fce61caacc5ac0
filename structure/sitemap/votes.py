"""The kinds of evidence that one page is another's parent, and what each is worth."""

from enum import StrEnum

from structure.graph import HOME

DEFAULT = 0.5  # What a page's home page scores with no evidence,
LANGUAGE = 6.0  # and what the site's scores for the home page of a language version.


class ParentEvidence(StrEnum):
    weight: float

    def __new__(cls, value: str, weight: float = 0.0) -> "ParentEvidence":
        member = str.__new__(cls, value)
        member._value_ = value
        member.weight = weight
        return member

    BREADCRUMB = "breadcrumb", 20.0
    UP_LINK = "up-link", 10.0
    PAGINATION = "pagination", 10.0
    NUMBERING = "numbering", 5.0
    FOLDER = "folder", 4.5
    SUBMENU = "submenu", 4.0
    TITLE = "title", 3.0
    CURRENT_ITEM = "current-item", 4.0
    SECTION_MENU = "section-menu", 3.0
    LISTING = "listing", 3.0
    MAIN_MENU = "main-menu", 2.2
    BACK_LINK = "back-link", 3.5
    TRANSLATION = "translation", 2.0
    SIBLINGS = "siblings", 1.5
    NAME = "name", 1.0
    NARROWER = "narrower", 1.0  # Its strength is the score of the wider section that it refines.


class Votes:
    def __init__(self, language_home: list[int]) -> None:
        self._homes = language_home
        # By child, then by parent.
        self.scores: list[dict[int, float]] = [{HOME: DEFAULT} for _ in language_home]
        for child, home in enumerate(language_home):
            if home:
                self.scores[child] = {HOME: LANGUAGE} if home == child else {home: DEFAULT, HOME: DEFAULT / 10}
        self.cast = 0
        self._strengths: dict[tuple[int, int, ParentEvidence], float] = {}

    def add(self, parent: int, child: int, evidence: ParentEvidence, strength: float = 1.0) -> None:
        """Kinds of evidence add up. Of one kind the strongest counts, so a menu on every page counts once."""
        if child <= 0 or parent < 0 or parent == child:
            return
        if parent and self._homes[parent] != self._homes[child]:
            return  # A flag leads to a translation, and not to a child.
        key = (parent, child, evidence)
        gain = strength - self._strengths.get(key, 0.0)
        if gain > 0:
            self._strengths[key] = strength
            self.cast += 1
            scores = self.scores[child]
            scores[parent] = scores.get(parent, 0.0) + gain * evidence.weight

    def score(self, parent: int, child: int) -> float:
        return self.scores[child].get(parent, 0.0)

    def strength(self, parent: int, child: int, evidence: ParentEvidence) -> float:
        return self._strengths.get((parent, child, evidence), 0.0)

    def reasons(self, parent: int, child: int) -> list[str]:
        found = [evidence.value for evidence in ParentEvidence if (parent, child, evidence) in self._strengths]
        return ["language", *found] if self._homes[child] == child else found or ["default"]
