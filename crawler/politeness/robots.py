"""Parse robots.txt by RFC 9309, with Crawl-delay and Sitemap.

The parser is our own because the standard library's has no wildcards or longest match, and protego gives a group named
`tld` to the agent `tld-census`. Here the cost of matching is also bounded, so a hostile file cannot stall a night.
"""

import codecs
import math
import re
from dataclasses import dataclass
from urllib.parse import quote

PRODUCT = "tld-census"
MAX_ROBOTS_BYTES = 512 << 10
MAX_MATCHING_STEPS = 2_000_000  # Wildcard rules times the characters of a URL. One that costs more is not asked for.
_LINE_END = re.compile(rb"[\r\n]+")
_FIELD = re.compile(rb"\s*([A-Za-z]+(?:[-_ ][Aa]gent|[-_ ][Dd]elay|-[A-Za-z]+)?)(?:\s*:|\s)(.*)", re.DOTALL)
_TOKEN = re.compile(rb"[a-z_-]+|\*(?!\S)")
_ABSOLUTE = re.compile(rb"https?://([^/:]*)[^/]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_DISALLOW = (b"disallow", b"dissallow", b"disalow", b"dissalow", b"diasllow")


def _unescaped(match: re.Match[str]) -> str:
    character = chr(int(match[1], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()


def _spelt(path: str | bytes) -> str:
    """One percent-encoding for rules and URLs alike. A literal `*` or `$` is encoded."""
    return _ESCAPE.sub(_unescaped, quote(path, safe="%/?:@!&()+,;=[]"))


def _spellings(target: str) -> set[str]:
    """In a query, RFC 9309 takes `http://` and `http%3A%2F%2F` for the same. A rule may have either."""
    path, mark, query = _spelt(target).partition("?")
    plain, encoded = query.replace("%3A", ":").replace("%2F", "/"), query.replace(":", "%3A").replace("/", "%2F")
    return {path + mark + spelt for spelt in (query, plain, encoded)}


@dataclass(frozen=True, slots=True)
class _Rule:
    length: int
    allows: bool
    parts: tuple[str, ...]  # What stands between the wildcards.
    anchored: bool

    def matches(self, target: str) -> bool:
        if not target.startswith(self.parts[0]):
            return False
        at = len(self.parts[0])
        if len(self.parts) == 1:
            return not self.anchored or at == len(target)
        for part in self.parts[1:-1]:
            if (found := target.find(part, at)) < 0:
                return False
            at = found + len(part)
        last = self.parts[-1]
        return target.endswith(last, at) if self.anchored else target.find(last, at) >= 0


@dataclass(frozen=True, slots=True)
class Robots:
    """The rules of one robots.txt that apply to us. The default allows everything."""

    rules: tuple[_Rule, ...] = ()  # The most specific first, and of two alike the one that allows.
    crawl_delay: float = 0.0
    sitemaps: tuple[str, ...] = ()
    wildcards: int = 0  # Rules that have one.

    def allows(self, target: str) -> bool:
        """`target` is a path with its query."""
        if not self.rules or target == "/robots.txt":
            return True
        spellings = _spellings(target)
        if sum(map(len, spellings)) * self.wildcards > MAX_MATCHING_STEPS:
            return False
        return next((rule.allows for rule in self.rules for spelt in spellings if rule.matches(spelt)), True)


def parse_robots(body: bytes, host: str = "") -> Robots:
    """The rules for our product token. A rule written as a whole URL counts only if it names `host`."""
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        body = body.decode("utf-16", "replace").encode()
    lines = _LINE_END.split(body[:MAX_ROBOTS_BYTES].removeprefix(codecs.BOM_UTF8))
    if len(body) > MAX_ROBOTS_BYTES:
        lines.pop()
    groups: dict[bytes, list[tuple[bytes, bytes]]] = {}
    agents: set[bytes] = set()
    delays: dict[bytes, float] = {}
    sitemaps, in_rules = [], False
    # Crawl-delay is not in the RFC and ends no group, but binds only the agents just above.
    delayed: set[bytes] = set()
    after_delay = False
    for line in lines:
        if not (match := _FIELD.match(line.partition(b"#")[0])):
            continue
        field, value = match[1].lower().translate(None, b"-_ "), match[2].strip()
        if field == b"useragent":
            if in_rules:
                agents = set()
            if in_rules or after_delay:
                delayed, in_rules, after_delay = set(), False, False
            if (token := _TOKEN.match(value.lower())) and token[0] in (b"*", PRODUCT.encode()):
                agents.add(token[0])
                delayed.add(token[0])
                groups.setdefault(token[0], [])
        elif field == b"sitemap":
            sitemaps.append(value.decode(errors="replace"))
        elif field == b"crawldelay":
            after_delay = True
            delays |= {agent: max(delays.get(agent, 0.0), _seconds(value)) for agent in delayed}
        elif field in (b"allow", *_DISALLOW):
            in_rules = True
            for agent in agents:
                groups[agent].append((field, value))
    ours = PRODUCT.encode() if PRODUCT.encode() in groups else b"*"
    rules = [_rule(path, field == b"allow") for field, value in groups.get(ours, ()) if (path := _path(value, host))]
    rules.sort(key=lambda rule: (-rule.length, not rule.allows))
    return Robots(tuple(rules), delays.get(ours, 0.0), tuple(sitemaps[:20]), sum(len(rule.parts) > 1 for rule in rules))


def _path(pattern: bytes, host: str) -> bytes:
    """The pattern without the site's own origin. Empty if it names another site."""
    if not (url := _ABSOLUTE.match(pattern)):
        return pattern
    is_own = url[1].lower().removeprefix(b"www.") == host.removeprefix("www.").encode()
    return (pattern[url.end() :] or b"/") if is_own else b""


def _rule(pattern: bytes, allows: bool) -> _Rule:
    if not pattern.startswith((b"/", b"*")):
        pattern = b"/" + pattern
    anchored = pattern.endswith(b"$")
    parts = [_spelt(part) for part in pattern.removesuffix(b"$").split(b"*")]
    length = sum(map(len, parts)) + len(parts) - 1 + anchored
    parts[1:-1] = filter(None, parts[1:-1])
    return _Rule(length, allows, tuple(parts), anchored)


def _seconds(value: bytes) -> float:
    try:
        seconds = float(value.replace(b",", b".").rstrip(b"s "))
    except ValueError:
        return 0.0
    return max(0.0, seconds) if math.isfinite(seconds) else 0.0
