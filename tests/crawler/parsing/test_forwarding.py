import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.parsing.forwarding import parse_refresh
from crawler.parsing.scripts import Runs, script_targets
from support.pages import page

HOME = "http://example.it/"
FULL = "<p>" + "Coltiviamo vigne e olivi sulle colline di famiglia. " * 20
SHORT = "<p>Coltiviamo vigne e olivi sulle colline di famiglia da tre generazioni. <a href=vini.html>Vini</a>"


@pytest.mark.parametrize(
    "content",
    ["0;url=it/", "0; URL = it/", "3,it/", "0 url=it/", "0;url='it/'", " 1.5 ; Url='it/' junk", "0;url='it/", ".5;it/"],
)
def test_refresh(content):
    assert page(f'<META content="{content}" HTTP-EQUIV=Refresh>').forward == f"{HOME}it/"


@pytest.mark.parametrize(
    "content", ["300", "0;url=/", "0;url=#top", "600;url=/out", "url=/it/", "0;url=javascript:x()"]
)
def test_refresh_that_leads_nowhere(content):
    assert page(f'<meta http-equiv=refresh content="{content}">').forward is None


def test_refresh_header_comes_before_the_tag():
    read = page('<meta http-equiv=refresh content="0;url=/tag">', headers={"refresh": "0; url=/header"})
    assert read.forward == f"{HOME}header"


def test_refresh_is_resolved_against_base():
    assert page('<base href="/sito/"><meta http-equiv=refresh content="0;url=a.html">').forward == f"{HOME}sito/a.html"


@pytest.mark.parametrize("before", ["", "<img src=pixel.gif>"])
def test_refresh_in_noscript_is_not_obeyed(before):
    html = f'<head><noscript>{before}<meta http-equiv=refresh content="0;url=/nojs"></noscript></head>{SHORT}'
    assert page(html).forward is None


def test_a_full_page_is_left_only_by_an_immediate_refresh():
    assert page(f'<meta http-equiv=refresh content="10;url=/next">{FULL}').forward is None
    assert page(f'<meta http-equiv=refresh content="0;url=/next">{FULL}').forward == f"{HOME}next"


LEAVING = [
    'window.location.href = "/it/";',
    "location='/it/'",
    "top.location.replace( '/it/' )",
    "document.location.assign(`/it/`)",
    '<!--\nself.location =\n "\\/it\\/"\n//-->',
    'var target = "/it/"; window.location = target;',
    'location.href = location.protocol + "//" + window.location.host + "/it/"',
    "setTimeout(\"location.href='/it/'\", 300)",
    "setTimeout(function () { location.href = '/it/'; }, 300)",
    "setTimeout(() => location.replace('/it/'), 300)",
    "function go()\n{\n location = '/it/'\n}\nsetTimeout(go, 300)",
    "function go() { location = '/it/' }\nsetTimeout('go()', 300)",
    "function go() { location = '/it/' }\nwindow.onload = go;",
    "const go = () => { location = '/it/' }; go()",
    "window.onload = function () { location = '/it/' }",
    "document.addEventListener('DOMContentLoaded', () => { location = '/it/' })",
    "(function () { location = '/it/' })()",
    "try { location.replace('/it/') } catch (e) { location = '/old/' }",
    "var year = 1; // it's old\nlocation = '/it/'",
    "location = '/en/'; location = '/it/'",
    "window['location']['href'] = '/it/'",
    "location.href = `${location.origin}/it/`",
    "window.navigate('/it/')",
]
STAYING = [
    "// location = '/it/'",
    "/* location = '/it/' */",
    "var help = \"location = '/it/'\"",
    "function go() { location = '/it/' }",
    "document.onclick = function () { location = '/it/' }",
    "document.addEventListener('click', () => location.assign('/it/'))",
    "function go() { location = '/it/' }\ndocument.addEventListener('click', go)",
    "window.onload = function () { document.onclick = function () { location = '/it/' } }",
    "if (screen.width < 100) location = '/m/'",
    "if (screen.width < 100)\n location = '/m/'",
    "if (screen.width < 100) { location = '/m/' }",
    "if (top != self) top.location = self.location",
    "if (location.href == '/it/') {}",
    "var shop = {}; shop.location = 'Roma'",
    "location.hash = 'vini'",
    "var menu = { go() { location = '/it/' } }",
    "class Menu { async go(event) { location = '/it/' } }",
    "setTimeout(function () { location = '/logout' }, 1800000)",
]


@pytest.mark.parametrize("code", LEAVING)
def test_script_that_leaves(code):
    assert page(f"<script>{code}</script>{SHORT}").forward == f"{HOME}it/"


