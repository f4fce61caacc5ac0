"""The delegations of a DNS zone file (RFC 1035, section 5). A full parser would take many minutes over a large TLD."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from crawler.core.errors import InputError
from crawler.core.names import MAX_NAME_CHARACTERS, normalise, registered_domain
from registry.formats.lists.entries import ListEntry, OnBad, is_plain_domain

Record = tuple[int, bool, list[str]]  # Its first line, whether it starts with an owner, and its first words.

_WORDS_KEPT = 6  # Owner, TTL, class, type, and enough data to tell one word from several.
_CLASSES = frozenset(("IN", "CH", "HS", "CS", "CLASS1"))
_OTHER_TYPES = re.compile(
    r"A|AAAA|A6|AFSDB|CAA|C?DNSKEY|C?DS|CERT|[CD]NAME|CSYNC|DLV|DSYNC|HINFO|HTTPS|KEY|LOC|MX|NAPTR|NSEC|NSEC3|NSEC3PARAM"
    r"|OPENPGPKEY|PTR|RP|(?:RR)?SIG|SMIMEA|SPF|SRV|SSHFP|SVCB|TLSA|TSIG|TXT|URI|ZONEMD|TYPE\d{1,5}"
)
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|;.*|[()]|(?:[^\s"();\\]|\\.)++')


def is_zone(head: Sequence[str]) -> bool:
    """By a directive or an SOA, or else by its NS records. A table may have a column that is headed NS."""
    records = known = delegations = 0
    for _, has_owner, words in _records(head, lambda *_: None):
        kind, data = _type_and_data(words, has_owner)
        if words[0].upper() in ("$ORIGIN", "$TTL") or (kind == "SOA" and any("." in word for word in data)):
            return True
        delegates = kind == "NS" and len(data) == 1
        records += 1
        delegations += delegates and "." in data[0]
        known += delegates or bool(_OTHER_TYPES.fullmatch(kind))
    return delegations > 0 and 2 * known > records


def read_zone(lines: Iterable[str], path: Path, on_bad: OnBad) -> Iterator[ListEntry]:
    """Each owner of NS records but the apex."""
    origin: str | None = None  # With a dot at each end, so that the root's is one dot.
    owner = apex = delegated = ""
    for number, has_owner, words in _records(lines, on_bad):
        if words[0][0] == "$":
            if (directive := words[0].upper()) == "$ORIGIN" and len(words) > 1:
                origin = _as_origin(_absolute(words[1], origin))
                if len(origin) > MAX_NAME_CHARACTERS + 2:
                    raise InputError(f"{path}, line {number}: the origin is longer than any name")
                apex = apex or _absolute("@", origin)  # Until an SOA says otherwise.
            elif directive != "$TTL":
                on_bad(number, f"{words[0][:20]!r} is not followed; expand it with named-compilezone")
            continue
        if has_owner:
            owner = _absolute(words[0], origin)
        if has_owner and len(words) == 5 and words[3] == "NS" and words[2] == "IN" and words[1].isdecimal():
            kind, data = "NS", words[4:]  # As a zone transfer writes it, which is most of a large file.
        else:
            kind, data = _type_and_data(words, has_owner)
        if kind == "NS" and len(data) == 1:
            if owner != delegated and owner != apex:
                delegated = owner
                try:
                    yield ListEntry(_delegated_domain(owner))
                except InputError as error:
                    on_bad(number, str(error))
        elif kind == "SOA":
            if owner == "@":
                raise InputError(f"{path}, line {number}: the zone has no name; put a line such as `$ORIGIN it.` first")
            apex, origin = owner, origin or _as_origin(owner)
        elif not (data and _OTHER_TYPES.fullmatch(kind)):
            on_bad(number, f"{' '.join(words)[:80]!r} is not a DNS record")


def _delegated_domain(owner: str) -> str:
    if is_plain_domain(name := owner.removesuffix(".")):
        return name
    host = normalise(name)
    domain = registered_domain(host)
    if domain is None or domain != host:
        # The name above it may well have no site, and would be counted as a dead one.
        raise InputError(f"{host!r} is " + (f"below the registered domain {domain}" if domain else "a public suffix"))
    return domain


def _absolute(name: str, origin: str | None) -> str:
    """Where the file gives no origin, a name is taken to be whole."""
    if name[-1] == ".":
        return name.lower()
    if name == "@":
        return origin[1:] or "." if origin else name
    return name.lower() + (origin or ".")


def _as_origin(name: str) -> str:
    return f".{name}" if name != "." else name


def _type_and_data(words: list[str], has_owner: bool) -> tuple[str, list[str]]:
    """The TTL and the class may each be left out, and come in either order."""
    for place in range(has_owner, len(words)):
        word = words[place].upper()
        if not (word in _CLASSES or word[0].isdecimal()):
            return word, words[place + 1 :]
    return "", []


def _records(lines: Iterable[str], on_bad: OnBad) -> Iterator[Record]:
    """Without comments, and with the lines between parentheses joined."""
    unclosed: Record | None = None
    for number, line in enumerate(lines, 1):
        if not (unclosed or "(" in line or ";" in line or '"' in line or not line.isascii()):
            if words := line.split(None, _WORDS_KEPT):
                yield number, line[0] not in " \t", words
            continue
        line = line.lstrip("\ufeff")
        tokens = [token for token in _TOKEN.findall(line) if token[0] != ";"]
        words, has_owner = [token for token in tokens if token not in "()"], line[:1] not in " \t"
        if unclosed and has_owner and _type_and_data(words, has_owner)[0] == "NS":
            on_bad(unclosed[0], "a parenthesis is not closed")
            unclosed = None
        if unclosed:
            unclosed[2].extend(words[: max(0, _WORDS_KEPT - len(unclosed[2]))])
        record = unclosed or (number, has_owner, words)
        unclosed = record if bool(unclosed) + tokens.count("(") > tokens.count(")") else None
        if record[2] and not unclosed:
            yield record
    if unclosed:
        on_bad(unclosed[0], "a parenthesis is not closed")
