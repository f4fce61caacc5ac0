"""Each expected figure was worked out from the records above it."""

import pytest

from crawler.core.clock import DAY
from crawler.core.errors import InputError
from registry.core.report_request import ReportRequest
from registry.reports.build import build_report
from registry.store.dimensions import count_groups, known_dimensions, matching
from registry.store.records import read_records
from support.stores import FIRST_NIGHT, active, archive, label, many, other, report, run_night, with_text


def counts(table):
    return {row["id"]: row["count"] for row in table["rows"] if row["count"]}


def kinds(made):
    return {notice["kind"] for notice in made["notices"]}


def by_group(made, category):
    return [(row["group"], row["of"], row["counts"][category]) for row in made["breakdowns"][0]["rows"]]


def test_the_funnel_keeps_what_we_could_not_tell_apart(store):
    sites = [*many(3, "vino", "wine"), active("ferro.it", svm="oil"), active("poco.it", "oil", caveat="little-text")]
    rest = [other("a.it", "for-sale"), other("b.it", "forwards-to-platform"), other("c.it", "no-address")]
    run_night(store, [*sites, *rest, other("d.it", "timeout"), "e.it", "f.it"], ending="deadline")
    archive(store, [active("old.it", "wine"), active("e.it", "wine")])
    made = report(store)
    expected = {"listed": 11, "not_reached": 2, "unseen": 1, "told": 8, "no_site": 1, "parked": 1, "platform": 1}
    assert made["funnel"].items() >= (expected | {"active": 5, "disagreements": 1}).items()
    assert counts(made["categories"]) == {"wine": 3, "non-agrifood": 1, "little-text": 1}
    assert counts(made["sectors"]) == {"C": 3, "G": 1, "little-text": 1}
    assert (made["categories"]["agrifood"]["count"], made["categories"]["agrifood"]["share"]) == (3, 0.6)
    assert counts(made["archive"]["categories"]) == {"wine": 2}
    assert kinds(made) == {"deadline", "not-reached", "uncorrected"}
    assert made["versions"].items() >= {"list": "names.txt", "model": "model1", "dictionaries": "words1"}.items()


def test_labels_replace_the_machines_answers(store):
    run_night(store, [*many(4, "vino", "wine", svm="oil"), other("p.it", "blank")])
    label(store, {"vino0.it": "farmhouse", "vino1.it": "parked", "vino2.it": "cannot-tell", "p.it": "oil"})
    made = report(store)
    assert counts(made["categories"]) == {"wine": 2, "farmhouse": 1, "oil": 1}
    assert counts(made["sectors"]) == {"C": 3, "I": 1}
    assert made["funnel"].items() >= {"active": 4, "parked": 1, "labelled": 3, "disagreements": 1}.items()


def test_an_answer_that_stands_shows_its_age(sqlite):
    run_night(sqlite, many(3, "s"))
    run_night(sqlite, [active("s0.it"), other("s1.it", "timeout"), "s2.it"], ending="deadline")
    made = report(sqlite)
    assert [(row["age"], row["seen"]) for row in made["funnel"]["ages"]] == [
        ("This night", 1),
        ("Up to 7 days before", 2),
    ]
    assert (made["funnel"]["active"], made["funnel"]["standing"]) == (3, 1)
    later = build_report(sqlite, ReportRequest(), now=FIRST_NIGHT + 10 * DAY)
    assert "stale" in {notice.kind for notice in later.notices} - kinds(made)


@pytest.mark.parametrize(("night", "kind"), [({"ending": None}, "unfinished"), ({"sample": 2}, "partial")])
def test_a_night_that_is_not_whole_says_so(sqlite, night, kind):
    run_night(sqlite, ["a.it", "b.it", "c.it"], **night)
    assert kind in kinds(report(sqlite))


