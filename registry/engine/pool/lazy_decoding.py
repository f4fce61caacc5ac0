"""A visit only passes a page's text on, so a fetch process need not decode it."""

import msgspec
import zstandard
from msgspec.structs import replace

from crawler.core.site import Block, Link, Mark, Page, Site

COMPRESSED_FROM = 64 << 10  # Hundreds of visits hold their pages at once, so large ones are compressed.
_contents = msgspec.msgpack.Decoder(
    tuple[tuple[Block, ...], tuple[str, ...], tuple[str, ...], tuple[Mark, ...], tuple[Link, ...]]
)


def encode_contents(page: Page, keep_links: bool) -> Page:
    """The page with its blocks, images, paths and marks, and its links unless they are kept, as one string of bytes."""
    kept, links = (page.links, ()) if keep_links else ((), page.links)
    encoded = msgspec.msgpack.encode((page.blocks, page.images, page.paths, page.marks, links))
    if len(encoded) >= COMPRESSED_FROM:
        encoded = zstandard.compress(encoded, 1)
    return replace(page, blocks=(), images=(), paths=(), marks=(), links=kept, encoded=encoded)


def decode_contents(page: Page) -> Page:
    if not (encoded := page.encoded):
        return page
    is_compressed = encoded.startswith(zstandard.FRAME_HEADER)
    blocks, images, paths, marks, links = _contents.decode(zstandard.decompress(encoded) if is_compressed else encoded)
    return replace(page, blocks=blocks, images=images, paths=paths, marks=marks, links=links or page.links, encoded=b"")


def decode_site(site: Site) -> Site:
    return replace(site, pages=tuple(map(decode_contents, site.pages)))
