import json

import pytest
from msgspec.structs import replace

from crawler.core.site import Facts
from crawler.facts.merge import merge_facts
from crawler.facts.places import load_places, province_named, region_named
from support.pages import page, site

OWNER, AGENCY = "01234560520", "07654320584"


@pytest.mark.parametrize(
    ("html", "number"),
    [
        (f"P.IVA {OWNER}", OWNER),
        (f"Partita Iva: IT{OWNER}", OWNER),
        (f"C.F. e P.I. n. {OWNER}", OWNER),
        (f"P.IVA/C.F.&nbsp;{OWNER}", OWNER),
        (f"<dt>VAT number<dd>{OWNER}", OWNER),
        (f"P.IVA {OWNER[:3]} {OWNER[3:7]} {OWNER[7:]}", OWNER),
        (f"© Rossi, P.IVA {OWNER} - Sito realizzato da Pixel srl, P.IVA {AGENCY}", OWNER),
        (f"<p>Web design: Pixel srl, P.IVA {AGENCY}<p>Rossi srl, P.IVA {OWNER}", OWNER),
        (f"Made with ♥ by Pixel, P.IVA {AGENCY} © Rossi, P.IVA {OWNER}", OWNER),
        (f"Powered by WordPress | P.IVA {OWNER}", OWNER),
        (f"Privacy | Credits | P.IVA {OWNER}", OWNER),
        (f"<title>Pixel web agency</title>Pixel Web Agency, P.IVA {AGENCY}", AGENCY),
        (f"<p>Powered by Pixel<p>P.IVA {AGENCY}", None),
        (f"Realizzazione siti web Pixel (P.IVA {AGENCY})", None),
        (f"Sito a cura di Pixel, P.IVA {AGENCY}", None),
        (f"P.IVA {OWNER[:-1]}1", None),
        (f"P.IVA {OWNER}9", None),
        ("P.IVA 00000000000", None),
        (f"Tel. {OWNER}", None),
        ("USt-IdNr. DE136695976", "DE136695976"),
    ],
)
def test_vat_number(html, number):
    assert page(html).facts.vat_number == number


@pytest.mark.parametrize(
    ("html", "place"),
    [
        ("Via Roma 1, 53024 Montalcino (SI)", ("53024", "SI", "Toscana")),
        ("Loc. Pian 12<br>12060 Barolo", ("12060", "CN", "Piemonte")),
        ("<p>Piazza Duomo 3<p>20121 MILANO", ("20121", "MI", "Lombardia")),
        ("Weinstraße 4, I-39052 Kaltern", ("39052", "BZ", "Trentino-Alto Adige")),
        ("Via Po 2 - CAP 00198", ("00198", "RM", "Lazio")),
        ("Muro Lucano, 85054 (PZ)", ("85054", "PZ", "Basilicata")),
        ("Alba (CN) 12051", ("12051", "CN", "Piemonte")),
        ("09045 Quartu Sant'Elena CA", ("09045", "CA", "Sardegna")),
        ("Hauptstraße 5, 80331 München", (None, None, None)),
        ("12 rue du Bac, 75007 Paris", (None, None, None)),
        ("1 Main Street, Beverly Hills, CA 90210 USA", (None, None, None)),
        ("Via Roma 1, capitale sociale 10400 Euro", (None, None, None)),
        ("Via Roma 1, certificata ISO 14001 Ambiente", (None, None, None)),
        ("Web design Pixel, Via Po 1, 10124 Torino", (None, None, None)),
        ("".join(f"<li>Via Po 1, 1012{n} Torino" for n in range(9)), (None, None, None)),
    ],
)
def test_address(html, place):
    facts = page(html).facts
    assert (facts.postcode, facts.province, facts.region) == place


def test_structured_data():
    data = {"@type": "Winery", "vatID": f"IT{OWNER}", "address": {"postalCode": "53024", "addressCountry": "IT"}}
    facts = page(f"<script type=application/ld+json>{json.dumps(data)}</script>").facts
    assert facts == Facts(postcode="53024", province="SI", region="Toscana", vat_number=OWNER)


@pytest.mark.parametrize(
    ("html", "facts"),
    [
        (
            "<meta name=generator content='Slider 6'><meta name=Generator content='WordPress 6.4'>",
            Facts("WordPress 6.4", "WordPress"),
        ),
        ("<meta name=generator content='Notepad'>", Facts("Notepad")),
        ("<link rel=stylesheet href=/wp-content/a.css>", Facts(cms="WordPress")),
        ("<a href=http://other.it/wp-content/a.pdf>WordPress</a>", Facts()),
        ("<script src=//cdn.shopify.com/a.js></script>", Facts(cms="Shopify", shop=True)),
        ("<a href=/it/carrello/>0</a>", Facts(shop=True)),
        ("<button>Aggiungi al Carrello</button>", Facts(shop=True)),
        ("<a href=/cartoleria>x</a> <a href=http://other.it/cart>y</a>", Facts()),
    ],
)
def test_software(html, facts):
    assert page(html).facts == facts


def test_a_site_takes_what_most_of_its_pages_say():
    footer = f"<p>P.IVA {OWNER}, Via Roma 1, 53100 Siena"
    facts = site({"/": f"P.IVA {AGENCY}, 10124 Torino", "/a": footer, "/b": f"{footer}<a href=/cart>0</a>"}).facts
    assert facts == Facts(shop=True, postcode="53100", province="SI", region="Toscana", vat_number=OWNER)


def test_another_domain_gives_no_facts():
    assert merge_facts([replace(page(f"P.IVA {AGENCY}"), outside=True)]) == Facts()


@pytest.mark.parametrize(
    ("name", "region"),
    [
        *[(name, "Toscana") for name in (" TOSCANA ", "Tuscany", "Regione Toscana", "si", "IT-SI", "53100")],
        ("Emilia Romagna", "Emilia-Romagna"),
        ("Provincia di Forli'-Cesena", "Emilia-Romagna"),
        ("Provincia dell'Aquila", "Abruzzo"),
        ("Valle d’Aosta/Vallée d’Aoste", "Valle d'Aosta"),
        ("Provincia Autonoma di Bolzano/Bozen", "Trentino-Alto Adige"),
        ("Bayern", None),
        ("", None),
    ],
)
def test_region_named(name, region):
    assert region_named(name) == region


def test_the_table_of_places_is_whole():
    provinces = set(load_places().provinces.values())
    assert (len(provinces), len({province.region for province in provinces})) == (107, 20)
    assert all(province_named(province.code) == province == province_named(province.name) for province in provinces)
