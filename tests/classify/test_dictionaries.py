from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classify.checking import check
from classify.classifier import SiteClassifier
from classify.compiled_lists import read_compiled
from classify.dictionary import Dictionaries
from classify.learning.examples import one_page
from classify.reading import FIELDS
from classify.taxonomy import load_categories, load_sectors, load_taxonomy
from classify.text import REPETITION, Field
from classify.wordlists import WordKind, read_wordlists
from crawler.core.errors import InputError
from support.classifying import DAIRY, HOTEL, LAWYER, WINERY, paragraph, shipped, write

DOCS = Path(__file__).parents[2] / "docs"
BOATS = {
    "taxonomies/boats/taxonomy.toml": '[rule]\nenough = 3\nper_length = 0\n[categories.sail]\nname = "Sail"',
    "taxonomies/boats/sail.txt": (
        "[it positive]\n+veliero, vela, albero, timone, chiglia, randa, fiocco, sale\n"
        "[it negative]\n+modellino, giocattolo, puzzle, albero di natale\n[it other]\nvento, onda, porto, sole"
    ),
}


@pytest.fixture(scope="module")
def boats(tmp_path_factory):
    reader = shipped().reader
    dictionaries = Dictionaries(reader.lemmatisers, write(tmp_path_factory.mktemp("own"), BOATS))

    def score(text, language="it"):
        return dictionaries.score(reader.read(one_page("", text, language)))["boats"]

    return score


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("vele, timoni e chiglie", True),
        ("vela e timone", False),
        ("veliero", True),
        ("vento onda porto sole vela", False),
        ("vela timone chiglia giocattolo", True),
        ("vela vela vela timone timone chiglia randa giocattolo puzzle", False),
        ("vela timone chiglia giocattolo giocattolo", False),
        ("veliero vela timone chiglia randa fiocco modellino", False),
        ("veliero veliero vela timone chiglia randa modellino", True),
    ],
)
def test_the_papers_rule(boats, text, passes):
    assert boats(text).winner == ("sail" if passes else None)


def test_a_phrase_uses_up_its_words(boats):
    scores = boats("gli alberi di Natale")
    assert (scores.positive[0], scores.negative[0]) == (0, 1)


def test_an_entry_counts_abroad_unless_it_is_a_word_there(boats):
    assert boats("the veliero", "en").positive[0] == 3
    assert boats("il timone e la sale", "it").positive[0] == 2
    assert boats("boats for sale", "en").positive[0] == 0


def test_the_shipped_taxonomies():
    assert len(load_categories()) == 13
    assert list(load_categories())[-1] == "non-agrifood"
    assert all(category.definition for category in (*load_categories().values(), *load_sectors().values()))
    assert check(DOCS / "examples" / "tourism") == []


def test_the_compiled_lists_are_those_of_the_shipped_dictionaries():
    fresh, stored = shipped().dictionaries.compile(), read_compiled(shipped().dictionaries_version)
    assert stored, "the word lists have changed: run python -m training.lists"
    assert (stored.keys, stored.kinds.keys()) == (fresh.keys, fresh.kinds.keys())
    assert all((stored.kinds[name] == table).all() for name, table in fresh.kinds.items())


def test_the_tourism_example_answers_in_its_own_field_and_changes_nothing_else():
    classifier = SiteClassifier.load(dictionaries=DOCS / "examples" / "tourism")
    for parts, expected in ((HOTEL, "hotel"), (WINERY, "none"), (LAWYER, "none")):
        result = classifier.classify(paragraph(*parts))
        assert result.taxonomies["tourism"]["category"] == expected
        del result.answers["tourism"]
        assert result == shipped().classify(paragraph(*parts))
    assert classifier.model_version == shipped().model_version
    assert classifier.version != shipped().version


def test_an_analyst_adds_a_category_and_takes_a_word_back(tmp_path):
    files = {
        "taxonomies/agrifood/taxonomy.toml": '[categories.insects]\nname = "Edible insects"\nsector = "A"',
        "taxonomies/agrifood/insects.txt": "[it positive]\n+insetti commestibili, +farina di grillo, grillo, larva",
        "taxonomies/agrifood/dairy.txt": "[it ignore]\ncaseificio",
    }
    classifier = SiteClassifier.load(dictionaries=write(tmp_path, files))
    text = (
        "Insetti commestibili per l'alimentazione umana: grilli interi, larve essiccate e farina di grillo, dal 2020."
    )
    result = classifier.classify(paragraph("Insetti commestibili", text))
    assert (result.category, result.sector, result.agreement) == ("insects", "A", False)
    evidence = classifier.classify(paragraph(*DAIRY)).verdicts["dictionary"]["evidence"]
    assert evidence
    assert "caseificio" not in {item["word"].lower() for item in evidence}


