"""Programs rely on all that these tests hold. Add to them, and never loosen one."""

from functools import partial

import pytest

from crawler.core.settings import CrawlSettings
from registry import public
from registry.core.record import FIELDS
from registry.public import CensusError, Classifier, InputError, read_record, read_records
from support.commands import export
from support.crawling import TITLE, html
from support.nights import FOR_SALE, night, small_site, write_list
from support.web import LocalWeb

WINE = "La nostra cantina produce vino rosso e bianco dalle uve dei nostri vigneti.\nDopo la vendemmia matura in botte."
LAW = "Our law firm advises companies on contracts, litigation and employment law, with lawyers in Milan and in Rome."


@pytest.fixture(scope="module")
def classifier():
    return Classifier()


def test_the_names():
    assert {"CensusError", "Classifier", "InputError", "read_record", "read_records"} <= set(public.__all__)
    assert issubclass(InputError, CensusError)


def test_records_are_those_of_an_export(tmp_path):
    db = tmp_path / "census.db"
    with LocalWeb() as web:
        web.add("vendo.it", FOR_SALE)
        web.add("cantina.it", small_site())
        night(db, web, write_list(tmp_path, web.domains))
    exported = export(db)
    assert list(read_records(db)) == [exported["cantina.it"], exported["vendo.it"]]
    assert read_record(str(db), "https://WWW.Cantina.it/vini") == exported["cantina.it"]
    assert read_record(db, "altro.it") is None
    with pytest.raises(InputError, match="public suffix"):
        read_record(db, "mi.it")


def test_a_missing_store_is_named_and_not_made(tmp_path):
    with pytest.raises(InputError, match="no such store"):
        list(read_records(tmp_path / "census.db"))
    assert not list(tmp_path.iterdir())


def test_text_gets_a_records_answers(classifier):
    answer = classifier.classify(WINE, title="Poggio <Alto>", domain="poggio.it")
    fields = "category secondary sector confidence caveat agrifood_score verdicts agreement taxonomies version"
    assert set(fields.split()) <= answer.keys()
    assert (answer["category"], answer["agreement"], answer["caveat"]) == ("wine", True, None)
    assert "vendemmia" in {item["word"] for item in answer["verdicts"]["dictionary"]["evidence"]}
    assert (classifier.classify(LAW)["category"], classifier.classify(LAW)["sector"]) == ("non-agrifood", "M")


def test_text_is_never_markup_and_too_little_of_it_is_said(classifier):
    assert classifier.classify(f"<!-- <script>{WINE}\ud800")["category"] == "wine"
    assert classifier.classify("")["caveat"] == "little-text"


def test_own_dictionaries_count(tmp_path):
    own = tmp_path / "taxonomies/agrifood"
    own.mkdir(parents=True)
    (own / "taxonomy.toml").write_text('[categories.law]\nname = "Law"\n')
    (own / "law.txt").write_text("[en positive]\n+law firm, +lawyer, +litigation, +employment law, contract\n")
    assert Classifier(dictionaries=str(tmp_path)).classify(LAW)["category"] == "law"
    with pytest.raises(InputError):
        Classifier(model=tmp_path / "missing.npz")


def test_html_given_to_classify_is_read_as_html(classifier):
    page = f"<html><head><style>{'.vino .cantina {color: red} ' * 200}</style></head><body><p>{LAW}</p></body></html>"
    assert classifier.classify(page) == classifier.classify(LAW)
    assert classifier.classify(f"<div class='a'><p>{WINE}</p></div>")["category"] == "wine"
    with pytest.raises(InputError, match=r"no working site \(for-sale\)"):
        classifier.classify(FOR_SALE["/"], domain="vendo.it")


async def test_held_html_gives_a_whole_record(classifier):
    def record(page, url="https://www.cantina.it/", **more):
        return public.record_from_html(page, url, classifier=classifier, **more)

    wine = record(html(links=["/vini"]))
    assert (wine["domain"], wine["status"], wine["category"], wine["title"]) == ("cantina.it", "active", "wine", TITLE)
    assert list(wine) == list(FIELDS)
    assert record(html().replace("utf-8", "windows-1252").encode("cp1252"), "cantina.it")["title"] == TITLE
    assert (record(FOR_SALE["/"])["status"], record(FOR_SALE["/"])["category"]) == ("parked", None)
    assert record("<h1>Bad gateway</h1>", status=502)["status"] == "unseen"
    assert record('<meta http-equiv="refresh" content="0; url=/it/">')["status"] == "unseen"


def test_a_name_is_visited():
    with LocalWeb() as web, pytest.MonkeyPatch.context() as patch:
        web.add("cantina.it", small_site())
        local = web.settings()
        ports = {"http_port": local.http_port, "https_port": local.https_port}
        patch.setattr(public, "CrawlSettings", partial(CrawlSettings, **ports))
        record = public.visit("www.Cantina.it", nameserver=local.nameserver, networks=["127.0.0.0/8"], delay=0)
        assert (record["domain"], record["status"], record["category"]) == ("cantina.it", "active", "wine")
        assert web.requests[0].path == "/robots.txt"
