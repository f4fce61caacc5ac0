"""A page's visible text as the walk meets it, gathered into blocks, each with its DOM path."""

from typing import Final, final

from crawler.core.site import Block, Zone

MAX_CHARACTERS: Final = 200_000
MAX_BLOCKS: Final = 5000
MAX_PATHS: Final = 500
MAX_PATH: Final = 400  # Characters.
MAX_LABEL: Final = 200  # Characters of an anchor, an image's text or a mark.


@final
class Prose:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.paths = {"": 0}
        self.pieces: list[str] = []  # Every text node so far. Those from `flushed` on belong to the block being read.
        self.flushed = 0
        self.pending = False  # Whether those hold more than white space.
        self._characters = 0

    def add(self, text: str) -> None:
        if text and not text.isspace():
            self.pieces.append(text)
            self.pending = True
        elif self.pending:
            self.pieces.append(" ")

    def space(self) -> None:
        self.pieces.append(" ")

    def end_block(self, zone: Zone, heading: int, path: str) -> None:
        if not self.pending:
            return
        if self._characters < MAX_CHARACTERS and len(self.blocks) < MAX_BLOCKS:
            text = squeezed("".join(self.pieces[self.flushed :])[: MAX_CHARACTERS - self._characters])
            if text:
                self._characters += len(text)
                self.blocks.append(Block(text, zone, heading, self.path_number(path)))
        self.pieces.append(" ")  # Between the blocks of a label.
        self.flushed, self.pending = len(self.pieces), False

    def label(self, first_piece: int) -> str:
        """The start of the text from that piece on."""
        return squeezed("".join(self.pieces[first_piece : first_piece + 50])[: 5 * MAX_LABEL])[:MAX_LABEL]

    def path_number(self, path: str) -> int:
        number = self.paths.get(path)
        if number is not None:
            return number
        return self.paths.setdefault(path[:MAX_PATH], len(self.paths)) if len(self.paths) < MAX_PATHS else 0


def tidy_label(text: str) -> str:
    return squeezed(text[:MAX_LABEL])


def squeezed(text: str) -> str:
    """With one space between words. Most texts are so already, and no white space but the space is printable."""
    text = text.strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())
