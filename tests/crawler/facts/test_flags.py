"""Flags, on model-written pages."""

import pytest

from crawler.core.errors import InputError
from crawler.core.web import Response
from crawler.parsing.page import PageReader
from registry.core.packing import pack, unpack
from registry.engine.analysis import describe
from support.crawling import TEXT, html
from support.pages import page, site

CASINO = "I migliori casinò online: slot, roulette e scommesse con bonus di benvenuto senza deposito e giri gratis."
LOGIN = "<form action=https://x.example/p.php><input name=user><input type=password name=p><button>Accedi</form>"


@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("gambling", CASINO),
        ("gambling", "Situs slot gacor hari ini: judi online dan togel, mudah menang maxwin dengan deposit pulsa."),
        ("gambling", "Beste Online Casinos ohne Lizenz: Spielautomaten und Roulette, Freispiele ohne Einzahlung."),
        ("adult", "Video porno gratis e film hard in HD: milf, sesso amatoriale, xxx. Solo per adulti."),
        ("pharma", "Comprare Viagra e Cialis generico senza ricetta, al miglior prezzo e con spedizione discreta."),
        ("pharma", "Buy Kamagra and tadalafil without prescription. Cheap pills, discreet shipping."),
    ],
)
def test_a_page_that_offers_it_is_flagged(flag, text):
    (found,) = page(f"<title>Home</title><p>{text}").flags
    assert found.flag == flag
    assert all(phrase.replace("ò", "o") in text.lower().replace("ò", "o") for phrase in found.found)


@pytest.mark.parametrize(
    "text",
    [
        "Ludopatia, i dati dell'inchiesta: slot e scommesse rovinano le famiglie. I casinò online attirano col bonus "
        "di benvenuto e i giri gratis, spiega lo psicologo del SerD.",
        "Farmacia autorizzata dal Ministero della Salute: acquisto di farmaci senza ricetta, SOP e OTC. Viagra e "
        "Cialis hanno obbligo di ricetta. Anche il generico al miglior prezzo.",
        "Bar tabacchi con sala slot, scommesse e bingo. Aperto tutti i giorni dalle sei.",
        "Ricambi per Ford Escort e Fiesta, accessori sexy per la tua auto.",
        "Villa Casino del Principe: sale per matrimoni e serate di poker tra amici.",
        f"{TEXT * 5} Pubblicità: {CASINO}",
    ],
)
def test_writing_about_it_or_being_licensed_is_not(text):
    assert not page(f"<title>Home</title><p>{text}").flags


def test_one_inner_page_does_not_flag_a_site_but_two_do():
    assert describe(site({"/": html(), "/a": CASINO})).flags == ()
    assert describe(site({"/": html(), "/a": CASINO, "/b": CASINO})).flags == ("gambling",)


def test_a_login_form_is_a_fact_and_only_a_bare_one_is_a_flag():
    bare, member = describe(site({"/": LOGIN})), describe(site({"/": html(body=f"<p>{TEXT}{LOGIN}"), "/a": LOGIN}))
    assert (bare.login_form, bare.flags) == (True, ("login",))
    assert bare.flag_evidence["login"]["found"] == ["a password is sent to https://x.example/p.php"]
    assert (member.login_form, member.flags) == (True, ())
    assert describe(site({"/": html()})).login_form is False


def test_flags_and_their_evidence_are_stored():
    record = describe(site({"/": CASINO}))
    packed = pack(record)
    stored = unpack(packed.row, packed.details)
    assert (stored.flags, stored.flag_evidence) == (("gambling",), record.flag_evidence)


def test_an_analysts_list_adds_to_the_shipped_one(tmp_path):
    (tmp_path / "flags").mkdir()
    (tmp_path / "flags/gambling.txt").write_text("[Topic]\nlolo; mimi\n[offer]\nnunu ora, papa subito\n")
    response = Response("http://a.it/", 200, (), b"<p>Lolo e mimi: nunu ora, papa subito!")
    assert [one.flag for one in PageReader(tmp_path).read(response).flags] == ["gambling"]
    (tmp_path / "flags/adult.txt").write_text("[topics]\n")
    with pytest.raises(InputError, match=r"adult\.txt, line 1"):
        PageReader(tmp_path)