def entries(folder, content):
    write(folder, BOATS | {"taxonomies/boats/sail.txt": content})
    return [(e.forms, e.kind) for e in read_wordlists(load_taxonomy("boats", folder), ["it"], folder)]


@pytest.mark.parametrize(
    "content",
    [
        "[it positive]\r\n+caffè\r\nvela latina\r\n".encode("cp1252"),
        "[IT  Positive]\n+ Caffè\tvela latina".encode("utf-16"),
        '\ufeff[it positive];\n"+caffè";"vela latina";;\n'.encode(),
        b'"[it positive]",\n+caffe, vela-latina  # a comment',
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, content):
    assert entries(tmp_path, content) == [
        (["caffe"], WordKind.STRONG_POSITIVE),
        (["vela", "latina"], WordKind.POSITIVE),
    ]


@given(st.lists(st.sampled_from(["[it positive]", "[", "]", "\n", "+", ",", "#", '"']) | st.text(max_size=5)))
def test_any_list_is_read_or_refused_with_its_name(tmp_path, pieces):
    try:
        found = entries(tmp_path, "".join(pieces))
    except InputError as error:
        assert "sail.txt" in str(error)
    else:
        assert all(isinstance(kind, WordKind) for _, kind in found)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("taxonomies/boats/sail.txt", "vela", r"sail.txt, line 1: words before any section"),
        ("taxonomies/boats/sail.txt", "\n[it good]", r"sail.txt, line 2: a section is"),
        ("taxonomies/boats/sail.txt", "[xx positive]", r"line 1: no language 'xx'"),
        ("taxonomies/boats/motor.txt", "", r"motor.txt: taxonomy.toml has no category 'motor'"),
        ("taxonomies/boats/taxonomy.toml", "[categories.sail]\nnmae = 'x'", r"taxonomy.toml: .*nmae"),
        ("taxonomies/boats/taxonomy.toml", "[categories.'a b']\nname = 'x'", r"the id 'a b'"),
        ("taxonomies/cars/small.txt", "", r"cars: has no taxonomy.toml"),
        ("taxonomies/agrifood/taxonomy.toml", "[categories.parked]\nname = 'x'", r"'parked' is reserved"),
    ],
)
def test_a_faulty_folder_is_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        Dictionaries(shipped().reader.lemmatisers, write(tmp_path, BOATS | {name: content}))


def test_check_finds_each_kind_of_problem(tmp_path):
    files = {
        "taxonomies/boats/taxonomy.toml": "".join(f'[categories.{c}]\nname = "x"\n' for c in ("sail", "motor", "oar")),
        "taxonomies/boats/sail.txt": "[it positive]\nvela, +scafo\nvele\ndella\n???\na b c d e f g\n"
        "[it negative]\nvela",
        "taxonomies/boats/motor.txt": "[it positive]\n+scafi",
    }
    assert [(p.path.stem, p.line, p.kind) for p in check(write(tmp_path, files))] == [
        ("sail", 2, "conflict"),
        ("sail", 3, "duplicate"),
        ("sail", 4, "never matches"),
        ("sail", 5, "never matches"),
        ("sail", 6, "never matches"),
        ("sail", 8, "conflict"),
        ("taxonomy", 1, "no words"),
    ]


@pytest.fixture(scope="module")
def odd_words(tmp_path_factory):
    """Entries of words that the lexicon has, words that it lacks, and digits, which are numbered in three ways."""
    files = BOATS | {"taxonomies/boats/sail.txt": "[it positive]\nzorbel quintald, vela 470 zorbel, tarvoll"}
    return Dictionaries(shipped().reader.lemmatisers, write(tmp_path_factory.mktemp("odd"), files))


@given(st.lists(st.sampled_from(["zorbel quintald", "vela 470", "zorbel", "quintald", "tarvoll", "¶"]), max_size=8))
def test_entries_are_counted_as_a_plain_search_counts_them(odd_words, pieces):
    text = " ".join(pieces)
    site_text = shipped().reader.read(one_page(text, "", "it"))
    counts = [text.count(entry) for entry in ("zorbel quintald", "vela 470 zorbel", "tarvoll")]
    expected = sum((FIELDS[Field.TITLE][0] * count) ** REPETITION for count in counts)
    assert odd_words.score(site_text)["boats"].positive[0] == pytest.approx(expected)
