import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.countries import Countries
from crawler.core.errors import InputError
from crawler.core.web import Response
from crawler.facts.places import Places
from crawler.parsing.page import PageReader
from crawler.visit.pagewords import PageKind, PageWords
from support.pages import page

AUSTRIA = (
    "AT\t8010\tGraz\tSteiermark\t06\tGraz Stadt\t601\tGraz\t60101\t47.07\t15.45\t4\n"
    "AT\t3100\tSt. Pölten\tNiederösterreich\t03\tSankt Pölten Stadt\t302\t\t\t48.2\t15.63\t4\n"
)


@pytest.mark.parametrize(
    ("ending", "html", "place"),
    [
        ("de", "Hauptstraße 5, 80331 München", ("80331", None, "Bayern")),
        ("de", "Zeil 1<br>D-60313 Frankfurt/Main", ("60313", None, "Hessen")),
        ("de", "Markt 1, 15230 Frankfurt (Oder)", ("15230", None, "Brandenburg")),
        ("de", "Via Toledo 1, 80132 Napoli", (None, None, None)),
        ("de", "Über 10000 Kunden", (None, None, None)),
        ("fr", "12 rue du Bac, 75007 Paris", ("75007", "75", "Île-de-France")),
        ("fr", "BP 4, 42000 ST ETIENNE CEDEX 1", ("42000", "42", "Auvergne-Rhône-Alpes")),
        ("fr", "Cours Napoléon, 20000 Ajaccio", ("20000", "2A", "Corse")),
        ("es", "Via Augusta 13, 08021 Barcelona", ("08021", "B", "Cataluña")),
        ("es", "Gran Vía 1, C.P. 48001 Bilbao (Bizkaia)", ("48001", "BI", "País Vasco")),
        ("es", "Via Roma 1, 08100 Nuoro", (None, None, None)),
        ("nl", "Damrak 1, 1012LG Amsterdam", ("1012 LG", None, "Noord-Holland")),
        ("nl", "Spui 70, 2511 BT Den Haag", ("2511 BT", None, "Zuid-Holland")),
        ("nl", "Sinds 1012 Amsterdam", (None, None, None)),
        ("be", "Veldstraat 5, 9000 Gent", ("9000", "VOV", "Vlaanderen")),
        ("be", "Naamsestraat 5, B-1050 Elsene", ("1050", "BRU", "Bruxelles-Capitale")),
        ("be", "Mechelsesteenweg 5, 2018 Antwerpen", ("2018", "VAN", "Vlaanderen")),
        ("be", "© 2018 Antwerpen Fietst", (None, None, None)),
        ("be", "Sinds 2019 Antwerpen, België", (None, None, None)),
        ("com", "Via Roma 1, 53100 Siena", ("53100", "SI", "Toscana")),
    ],
)
def test_an_address_is_read_by_the_pack_of_the_ending(ending, html, place):
    facts = page(html, f"http://example.{ending}/").facts
    assert (facts.postcode, facts.province, facts.region) == place


@pytest.mark.parametrize(
    ("ending", "html", "number"),
    [
        ("de", "Umsatzsteuer-Identifikationsnummer gemäß § 27a UStG: DE 136 695 976", "DE136695976"),
        ("de", "USt-ID 136695976", "DE136695976"),
        ("de", "Technische Umsetzung: Pixel GmbH, USt-ID DE136695976", None),
        ("de", "IBAN DE89 3704 0044 0532 0130 00", None),
        ("de", "P.IVA IT01234560520", "01234560520"),
        ("fr", "N° TVA intracommunautaire : FR 40 303 265 045", "FR40303265045"),
        ("fr", "Site hébergé par Pixel, TVA FR40303265045", None),
        ("es", "CIF: B-58.378.431", "ESB58378431"),
        ("es", "N.I.F. 54362315-K", "ES54362315K"),
        ("es", "VAT ES B58378431", "ESB58378431"),
        ("nl", "Btw-id: NL 0044.95.445.B01", "NL004495445B01"),
        ("nl", "KvK 12345678 | BTW NL004495445B01", "NL004495445B01"),
        ("be", "BTW BE 0403.019.261", "BE0403019261"),
        ("be", "Ondernemingsnummer: 0403 019 261", "BE0403019261"),
        ("be", "Bakkerij Peeters - BE0403.019.261", "BE0403019261"),
        ("be", "Tel. 0403 019 261", None),
    ],
)
def test_vat_forms(ending, html, number):
    assert page(html, f"http://example.{ending}/").facts.vat_number == number


