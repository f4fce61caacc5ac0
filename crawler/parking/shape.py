"""Language-independent measures of a page, such as its words, links and contact details, for the parking detector."""

import re
from collections import Counter
from dataclasses import dataclass

from crawler.core.site import Page, Zone
from crawler.core.urls import bare_host, origin_of, same_site
from crawler.parking.phrases import DOMAIN_NAME, unspaced_characters
from crawler.parsing.head import PageHead

# Pages that a placeholder or a fresh installation links to, though it has no content.
_NO_CONTENT = re.compile(
    r"privacy|cookie|impressum|imprint|datenschutz|/legal\b|terms|disclaimer|login|admin|webmail|cpanel|cdn-cgi|cgi-sys"
    r"|/feed|/author/|hello-world|sample-page|ciao-mondo|pagina-di-esempio|uncategorized|senza-categoria|/manual\b"
    r"|/password|component/users|/search\b|[?&](?:q|query|kw|keywords?|terms?|fp|ses)="
)
_NOT_A_PAGE = (".jpg", ".jpeg", ".png", ".gif", ".ico", ".svg", ".js")
_SOCIAL = re.compile(
    r"facebook|instagram|twitter|^x\.com|linkedin|youtu|whatsapp|^wa\.me|^t\.me|tiktok|pinterest|tripadvisor|goo\.gl"
    r"|google\.|github\.com"
)
_PHONE = re.compile(r"[+03(](?<![\w.:-].)\d(?:[ ./()-]{0,2}\d){7,12}(?![\w:])")
_IP_ADDRESS = r"\b\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}\b"
_REFERENCE = r"\b(?=[a-f]{0,9}\d)(?=\d{0,15}[a-f])[0-9a-f]{8,}\b"
_TECHNICAL = re.compile(
    rf"{_IP_ADDRESS}|{_REFERENCE}|\b(?:40[0-5]|50[0-4])\b(?![ .,]?\d)|\d\d:\d\d:\d\d|\bline? \d|\b(?:web|post)master@"
)
_STATUS = re.compile(r"(?:40[0-5]|50[234])\b")
_TRACE = re.compile(r"\.(?:php|asp|aspx|inc|py|rb|java|js|cs|pl|cgi)\W{0,3}(?:on |at )?(?:line |:)\d")
_DRAWS_NOTHING = re.compile(
    r"analytics|googletag|gtag|matomo|piwik|cloudflareinsights|cdn-cgi|iubenda|cookie|statcounter|adsbygoogle"
    r"|jquery|bootstrap\.|popper|modernizr|fontawesome|html5shiv|respond\.|webfont|emoji|captcha|turnstile"
)
_DRAWS = re.compile(r"location|write|inner|import|fetch\(|append|textContent|\.load\(|\.html\(|eval\(|createElement")
_LEAVES = re.compile(r"location(?:\.href)? ?=(?!=)|location\.(?:reload|replace|assign)\(|\.submit\(")
_MOUNT_POINT = re.compile(
    rb"""id=["']?(?:root|app|q-app|__next|__nuxt|___gatsby|svelte)\b[^<>]{0,200}>\s{0,99}</|<app-root|ng-view|<ion-app"""
)
_SHORT_PAGE_WORDS = 80


@dataclass(frozen=True, slots=True)
class PageShape:
    words: int  # Without cookie notices.
    inner_pages: int  # Other pages of its own site that it links to.
    provider_links: int  # Links to the one outside host that has most of them, social networks apart.
    domain_as_title: bool  # Little but a domain name.
    domain_as_heading: bool
    echoes_own_domain: bool  # In its text, as a template with the name filled in does.
    has_contact: bool  # A telephone number, postal address or VAT number.
    has_email: bool
    is_illustrated: bool  # A gallery, or a picture that the page describes to search engines.
    is_unlisted: bool  # It has no title, or asks search engines to leave it out.
    has_descriptive_title: (
        bool  # A long title, or a title and a heading: someone took the trouble to say what the site is.
    )
    is_technical: bool  # It shows an IP address, a reference code or an HTTP status.
    status_as_title: bool
    status_as_heading: bool  # And nothing else in it.
    is_stack_trace: bool  # Most of its words are a program's complaints, or it is a program that never ran.
    has_script: bool  # A script or plug-in that could draw the page.
    has_mount_point: bool  # The empty element that an application draws in.


