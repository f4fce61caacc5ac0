import json

import pytest
from msgspec.structs import replace
from openpyxl import Workbook
from sqlalchemy import insert

from classify.classifier import SiteClassifier
from classify.learning import examples
from classify.lexicon import load_lexicon
from classify.model import load_models, write_models
from classify.taxonomy import load_categories
from crawler.core.errors import InputError
from registry.review import training
from registry.review.training import TrainingLabel, audit_labels, read_training_labels, training_examples
from registry.store import Store
from registry.store.labels import LabelledSite
from registry.store.tables.reports import audit_items, audits
from support.classifying import DAIRY, LAWYER, WINERY, paragraph, shipped, write
from support.commands import invoke, run
from support.reviewing import choices
from support.stores import active, label, run_night, with_text

# No dictionary or shipped text knows these words, so only labels can teach them.
ODD = "Zorbel e quintaldi: sbrenghi, tarvolli e mundrizze. Zorbel di Vallemarza, quintaldi al {}, sbrenghi e tarvolli."
TEXTS = {f"odd{n}.it": ODD.format(word) for n, word in enumerate(["nord", "sud", "est", "ovest", "centro", "margine"])}
TEXTS |= {"wine.it": WINERY[1], "dairy.it": DAIRY[1], "law.it": LAWYER[1]}


def fill(db):
    answers = [with_text(active(domain, title="Benvenuti"), text) for domain, text in TEXTS.items()]
    record, site = with_text(active("alias.it", redirects_to="odd0.it"), TEXTS["odd0.it"])
    with Store.open(db, create=True) as store:
        run_night(store, [*answers, (record, replace(site, redirects_to="odd0.it"))])
    return db


@pytest.fixture
def stored(tmp_path):
    return fill(str(tmp_path / "census.db"))


@pytest.fixture(autouse=True)
def small_corpus(monkeypatch):
    whole = examples.corpus
    monkeypatch.setattr(examples, "corpus", lambda: whole()[::12])


def labels_file(path, **labels):
    path.write_text("domain,category\n" + "".join(f"{name}.it,{said}\n" for name, said in labels.items()))
    return path


def audit(store, items):
    frozen = {"drawn_at": "2026", "night": 1, "versions": [], "seed": 0, "strata": [], "counted": {}}
    rows = [
        {"domain": domain, "stratum": stratum, "probability": probability, "answer": answer, "position": n}
        for n, (domain, stratum, probability, answer) in enumerate(items)
    ]
    with store.write() as connection:
        connection.execute(insert(audits).values(id=1, **frozen))
        connection.execute(insert(audit_items).values(audit=1, is_site=True, is_business=True), rows)


def test_labels_teach_a_model_that_beats_the_shipped_one_on_other_sites(stored, tmp_path):
    labels = labels_file(tmp_path / "train.csv", odd0="meat", odd1="meat", odd2="meat", odd3="meat", law="non-agrifood")
    model, again = tmp_path / "model.npz", tmp_path / "again.npz"
    invoke("train", "--db", stored, "--labels", labels, "--output", model)
    invoke("train", "--db", stored, "--labels", labels, "--output", again)
    assert model.read_bytes() == again.read_bytes()

    scoring = ("evaluate", "--db", stored, "--model", model, "--labels")
    test = labels_file(tmp_path / "test.csv", odd4="meat", odd5="meat", wine="wine")
    report = json.loads(invoke(*scoring, test, "--against-shipped", "--format", "json"))
    assert report["classifiers"]["svm"]["each"]["meat"]["recall"]["value"] == 1
    assert report["against"]["classifiers"]["svm"]["each"]["meat"]["recall"]["value"] == 0
    assert report["comparison"]["only_first_right"] == 2
    text = invoke(*scoring, test, "--against", again)
    assert all(title in text for title in ("Union", "Intersection", "Confusion", "Calibration", "Two models"))

    for seen in (labels, labels_file(tmp_path / "alias.csv", alias="meat")):
        with pytest.raises(InputError, match=r"learnt from .* --allow-training-domains"):
            invoke(*scoring, seen)
    assert invoke(*scoring, labels, "--allow-training-domains").startswith("NOT ACCURACY")


