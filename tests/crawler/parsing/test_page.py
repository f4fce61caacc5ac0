import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.site import Page
from support.pages import page


def test_head():
    read = page(
        """<title> Cantina
        Però &amp; figli </title><base href=/it/><meta NAME=Description content=' Vini  rossi '>
        <meta property=og:title content=Cantina><meta name=viewport content=x><link rel=canonical href=vini>
        <link rel=alternate hreflang=EN href=/en/><link rel=Next href=2><a href=a>a</a>""",
        "http://example.it/deep/page",
    )
    assert read.title == "Cantina Però & figli"
    assert read.meta == {"description": "Vini rossi", "og:title": "Cantina", "link:next": "http://example.it/it/2"}
    assert (read.canonical, read.alternates) == ("http://example.it/it/vini", {"en": "http://example.it/en/"})
    assert [(link.url[17:], link.rel) for link in read.links] == [("/it/a", ""), ("/it/2", "next")]


def test_an_icons_title_is_not_the_pages():
    assert page("<svg><title>Icon</title></svg>").title == ""


def test_json_ld():
    graph = [
        {"@type": "Person", "@id": "#anna", "name": "Anna"},
        {"@type": "Article", "headline": "Vendemmia", "author": [{"@id": "#anna"}], "datePublished": "2020-09-01"},
        {"@type": "BreadcrumbList", "itemListElement": [{"position": 2, "item": "/b"}, {"position": 1, "item": "/"}]},
    ]
    assert page(f"<script type='application/ld+json'>{json.dumps({'@graph': graph})}</script>").meta == {
        "ld:headline": "Vendemmia",
        "ld:author": "Anna",
        "ld:datepublished": "2020-09-01",
        "ld:breadcrumb": "http://example.it/ http://example.it/b",
    }


def test_microdata_and_time():
    html = """<h1 itemprop='name headline'>Vendemmia</h1><p itemprop=author>di <b itemprop=name>Anna</b></p>
        <time>ieri</time><time itemprop=datePublished datetime=2020-09-01>1 settembre</time>"""
    assert page(html).meta == {
        "ld:headline": "Vendemmia",
        "ld:author": "Anna",
        "ld:datepublished": "2020-09-01",
        "time:datetime": "2020-09-01",
    }


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("it", "Da tre generazioni coltiviamo le nostre vigne in collina e produciamo vini rossi e bianchi."),
        ("de", "Seit drei Generationen pflegen wir unsere Weinberge und keltern rote und weiße Weine."),
        ("fr", "Depuis trois générations, nous cultivons nos vignes \x01 et produisons des vins rouges."),
        ("es", "Desde hace tres generaciones cultivamos nuestras viñas y elaboramos vinos tintos y blancos."),
        ("sl", "Že tri generacije obdelujemo svoje vinograde in pridelujemo rdeča in bela vina."),
        ("he", "כבר שלושה דורות אנחנו מגדלים את הכרמים שלנו ומייצרים יינות אדומים ולבנים."),
        ("zh", "我們三代人在山坡上種植葡萄，釀造紅葡萄酒和白葡萄酒，歡迎您來參觀我們的酒莊。"),
    ],
)
def test_the_text_outranks_the_declared_language(language, text):
    assert page(f"<html lang=en-US><p>{text}").language == language


def test_the_declared_language_serves_where_the_text_is_too_short():
    assert page("<html lang=it_IT><p>Rossi").language == "it"
    assert page("<p>Rossi", headers={"content-language": "de"}).language == "de"
    assert page("<html lang=zxx><p>Rossi").language is None


def test_the_digest_follows_what_a_visitor_reads():
    digest = page("<title>A</title><p>Vini<script>var nonce=1</script>").digest
    assert digest == page("<title>A</title><p class=x>Vini<script>var nonce=2</script>").digest
    assert digest not in (page("<title>B</title><p>Vini").digest, page("<title>A</title><p>Olio").digest)


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "/a", "53100", "BreadcrumbList", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                ["@graph", "@id", "@type", "author", "name", "address", "itemListElement", "item", "vatID"]
            ),
            inner,
        )
    ),
)


@given(JSON)
def test_any_json_ld_gives_only_text(data):
    meta = page(f"<script type=application/ld+json>{json.dumps(data)}</script>").meta
    assert all(isinstance(value, str) and value for value in meta.values())


TAGS = [
    "a href",
    "base href",
    "meta http-equiv=refresh content",
    "frame src",
    "iframe src",
    "b onclick",
    "time datetime",
]
VALUES = [
    "",
    "/",
    "//",
    "http://[",
    "http://a@b",
    "0;url=//x",
    "&#0;",
    "&#xD800;",
    "\x85",
    "location='?'",
    "53100 Siena",
]
MARKUP = st.one_of(
    st.builds('<{}="{}">'.format, st.sampled_from(TAGS), st.sampled_from(VALUES)),
    st.sampled_from(["<frameset>", "<title>", "<script>", "<svg>", "<noscript>", "<template>", "<p itemprop=author>"]),
    st.sampled_from(VALUES),
    st.text(max_size=20),
)


@given(
    st.lists(MARKUP, max_size=12), st.sampled_from([200, 403, 503]), st.sampled_from(["http://a.it", "http://[::1]/?a"])
)
def test_any_page_is_read_the_same_twice_and_can_be_stored(pieces, status, url):
    html = "".join(pieces)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(page(html, url, status)), type=Page) == page(html, url, status)