def inner_pages(page: Page, enough: int) -> int:
    host = bare_host(page.url)
    origin = page.url[: page.url.find("/", 8) + 1] or page.url
    seen, count = {page.url, origin, f"{origin}index.html"}, 0
    for link in page.links:
        if count >= enough:
            break
        if link.url not in seen and (link.url.startswith(origin) or same_site(bare_host(link.url), host)):
            seen.add(link.url)
            _, _, link_host, path = link.url.lower().split("/", 3)
            if path or link_host.removeprefix("www.") != host:
                # The adverts of a parking page link back to it with long queries.
                advert = len(path.partition("?")[2]) > 80
                count += not (advert or path.endswith(_NOT_A_PAGE) or _NO_CONTENT.search(f"/{path}"))
    return count


def measure_shape(page: Page, head: PageHead, html: bytes, inner: int) -> PageShape:
    host = bare_host(page.url)
    text = " ".join([block.text for block in page.blocks if block.zone is not Zone.NOTICE])
    words = text.count(" ") + bool(text) + unspaced_characters(text) // 2
    is_short = words <= _SHORT_PAGE_WORDS
    outside = _links_by_provider(page, host)
    headings = [block.text for block in page.blocks if block.heading in (1, 2)][:2]
    headings += [block.text for block in page.blocks[:1]]
    pictures = html.count(b"<img") + html.count(b"<IMG") if is_short else 0
    description = " ".join([page.meta.get("description", ""), *page.images])
    return PageShape(
        words=words,
        inner_pages=inner,
        provider_links=max(outside) if outside and 2 * max(outside) > sum(outside) else 0,
        domain_as_title=_is_domain_name(page.title),
        domain_as_heading=any(map(_is_domain_name, headings)),
        echoes_own_domain=host in text[:1_000].lower().replace(f"@{host}", ""),
        has_contact=bool(page.facts.postcode or page.facts.vat_number or b'"tel:' in html or _PHONE.search(text)),
        has_email="@" in text or b"mailto:" in html,
        is_illustrated=pictures >= 5 or (pictures > 0 and description.count(" ") >= 12),
        is_unlisted=not page.title or "noindex" in page.meta.get("robots", "").lower(),
        has_descriptive_title=page.title.count(" ") >= 5
        or bool(page.title and any(block.heading for block in page.blocks)),
        is_technical=is_short and bool(_TECHNICAL.search(f"{page.title} {text}".lower())),
        status_as_title=bool(_STATUS.match(page.title)),
        status_as_heading=any(len(heading) == 3 and _STATUS.match(heading) for heading in headings),
        is_stack_trace=_is_stack_trace(page, text) or (words < 5 and html[:200].lstrip().startswith((b"<?php", b"<%"))),
        has_script=is_short and _has_script(head, html),
        has_mount_point=is_short and bool(_MOUNT_POINT.search(html)),
    )


def _links_by_provider(page: Page, host: str) -> list[int]:
    """How many links go to each outside party. A provider's shop, help and webmail are on sub-domains."""
    origin = f"{origin_of(page.url)}/"
    hosts = map(bare_host, {link.url for link in page.links if not link.url.startswith(origin)})
    outside = (other for other in hosts if not same_site(other, host) and not _SOCIAL.search(other))
    return list(Counter(".".join(other.split(".")[-2:]) for other in outside).values())


def _is_stack_trace(page: Page, text: str) -> bool:
    if " line " not in text:
        return False
    return sum(len(block.text) for block in page.blocks if _TRACE.search(block.text)) > 0.8 * len(text)


def lists_files(page: Page) -> bool:
    """Whether it is little but links that show their own file names, a folder among them."""
    if len(page.links) < 2 or page.words > 20 + 8 * len(page.links):
        return False
    links = page.links[:20]
    if "/" not in "".join([link.anchor for link in links]):
        return False
    named = [link.anchor for link in links if link.anchor and link.url == page.url + link.anchor]
    return 2 * len(named) > len(links) and any(name.endswith("/") for name in named)


def _is_domain_name(line: str) -> bool:
    return len(line) < 120 and line.count(" ") < 6 and bool(DOMAIN_NAME.search(line.lower()))


def _has_script(head: PageHead, html: bytes) -> bool:
    if any(not _DRAWS_NOTHING.search(source) for source in head.script_files) or b".swf" in html:
        return True
    codes = (node.text() for node in head.scripts)
    return any(
        len(code) > 5_000
        or _LEAVES.search(code)
        or (_DRAWS.search(code.replace("location.host", "")) and not _DRAWS_NOTHING.search(code.replace("jquery", "")))
        for code in codes
    )