def test_a_few_lopsided_labels_leave_other_answers_alone_and_train_says_what_they_show(stored, tmp_path):
    labels = labels_file(tmp_path / "train.csv", **{f"odd{n}": "meat" for n in range(6)})
    said = invoke("train", "--db", stored, "--labels", labels, "--output", tmp_path / "m")
    assert "The new model is better than the one in use" in said
    assert "6 of these labels are meat, so this says little of a whole zone" in said
    classifier = SiteClassifier.load(tmp_path / "m")
    found = [classifier.classify(paragraph(*parts)).category for parts in (WINERY, DAIRY, LAWYER)]
    assert found == ["wine", "dairy", "non-agrifood"]

    again = invoke("train", "--db", stored, "--labels", labels, "--model", tmp_path / "m", "--output", tmp_path / "n")
    assert "learnt from all of these sites" in again


def test_an_analysts_taxonomy_is_trained_and_scored_and_joins_the_model_in_use(stored, tmp_path):
    files = {
        "taxonomies/boats/taxonomy.toml": '[categories.sail]\nname = "Sail"',
        "taxonomies/boats/sail.txt": "[it positive]\n+veliero, +randa, timone",
    }
    own, model = write(tmp_path / "own", files), tmp_path / "boats.npz"
    options = ("--db", stored, "--taxonomy", "boats", "--dictionaries", own, "--labels")
    labels = labels_file(tmp_path / "train.csv", odd0="sail", odd1="sail", odd2="sail", odd3="sail", law="none")
    test = labels_file(tmp_path / "test.csv", odd4="sail", odd5="sail", wine="none")
    assert "Boats or not" in invoke("evaluate", *options, test)
    with (tmp_path / "first.npz").open("wb") as file:
        write_models(file, {"agrifood": shipped().models["agrifood"]})
    invoke("train", *options, labels, "--model", tmp_path / "first.npz", "--output", model)
    assert set(load_models(model)) == {"agrifood", "boats"}

    report = json.loads(invoke("evaluate", *options, test, "--model", model, "--against-shipped", "--format", "json"))
    assert (report["accuracy"]["value"], report["comparison"]["only_first_right"]) == (1, 2)
    answer = SiteClassifier.load(model, own).classify(paragraph("Benvenuti", TEXTS["odd4.it"])).taxonomies["boats"]
    assert (answer["category"], answer["agreement"]) == ("sail", False)
    assert "zorbel" in {item["word"].lower() for item in answer["verdicts"]["svm"]["evidence"]}
    assert "boats" not in SiteClassifier.load(model).classify(paragraph(*LAWYER)).taxonomies


def test_industries_are_scored(stored, tmp_path):
    labels = labels_file(tmp_path / "l.csv", law="legal", wine="agriculture", dairy="tourism")
    options = ("evaluate", "--db", stored, "--taxonomy", "industry", "--labels", labels)
    assert json.loads(invoke(*options, "--format", "json"))["confusion"]["tourism"] == {"manufacturing": 1}
    assert "Industry categories" in invoke(*options) and "or not" not in invoke(*options)


def test_clusters_can_come_from_the_crawl(stored, tmp_path):
    labels = labels_file(tmp_path / "train.csv", odd0="meat")
    invoke("train", "--db", stored, "--labels", labels, "--output", tmp_path / "m", "--cluster-sites", 100)
    assert load_lexicon().number("zorbel") in load_models(tmp_path / "m")["agrifood"].space.clusters.of_word.of_others


def test_reviewers_labels_train_and_the_audit_is_kept_for_scoring(db):
    with Store.open(fill(db)) as store:
        label(store, {"odd0.it": "meat", "alias.it": "meat", "odd1.it": "meat", "odd2.it": "parked", "wine.it": "wine"})
        items = [("odd0.it", "low", 0.1, "meat"), ("law.it", "low", 0.1, None), ("wine.it", "high", 0.5, "wine")]
        audit(store, items)
        with store.read() as connection:
            assert [example.site.domain for example in training_examples(connection, None, choices())] == ["odd1.it"]
            assert audit_labels(connection, "agrifood") == {
                "odd0.it": TrainingLabel("meat", weight=20),
                "wine.it": TrainingLabel("wine", weight=2),
            }
    report = json.loads(invoke("evaluate", "--db", db, "--format", "json"))
    assert report["accuracy"]["value"] == pytest.approx(2 / 22)


def test_with_nothing_to_work_on_they_say_so_and_write_nothing(stored, tmp_path):
    model = tmp_path / "model"
    with pytest.raises(InputError, match="no labels"):
        invoke("train", "--db", stored, "--output", model)
    with pytest.raises(InputError, match="crawl those domains"):
        invoke("train", "--db", stored, "--output", model, "--labels", labels_file(tmp_path / "l.csv", absent="wine"))
    with pytest.raises(InputError, match="no audit answers"):
        invoke("evaluate", "--db", stored)
    assert not list(tmp_path.glob("*model*"))


