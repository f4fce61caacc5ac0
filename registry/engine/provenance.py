"""Remember which dictionaries and model made a store's answers, and say so when a run lacks them."""

from pathlib import Path

from sqlalchemy import Connection

from classify.taxonomy import load_taxonomies
from crawler.core.errors import InputError
from registry.store import Store, taxonomies
from registry.store.taxonomies import ClassifierInput

FORGET = "If that is meant, `tld-census dictionary forget` ends this warning."


def missing_inputs(connection: Connection, model: Path | None, dictionaries: Path | None) -> list[str]:
    """A warning for each thing that made the store's answers and is not given now."""
    given, loaded = {"dictionaries": dictionaries, "model": model}, load_taxonomies(dictionaries)
    if clashes := loaded.keys() & taxonomies.topic_names(connection):
        raise InputError(f"{min(clashes)} is both a taxonomy and a topic of this store; use `tld-census topic rename`")
    warnings = [
        f"this store was made with --{used.option} {used.path}, last on {used.used_at[:10]}, and this run has none: "
        f"the shipped {used.option} will answer instead. {FORGET}"
        for used in taxonomies.list_classifier_inputs(connection)
        if given[used.option] is None
    ]
    if lacking := [name for name in taxonomies.remembered_taxonomies(connection) if name not in loaded]:
        warnings.append(
            f"this run lacks the dictionaries of {', '.join(lacking)}. Their answers are kept as they are, and new "
            f"sites get none. {FORGET}"
        )
    return warnings


def note_inputs(store: Store, model: Path | None, dictionaries: Path | None, at: str) -> list[str]:
    """Remember what this run classifies with, and return the warnings of `missing_inputs`."""
    with store.write() as connection:
        warnings = missing_inputs(connection, model, dictionaries)
        for option, path in (("dictionaries", dictionaries), ("model", model)):
            if path:
                taxonomies.remember_classifier_input(connection, ClassifierInput(option, str(path.resolve()), at))
        if dictionaries:
            taxonomies.remember_taxonomies(connection, load_taxonomies(dictionaries))
    return warnings
