"""A page's visible text, links and web lists."""

from collections.abc import Callable
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from crawler.core.site import Block, Link, Mark
from crawler.parsing.walk import HrefResolver, Index, Walk
from crawler.parsing.walk.vocabulary import MAX_IMAGES
from crawler.parsing.zones import correct_zones, drop_hidden


class Body(NamedTuple):
    blocks: tuple[Block, ...]
    links: tuple[Link, ...]
    images: tuple[str, ...]
    paths: tuple[str, ...]
    marks: tuple[Mark, ...]
    words: int
    elements: Index  # Those of the head too.


def read_body(tree: LexborHTMLParser, base_url: str, encoding: Callable[[], str]) -> Body:
    """Read the visible text and the links. The tree is left as it was. `encoding` gives the page's codec."""
    walk = Walk(tree, HrefResolver(base_url, encoding))
    blocks, links, marks = walk.blocks, walk.links, walk.marks
    correct_zones(walk.regions, blocks, links, marks)
    dropped = drop_hidden(walk.hidden_runs, blocks, links, marks)
    words = walk.words - sum([block.text.count(" ") + 1 for block in dropped])
    images = tuple(dict.fromkeys(walk.images))[:MAX_IMAGES]
    return Body(tuple(blocks), tuple(links), images, walk.paths, tuple(marks), words, walk.index)
