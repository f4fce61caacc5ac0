"""Parse a response into a `Page`: its text, links, facts and flags, and whether it is a site at all."""

from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from msgspec.structs import replace
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from crawler.core.countries import Countries, Country
from crawler.core.site import Block, Facts, Flag, FlagEvidence, Link, Page, Zone
from crawler.core.status import Reason
from crawler.core.urls import host_of
from crawler.core.web import Response
from crawler.facts.flags import MAX_EVIDENCE, FlagWords, login_flag
from crawler.facts.owner import OwnerFinder
from crawler.facts.software import Software
from crawler.parking.detector import ParkingDetector
from crawler.parsing.body import Body, read_body
from crawler.parsing.decoding import header_text, query_encoding, to_utf8
from crawler.parsing.embedded import (
    declares_a_subject,
    embedded_texts,
    is_shadow_root,
    open_noscripts,
    open_shadow_roots,
)
from crawler.parsing.forms import is_login_form
from crawler.parsing.forwarding import find_forward, find_frames
from crawler.parsing.head import PageHead, base_url, read_head
from crawler.parsing.language import find_language
from crawler.parsing.schema_org import declared_types
from crawler.parsing.script_links import script_links
from crawler.parsing.spam import find_spam

LITTLE_CONTENT_WORDS = 50  # A page with fewer in its main zone is searched for text outside plain markup.
MIN_EMBEDDED_WORDS = 12  # Fewer are an application's labels.
MIN_DESCRIPTION_WORDS = 5
# The verdicts that text outside plain markup may change. A notice that a visitor can see stands.
_MAY_HOLD_MORE = (None, Reason.NEEDS_JAVASCRIPT, Reason.BLANK, Reason.PLACEHOLDER)


class _Document:
    """A response's DOM, with what was last read from it."""

    def __init__(self, response: Response, country: Country) -> None:
        self.response, self.country = response, country
        self._parse(to_utf8(response.body, response.header("content-type") or ""))
        if any(map(is_shadow_root, self.body.elements.all("template"))):
            self._parse(open_shadow_roots(self.html))

    def _parse(self, html: bytes) -> None:
        self.html, self.tree = html, LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
        self._base = base_url(self.tree, self.response.url)
        self.read()

    @cached_property
    def _encoding(self) -> str:
        return query_encoding(self.response.body, self.response.header("content-type") or "")

    def read(self) -> None:
        """Call it again after a change to the tree."""
        self.body: Body = read_body(self.tree, self._base, lambda: self._encoding)
        self.head: PageHead = read_head(self.tree, self.body.elements, self.html, self._base)
        self.text = "\n".join([block.text for block in self.body.blocks])
        if refresh := self.response.header("refresh"):
            self.head.refreshes.insert(0, header_text(refresh))

    def add_texts(self, texts: list[str]) -> None:
        words = self.body.words + sum(text.count(" ") + 1 for text in texts)
        self.body = self.body._replace(blocks=(*self.body.blocks, *map(Block, texts)), words=words)
        self.text = "\n".join([self.text, *texts])


