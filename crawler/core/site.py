"""What a visit yields, and all that the analyses know of the crawler: plain data, with no DOM and no HTML.

Sites are stored in this shape. A new field needs a default, and in `Block` and `Link` it goes last.
"""

from enum import StrEnum

from msgspec import Struct

from crawler.core.status import Reason, Status


class Zone(StrEnum):
    """Where on its page something stands."""

    MAIN = "m"
    HEADER = "h"
    NAV = "n"
    BREADCRUMB = "b"
    ASIDE = "a"
    FOOTER = "f"
    NOTICE = "c"  # Cookie and consent notices.


class Block(Struct, frozen=True, array_like=True, gc=False):
    """One run of visible text: a paragraph, heading, list item or cell, with the text of its links."""

    text: str
    zone: Zone = Zone.MAIN
    heading: int = 0  # 1 to 6, or 0.
    path: int = 0  # Index into Page.paths.


UNDER_LABEL = -2  # In a submenu whose label is not a link.


class Link(Struct, frozen=True, array_like=True, gc=False):
    url: str  # Absolute, http or https, with no fragment.
    anchor: str = ""
    zone: Zone = Zone.MAIN
    path: int = 0  # Index into Page.paths.
    web_list: int = -1  # Links of one web list share this number within their page.
    under: int = -1  # In a nested menu, the index in Page.links of the entry above, or UNDER_LABEL.
    rel: str = ""
    fragment: str = ""  # With its "#", where the link had one.
    current: bool = False  # Its menu shows it as the page, or the section, that the reader is in.
    block: int = -1  # Index into Page.blocks of its text, or of the text that follows it.


class Mark(Struct, frozen=True, array_like=True, gc=False):
    """A short text whose markup says that it is a date or an author."""

    kind: str  # "date" or "author".
    text: str
    zone: Zone = Zone.MAIN
    path: int = 0  # Index into Page.paths.
    block: int = -1  # Index into Page.blocks.


class Facts(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a page, or a whole site, says of its owner and its making."""

    generator: str | None = None
    cms: str | None = None
    shop: bool = False
    postcode: str | None = None
    province: str | None = None
    region: str | None = None
    vat_number: str | None = None
    login_form: bool = False


class Flag(StrEnum):
    """A lead for a person to look into. Stored records hold these values."""

    GAMBLING = "gambling"
    ADULT = "adult"
    PHARMA = "pharma"
    HIDDEN_LINKS = "hidden-links"
    LOGIN = "login"


class SiteKind(StrEnum):
    """What a site's structure shows it to be. Stored records hold these values."""

    ONE_PAGE = "one-page"
    BROCHURE = "brochure"
    BLOG = "blog"  # Or a news site.
    SHOP = "shop"  # Or a catalogue.
    PORTAL = "portal"


class FlagEvidence(Struct, frozen=True, gc=False):
    flag: Flag
    url: str  # Of the page.
    found: tuple[str, ...]  # The phrases or links that raised the flag.


class Page(Struct, frozen=True, omit_defaults=True, gc=False):
    url: str
    title: str = ""
    language: str | None = None  # ISO 639-1.
    meta: dict[str, str] = {}  # By lower-case name or property: description, keywords, og:title, author...
    blocks: tuple[Block, ...] = ()  # The visible text, in document order.
    images: tuple[str, ...] = ()  # Alt and title texts.
    links: tuple[Link, ...] = ()  # In document order.
    paths: tuple[str, ...] = ()  # Distinct DOM paths.
    marks: tuple[Mark, ...] = ()
    canonical: str | None = None
    alternates: dict[str, str] = {}  # Language to the URL of that version.
    frames: tuple[str, ...] = ()  # URLs of the frames that hold the page's content.
    forward: str | None = None  # Where a refresh or a script sends a browser in place of this page.
    words: int = 0  # In the visible text.
    size: int = 0  # Bytes of HTML.
    digest: str = ""  # Of the title and visible text, followed by `+FLAG` for each flag.
    not_a_site: Reason | None = None  # What this page would mean as a home page: parked, a wall, an error.
    facts: Facts = Facts()
    types: tuple[str, ...] = ()  # The schema.org types that it declares, such as Winery or Recipe.
    flags: tuple[FlagEvidence, ...] = ()
    is_shell: bool = False  # Scripts draw it. What is known of it comes from its data, `noscript` or description.
    # Set by the visit: contact, legal, privacy, login and cart pages stay out of the classifiers' text.
    boilerplate: bool = False
    outside: bool = False  # Set by the visit: a page of another domain, read because the site says too little.
    encoded: bytes = b""  # During a night's visit, it holds the parts that the visit does not read. Never stored.


class Validators(Struct, frozen=True, omit_defaults=True, gc=False):
    """What tells the next visit whether a home page has changed."""

    url: str
    digest: str
    etag: str | None = None
    last_modified: str | None = None
    signals: str = ""  # A digest of the parking signals and flag lists that judged the page.


class Site(Struct, frozen=True, omit_defaults=True, gc=False):
    domain: str
    reason: Reason
    pages: tuple[Page, ...] = ()  # The page where the site really starts comes first.
    final_url: str | None = None
    redirects_to: str | None = None
    addresses: tuple[str, ...] = ()
    name_servers: tuple[str, ...] = ()
    certificate: str | None = None  # "valid", or its fault. None without TLS.
    facts: Facts = Facts()
    sitemap_urls: tuple[str, ...] = ()  # From sitemap.xml, where it was read.
    redirects: dict[str, str] = {}  # A URL asked for, to the URL of the page that it turned out to be.
    flag_evidence: tuple[FlagEvidence, ...] | None = None  # None where its pages were not searched for flags.
    validators: Validators | None = None
    robots_answers: dict[str, bool] = {}  # Each origin whose robots.txt answered, and whether with a server error.
    partial: bool = False  # The visit read less than it wanted to.
    unchanged: bool = False  # The home page matched last night's validators, so nothing more was read.

    @property
    def status(self) -> Status:
        return self.reason.status