def test_names_merge_into_sites_and_businesses(store):
    text, vat = "vino " * 60, {"vat_number": "00743110157"}

    def forward(name, target, path=""):
        return active(name, "wine", redirects_to=target, final_url=f"https://www.{target}/{path}")

    one_site = [active("rossi.it", "wine", **vat), forward("r1.it", "rossi.it"), forward("r2.it", "rossi.it", "en/")]
    abroad = [forward("b1.it", "bianchi.com"), forward("b2.it", "bianchi.com")]
    on_a_portal = [forward("p1.it", "portale.com", "verdi"), forward("p2.it", "portale.com", "neri")]
    mirrors = [with_text(active(name, "oil"), text) for name in ("m1.it", "m2.it")]
    too_short = [with_text(active(name, "dairy"), "benvenuti") for name in ("t1.it", "t2.it")]
    rooms = active("camere.it", "farmhouse", confidence=0.6, **vat)
    run_night(store, [*one_site, *abroad, *on_a_portal, *mirrors, *too_short, rooms])
    expected = {
        "names": {"wine": 7, "oil": 2, "dairy": 2, "farmhouse": 1},
        "sites": {"wine": 4, "oil": 1, "dairy": 2, "farmhouse": 1},
        "businesses": {"wine": 4, "oil": 1, "dairy": 2},
    }
    for unit, figures in expected.items():
        made = report(store, count=unit, by=("language",))
        assert counts(made["categories"]) == figures
        assert {column["id"]: column["count"] for column in made["breakdowns"][0]["columns"]} == figures
        assert (made["funnel"]["active"], made["funnel"]["counted"]) == (12, sum(figures.values()))
    label(store, {"camere.it": "farmhouse"})
    assert counts(report(store, count="businesses")["categories"]) == {"wine": 3, "oil": 1, "dairy": 2, "farmhouse": 1}


def test_wineries_by_region(store, tmp_path):
    (register := tmp_path / "register.csv").write_text("vat,ateco,region\n00743110157,11.02,Sicilia\n")
    sites = [
        active("a.it", "wine", region="Toscana", vat_number="00743110157"),
        active("b.it", "wine", region="Toscana"),
        active("c.it", "wine"),
        active("d.it", "wine"),
        active("e.it", "farmhouse", secondary="wine", region="Toscana"),
        active("f.it", "wine", caveat="little-text", secondary="wine", region="Toscana"),
    ]
    run_night(store, sites, listed={name: {"list_region": "provincia di Cuneo"} for name in ("a.it", "b.it", "c.it")})
    asked = {"by": ("region",), "categories": ("wine",)}
    rest = [("Piemonte", 1, 1), ("Unknown", 1, 1)]
    assert by_group(report(store, **asked), "wine") == [("Toscana", 4, 2), *rest]
    assert by_group(report(store, **asked, secondary=True), "wine") == [("Toscana", 4, 3), *rest]
    assert by_group(report(store, **asked, register=register), "wine") == [
        ("Toscana", 3, 1),
        rest[0],
        ("Sicilia", 1, 1),
        rest[1],
    ]


def test_the_other_breakdowns(store):
    tree = {"sitemap": {"url": "", "title": "", "children": [{"url": "", "title": "", "children": []}] * 10}}
    first = active(
        "a.it", "wine", language="de", cms="Wix", addresses=("2001:db8:1:2::3",), structure=tree, site_kind="shop"
    )
    owners = {"a.it": "Rossi", "b0.it": "Rossi", "b1.it": "All others"}
    run_night(store, [first, *many(3, "b")], listed={name: {"registrant": who} for name, who in owners.items()})
    nobody = ("Unknown", 0, 0)
    expected = {
        "language": [("it", 3, 0), ("de", 1, 1), nobody],
        "network": [("192.0.2.0/24", 3, 0), ("2001:db8:1::/48", 1, 1), nobody],
        "cms": [("Wix", 1, 1), ("Unknown", 3, 0)],
        "site-kind": [("shop", 1, 1), ("Unknown", 3, 0)],
        "size": [("1 page", 3, 0), ("11 to 30 pages", 1, 1), nobody],
        "registrant": [("Rossi", 2, 1), ("All others", 1, 0), ("Unknown", 1, 0)],
    }
    for by, rows in expected.items():
        assert by_group(report(store, by=(by,)), "wine") == rows
    assert by_group(report(store, by=("language",), top=1), "wine") == [("it", 3, 0), ("All others", 1, 1), nobody]