@pytest.mark.parametrize(
    "content",
    [
        b"a.it,wine\nb.it,pasta-bread\n",
        b"Etichette 2026\r\n\r\nCategoria;Dominio\r\nWine;https://www.A.it/\r\nPasta Bread;b.it\r\n;c.it\r\n",
        "domain\tlabel\na.it\tWINE\na.it\twine\nb.it\tpasta-bread\nc.it\tcannot tell".encode("utf-16"),
        None,
    ],
)
def test_a_labels_file_reads_the_same_however_it_was_saved(tmp_path, content):
    path = tmp_path / "labels"
    if content:
        path.write_bytes(content)
    else:
        book = Workbook()
        for row in (["Domain", "Category"], ["a.it", "wine"], ["b.it", load_categories()["pasta-bread"].name]):
            book.active.append(row)
        book.save(path)
    found = read_training_labels(path, choices())
    assert found == {
        "a.it": TrainingLabel("wine"),
        "b.it": TrainingLabel("pasta-bread"),
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.it,vino", "line 2: unknown label 'vino'"),
        ("a.it,wine\nwww.a.it,oil", "line 3: a.it is oil here, and wine above"),
        ("it,wine", "line 2: .*not a"),
        ("a.it,wine,04.02", "a.it: '04.02' is no section"),
        ("", "no row has"),
    ],
)
def test_a_faulty_labels_file_is_refused(tmp_path, rows, message):
    (tmp_path / "labels.csv").write_text(f"domain,category,sector\n{rows}")
    with pytest.raises(InputError, match=message):
        read_training_labels(tmp_path / "labels.csv", choices())


def test_sectors_of_another_revision_are_converted(stored, tmp_path):
    (tmp_path / "l.csv").write_text("domain,category,ateco\nlaw.it,non-agrifood,N\ndairy.it,dairy,10.51.20\n")

    def accuracy(*options):
        report = invoke("evaluate", "--db", stored, "--labels", tmp_path / "l.csv", "--format", "json", *options)
        return json.loads(report)["sector_accuracy"]["value"]

    assert (accuracy(), accuracy("--revision", "ateco2025")) == (0.5, 1)


def test_a_reviewers_label_trains_on_the_text_that_it_was_given_on(stored, monkeypatch):
    then = LabelledSite("law.it", "wine", examples.one_page(*WINERY, "it", "law.it"))
    monkeypatch.setattr(training, "training_sites", lambda *_: [then])
    with Store.open(stored) as store, store.read() as connection:
        assert [example.site for example in training_examples(connection, None, choices())] == [then.site]


def test_proposed_words_are_new_and_can_be_pasted_into_a_list(stored, tmp_path):
    labels = labels_file(tmp_path / "l.csv", odd1="meat", odd2="meat", law="non-agrifood", wine="wine")
    proposing = ("dictionary", "propose", "--db", stored, "--labels", labels, "--words", 10)
    first = invoke(*proposing)
    assert "zorbel " in first
    own = write(tmp_path / "own", {"taxonomies/agrifood/meat.txt": first})
    assert invoke("dictionary", "check", "--dictionaries", own).startswith("No duplicates")
    assert "zorbel " not in invoke(*proposing, "--dictionaries", own)


def test_check_names_file_and_line(tmp_path):
    own = write(tmp_path, {"taxonomies/agrifood/wine.txt": "[it positive]\nzorbel\nZorbel"})
    assert "wine.txt, line 3: duplicate" in run("dictionary", "check", "--dictionaries", own, status=1).stdout


def test_train_and_evaluate_skip_the_rows_that_an_import_skips(stored, tmp_path):
    (file := tmp_path / "l.csv").write_text("domain,label,outdated\nwine.it,wine,false\nlaw.it,wine,true\n")
    with Store.open(stored) as store, store.read() as connection:
        assert [example.site.domain for example in training_examples(connection, file, choices())] == ["wine.it"]
    assert (
        json.loads(invoke("evaluate", "--db", stored, "--labels", file, "--format", "json"))["accuracy"]["value"] == 1
    )
    assert invoke("labels", "import", file, "--db", stored).startswith("Labelled 1 of 1")
