"""A site's profile: its heaviest lemmas with their weights, packed small enough to keep for every site.

Topics are learnt and applied on profiles, which is many times quicker than reading each site's text again.

The bytes are the count of the base lexicon's lemmas (2 bytes), their numbers (4 each), the numbers of the other lemmas
(8 each), and then one byte a lemma: its weight, with the top bit set if it stands in a title or a heading.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classify.arrays import Array
from classify.lexicon import UNLISTED, Lexicon
from classify.text import Field, SiteText

MAX_LEMMAS = 200
_WEIGHT_UNIT, _MAX_WEIGHT, _IN_TITLE = 8, 127, 128


def profile_of(text: SiteText) -> bytes:
    kept = (text.is_content & (text.weights > 0)).nonzero()[0]
    if len(kept) > MAX_LEMMAS:  # Among equals, those that come first.
        kept = np.sort(kept[np.lexsort((text.first_places[kept], -text.weights[kept]))[:MAX_LEMMAS]])
    in_title = (text.counts[Field.TITLE] + text.counts[Field.HEADING])[kept] > 0
    return _pack(text.words[kept], text.damped_weights[kept], in_title)


def profile_of_words(text: SiteText) -> bytes:
    """The profile of loose words, from `Reader.read_words`, as if they were a site's title."""
    words = text.words[text.is_content & (text.counts[Field.BODY] > 0)]
    return _pack(words, np.ones(len(words)), np.ones(len(words), bool))


def _pack(words: Array, weights: Array, in_title: Array) -> bytes:
    listed = int(words.searchsorted(UNLISTED))
    flagged = np.clip(weights * _WEIGHT_UNIT + 0.5, 1, _MAX_WEIGHT).astype(np.uint8)
    flagged[in_title] |= _IN_TITLE
    parts = (words[:listed].astype("<u4"), words[listed:].astype("<i8"), flagged)
    return listed.to_bytes(2, "little") + b"".join(part.tobytes() for part in parts)


def is_profile(packed: bytes, lexicon: Lexicon) -> bool:
    """Whether bytes from outside the store can be unpacked and used."""
    others, rest = divmod(len(packed) - 2 - 5 * int.from_bytes(packed[:2], "little"), 9)
    if rest or others < 0 or len(packed) > 2 + 9 * MAX_LEMMAS:
        return False
    profile = unpack_profiles([packed])
    is_lemma = (profile.lemmas >= UNLISTED) | ((profile.lemmas >= 0) & (profile.lemmas < len(lexicon.words)))
    return bool(is_lemma.all() and profile.weights.all())


def spellings_of(text: SiteText) -> dict[int, str]:
    """How a text spells its lemmas that the base lexicon lacks, since their numbers do not say."""
    unlisted = (text.is_content & (text.words >= UNLISTED) & (text.weights > 0)).nonzero()[0]
    return {int(text.words[at]): text.evidence(int(text.first_places[at]), 1, 0).word.lower() for at in unlisted}


@dataclass(frozen=True)
class Profiles:
    """Several profiles, unpacked. Site `i` has the entries from `starts[i]` to `starts[i + 1]`."""

    starts: Array
    lemmas: Array  # Each distinct lemma's number, sorted.
    columns: Array  # For each entry, its place in `lemmas`.
    weights: Array
    in_title: Array

    def __len__(self) -> int:
        return len(self.starts) - 1


def unpack_profiles(packed: Sequence[bytes]) -> Profiles:
    numbers, weights = [np.empty(0, np.int64)], []
    for profile in packed:
        listed = int.from_bytes(profile[:2], "little")
        others = (len(profile) - 2 - 5 * listed) // 9
        numbers += (np.frombuffer(profile, "<u4", listed, 2), np.frombuffer(profile, "<i8", others, 2 + 4 * listed))
        weights.append(profile[2 + 4 * listed + 8 * others :])
    lemmas, columns = np.unique(np.concatenate(numbers), return_inverse=True)
    flagged = np.frombuffer(b"".join(weights), np.uint8)
    starts = np.cumsum([0, *map(len, weights)])
    return Profiles(starts, lemmas, columns, (flagged & _MAX_WEIGHT) / np.float32(_WEIGHT_UNIT), flagged >= _IN_TITLE)
