"""Builds the lexicon file of a further language, with vectors in the same space as the base lexicon's."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import BinaryIO

import marisa_trie
import numpy as np

from classify import arrays
from classify.arrays import Array
from classify.lexicon import base_lexicon
from classify.tokens import fold_word
from crawler.core.errors import InputError

SENTENCE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REQUIREMENTS = ("torch", "transformers", "wordfreq", "simplemma")
LEMMAS = 36_000
FORMS_CONSIDERED = 200_000
FOREIGN = 12  # A form this many times commoner in English is a quotation, not a word of the language.
ANCHORS = 4_000
STOP_WORDS = 80
_BATCH = 256
Embed = Callable[[Sequence[str]], Array]
FormTable = dict[str, tuple[str, float]]  # Folded form to lemma and frequency.


def embed_words(words: Sequence[str]) -> Array:
    """Each word's vector in the multilingual sentence model."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    try:
        tokenizer, model = AutoTokenizer.from_pretrained(SENTENCE_MODEL), AutoModel.from_pretrained(SENTENCE_MODEL)
    except OSError as error:
        raise InputError(f"cannot download {SENTENCE_MODEL} from Hugging Face: {error}") from error
    quantisation = torch.ao.quantization
    model = quantisation.quantize_dynamic(model.eval(), {torch.nn.Linear: quantisation.per_channel_dynamic_qconfig})
    pieces = tokenizer(list(words))["input_ids"]
    by_length = defaultdict(list)  # Words of one length need no padding.
    for row, word in enumerate(pieces):
        by_length[len(word)].append(row)
    vectors = np.empty((len(words), model.config.hidden_size), np.float32)
    with torch.inference_mode():
        for rows in by_length.values():
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                vectors[batch] = model(torch.tensor([pieces[row] for row in batch])).last_hidden_state.mean(1).numpy()
    return vectors


def word_frequencies(language: str) -> dict[str, float]:
    """The language's word forms, commonest first, each with its share of running text."""
    import wordfreq

    if language not in (known := wordfreq.available_languages()):
        raise InputError(f"wordfreq has no word list for {language!r}; it has {', '.join(sorted(known))}")
    english = wordfreq.get_frequency_dict("en")
    return {
        form: share
        for form, share in wordfreq.get_frequency_dict(language).items()
        if form.isalpha() and english.get(form, 0) < FOREIGN * share
    }


def dictionary_lemmatiser(language: str) -> Callable[[str], str]:
    """simplemma's lemma of a form, or the form itself in a language that simplemma lacks."""
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        return str
    return lambda form: str(simplemma.lemmatize(form, lang=language)).lower()


def form_table(
    frequencies: Mapping[str, float], lemmatise: Callable[[str], str], wanted: Collection[str] = (), size: int = LEMMAS
) -> FormTable:
    """The forms of the `size` commonest lemmas, and of the `wanted` folded words however rare."""

    def lemma_of(form: str) -> str:
        # The lemmatiser knows no context, and takes the Spanish nouns "vino" and "cocina" for forms of verbs. So a
        # form joins only a lemma that is no longer, and that differs in little but its ending.
        lemma = lemmatise(form)
        shorter = form[:-1]
        if frequencies.get(shorter, 0) > frequencies[form] / 3 and shorter != lemma == lemmatise(shorter):
            return lemma_of(shorter)
        close = fold_word(form).startswith(fold_word(lemma)[: max(len(lemma) - 2, 2)])
        return lemma if close and len(lemma) <= len(form) and lemma.isalpha() else form

    lemmas = {
        form: lemma_of(form)
        for rank, form in enumerate(frequencies)
        if rank < FORMS_CONSIDERED or fold_word(form) in wanted
    }
    totals: dict[str, float] = defaultdict(float)
    for form, lemma in lemmas.items():
        totals[lemma] += frequencies[form]
    kept = set(sorted(totals, key=lambda lemma: -totals[lemma])[:size])
    kept |= {lemma for form, lemma in lemmas.items() if fold_word(form) in wanted}
    table: FormTable = {}
    for form, lemma in lemmas.items():  # Commonest first, so it wins where two forms differ by an accent.
        if lemma in kept:
            table.setdefault(fold_word(form), (lemma, frequencies[form]))
    return table


def form_arrays(language: str, table: FormTable, rows: Mapping[str, int]) -> dict[str, Array]:
    """A language's forms as a lexicon file holds them. `rows` numbers the folded lemmas."""
    trie = marisa_trie.Trie(table)
    ordered = [table[trie.restore_key(key)] for key in range(len(trie))]
    return {
        f"{language}.forms": np.frombuffer(trie.tobytes(), np.uint8),
        f"{language}.lemmas": np.array([rows[fold_word(lemma)] for lemma, _ in ordered], np.int32),
        f"{language}.rarity": np.array([round(-10 * math.log10(share)) for _, share in ordered], np.uint8),
    }


def _in_base_space(words: list[str], embed: Embed) -> Array:
    """The words' vectors, through the linear map that takes the model's vectors of English lemmas to the lexicon's."""
    base = base_lexicon()
    anchors = np.unique(base.forms["en"].lemmas)[:ANCHORS]
    embedded = embed([*(base.words[row] for row in anchors), *words])
    embedded = np.column_stack((embedded, np.ones(len(embedded))))
    known = embedded[: len(anchors)]
    ridge = 1e-3 * np.eye(known.shape[1])
    projection = np.linalg.solve(known.T @ known + ridge, known.T @ base.vectors[anchors])
    return np.asarray(np.clip(np.rint(embedded[len(anchors) :] @ projection), -127, 127).astype(np.int8))


def write_lexicon(file: BinaryIO, language: str, table: FormTable, embed: Embed = embed_words) -> None:
    base = base_lexicon()
    spellings: dict[str, str] = {}
    for lemma, _ in table.values():
        spellings.setdefault(fold_word(lemma), lemma)
    new = [word for word in spellings if word not in base.rows]
    content = form_arrays(language, table, {word: row for row, word in enumerate(spellings)}) | {
        "words": arrays.of_words(spellings),
        "numbers": np.array([base.number(word) for word in new], np.int64),
        "vectors": _in_base_space([spellings[word] for word in new], embed),
    }
    arrays.write(file, {"language": language, "extends": base.digest}, content)


def starter_file(language: str, frequencies: Mapping[str, float]) -> str:
    """A first `languages/<code>.toml`, which takes the commonest short words for stop-words."""
    common = " ".join(form for form in list(frequencies)[:STOP_WORDS] if len(form) <= 5)
    return (
        "# Check these: names under `tlds` are taken to be in this language, and stop-words are never counted.\n"
        f'tlds = ["{language}"]\nstop_words = "{common}"\n'
    )
