import pytest

from crawler.core.errors import InputError
from registry.review.batches import MAX_SIZE, BatchRequest, close_batch
from registry.store.batches import count_disagreements
from support.reviewing import disputed
from support.stores import active, run_night


def worked_through(reviewing, batch):
    names = []
    while item := reviewing.take(batch, "anna"):
        reviewing.answer(item, "anna", "wine")
        names.append(item.domain)
    return names


def test_the_most_informative_come_first_and_each_site_once(reviewing):
    run_night(
        reviewing.store,
        [
            disputed("sure.it", 0.95),
            disputed("unsure.it", 0.4),
            disputed("unsure-too.it", 0.41),
            disputed("other-confusion.it", 0.45, svm="dairy"),
            disputed("thin.it", 0.3, caveat="little-text"),
            disputed("two-names.it", 0.5),
            disputed("alias.it", 0.5, redirects_to="two-names.it"),
            active("agreed.it", "wine", confidence=0.1),
        ],
    )
    assert reviewing.read(count_disagreements) == 7
    order = ["two-names.it", "other-confusion.it", "unsure.it", "unsure-too.it", "thin.it", "sure.it"]
    assert worked_through(reviewing, reviewing.batch()) == order
    assert reviewing.said("alias.it") == ("wine", "anna")
    assert reviewing.read(count_disagreements) == 0


def test_filters_and_size_choose_and_no_site_is_in_two_batches(reviewing):
    sites = [disputed("de.it", language="de"), disputed("milk.it", svm="dairy"), disputed("south.it", region="Molise")]
    run_night(reviewing.store, [*sites, disputed("x.it", 0.1), disputed("y.it", 0.2)])
    orders = [{"language": "DE"}, {"category": "dairy"}, {"region": "molise"}, {"size": 1}, {}]
    made = [reviewing.batch(**order) for order in orders]
    with pytest.raises(InputError, match="no site is waiting"):
        reviewing.batch()
    assert [worked_through(reviewing, batch) for batch in made] == [
        ["de.it"],
        ["milk.it"],
        ["south.it"],
        ["x.it"],
        ["y.it"],
    ]


def test_closing_a_batch_keeps_its_answers_and_frees_the_rest(lite):
    run_night(lite.store, [disputed("a.it", 0.1), disputed("b.it", 0.2)])
    batch = lite.batch()
    lite.label_next(batch, "anna", "dairy")
    with lite.store.write() as connection:
        close_batch(connection, batch)
    assert lite.take(batch, "anna") is None
    assert worked_through(lite, lite.batch()) == ["b.it"]
    assert lite.said("a.it") == ("dairy", "anna")


def test_businesses_on_one_portal_and_short_twins_are_not_one_site(lite):
    portal = [
        disputed(
            f"{name}.it", redirects_to="portal.it", final_url=f"https://portal.it/{name}", text=f"Pagina di {name}"
        )
        for name in ("rossi", "verdi")
    ]
    long = " ".join(["parola"] * 60)
    twins = [disputed(f"{name}.it", text=text) for name, text in zip("abcd", ["Ciao", "Ciao", long, long], strict=True)]
    run_night(lite.store, portal + twins)
    assert sorted(worked_through(lite, lite.batch())) == ["a.it", "b.it", "c.it", "rossi.it", "verdi.it"]


@pytest.mark.parametrize("order", [{"size": 0}, {"size": MAX_SIZE + 1}, {"readers": 3}, {"audit": 1, "language": "it"}])
def test_a_wrong_order_is_refused(order):
    with pytest.raises(InputError):
        BatchRequest(**order)
