"""Real URLs for scoring language and entities, split by registered domain into a tuning and a held-out half."""

import gzip
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from publicsuffixlist import PublicSuffixList
from selectolax.lexbor import LexborHTMLParser

PAGE_ENDINGS = ("", ".html", ".htm", ".php", ".asp", ".aspx", ".jsp", ".shtml")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _found(data: Path) -> Iterator[tuple[str, str]]:
    """Each reference with the URL that it is relative to."""
    for name in ("sites", "hierarchies"):
        with gzip.open(data / f"{name}.jsonl.gz") as lines:
            for site in map(json.loads, lines):
                home = f"http://{site.get('domain') or 'site-' + digest(site['id']) + '.org'}/"
                for path, html in site["pages"].items():
                    yield home, path
                    if isinstance(html, str):
                        for link in LexborHTMLParser(html).css("a[href]"):
                            yield urljoin(home, path), link.attributes["href"] or ""
    for path in sorted((data / "formats").glob("*.cdx")):
        yield from (("", line.split()[2]) for line in path.read_text().splitlines()[1:] if " text/html " in line)
    for path in sorted((data / "formats").glob("sitemap*.xml")):
        yield from (("", url) for url in re.findall("<loc>([^<]+)", path.read_text()))


def halves(data: Path) -> dict[str, dict[str, list[str]]]:
    """By half and domain, the URLs of pages whose path has three letters in a row, in the order of their digests."""
    suffixes = PublicSuffixList()
    by_domain = defaultdict(set)
    for base, reference in _found(data):
        try:
            url = urlsplit(urljoin(base, reference.strip()))
        except ValueError:
            continue
        path = re.sub(r"index\.\w+$", "", url.path)
        stem, ending = re.subn(r"\.\w{2,5}$", "", path)[0], Path(path).suffix.lower()
        domain = url.scheme in ("http", "https") and url.hostname and suffixes.privatesuffix(url.hostname)
        if domain and ending in PAGE_ENDINGS and re.search(r"[^\W\d_]{3}", unquote(stem)):
            by_domain[domain].add(f"http://{url.netloc.lower().removeprefix('www.')}{path.rstrip('/')}")
    split: dict[str, dict[str, list[str]]] = {"tuning": {}, "held-out": {}}
    for domain, urls in sorted(by_domain.items()):
        split["held-out" if int(digest(domain), 16) % 2 else "tuning"][domain] = sorted(urls, key=digest)
    return split
