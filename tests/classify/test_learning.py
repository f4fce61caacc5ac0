import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from libsvm import svmutil
from scipy import sparse

from classify.classifier import SiteClassifier
from classify.features import Features
from classify.learning import search, solver, two_stages
from classify.learning.calibration import refit_shares
from classify.learning.clusters import build_clusters
from classify.learning.examples import Origin, corpus, one_page, prepare
from classify.learning.matrices import Matrices, make_space
from classify.lexicon import SHIPPED, load_lexicon
from classify.model import SHIPPED_MODELS, load_models, write_models
from classify.svm import Setup
from classify.taxonomy import load_categories
from crawler.core import dictionaries
from crawler.core.errors import InputError
from support.classifying import shipped


@pytest.fixture(scope="module")
def prepared():
    """Some of the corpus, as if it were a registry's labelled sites."""
    examples = [
        replace(example, site=one_page(home.title, home.blocks[0].text, home.language, f"s{n}.it"), origin=Origin.SITE)
        for n, example in enumerate(corpus()[::20])
        for home in example.site.pages
    ]
    return [prepare(example, shipped().reader, shipped().dictionaries) for example in examples]


def train(prepared):
    return two_stages.train_two_stages(
        prepared, shipped().models["agrifood"].space.clusters, {}, 0, lambda _: None
    ).model


@pytest.mark.parametrize("limit", [1000, 0], ids=["precomputed kernel", "linear kernel"])
@pytest.mark.parametrize("first", [True, False])
def test_folded_weights_agree_with_libsvms_own_prediction(monkeypatch, limit, first):
    monkeypatch.setattr(solver, "MAX_PRECOMPUTED", limit)
    matrix = sparse.random(120, 40, 0.2, format="csr", rng=np.random.default_rng(1))
    positive = matrix @ np.linspace(-1, 1, 40) > 0
    positive[0] = first
    machine = solver.Machine(matrix[:80], positive[:80], 1.0, 1.0)
    weights, bias = machine.weights, machine.bias

    inputs = matrix.toarray()
    if limit:
        inputs = np.column_stack([np.zeros(120), inputs @ inputs[:80].T])
    nodes = [dict(enumerate(row, 0 if limit else 1)) for row in inputs.tolist()]
    labels, _, values = svmutil.svm_predict([], nodes, machine.model, "-q")
    assert matrix @ weights + bias == pytest.approx(np.ravel(values), abs=1e-9)
    assert ((matrix @ weights + bias > 0) == (np.array(labels) > 0)).all()
    assert ((np.array(labels) > 0) == positive).mean() > 0.8


def test_leaving_out_the_rows_beyond_the_margin_gives_the_same_machine():
    matrix = sparse.random(600, 40, 0.3, format="csr", rng=np.random.default_rng(2))
    positive = matrix @ np.linspace(-1, 1, 40) > 1
    whole = solver.Machine(matrix, positive, 1.0, np.sqrt((~positive).sum() / positive.sum()))
    weights, bias = solver.Solver(matrix, 1.0).folded(np.arange(600), positive)
    assert matrix @ weights + bias == pytest.approx(matrix @ whole.weights + whole.bias, abs=0.1)


def test_a_night_computes_the_margins_that_training_did(prepared):
    setup = Setup(("title", "body", "name", "tfidf", "clusters", "dictionary", "vectors"), cutoff=10, stop_words=True)
    matrices = Matrices(make_space(prepared, shipped().models["agrifood"].space.clusters, ("agrifood",)), prepared)
    labels = np.array([item.example.category for item in prepared])
    classes = ["non-agrifood", "wine"]
    machine = matrices.solver(setup)
    (stage, *_), _ = matrices.train(machine, setup, labels, classes, np.full(len(labels), -1))
    weights, bias = machine.one_against_rest(np.arange(len(labels)), labels, classes)
    at_night = [stage.margins(Features(matrices.space, item.text, item.scores)) for item in prepared]
    assert np.array(at_night) == pytest.approx(machine.matrix @ weights + bias, abs=0.02)


