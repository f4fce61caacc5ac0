"""Challenges and dummy text. Every page is model-written, after the manner of its kind."""

import pytest

from crawler.core.status import Reason
from support.crawling import TEXT, html, visit
from support.pages import page
from support.web import Reply

CAPTCHA = "<div class=g-recaptcha data-sitekey=x></div><script src=https://www.google.com/recaptcha/api.js></script>"
UNKNOWN_LANGUAGE = f"<title>Lolo</title><p>{'Lolo mimi nunu papa. ' * 20}"
LOREM = "<p>Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut labore."


@pytest.mark.parametrize("status", [200, 202, 307, 403, 405, 429, 503])
@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ("", {"x-amzn-waf-action": "challenge"}),
        (UNKNOWN_LANGUAGE, {"X-Vercel-Mitigated": "challenge"}),
        (f"{UNKNOWN_LANGUAGE}<script>window._cf_chl_opt={{}}</script>", {}),
    ],
)
@pytest.mark.parametrize("paths", [["/"], ["/", "/robots.txt"]])
async def test_a_challenge_is_a_wall_under_any_status(web, status, body, headers, paths):
    web.add("a.it", dict.fromkeys(paths, Reply(body, status, headers)))
    assert (await visit(web)).reason is Reason.BOT_WALL


@pytest.mark.parametrize("widget", [CAPTCHA, "<div class=frc-captcha></div>", "<altcha-widget></altcha-widget>"])
def test_a_lone_captcha_is_a_wall(widget):
    assert page(f"<h1>Lolo mimi nunu</h1><form>{widget}<button>Papa</button></form>").not_a_site is Reason.BOT_WALL


@pytest.mark.parametrize("widget", [CAPTCHA, "<div class=h-captcha></div>", "<input name=captcha>"])
def test_a_captcha_in_a_contact_form_is_no_wall(widget):
    form = f"<form><input name=nome><input type=email><textarea></textarea>Non sono un robot{widget}</form>"
    card = "<title>Rossi</title><h1>Idraulico Rossi</h1><p>Riparo caldaie e rubinetti in tutta la valle. Scrivimi."
    assert page(card + form).not_a_site is None
    assert page(card + form.replace("form>", "div>")).not_a_site is None


def test_a_few_words_and_a_form_for_messages_are_a_site():
    form = f"<form><input name=email><textarea></textarea>{CAPTCHA}</form>"
    assert page(f"<title>Rossi</title><h1>Idraulico Rossi</h1><p>Caldaie a Lodi. Scrivici.{form}").not_a_site is None
    assert page(f"<h1>Sito in costruzione</h1><p>Per ora scrivici qui.{form}").not_a_site is Reason.UNDER_CONSTRUCTION


def test_a_working_site_may_load_a_firewalls_script():
    assert page(html(links=["/a", "/b"], head="<script>AwsWafIntegration.fetch('/')</script>")).not_a_site is None


@pytest.mark.parametrize(
    "filler",
    [
        LOREM,
        "<p>Far far away, behind the word mountains, far from the countries Vokalia and Consonantia.",
        "<p>Sono un paragrafo. Clicca qui per aggiungere il tuo testo e modificarmi, è facile.",
    ],
)
def test_a_theme_full_of_dummy_text_is_a_default_page(filler):
    menu = "".join(f"<a href=/{name}>{name}</a> " for name in ("about", "services", "team", "blog", "contact"))
    assert page(f"<nav>{menu}</nav><h1>Welcome</h1>{filler * 6}").not_a_site is Reason.DEFAULT_PAGE
    assert page(f"<nav>{menu}</nav><h1>Però</h1><p>{TEXT}{filler * 2}").not_a_site is None


@pytest.mark.parametrize(
    "tagline", ["Un nuovo sito targato WordPress", "Just another WordPress site", "Eine weitere WordPress-Website"]
)
def test_a_site_may_keep_the_default_tagline(tagline):
    assert page(f"<title>Però – {tagline}</title><h1>Però</h1><p>{tagline}<p>{TEXT[:200]}").not_a_site is None
