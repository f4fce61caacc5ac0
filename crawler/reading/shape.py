"""How much of a site a page is, in measures that hold in any language."""

import re
from dataclasses import dataclass

from crawler.reading.addresses import host_of, same_site
from crawler.reading.head import Head
from crawler.reading.phrases import DOMAIN_NAME, unspaced_characters
from crawler.site import Page, Zone

# Pages that a placeholder or a fresh installation links to, though it has no content.
_NO_CONTENT = re.compile(
    r"privacy|cookie|impressum|imprint|datenschutz|legal|terms|disclaimer|login|admin|webmail|cpanel|cdn-cgi|cgi-sys"
    r"|/feed|/author/|hello-world|sample-page|ciao-mondo|pagina-di-esempio|uncategorized|senza-categoria|/manual"
    r"|/20\d\d/\d\d/?$|\.(?:jpe?g|png|gif|ico|svg)$|^/(?:index\.\w+)?$"
)
_SOCIAL = re.compile(
    r"facebook|instagram|twitter|^x\.com|linkedin|youtu|whatsapp|^wa\.me|^t\.me|tiktok|pinterest|tripadvisor|goo\.gl"
    r"|google\.|github\.com"
)
_CONTACT = re.compile(rb"""href=["']?(?:tel:|https://wa\.me/)""")
_PHONE = re.compile(r"(?<![\w.:-])(?:\+|0|3|\()\d(?:[ ./()-]{0,2}\d){7,12}(?![\w:])")
_TRACKER = re.compile(r"analytics|googletag|gtag|matomo|piwik|cloudflareinsights|cdn-cgi|iubenda|cookie|statcounter")
_APP_SCRIPT_CHARACTERS = 1_000


@dataclass(frozen=True, slots=True)
class Shape:
    words: int  # Without cookie notices.
    inner_pages: int  # Other pages of its own site that it links to.
    outside_hosts: frozenset[str]  # Without social networks and maps.
    named_after_domain: bool  # Its title or main heading is little but a domain name.
    names_own_domain: bool
    has_contact: bool  # A telephone number, postal address or VAT number.
    has_program: bool  # A script or plug-in that could draw the page.
    pictures: int


def inner_pages(page: Page, enough: int) -> int:
    host = host_of(page.url)
    paths = set()
    for url in dict.fromkeys([link.url for link in page.links]):
        link_host = host_of(url)
        if url != page.url and same_site(link_host, host):
            path = "/" + url.partition("//")[2].partition("/")[2]
            # The adverts of a parking page link back to it with long queries.
            if len(path.partition("?")[2]) < 60 and not _NO_CONTENT.search(path.lower()):
                paths.add((link_host, path))
                if len(paths) == enough:
                    break
    return len(paths)


def measure_shape(page: Page, head: Head, html: bytes, inner: int) -> Shape:
    host = host_of(page.url)
    text = " ".join([block.text for block in page.blocks if block.zone is not Zone.NOTICE])
    hosts = {host_of(link.url) for link in page.links}
    headlines = [page.title, *[block.text for block in page.blocks if block.heading in (1, 2)][:2]]
    if page.blocks:
        headlines.append(page.blocks[0].text)
    return Shape(
        words=len(text.split()) + unspaced_characters(text) // 2,
        inner_pages=inner,
        outside_hosts=frozenset(other for other in hosts if not same_site(other, host) and not _SOCIAL.search(other)),
        named_after_domain=any(len(line.split()) <= 6 and DOMAIN_NAME.search(line.lower()) for line in headlines),
        names_own_domain=any(host in line.lower() for line in headlines),
        has_contact=bool(page.facts.postcode or page.facts.vat_number or _CONTACT.search(html) or _PHONE.search(text)),
        has_program=_has_program(head, html),
        pictures=html.count(b"<img") + html.count(b"<IMG"),
    )


def _has_program(head: Head, html: bytes) -> bool:
    if any(not _TRACKER.search(source) for source in head.script_files) or b".swf" in html:
        return True
    codes = [node.text() for node in head.scripts]
    return any(
        len(code) > _APP_SCRIPT_CHARACTERS
        or (
            not _TRACKER.search(code)
            and any(word in code for word in ("location", "write", "innerHTML", "import", "fetch("))
        )
        for code in codes
    )