def test_tiny_classes_train_and_the_file_is_the_same_each_time(prepared, tmp_path):
    rare = [
        replace(item, example=replace(item.example, category=name)) for item, name in zip(prepared, "aab", strict=False)
    ]
    files = [io.BytesIO(), io.BytesIO()]
    for file in files:
        model = train(rare + prepared[3:])
        write_models(file, {"agrifood": model})
    assert files[0].getvalue() == files[1].getvalue()
    (tmp_path / "model").write_bytes(files[0].getvalue())
    loaded = load_models(tmp_path / "model")["agrifood"]
    assert {"a", "b"} <= set(loaded.stages["category"].classes)
    assert {name: stage.setup for name, stage in loaded.stages.items()} == search.PAPER
    assert loaded.has_seen(one_page("", "", "it", "s1.it"))
    assert not loaded.has_seen(one_page("", "", "it", "other.it"))
    features = Features(loaded.space, rare[0].text, rare[0].scores)
    assert loaded.stages["category"].margins(features) == pytest.approx(model.stages["category"].margins(features))


def test_the_search_climbs_to_the_best_setup():
    def errors(setup):
        return len(set(setup.groups) ^ {"title", "clusters"}) + (setup.cutoff != 10) + (not setup.stop_words) + 1

    assert search.search(Setup(("body",)), errors) == Setup(("title", "clusters"), 10, True)


def test_with_enough_labels_training_leaves_a_poor_setup(prepared, monkeypatch):
    monkeypatch.setattr(search, "MIN_LABELS", 50)
    monkeypatch.setattr(search, "PAPER", dict.fromkeys(search.PAPER, Setup(("image",))))  # These sites have none.
    model = train(prepared)
    assert model.about["searched"]
    assert all(len(stage.setup.groups) > 1 for stage in model.stages.values())


def test_word2vec_puts_a_new_word_with_those_that_share_its_contexts():
    drinks, tools = ["vino", "birra", "zzbev"], ["martello", "trapano", "zztool"]
    sentences = [[word, "bere", "bicchiere", "bottiglia"] for word in drinks] * 2000
    sentences += [[word, "chiodo", "officina", "bullone"] for word in tools] * 2000
    number = load_lexicon().number
    clusters = build_clusters(lambda: [list(map(number, words)) for words in sentences], seed=1, count=12).of_word
    assert clusters.of_others[number("zzbev")] != clusters.of_others[number("zztool")]
    assert clusters.of_lexicon[number("formaggio")] == clusters.of_lexicon[number("cheese")]


def test_what_ships_is_whole_and_small():
    assert {example.category for example in corpus()} == set(load_categories())
    assert shipped().models["agrifood"].space.clusters.count == 800
    files = [*SHIPPED.iterdir(), *dictionaries.SHIPPED.glob("languages/*.npz")]
    assert sum(path.stat().st_size for path in files) < 50_000_000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "newer release"),
        ({"lexicon": "x"}, "train it again"),
        ({"stages": {}}, "not a model that"),
        ({"coefficients": {}}, "not a model that"),
    ],
)
def test_a_foreign_model_is_refused(tmp_path, change, message):
    def changed(header):
        header["taxonomies"]["agrifood"] |= change
        return json.dumps(header | change)

    with zipfile.ZipFile(SHIPPED_MODELS) as source, zipfile.ZipFile(tmp_path / "m", "w") as copy:
        for name in source.namelist():
            content = source.read(name)
            copy.writestr(name, changed(json.loads(content)) if name == "header.json" else content)
    with pytest.raises(InputError, match=message):
        SiteClassifier.load(tmp_path / "m")


def test_half_a_model_is_refused(tmp_path):
    (tmp_path / "m").write_bytes(SHIPPED_MODELS.read_bytes()[:100_000])
    with pytest.raises(InputError, match="damaged"):
        load_models(tmp_path / "m")


def test_a_few_wrong_labels_cannot_turn_evidence_against_its_class():
    inputs, against_the_evidence = [np.array([[9.0, 1.0], [0.0, 0.0]])] * 3, [[False, True]] * 3
    evidence, bias = refit_shares(inputs, against_the_evidence, np.ones(3), [0.2, 0.0])
    assert evidence == 0 and bias < 0
