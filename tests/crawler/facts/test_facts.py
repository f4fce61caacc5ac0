import json

import pytest
from msgspec.structs import replace

from crawler.core.site import Facts
from crawler.facts.merge import merge_facts
from crawler.facts.places import default_places, region_named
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
        ("USt-IdNr.: DE 136 695 976", "DE136695976"),
        ("P. IVA 012.345.605.20", OWNER),
        ("Partita IVA: IT-0123-4560-520.", OWNER),
        ("P.I. 0 1 2 3 4 5 6 0 5 2 0", OWNER),
        ("VAT IT 01234&#8201;560&nbsp;520", OWNER),
        ("P.IVA: 0123456 052 0 - 0577 123456", OWNER),
        (f"P.IVA{OWNER}", OWNER),
        (f"P.IVA IT{OWNER} REA SI-123456", OWNER),
        (f"P.IVA {OWNER}REA 12", OWNER),
        (f"p.iva it{OWNER}", OWNER),
        (f"Rossi srl, IT{OWNER}", OWNER),
        (f"<p>P.IVA 123<p>P.IVA 0765 432 0580<p>P.IVA {OWNER[:5]} {OWNER[5:]}", OWNER),
        (f"Codice fiscale e partita I.V.A. {OWNER}", OWNER),
        ("MwSt-Nr. ATU 135 856 27", "ATU13585627"),
        ("IVA CHE-107.787.577 IVA", "CHE107787577IVA"),
        ("Tel. 0123 4560520", None),
        ("IBAN IT60 X054 2811 1010 0000 0123 456", None),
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
        ("Via Roma 1 - 53024 montalcino", ("53024", "SI", "Toscana")),
        ("Via Roma 1, Montalcino, 53024", ("53024", "SI", "Toscana")),
        ("Via Po 6 Roma RM 00197", ("00197", "RM", "Lazio")),
        ("Via Po 6, 34074, ITALY", ("34074", "GO", "Friuli-Venezia Giulia")),
        ("18038 - Sanremo", ("18038", "IM", "Liguria")),
        ("Via Cuba 1, 38410 Los Realejos - Tenerife", (None, None, None)),
        ("Via Roma 1, 50123 Florence", ("50123", "FI", "Toscana")),
        ("Via Roma 1, 20100 Milano", ("20100", "MI", "Lombardia")),
        ("Via Roma 1, 53037 S. Gimignano", ("53037", "SI", "Toscana")),
        ("Via Roma 1, 53024 Poderuccio (SI)", ("53024", "SI", "Toscana")),
        ("Via Roma 1, 53024 Poderuccio, Siena", ("53024", "SI", "Toscana")),
        ("Via Roma 1, 53024 Poderuccio - Italy", ("53024", "SI", "Toscana")),
        ("Via Roma 1, 07026 Olbia (OT)", ("07026", "OT", "Sardegna")),
        ("Via Roma 1, 07026 Olbia (SS)", ("07026", "OT", "Sardegna")),
        ("Via Roma 1, 07052 San Teodoro (OT)", ("07052", "OT", "Sardegna")),
        ("Via Roma 1, 08045 Lanusei", ("08045", "OG", "Sardegna")),
        ("Via Roma 1, 09013 Carbonia (SU)", ("09013", "CI", "Sardegna")),
        ("Via Roma 1, 09025 Sanluri (VS)", ("09025", "VS", "Sardegna")),
        ("Via Roma 1, 09050 Pula", ("09050", "CA", "Sardegna")),
        ("Via Roma 1, 08100 Nuoro", ("08100", "NU", "Sardegna")),
        ("Via Augusta 13, 08021 Barcelona", (None, None, None)),
        ("Via Augusta 2, 08173 Sant Cugat del Vallès", (None, None, None)),
        ("Gran Via 28, 28013 Madrid (España)", (None, None, None)),
        ("Via Augusta 13, 08021 Barcelona - Spedizioni in Italia", (None, None, None)),
        ("Via Flavia 2, 52100 Pula", (None, None, None)),
        ("Via del Mar 12, 92101 San Diego, CA", (None, None, None)),
        ("Via Onofri 1, 47890 San Marino (RSM)", (None, None, None)),
        ("Via Domitia 4, F-34000 Montpellier", (None, None, None)),
        ("Piazza Pio XII, 00120 Città del Vaticano", (None, None, None)),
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
        ("<script>var prestashop = {}</script>", Facts(cms="PrestaShop", shop=True)),
        ("<script>Shopify.shop = 'a.myshopify.com'</script>", Facts(cms="Shopify", shop=True)),
        ("<body class='cms-index-index page-layout'>", Facts(cms="Magento", shop=True)),
        ("<script src=/static/version1718/frontend/Acme/a/it_IT/a.js></script>", Facts(cms="Magento", shop=True)),
        ("<body class='site com_content view-article'>", Facts(cms="Joomla")),
        ("<meta name=generator content='Elementor 3.2'>", Facts("Elementor 3.2", "WordPress")),
        ("<link rel=stylesheet href=/modules/xelementor/a.css>", Facts()),
        ("<p>We build sites with PrestaShop, in /wp-content/ or with Shopify.shop", Facts()),
        (
            "<script src=/wp-content/plugins/woocommerce/assets/js/frontend/add-to-cart.js></script>",
            Facts(cms="WordPress", shop=True),
        ),
        ("<a href=/it/carrello/>0</a>", Facts(shop=True)),
        ("<button>Aggiungi al Carrello</button>", Facts(shop=True)),
        ("<a href=/cartoleria>x</a> <a href=http://other.it/cart>y</a>", Facts()),
    ],
)
def test_software(html, facts):
    assert page(html).facts == facts


@pytest.mark.parametrize(
    ("headers", "cms"),
    [
        ({"link": '<https://a.it/?rest_route=/>; rel="https://api.w.org/"'}, "WordPress"),
        ({"set-cookie": "PrestaShop-1a2b=def; path=/"}, "PrestaShop"),
        ({"x-powered-by": "Next.js"}, "Next.js"),
        ({"set-cookie": "from=/wp-content/", "content-security-policy": "script-src cdn.shopify.com"}, None),
    ],
)
def test_software_by_headers(headers, cms):
    assert page("<p>Ciao", headers=headers).facts.cms == cms


@pytest.mark.parametrize(
    ("address", "province"),
    [
        ({"postalCode": "53024", "addressLocality": "Montalcino"}, "SI"),
        ({"postalCode": 53024, "addressCountry": {"name": "Italia"}}, "SI"),
        ({"postalCode": "08021", "streetAddress": "Via Augusta 13", "addressLocality": "Barcelona"}, None),
        ({"postalCode": "92101", "addressRegion": "PA", "addressCountry": "US"}, None),
    ],
)
def test_a_declared_address(address, province):
    assert (
        page(f"<script type=application/ld+json>{json.dumps({'address': address})}</script>").facts.province == province
    )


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
        ("Sud Sardegna", "Sardegna"),
        ("Provincia del Medio Campidano", "Sardegna"),
        ("bavaria", "Bayern"),
        ("13", None),
        ("Atlantide", None),
        ("", None),
    ],
)
def test_region_named(name, region):
    assert region_named(name) == region


def test_the_table_of_places_is_whole():
    provinces, named = default_places().divisions, default_places().named
    assert (len(provinces), len({province.region for province in provinces})) == (110, 20)
    assert all(named(province.code) == province == named(province.name) for province in provinces)
