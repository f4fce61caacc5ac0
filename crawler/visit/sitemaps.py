"""The pages that a site lists in sitemap.xml. Only <loc> is looked for, so no XML parser can be attacked."""

import html
import re
from collections.abc import Sequence
from itertools import islice

from crawler.core.urls import is_file, origin_of, resolve
from crawler.core.web import Response, redirect_target
from crawler.visit.frontier import Scope
from crawler.visit.redirects import RedirectFollower

_LOC = re.compile(rb"<(?:sm:|ns\d?:)?loc>\s{0,200}(?:<!\[CDATA\[\s{0,200})?([^<\]\s]{1,2000})", re.IGNORECASE)
_LINE = re.compile(rb"^(https?://\S{1,2000})", re.MULTILINE)
_ESCAPE = re.compile(r"&(?:amp|apos|quot|lt|gt|#\d{1,6}|#x[\da-fA-F]{1,5});")


async def read_sitemaps(
    follower: RedirectFollower, scope: Scope, home_url: str, declared: Sequence[str], max_requests: int, max_urls: int
) -> list[str]:
    """The page URLs in the `declared` sitemaps, which robots.txt names, or else in /sitemap.xml."""
    named = (resolve(home_url, url) for url in declared)
    queue = [scope.on_own_origin(url) for url in named if url and scope.contains(url)]
    usual = f"{origin_of(home_url)}/sitemap.xml"
    asked: set[str] = set()
    found: dict[str, None] = {}
    while (queue or not (found or usual in asked)) and len(asked) < max_requests and len(found) < max_urls:
        if (url := queue.pop(0) if queue else usual) in asked:
            continue
        asked.add(url)
        response = await follower.fetch(url)
        if not isinstance(response, Response):
            continue
        if (target := redirect_target(response)) and scope.contains(target) and "sitemap" in target.lower():
            queue.insert(0, target)
        elif response.status == 200:
            urls = [url for url in listed_urls(response, max_urls) if scope.contains(url)]
            if b"sitemapindex" in response.body[:2000]:
                urls.sort(key=lambda url: "page" not in url.rpartition("/")[2])  # Pages before posts.
                queue += map(scope.on_own_origin, urls[:max_requests])
            else:
                found.update(dict.fromkeys(url for url in urls if not is_file(url)))
    return list(found)[:max_urls]


def listed_urls(response: Response, limit: int) -> list[str]:
    body = response.body.removeprefix(b"\xef\xbb\xbf").lstrip()
    matches = islice((_LOC if body.startswith(b"<") else _LINE).finditer(body), limit)
    texts = (_ESCAPE.sub(lambda escape: html.unescape(escape[0]), m[1].decode(errors="replace")) for m in matches)
    return [url for text in texts if (url := resolve(response.url, text))]
