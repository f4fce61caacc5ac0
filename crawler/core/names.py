"""Domain names: one spelling for each, and the registered domain that a host belongs to."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from crawler.core.errors import InputError
from crawler.core.textfile import read_entries

MAX_TEXT_CHARACTERS = 8000
MAX_NAME_CHARACTERS = 253
_PLAIN = re.compile(r"(?:(?!-)[a-z0-9-]{1,63}(?<!-)\.)+[a-z]{2,63}")
_LABEL = re.compile(r"(?!-)[a-z0-9-]{1,63}(?<!-)")
_URL = re.compile(r"(?:(?:[a-z][a-z0-9+.-]*:)?//(?:[^/\\?#]*@)?)?([^/\\?#]*)", re.IGNORECASE)
_PORT = re.compile(r":\d{0,5}$")


def normalise(text: str) -> str:
    """The lower-case ASCII host of a name or URL, by IDNA 2008. `www.` is kept."""
    if len(text) <= MAX_NAME_CHARACTERS and text.isascii():
        host = text.lower()
        if "xn--" not in host and _PLAIN.fullmatch(host):
            return host
    try:
        return _checked(_host_of(text))
    except ValueError as error:
        shown = text if len(text) <= 80 else f"{text[:77]}..."
        raise InputError(f"{shown!r} is not a domain name: {error}") from error


def _host_of(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise ValueError("it is too long")
    match = _URL.match(text.strip().strip("\ufeff\u200b"))
    assert match
    return _PORT.sub("", match[1])


def _checked(host: str) -> str:
    if not host:
        raise ValueError("it is empty")
    if host.startswith("[") or host.replace(".", "").isdecimal():
        raise ValueError("it is an address or a number")
    if not host.isascii():
        import idna

        host = idna.uts46_remap(host, std3_rules=False, transitional=False)
    labels = [_ascii_label(label) for label in host.lower().removesuffix(".").split(".")]
    if len(labels) < 2:
        raise ValueError("it has no ending such as .it")
    if len(labels[-1]) < 2 or not labels[-1][0].isalpha():
        raise ValueError(f"no top-level domain is spelt {labels[-1]!r}")
    host = ".".join(labels)
    if len(host) > MAX_NAME_CHARACTERS:
        raise ValueError(f"it is longer than {MAX_NAME_CHARACTERS} characters")
    return host


def _ascii_label(label: str) -> str:
    if not label:
        raise ValueError("it has an empty label")
    if len(label) > 63:
        raise ValueError("a label is longer than 63 characters")
    if not label.isascii() or label.startswith("xn--"):
        import idna

        return idna.alabel(label).decode("ascii")
    if _LABEL.fullmatch(label):
        return label
    stray = re.search(r"[^a-z0-9-]", label)
    raise ValueError(f"it contains {stray[0]!r}" if stray else "a label starts or ends with a hyphen")


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    # A registry's names end in ICANN's suffixes. The private section would make altervista.org nobody's domain.
    return PublicSuffixList(only_icann=True)


@cache
def _deeper_labels() -> dict[str, list[str]]:
    rows = (line.split() for _, line in read_entries(Path(__file__).with_name("further_suffixes.txt")))
    return {ending: labels for ending, *labels in rows}


@lru_cache(maxsize=8192)
def registered_domain(host: str) -> str | None:
    """`pane.mi.it` for `www.pane.mi.it`. None for a public suffix or an address."""
    if ":" in host or host.rpartition(".")[2].isdecimal():
        return None
    domain: str | None = _suffixes().privatesuffix(host)
    if domain and domain.count(".") == 2 and len(labels := host.lower().rstrip(".").split(".")) > 3:
        return f"{labels[-4]}.{domain}" if labels[-4] in _deeper_labels().get(labels[-1], ()) else domain
    return domain