@pytest.mark.parametrize("code", STAYING)
def test_script_that_stays(code):
    assert page(f"<script>{code}</script>{SHORT}").forward is None


def test_scripts_that_a_browser_does_not_run():
    assert page("<script type=text/plain>location='/it/'</script>").forward is None


def test_onload_leaves():
    assert page("<script>function go(){location='/it/'}</script><body onload='go()'>").forward == f"{HOME}it/"


def test_a_full_page_is_kept_whatever_its_script_does():
    assert page(f"<script>location='/it/'</script>{FULL}").forward is None


def test_an_empty_page_that_chooses_by_language_takes_its_default():
    read = page("<script>if (navigator.language == 'de') { location = '/de/' } else { location = '/it/' }</script>")
    assert (read.forward, read.not_a_site) == (f"{HOME}it/", None)


def test_frameset():
    read = page("<frameset><frame src=menu.html><frameset><frame src=about:blank><frame src=main.html>")
    assert (read.frames, read.not_a_site) == ((f"{HOME}menu.html", f"{HOME}main.html"), None)


@pytest.mark.parametrize(
    ("html", "frames"),
    [
        (
            "<title>example.it</title><iframe src='http://other.it/' style='height:100%'></iframe>",
            ("http://other.it/",),
        ),
        ("<iframe src='https://www.youtube.com/embed/1'></iframe>", ()),
        ("<iframe src='/count' width=0 height=0></iframe>", ()),
        (f"{SHORT}<iframe src='http://weather.it/'></iframe>", ()),
        (f"{FULL}<iframe src='/form' height='100%'></iframe>", ()),
    ],
)
def test_only_an_iframe_that_is_the_page_counts(html, frames):
    assert page(html).frames == frames


@pytest.mark.parametrize(
    "html",
    [
        "<button onClick=\"location.href='vini.html'\">Vini</button>",
        '<div onclick=\'window.open("vini.html", "_self")\'>Vini</div>',
        "<a href=\"JavaScript:apri('vini.html', 400)\">Vini</a>",
        "<a href=# onclick=\"MM_goToURL('parent','vini.html');return false\">Vini</a>",
        "<select onchange='location=this.value'><option value=1>Scegli<option value=vini.html>Vini</select>",
        "<noscript><a href='vini.html'>Vini</a></noscript>",
        f"{FULL}<iframe src='vini.html'></iframe>",
        "<div data-href='/vini.html'>Vini</div>",
        "<script>function entra() { window.location = 'vini.html' }</script>",
        "<script>document.write('<a href=\"vini.html\">Vini</a>')</script>",
    ],
)
def test_links_hidden_in_script(html):
    assert [link.url for link in page(html).links if link.url != HOME] == [f"{HOME}vini.html"]


def test_half_a_url_is_no_link():
    assert page("<b onclick=\"location='/item/' + id\">x</b><b onclick=\"show('menu')\">y</b>").links == ()


@given(st.integers(0, 10**6), st.sampled_from([";", ",", " ", " ; "]), st.from_regex(r"/[!-~]{0,20}", fullmatch=True))
def test_refresh_round_trip(seconds, separator, reference):
    assert parse_refresh(f"{seconds}{separator}url={reference}") == (seconds, reference)


@given(st.text(st.sampled_from("0123.;, '\"urlURL=\n/٣²"), max_size=30))
def test_any_refresh_is_parsed_or_refused(content):
    parsed = parse_refresh(content)
    assert parsed is None or (parsed[0] >= 0 and parsed[1] in content)


PIECES = [
    *"{}();=+,.\n\"'`\\/*? ",
    "location",
    ".href",
    "function",
    "go",
    "if",
    "=>",
    "setTimeout(",
    '"0"',
    '"9"',
    '"²"',
]


@given(st.lists(st.sampled_from([*PIECES, "location.host", "\\u", "d800", "location='a'"]), max_size=40).map("".join))
def test_any_script_gives_a_page_that_forwards_to_the_web_or_nowhere(code):
    forward = page(f"<script>{code}</script>").forward
    assert forward is None or forward.startswith(("http://", "https://"))


@given(st.text(st.characters(max_codepoint=0xD7FF, min_codepoint=32, exclude_characters="$"), min_size=1), st.text())
def test_no_string_is_taken_for_code(target, other):
    code = f"var other = {json.dumps(other)}; location = {json.dumps(target)}"
    assert script_targets(code, HOME) == [(target, Runs.ALWAYS)]


def test_a_form_that_sends_something_is_no_link():
    assert page("<form action=/cerca><input name=q></form><form action=/esci method=post></form>").links == ()
