import pytest
from hypothesis import given
from hypothesis import strategies as st

from structure.analysis import analyse
from structure.fields.authors import bare_names, signed_name
from structure.fields.dates import find_dates
from support.layouts.bylines import BYLINES
from support.layouts.scoring import ORIGIN
from support.pages import site


@pytest.mark.parametrize(
    "text",
    [
        *("3 maggio 2021", "03/05/2021", "2021-05-03T10:00:00+02:00", "May 3rd, 2021", "3. Mai 2021", "3 mag 21"),
        *("lunedì 3 Mag. 2021, ore 10", "3 de mayo de 2021", "03.05.2021", "03/05/21"),
    ],
)
def test_dates(text):
    assert [date.iso for date in find_dates(text)] == ["2021-05-03"]


@pytest.mark.parametrize("text", ["31/02/2021", "maggio 2021", "tel. 0577 12 2021", "versione 1.2.3", "3 rossi 2021"])
def test_what_is_no_date(text):
    assert find_dates(text) == []


@given(st.text("0123456789 ./-,|:abdimgy", max_size=40) | st.text(max_size=40))
def test_names_are_parts_of_their_text(text):
    for name in (signed_name(text, is_marked=True), *bare_names(text)):
        assert all(word in text for word in name.split())


def fields_of(body, head="", frame=""):
    pages = {"/": f"<title>Sito</title>{frame}<h1>Sito</h1>"}
    for number, name in enumerate(["Uno", "Due", "Tre"], 1):
        article = f"{'' if 'TITLE' in body else '<h1>TITLE</h1>'}{body}{'' if 'BODY' in body else 'BODY'}"
        article = article.replace("TITLE", name).replace("DAY", str(number)).replace("BODY", f"<p>{name * 60}</p>" * 9)
        pages[f"/{name}"] = f"<title>{name} | Sito</title>{head}{frame}<main><article>{article}</article></main>"
    return analyse(site(pages))["fields"][f"{ORIGIN}/Uno"]


@pytest.mark.parametrize(
    "body",
    [
        "<p>Scritto da Anna Verdi il DAY maggio 2021</p>",
        "<p>Anna Verdi · DAY maggio 2021 · 4 min</p>",
        "<p>Aggiornato il 9/9/2024 - Pubblicato il DAY/5/2021</p><dl><dt>Autore:</dt><dd>Anna Verdi</dd></dl>",
        '<div><p>DAY</p><p>Mag</p><p>2021</p></div><a href="/author/av/">Anna Verdi</a>',
        '<time datetime="2021-05-0DAY">ieri</time><span class="author">Anna Verdi</span>',
    ],
)
def test_bylines(body):
    assert fields_of(body) == {"title": "Uno", "author": "Anna Verdi", "date": "2021-05-01"}


@pytest.mark.parametrize("theme", BYLINES)
def test_themes(theme):
    assert fields_of(BYLINES[theme]) == {"title": "Uno", "author": "Anna Verdi", "date": "2021-05-01"}


def test_what_a_page_declares_comes_first():
    data = '{"@type": "Article", "author": "Luca Neri", "datePublished": "2020-01-02"}'
    head = f'<script type="application/ld+json">{data}</script>'
    fields = fields_of("<p>di Anna Verdi, DAY maggio 2021</p>", head)
    assert (fields["author"], fields["date"]) == ("Luca Neri", "2020-01-02")


def test_todays_date_and_a_comment_are_not_the_pages():
    comment = '<div class="comments"><b class="author">Ugo Bassi</b> <time>DAY maggio 2022</time></div>'
    assert fields_of(comment, frame="<p>Oggi è il 5 marzo 2025</p>") == {"title": "Uno", "author": None, "date": None}
