import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from registry.reports.suppression import hidden_cells, pooled
from support.stores import active, audit, many, other, printed, report, run_night

COUNTS = st.sampled_from([0, 0, 1, 2, 4, 5, 6, 9, 40])
TABLES = st.integers(1, 5).flatmap(lambda n: st.lists(st.lists(COUNTS, min_size=n, max_size=n), min_size=1, max_size=5))


def rows(table):
    return {row["id"]: row["count"] for row in table["rows"]}


@given(TABLES)
def test_no_reasoning_from_the_totals_shows_that_a_cell_is_small(table):
    """A linear programme finds the most that each small cell could be, given all that is printed."""
    cells, hidden = np.array(table), hidden_cells(table, 5)
    height, width = cells.shape
    sums = np.vstack([np.kron(np.eye(height), np.ones(width)), np.kron(np.ones(height), np.eye(width))])
    bounds = [(0, None) if place in hidden else (cells[place],) * 2 for place in np.ndindex(cells.shape)]
    for index, (row, column) in enumerate(np.ndindex(cells.shape)):
        if 0 < cells[row, column] < 5:
            assert (row, column) in hidden
            most = -linprog(-np.eye(cells.size)[index], A_eq=sums, b_eq=sums @ cells.ravel(), bounds=bounds).fun
            assert most >= min(5, cells[row].sum(), cells[:, column].sum()) - 1e-6
    assert bool(hidden) == bool(((cells > 0) & (cells < 5)).any())


@given(st.dictionaries(st.sampled_from("abcdefg"), COUNTS))
def test_a_pool_is_never_small_and_leaves_no_small_group(counts):
    pool = pooled(counts, 5)
    assert not any(0 < counts[key] < 5 for key in counts.keys() - pool)
    if pool and pool != counts.keys():
        assert len(pool) > 1
        assert sum(counts[key] for key in pool) > 5
        assert all(counts[key] >= 5 for key in counts.keys() - pool)


def test_the_sector_table_does_not_undo_the_pool_of_categories(sqlite):
    short = many(5, "poco", caveat="little-text")
    run_night(
        sqlite, [active("o.it", "oil"), *short, *many(7, "v", "wine"), *many(9, "r", "restaurant"), *many(9, "n")]
    )
    made = report(sqlite, min_group=5)
    assert rows(made["categories"]) == {"restaurant": 9, "non-agrifood": 9, "little-text": 5, "small-groups": 8}
    assert rows(made["sectors"])["little-text"] == 5
    assert made["categories"]["agrifood"]["count"] == 17


def test_a_total_that_would_split_the_pool_is_left_out(sqlite):
    run_night(sqlite, [active("n.it"), *many(6, "v", "wine"), *many(9, "o", "oil")])
    made = report(sqlite, min_group=5)
    assert rows(made["categories"]) == {"oil": 9, "small-groups": 7}
    assert made["categories"]["agrifood"] is None


def test_a_breakdown_hides_the_same_cells_whichever_category_is_asked_for(sqlite):
    sizes = {"Toscana": (8, 9), "Umbria": (2, 7), "Lazio": (20, 20), "Molise": (1, 0), "Marche": (0, 6)}
    sites = [
        site
        for region, (wine, rest) in sizes.items()
        for site in many(wine, f"v{region}".lower(), "wine", region=region) + many(rest, region.lower(), region=region)
    ]
    run_night(sqlite, [*sites, active("x.it", "wine", region="Lazio", secondary="oil")])

    def cells(category, **asked):
        [table] = report(sqlite, by=("region",), min_group=5, **asked)["breakdowns"]
        return {row["group"]: (row["of"], row["counts"][category], row["shares"][category]) for row in table["rows"]}

    assert cells("wine") == cells("wine", categories=("wine",))
    assert cells("wine").keys() == {"Lazio", "Toscana", "Umbria", "All others"}
    assert cells("wine")["Lazio"] == (41, 21, 0.512195)
    assert (cells("wine")["Umbria"], cells("non-agrifood")["Umbria"]) == ((9, None, None),) * 2
    made = report(sqlite, by=("region",), min_group=5, secondary=True)
    assert {column["id"]: column["count"] for column in made["breakdowns"][0]["columns"]}["oil"] is None
    for file_format in ("text", "json", "csv", "html"):
        assert "Molise" not in printed(made, file_format)


def test_small_counts_of_a_status_are_hidden_and_a_group_with_no_site_stays(sqlite):
    def parked(count, region):
        return [other(f"p{number}{region.lower()}.it", "blank", region=region) for number in range(count)]

    sites = [*many(6, "l", region="Lazio"), *many(7, "u", region="Umbria")]
    run_night(sqlite, [*sites, *parked(2, "Lazio"), *parked(6, "Umbria"), *parked(20, "Molise")])
    [table] = report(sqlite, by=("region",), min_group=5)["breakdowns"]
    found = {
        row["group"]: (row["names"], row["statuses"]["parked"]) for row in table["rows"] if row["group"] != "Unknown"
    }
    assert found == {"Umbria": (None, None), "Lazio": (None, None), "Molise": (20, 20)}


def test_earlier_nights_and_audits_give_no_small_count(sqlite):
    run_night(sqlite, [active("v0.it", "wine"), *many(6, "n")])
    audit(sqlite, lambda domain: "wine" if domain[0] == "v" else "non-agrifood")
    run_night(sqlite, [*many(6, "v", "wine"), *many(6, "n")])
    made = report(sqlite, min_group=5)
    assert (made["changes"]["categories"], made["changes"]["moves"], made["audit"]["strata"]) == ([], [], [])
    assert {(row["corrected"]["counted_then"], row["corrected"]["hits"]) for row in made["categories"]["rows"]} == {
        (None, None)
    }
    assert "Counted then" in printed(report(sqlite), "text")
    assert "Counted then" not in printed(made, "text")
