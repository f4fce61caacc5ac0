import re
from importlib.util import find_spec
from pathlib import Path

import click

from crawler.core.errors import InputError
from registry.cli.options import FOLDER
from registry.formats.output import binary_output, text_output


@click.command("language")
@click.argument("code")
@click.option("--dictionaries", type=FOLDER, required=True, help="Your dictionaries folder. It is made if need be.")
@click.option("--lemmas", type=click.IntRange(100, 200_000), default=36_000, show_default=True, help="The commonest.")
def command(code: str, dictionaries: Path, lemmas: int) -> None:
    """Add a language, by its two-letter ISO 639-1 code: its word forms, lemmas and multilingual vectors.

    It needs the packages torch, transformers, wordfreq and simplemma, and downloads a model from Hugging Face. Nights
    need none of these.

    \b
    Example:
      tld-census language pl --dictionaries my-words
    """
    from classify.learning import new_language
    from classify.lexicon import base_lexicon
    from classify.wordlists import listed_forms

    code = code.lower()
    if not re.fullmatch("[a-z]{2}", code):
        raise InputError(f"{code!r} is no two-letter ISO 639-1 code, such as pl")
    if code in base_lexicon().base_languages:
        raise InputError(f"{code} is built in; add to it with languages/{code}.toml")
    if missing := [name for name in new_language.REQUIREMENTS if not find_spec(name)]:
        raise InputError(f"adding a language needs more packages: pip install {' '.join(missing)}")

    frequencies = new_language.word_frequencies(code)
    lexicon, rules = (dictionaries / "languages" / f"{code}.{suffix}" for suffix in ("npz", "toml"))
    lexicon.parent.mkdir(parents=True, exist_ok=True)
    wanted = listed_forms(code, dictionaries)
    table = new_language.form_table(frequencies, new_language.dictionary_lemmatiser(code), wanted, lemmas)
    click.echo(f"Finding vectors for the lemmas of {len(table):,} word forms. This takes some minutes.", err=True)
    with binary_output(lexicon) as file:
        new_language.write_lexicon(file, code, table, new_language.embed_words)
    if not rules.exists():
        with text_output(rules) as text:
            text.write(new_language.starter_file(code, frequencies))
    click.echo(f"Wrote {lexicon}. Check {rules}, and give --dictionaries {dictionaries} to your nights.", err=True)