class PageReader:
    """Loads the rules once. After that, the same response always gives the same page."""

    def __init__(self, dictionaries: Path | None = None) -> None:
        self._parking = ParkingDetector(dictionaries)
        self._countries = Countries(dictionaries)
        self._software = Software(dictionaries, self._countries)
        self._owner = OwnerFinder(self._countries)
        self._flag_words = FlagWords(dictionaries)

    def read(self, response: Response) -> Page:
        countries = self._countries
        country = countries[response.country] if response.country else countries.of_name(host_of(response.url))
        document = _Document(response, country)
        suspect = self._flag_words.may_match(document.text)
        flags = self._remove_spam(document, suspect)
        page = self._page(document)
        if page.not_a_site in _MAY_HOLD_MORE and not (page.forward or page.frames) and _has_little_content(page):
            page = self._with_embedded_text(page, document)
            suspect = True
        if suspect:
            flags += self._flag_words.content_flags(page)
        if login := login_flag(page, document.body.elements.all("form")):
            flags.append(login)
        summary = [page.title, document.text]
        summary += [_description(page.meta)] if page.is_shell else []
        digest = blake2b("\n".join(summary).encode(), digest_size=8).hexdigest()
        # A page whose only change is a flag must not pass for unchanged.
        return replace(page, flags=tuple(flags), digest="+".join([digest, *[one.flag for one in flags]]))

    def _remove_spam(self, document: _Document, suspect: bool) -> list[FlagEvidence]:
        """Take injected elements out of the document. Returns the hidden-links flag, if they held links."""
        url, elements = document.response.url, document.body.elements
        found = find_spam(document.tree, elements, document.response, document.text, suspect, self._flag_words)
        for spam in found:
            spam.element.decompose(recursive=False)
        if found:
            document.read()
        links = tuple(dict.fromkeys(link[:200] for spam in found for link in spam.links))[:MAX_EVIDENCE]
        return [FlagEvidence(Flag.HIDDEN_LINKS, url, links)] if links else []

    def _with_embedded_text(self, plain: Page, document: _Document) -> Page:
        """The page with the text of its `noscript` and its data. A shell that says what it is becomes a site."""
        page, description = plain, _description(plain.meta)
        if opened := open_noscripts(document.body.elements):
            document.read()
        texts = embedded_texts(document.tree, document.body.elements, document.head)
        texts = [text for text in texts if text not in document.text and not self._parking.is_stock_message(text)]
        has_subject = declares_a_subject(document.head)
        if added := has_subject or sum(text.count(" ") + 1 for text in texts) >= MIN_EMBEDDED_WORDS:
            document.add_texts(texts)
        if opened or added:
            page = self._page(document)
        if Reason.NEEDS_JAVASCRIPT not in (plain.not_a_site, page.not_a_site):
            return page
        described = len(description.split()) >= MIN_DESCRIPTION_WORDS and not self._parking.is_stock_description(
            description
        )
        if page.not_a_site is Reason.NEEDS_JAVASCRIPT and (opened or added or described):
            page = replace(page, not_a_site=None)
        return replace(page, is_shell=True)

    def _page(self, document: _Document) -> Page:
        response, tree, body, head = document.response, document.tree, document.body, document.head
        links = (*body.links, *script_links(body.elements, head, body.links), *head.links)
        heading = head.title if body.words >= LITTLE_CONTENT_WORDS else f"{head.title} {_description(head.meta)}"
        page = Page(
            url=response.url,
            title=head.title,
            language=find_language(heading, body.blocks, head.language or response.header("content-language") or ""),
            meta=head.meta,
            blocks=body.blocks,
            images=body.images,
            links=links,
            paths=body.paths,
            marks=body.marks,
            canonical=head.canonical,
            alternates=head.alternates,
            frames=find_frames(tree, body.elements, head.base, response.url, body.words),
            forward=find_forward(tree, head, response.url, body.words, bool(body.links), document.country),
            words=body.words,
            size=len(response.body),
            facts=self._facts(document, links),
            types=declared_types(head, body.elements, document.html),
        )
        # Site builders often leave out the `form` element, and send its fields by script.
        forms = body.elements.all("form") or ([tree.body] if tree.body else [])
        reason = self._parking.not_a_site(page, head, document.html, response, forms)
        return replace(page, not_a_site=reason) if reason else page

    def _facts(self, document: _Document, links: tuple[Link, ...]) -> Facts:
        """What the start page gave is taken over without a search, an address or a VAT number if this page has it."""
        response, head, text, known = document.response, document.head, document.text, document.response.context.facts
        generator, cms = (
            (known.generator, known.cms) if known.cms else self._software.generator_and_system(head, response)
        )
        postcode, province, region = known.postcode, known.province, known.region
        if not (postcode and postcode in text):
            address = self._owner.address(text, head, document.country)
            postcode, province, region = (
                (address.postcode, address.division.code, address.division.region) if address else (None,) * 3
            )
        vat_number = known.vat_number
        if not (vat_number and vat_number[2:] in text):  # Without its country's letters, if it has them.
            vat_number = self._owner.vat_number(text, head, document.country)
        return Facts(
            generator=generator,
            cms=cms,
            shop=known.shop or self._software.is_shop(cms, head, response.url, links, text),
            postcode=postcode,
            province=province,
            region=region,
            vat_number=vat_number,
            login_form=document.body.elements.has_password
            and any(map(is_login_form, document.body.elements.all("form"))),
        )


def _description(meta: dict[str, str]) -> str:
    return max((meta.get(name, "") for name in ("description", "og:description", "twitter:description")), key=len)


def _has_little_content(page: Page) -> bool:
    words = 0
    for block in page.blocks:
        if block.zone is Zone.MAIN and (words := words + block.text.count(" ") + 1) >= LITTLE_CONTENT_WORDS:
            return False
    return True