@given(st.lists(st.sampled_from(["", "", " ", ".", "-", "&nbsp;", "/", " - "]), min_size=10, max_size=10))
def test_any_grouping_gives_the_same_vat_number(gaps):
    number = "01234560520"
    written = "".join(digit + gap for digit, gap in zip(number, [*gaps, ""], strict=True))
    assert page(f"Partita IVA {written}, Siena").facts.vat_number == number


@pytest.mark.parametrize("code", Countries().by_code)
def test_a_shipped_pack_names_the_regions_of_its_table(code):
    country = Countries()[code]
    assert {division.region for division in Places(country).divisions} == set(country.pack.regions)


def test_languages():
    countries = Countries()
    assert countries.of_name("a.it").accept_language == "it,en;q=0.8,*;q=0.5"
    assert countries.of_name("a.be").accept_language == "nl,fr;q=0.8,de;q=0.7,en;q=0.6,*;q=0.5"
    german = PageWords(country=countries["DE"])
    assert [german.kind_of_text(text) for text in ("Deutsch", "Italiano")] == [
        PageKind.FIRST_LANGUAGE,
        PageKind.LANGUAGE,
    ]
    chooser = "<script>if (a) location='/de/'; else if (b) location='/it/'; else location='/en/'</script>"
    assert page(chooser, "http://example.de/").forward == "http://example.de/de/"


def read_with(tmp_path, files, html, url="http://example.at/"):
    (tmp_path / "countries").mkdir()
    for name, content in files.items():
        (tmp_path / "countries" / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return PageReader(tmp_path).read(Response(url, 200, (), html.encode())).facts


@pytest.mark.parametrize(
    "files",
    [
        {"AT.txt": AUSTRIA, "readme.txt": "Readme for GeoNames", "AT.zip": b"PK"},
        {"at.txt.gz": gzip.compress(AUSTRIA.encode())},
        {"at.tsv": f"country\tcode\tplace\tregion\r\n{AUSTRIA}\r\n".encode("utf-16")},
        {"at.csv": AUSTRIA.replace("\t", ";").encode("cp1252")},
    ],
)
def test_a_geonames_file_is_enough_for_another_country(tmp_path, files):
    facts = read_with(tmp_path, files, "Rathausplatz 1, 3100 Sankt Pölten. UID: U13585627")
    assert (facts.postcode, facts.province, facts.region) == ("3100", "302", "Niederösterreich")
    assert facts.vat_number == "ATU13585627"


def test_postcodes_that_lost_their_zeros(tmp_path):
    files = {"de.csv": "DE;1067;Dresden;Sachsen;SN;;0\nDE;20095;Hamburg;Hamburg;HH;;0"}
    facts = read_with(tmp_path, files, "01067 Dresden", "http://example.de/")
    assert (facts.postcode, facts.province, facts.region) == ("01067", None, "Sachsen")


def test_an_own_pack_adds_to_a_shipped_one(tmp_path):
    files = {"de.toml": 'endings = ["bayern"]\nwords.cart = ["einkaufswagerl"]'}
    facts = read_with(tmp_path, files, "80331 München <a href=/einkaufswagerl>0</a>", "http://example.bayern/")
    assert (facts.region, facts.shop) == ("Bayern", True)


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({"at.toml": "languages = ['de\\r\\nX: y']"}, r"at\.toml.*languages"),
        ({"at.toml": "language = ['de']"}, r"at\.toml.*language"),
        ({"austria.toml": ""}, "two letters"),
        ({"AT.zip": b"PK"}, "unpack it"),
        ({"CH.txt": AUSTRIA}, "line 1: expected CH"),
        ({"AT.txt": ""}, "no line has AT"),
        ({"AT.txt": f"{AUSTRIA}1010 Wien"}, "line 3"),
    ],
)
def test_a_faulty_pack_is_refused_with_its_cause(tmp_path, files, error):
    with pytest.raises(InputError, match=error):
        read_with(tmp_path, files, "")
