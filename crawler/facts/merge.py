"""From what each page says of its owner and its making to one answer for the site."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from crawler.core.site import Facts, Page

_Value = TypeVar("_Value")


def merge_facts(pages: Iterable[Page]) -> Facts:
    """The value that most of the site's own pages give. In a tie the earlier page wins."""
    facts = [page.facts for page in pages if not page.outside]
    # An address is taken whole, so that one branch's postcode never meets another's province.
    places: list[tuple[str | None, ...]] = [
        (fact.postcode, fact.province, fact.region) for fact in facts if fact.postcode
    ]
    places = places or [(None, fact.province, fact.region) for fact in facts if fact.province]
    postcode, province, region = _commonest(places) or (None, None, None)
    return Facts(
        generator=_commonest(fact.generator for fact in facts),
        cms=_commonest(fact.cms for fact in facts),
        shop=any(fact.shop for fact in facts),
        postcode=postcode,
        province=province,
        region=region,
        vat_number=_commonest(fact.vat_number for fact in facts),
        login_form=any(fact.login_form for fact in facts),
    )


def _commonest(values: Iterable[_Value | None]) -> _Value | None:
    counts = Counter(value for value in values if value is not None)
    return counts.most_common(1)[0][0] if counts else None
