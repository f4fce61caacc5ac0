"""What the classifiers say of one site in one taxonomy."""

from typing import Any

import msgspec
from msgspec import Struct


class Evidence(Struct, frozen=True, gc=False):
    """A word or phrase that weighed in a verdict, as the site spells it."""

    word: str
    weight: float
    page: str | None  # None for a word of the domain name.


class Verdict(Struct, frozen=True, gc=False):
    """One classifier's opinion."""

    category: str | None
    confidence: float
    evidence: list[Evidence]


class Answer(Struct, frozen=True, gc=False):
    """The final category, and the two verdicts that it was made from."""

    category: str | None  # None where no category fits and the taxonomy has no default, or nothing could be read.
    confidence: float  # The probability that `category` is right.
    dictionary: Verdict
    svm: Verdict | None = None  # None until the taxonomy has been trained.

    @property
    def agreement(self) -> bool | None:
        return self.dictionary.category == self.svm.category if self.svm else None

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {"dictionary": self.dictionary} | ({"svm": self.svm} if self.svm else {})

    def as_json(self) -> dict[str, Any]:
        """The answer as a record's `taxonomies` field holds it. Its own `evidence` is the word lists'."""
        verdicts = msgspec.to_builtins(self.verdicts)
        return {
            "category": self.category,
            "evidence": verdicts["dictionary"]["evidence"],
            "confidence": self.confidence,
            "agreement": self.agreement,
            "verdicts": verdicts,
        }
