import csv

import pytest

from crawler.core.errors import InputError
from registry.review.answers import Choices
from registry.review.label_files import read_label_file
from registry.store import Store
from registry.store.audits import read_audit_items
from registry.store.labels import past_labels
from support.classifying import write
from support.commands import invoke
from support.reviewing import Reviewing, choices, disputed
from support.stores import audit, other, run_night

SITES = [disputed("a.it"), disputed("alias.it", redirects_to="a.it"), disputed("b.it"), disputed("xn--caff-8oa.it")]


def imported(reviewing, tmp_path, text, *options):
    (tmp_path / "in.csv").write_text(text)
    return invoke("labels", "import", tmp_path / "in.csv", "--db", reviewing.store.name, *options)


@pytest.mark.parametrize("separator", ",;")
def test_labels_go_round_unchanged_and_no_cell_is_a_formula(reviewing, tmp_path, separator):
    run_night(reviewing.store, SITES)
    reviewing.give("a.it", "wine", note='=1+1, -2; "è così"')
    reviewing.give("b.it", "non-agrifood", sector="M")
    reviewing.give("xn--caff-8oa.it", "cannot-tell")
    exported = invoke("labels", "export", "--db", reviewing.store.name, "--separator", separator)
    assert "'=1+1" in exported
    assert [line.split(separator)[:4] for line in exported.splitlines()[2:4]] == [
        ["alias.it", "wine", "", "dora"],
        ["b.it", "non-agrifood", "M", "dora"],
    ]
    with Store.open(tmp_path / "other.db", create=True) as store:
        run_night(store, SITES)
        assert "Labelled 4 of 4" in imported(Reviewing(store), tmp_path, exported)
        assert "Labelled 0 of 4 names; 4 had" in imported(Reviewing(store), tmp_path, exported)
        assert Reviewing(store).read(past_labels, "a.it")[0].note == '=1+1, -2; "è così"'
    again = invoke("labels", "export", "--db", tmp_path / "other.db", "--separator", separator)
    assert again == exported.replace("page", "import")


def test_an_import_replaces_labels_only_when_told_to_and_they_can_be_withdrawn(lite, tmp_path, caplog):
    run_night(lite.store, SITES)
    lite.give("a.it", "wine")
    text = "alias.it,dairy\nb.it,meat\nnowhere.it,oil\n"
    imported(lite, tmp_path, text, "--labelled-by", "survey")
    assert (lite.said("alias.it"), lite.said("b.it")) == (("wine", "dora"), ("meat", "survey"))
    assert "--replace would replace: 1 (alias.it)" in caplog.text and "not in the store: 1 (nowhere.it)" in caplog.text
    imported(lite, tmp_path, text, "--replace")
    assert lite.said("a.it") == lite.said("alias.it") == ("dairy", "import")
    invoke("labels", "withdraw", "a.it", "WWW.B.IT", "--db", lite.store.name)
    assert (lite.said("alias.it"), lite.said("b.it")) == (("wine", "dora"), None)


def test_an_import_says_which_labels_go_against_what_the_night_found(lite, tmp_path, caplog):
    run_night(lite.store, [other("gone.it", "no-such-name"), other("a.it", "for-sale"), other("b.it", "for-sale")])
    imported(lite, tmp_path, "gone.it,wine\na.it,wine\nb.it,parked\n")
    assert "do not count yet: 1 (gone.it)" in caplog.text and "active by their labels: 1 (a.it)" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "domain,label,at\ncaffè.it,pasta-bread,2026-03-01T00:00:00Z\n".encode(),
        "Etichette di marzo\r\n\r\nData;Dominio;Categoria\r\n2026/03/01;CAFFÈ.IT;Pasta and bread\r\n;;\r\n".encode(
            "cp1252"
        ),
        "URL\tLabel\tAt\nhttps://www.caffè.it/\tPASTA_BREAD\t2026-03-01 01:00+01:00\nb.it\t\t\n".encode("utf-16"),
        b"domain,label,at,outdated\nxn--caff-8oa.it,pasta-bread,2026-03-01,FALSO\nb.it,oil,,VERO\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "in.csv").write_bytes(content)
    found = read_label_file(tmp_path / "in.csv", choices(), by="import", at="now")
    assert {name: (one.answer.label, one.at) for name, one in found.items()} == {
        "xn--caff-8oa.it": ("pasta-bread", "2026-03-01T00:00:00Z")
    }


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b.it,vine", "unknown label 'vine'"),
        ("a.it,oil", "a.it is oil here, and wine above"),
        ("b,oil", "not a domain name"),
        ("b.it,oil,Z", "no NACE"),
        ("b.it,parked,C", "takes no sector"),
        ("b.it,oil,,01/02/2026", "is not a date"),
        ("b.it,oil,,," + "x" * 1001, "up to 1,000"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    (tmp_path / "in.csv").write_text(f"domain,label,sector,at,note\na.it,wine\n{row}\n")
    with pytest.raises(InputError, match=f"in.csv, line 3: .*{message}"):
        read_label_file(tmp_path / "in.csv", choices(), by="import", at="now")


def test_an_analysts_category_gets_a_free_key_and_moves_no_other(tmp_path):
    own = Choices(write(tmp_path, {"taxonomies/agrifood/taxonomy.toml": '[categories.truffles]\nname = "Truffles"'}))
    keys = {choice.id: choice.key for choice in own.labels.values()}
    assert keys == {choice.id: choice.key for choice in choices().labels.values()} | {"truffles": "e"}
    assert len({*keys.values(), *"sutlj12"}) == len(keys) + 7


def test_an_audits_answers_come_from_its_own_sheet_filled_in(reviewing, tmp_path):
    run_night(reviewing.store, [disputed(f"{name}.it") for name in "abcd"])
    number, db = audit(reviewing.store, lambda _: None), ("--db", reviewing.store.name)
    batch = reviewing.batch(audit=number)
    by_hand = reviewing.label_next(batch, "anna", "dairy")
    rows = list(csv.DictReader(invoke("audit", "items", number, *db).removeprefix("\ufeff").splitlines()))
    said = dict(zip((row["domain"] for row in rows), ("wine", "Wine", "cannot tell", ""), strict=True))
    assert next(iter(said)) == by_hand
    with (sheet := tmp_path / "audit.csv").open("w") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(
            [*(row | {"answer": said[row["domain"]]} for row in rows), {"domain": "x.it", "answer": "oil"}]
        )

    def answers():
        return [item.answer for item in reviewing.read(read_audit_items, number)]

    assert "Answered 2 names; 0 had that answer, and 1 have none" in invoke("audit", "import", number, sheet, *db)
    assert (answers(), reviewing.progress(batch)) == (["dairy", "wine", "cannot-tell", None], (1, 0, 3))
    assert [reviewing.said(name) for name in said] == [("dairy", "anna"), ("wine", "import"), None, None]
    invoke("audit", "import", number, sheet, "--replace", *db)
    assert answers()[0] == reviewing.record(by_hand).category == "wine"
