"""From a response to a `Page`: decoded and parsed once, for everything that comes after."""

from hashlib import blake2b
from pathlib import Path

from msgspec.structs import replace
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from crawler.core.site import Facts, Link, Page
from crawler.core.web import Response
from crawler.facts.owner import find_owner
from crawler.facts.places import load_places
from crawler.facts.software import Software
from crawler.parking.detector import ParkingDetector
from crawler.parsing.body import read_body
from crawler.parsing.decoding import header_text, to_utf8
from crawler.parsing.forwarding import find_forward, find_frames
from crawler.parsing.head import PageHead, base_url, read_head
from crawler.parsing.hiddenlinks import hidden_links
from crawler.parsing.language import find_language
from crawler.parsing.schema_org import declared_types


class PageReader:
    """Loads the rules once. After that, the same response always gives the same page."""

    def __init__(self, dictionaries: Path | None = None) -> None:
        self._judge = ParkingDetector(dictionaries)
        self._software = Software(dictionaries)
        load_places()

    def read(self, response: Response) -> Page:
        html = to_utf8(response.body, response.header("content-type") or "")
        tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
        base = base_url(tree, response.url)
        body = read_body(tree, base)
        head = read_head(tree, body.elements, html, base)
        if refresh := response.header("refresh"):
            head.refreshes.insert(0, header_text(refresh))
        links = (*body.links, *hidden_links(body.elements, head, body.links), *head.links)
        text = "\n".join([block.text for block in body.blocks])
        forward = find_forward(tree, head, response.url, body.words, bool(body.links))
        frames = find_frames(tree, body.elements, base, response.url, body.words)
        page = Page(
            url=response.url,
            title=head.title,
            language=find_language(head.title, body.blocks, head.language or response.header("content-language") or ""),
            meta=head.meta,
            blocks=body.blocks,
            images=body.images,
            links=links,
            paths=body.paths,
            marks=body.marks,
            canonical=head.canonical,
            alternates=head.alternates,
            frames=frames,
            forward=forward,
            words=body.words,
            size=len(response.body),
            digest=blake2b(f"{head.title}\n{text}".encode(), digest_size=8).hexdigest(),
            facts=self._facts(response, head, links, text),
            types=declared_types(head.things, html),
        )
        reason = self._judge.not_a_site(page, head, html, response)
        return replace(page, not_a_site=reason) if reason else page

    def _facts(self, response: Response, head: PageHead, links: tuple[Link, ...], text: str) -> Facts:
        generator, cms = self._software.generator_and_system(head, response)
        vat_number, postcode, province = find_owner(text, head)
        return Facts(
            generator=generator,
            cms=cms,
            shop=self._software.is_shop(cms, response.url, links, text.encode()),
            postcode=postcode,
            province=province.code if province else None,
            region=province.region if province else None,
            vat_number=vat_number,
        )
