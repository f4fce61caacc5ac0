"""Make profiles: of a topic's description, and of the sites that a store from before topics holds."""

from collections.abc import Callable
from functools import cache

from classify.profiles import profile_of, profile_of_words, spellings_of
from classify.reading import Reader
from classify.tokens import tokens
from registry.core.packing import unpack_site
from registry.store import Store
from registry.store.profiles import save_profiles, sites_without_profile

BATCH = 200


@cache
def shipped_reader() -> Reader:
    return Reader()


def description_profile(description: str, usual_language: str = "") -> tuple[bytes, dict[int, str]]:
    """The profile, and the spellings of its lemmas.

    A word outside the lexicon is stemmed by its language, so `usual_language` should be that of most sites.
    """
    reader, forms = shipped_reader(), tokens(description)
    language = reader.read_words("topic", forms, usual_language).language
    # The reader keeps some plurals apart, as marks of directories. Who asks for "ristoranti" wants each "ristorante".
    text = reader.read_words("topic", [reader.lexicon.lemma(form, language) or form for form in forms], language)
    return profile_of_words(text), spellings_of(text)


def backfill_profiles(store: Store, progress: Callable[[int], None] = lambda _: None) -> int:
    """Profile every stored active site that has no profile, and count them. It resumes where it was stopped."""
    done, last = 0, ""
    while True:
        with store.read() as connection:
            if not (found := sites_without_profile(connection, last, BATCH)):
                return done
        made = {domain: profile_of(shipped_reader().read(unpack_site(packed))) for domain, packed in found}
        with store.write() as connection:
            # A night or an erasure may have changed some meanwhile.
            still = set(sites_without_profile(connection, last, len(found))) & set(found)
            save_profiles(connection, {domain: made[domain] for domain, _ in still})
        done, last = done + len(found), found[-1][0]
        progress(done)