def test_a_breakdown_counts_every_status_and_ranks_by_one(store):
    def servers(*names):
        return {"name_servers": names}

    sites = many(3, "s", **servers("ns2.hosting.it", "dns.hosting.it"))
    parked = [
        other("p.it", "for-sale", **servers("ns-1.awsdns-07.org")),
        other("q.it", "forwards-to-platform", **servers("ns-9.awsdns-61.co.uk")),
    ]
    years = {"s0.it": "2021-05-01", "s1.it": "2021-06-01", "p.it": "2009-01-31", "late.it": "2009-02-01"}
    listed = {name: {"registered_on": day} for name, day in years.items()}
    run_night(store, [*sites, *parked, other("gone.it", "no-such-name"), "late.it"], listed=listed, ending="deadline")

    def rows(by, **asked):
        [table] = report(store, by=(by,), **asked)["breakdowns"]
        return [(row["group"], row["names"], *row["statuses"].values()) for row in table["rows"]]

    hosting, aws, unknown = ("hosting.it", 3, 3, 0, 0, 0), ("awsdns", 2, 0, 2, 0, 0), ("Unknown", 2, 0, 0, 1, 1)
    assert rows("name-server") == [hosting, aws, unknown]
    assert rows("name-server", status="parked") == [aws, hosting, unknown]
    assert rows("name-server", nameless=True) == [("All others", 5, 3, 2, 0, 0), unknown]
    assert rows("year") == [("2009", 2, 0, 1, 0, 1), ("2021", 2, 2, 0, 0, 0), ("Unknown", 3, 1, 1, 1, 0)]


def test_every_group_of_every_dimension_leads_to_the_rows_that_it_counts(store):
    sites = [active("a.it", "wine", region="Emilia-Romagna", industry="food"), active("b.it", caveat="little-text")]
    rest = [other("p.it", "blank", addresses=("2001:db8::1",), name_servers=("ns.x.it",)), "late.it"]
    listed = {"b.it": {"list_region": "BO", "registered_on": "2020-01-01"}, "p.it": {"list_region": " Ticino "}}
    run_night(store, [*sites, *rest], listed=listed, ending="deadline")
    with store.read() as connection:

        def found(name, group):
            return [record.domain for record in read_records(connection, matching(connection, name, [group]))]

        for name, dimension in known_dimensions(connection).items():
            groups = count_groups(connection, name)
            assert {group: len(found(name, group)) for group in groups} == groups
            if dimension.breakdown:
                rows = report(store, by=(name,))["breakdowns"][0]["rows"]
                assert {row["group"]: row["names"] for row in rows if row["names"]} == groups
        assert found("region", "emilia romagna") == ["a.it", "b.it"]


def test_further_taxonomies_and_unknown_categories_are_counted(sqlite):
    run_night(sqlite, [active("a.it", "truffles", taxonomies={"tourism": {"category": "hotel"}}), active("b.it")])
    made = report(sqlite)
    assert counts(made["categories"]) == {"truffles": 1, "non-agrifood": 1}
    assert counts(made["taxonomies"][0]) == {"hotel": 1, "none": 1}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"categories": ("wine",)}, "what to go by"),
        ({"by": ("region",), "categories": ("vino",)}, "no category 'vino'"),
        ({"by": ("registrant",), "min_group": 5}, "cannot go by registrant"),
        ({"by": ("cms",), "min_group": 5, "top": 0}, "from 1 to 200 rows"),
        ({"by": ("colour",)}, "goes by .*region, .*not by 'colour'"),
        ({"to_night": 2}, "cannot compare"),
        ({"audit": 3}, "no audit 3"),
    ],
)
def test_a_wrong_request_is_named(sqlite, asked, message):
    run_night(sqlite, [active("a.it")])
    with pytest.raises(InputError, match=message):
        report(sqlite, **asked)
