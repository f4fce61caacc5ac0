"""A visit only passes a page's text on, so the process that owns the sockets need not decode it."""

import msgspec
from msgspec.structs import replace

from crawler.core.site import Block, Mark, Page, Site

_contents = msgspec.msgpack.Decoder(tuple[tuple[Block, ...], tuple[str, ...], tuple[str, ...], tuple[Mark, ...]])


def seal(page: Page) -> Page:
    sealed = msgspec.msgpack.encode((page.blocks, page.images, page.paths, page.marks))
    return replace(page, blocks=(), images=(), paths=(), marks=(), sealed=sealed)


def unseal(page: Page) -> Page:
    if not page.sealed:
        return page
    blocks, images, paths, marks = _contents.decode(page.sealed)
    return replace(page, blocks=blocks, images=images, paths=paths, marks=marks, sealed=b"")


def unseal_site(site: Site) -> Site:
    return replace(site, pages=tuple(map(unseal, site.pages)))
