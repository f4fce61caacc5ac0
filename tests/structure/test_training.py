"""The command that learns the sitemap's weights, on made-up sites."""

import msgspec
import pytest

from structure.sitemap.model import SHIPPED, ParentModel, ParentWeights
from support.crawling import TEXT
from training.sitemap import terms
from training.sitemap.examples import known_site
from training.sitemap.fitting import fit, outcomes


def sample(name, *, by_folder):
    """A site whose menus and folders disagree, and whose owner follows one or the other."""
    pages = {"/a/": "A", "/b/": "B", "/a/x": "X", "/a/y": "Y", "/a/z": "Z", "/": "Casa"}
    below = "".join(f'<li><a href="/a/{leaf}">{leaf}</a></li>' for leaf in "xyz")
    menu = f'<nav><ul><li><a href="/a/">A</a></li><li><a href="/b/">B</a><ul>{below}</ul></li></ul></nav>'
    return {
        "id": name,
        "pages": {path: f"<title>{title}</title>{menu}<p>{title} {TEXT}</p>" for path, title in pages.items()},
        "edges": [("/", "/a/"), ("/", "/b/"), *(("/a/" if by_folder else "/b/", f"/a/{leaf}") for leaf in "xyz")],
    }


@pytest.mark.parametrize("by_folder", [True, False])
def test_the_weights_learn_what_the_owners_follow(by_folder):
    *learnt, unseen = (known_site(sample(name, by_folder=by_folder), is_real=True) for name in "abcd")
    model = ParentModel(fit(learnt))
    table, right = outcomes(unseen.whole, model)
    assert right == [True] * 5 and min(model.confidences(table)) > 0.7


def test_the_shipped_weights_are_of_the_terms_that_training_fits():
    shipped = msgspec.json.decode(SHIPPED.read_bytes(), type=ParentWeights)
    pairs = ((shipped.draft, terms.DRAFT), (shipped.final, terms.FINAL), (shipped.confidence, terms.CONFIDENCE))
    for weights, signs in pairs:
        assert weights and all(weight * signs[term] >= 0 for term, weight in weights.items())
