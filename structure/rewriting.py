"""Rules that rewrite a duplicate's URL to its original's, learnt from the duplicates that were read."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from crawler.core.urls import split_url

MIN_SUPPORT = 2  # Duplicates that a rule must explain.
MAX_WRONG = 0.1  # Pairs of different pages that it may join, for each duplicate.
MAX_CANDIDATES = 60
MAX_DROPPED = 10  # Parameters of one URL that are tried singly.


class RewriteRule(NamedTuple):
    drop: tuple[str, ...] = ()  # Parameters, as `name` or as `name=value`. The rule needs them all.
    old: str = ""  # A part of the path,
    new: str = ""  # and what takes its place. Empty removes it.
    only_at: str = ""  # The one path where the rule holds, if not everywhere.

    def apply(self, url: str) -> str:
        start, _, query = url.partition("?")
        if (self.old and self.old not in start) or (self.only_at and split_url(start)[1] != self.only_at):
            return url
        pairs = query.split("&") if query else []
        for dropped in self.drop:
            kept = [pair for pair in pairs if dropped not in (pair, pair.partition("=")[0])]
            if len(kept) == len(pairs):
                return url
            pairs = kept
        if self.old:
            parts = start.split("/")
            if self.old not in parts[3:]:
                return url
            at = parts.index(self.old, 3)
            parts[at : at + 1] = [self.new] if self.new else []
            start = "/".join(parts)
        return start + ("?" + "&".join(pairs) if pairs else "")

    def describe(self) -> str:
        steps = [f"drop {' and '.join(self.drop)} from the query"] if self.drop else []
        if self.old:
            steps.append(f"replace /{self.old} with /{self.new}" if self.new else f"drop /{self.old} from the path")
        return ", ".join(steps) + (f", at {self.only_at}" if self.only_at else "")


def rewrite(url: str, rules: Mapping[RewriteRule, int]) -> str:
    for rule in rules:
        url = rule.apply(url)
    return url


def learn_rules(urls: Sequence[str], same_as: Mapping[str, str]) -> dict[RewriteRule, int]:
    """Each rule with the number of duplicates that it explains, in the order in which they apply.

    Pairs suggest rules, but every URL read judges them: a rule that would join different pages is refused.
    """
    rules: dict[RewriteRule, int] = {}
    originals = {url: same_as.get(url, url) for url in urls}  # By the URL as rewritten so far.
    refused: set[RewriteRule] = set()
    for _ in range(MAX_CANDIDATES):
        shortest: dict[str, str] = {}
        suggested: Counter[RewriteRule] = Counter()
        for url in sorted(originals, key=len):
            if (first := shortest.setdefault(originals[url], url)) != url:
                suggested.update([rule for rule in _suggest(url, first) if rule not in refused])
        rule, count = next(iter(suggested.most_common(1)), (RewriteRule(), 0))
        if count < MIN_SUPPORT:
            break
        refused.add(rule)
        rewritten: dict[str, str] = {}
        right = wrong = 0
        for url, original in originals.items():
            if (new := rule.apply(url)) in rewritten:
                right += rewritten[new] == original
                wrong += rewritten[new] != original
            rewritten.setdefault(new, original)
        if right >= MIN_SUPPORT and wrong <= MAX_WRONG * right:
            rules[rule], originals = right, rewritten
    return rules


def _suggest(duplicate: str, original: str) -> Iterator[RewriteRule]:
    """Rules that would join the two, the most general first."""
    (host, path, query), (original_host, original_path, original_query) = split_url(duplicate), split_url(original)
    parts, original_parts = path.split("/"), original_path.split("/")
    old = new = ""
    if parts != original_parts:
        at = next((i for i, pair in enumerate(zip(parts, original_parts, strict=False)) if pair[0] != pair[1]), None)
        if at is None:
            at = len(parts) - 1
        old = parts[at]
        if parts[:at] + parts[at + 1 :] != original_parts:
            if parts[at + 1 :] != original_parts[at + 1 :] or at >= len(original_parts):
                return
            new = original_parts[at]
        if not old or any(map(str.isdigit, old + new)):  # A number names one page, and makes no rule.
            return
    extra = sorted(set(query.split("&")) - set(original_query.split("&")) - {""})
    names = tuple(dict.fromkeys([pair.partition("=")[0] for pair in extra]))
    if host == original_host and (old or extra):
        singles = [] if old else [RewriteRule((name,)) for name in names[:MAX_DROPPED]]
        yield from dict.fromkeys(
            [
                *singles,
                RewriteRule(names, old, new),
                RewriteRule(tuple(extra), old, new),
                RewriteRule(names, old, new, path),
            ]
        )


def describe_rules(rules: Mapping[RewriteRule, int], same_as: Mapping[str, str]) -> list[dict[str, Any]]:
    rows = []
    for rule, support in rules.items():
        example = next((url for url in same_as if rule.apply(url) != url), "")
        rows.append({"rule": rule.describe(), "duplicates": support, "example": [example, rule.apply(example)]})
    return rows
