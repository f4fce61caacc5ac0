"""From a response to a `Page`: decoded and parsed once, for everything that comes after."""

from hashlib import blake2b
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from crawler.reading.body import read_body
from crawler.reading.decoding import header_text, to_utf8
from crawler.reading.forwarding import find_forward, find_frames, hidden_links
from crawler.reading.head import read_head
from crawler.reading.language import find_language
from crawler.site import Page
from crawler.status import Reason
from crawler.web import Response


class PageReader:
    """Loads the rules once. After that, the same response always gives the same page."""

    def __init__(self, dictionaries: Path | None = None) -> None:
        self._dictionaries = dictionaries

    def read(self, response: Response) -> Page:
        html = to_utf8(response.body, response.header("content-type") or "")
        tree = LexborHTMLParser(html)
        head = read_head(tree, html, response.url)
        if refresh := response.header("refresh"):
            head.refreshes.insert(0, header_text(refresh))
        body = read_body(tree, head.base)
        links = (*body.links, *hidden_links(tree, head, body.links), *head.links)
        text = "\n".join([block.text for block in body.blocks])
        forward = find_forward(tree, head, response.url, body.words, bool(body.links))
        frames = find_frames(tree, head.base, response.url, body.words)
        return Page(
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
            not_a_site=None if body.words or links or forward or frames else Reason.BLANK,
        )
