"""Injected spam stays out of the text. What is only hidden until a script runs stays in."""

import pytest

from crawler.core.site import Flag
from support.crawling import TEXT, html
from support.pages import page

SPAM = "".join(f"<a href=https://pillole{n}.example/>comprare viagra e cialis</a> senza ricetta. " for n in range(5))


@pytest.mark.parametrize(
    "wrapper",
    [
        *[
            f"<div style='{style}'>{{}}</div>"
            for style in (
                "position:absolute; left: -9999px",
                "position:fixed;top:-120em",
                "DISPLAY: none",
                "visibility:hidden",
                "opacity:0",
                "font-size:0",
                "font-size:1px",
                "text-indent:-5000px",
                "height:0;overflow:hidden",
                "overflow:hidden;width:1px;height:1px",
                "clip:rect(0,0,0,0);position:absolute",
                "color:#fafafa;background:#fafafa",
                "color:white",
                "color:#fff;background-color:#FFFFFF",
                "position:absolute;top:-500px",
                "position:absolute;left:-100vw",
                "opacity:0.01",
                "transform:translateX(-9999px)",
            )
        ],
        "<div hidden>{}</div>",
        "<div class=d-none>{}</div>",
        "<marquee width=1 height=1>{}</marquee>",
        "<noscript>{}</noscript>",
        "<style>.x7k{{position:absolute;left:-8000px}}</style><div class=x7k><p>{}</div>",
        "<style>#w .b{{display:none}}</style><div id=w><div class=b>{}</div></div>",
        pytest.param(
            "<style>" + "p{{top:0}}" * 900 + ".z{{left:-9999px}}</style><div class=z>{}</div>", id="long sheet"
        ),
        "<style>div#q {{ display: none }}</style><div id=q>{}</div>",
        "<div id=q>{}</div><script>document.getElementById('q').style.display = 'none';</script>",
    ],
)
def test_hidden_spam_is_flagged_and_left_out(wrapper):
    read = page(html(body=wrapper.format(SPAM)))
    assert read.blocks == page(html()).blocks
    assert not read.links
    assert [(one.flag, one.found[0]) for one in read.flags] == [(Flag.HIDDEN_LINKS, "https://pillole0.example/")]


def test_concealed_links_are_spam_whatever_they_say():
    read = page(html(body="<p style='position:absolute;left:-7000px'><a href=https://x.example/>lolo mimi</a>"))
    assert [one.flag for one in read.flags] == [Flag.HIDDEN_LINKS]


def test_spam_changes_the_digest_though_not_the_text():
    assert page(html(body=f"<div hidden>{SPAM}</div>")).digest != page(html()).digest


@pytest.mark.parametrize(
    "markup",
    [
        f"<div id=tab2 style=display:none><p>{TEXT} <a href=https://consorzio.example/>Il consorzio</a></div>",
        f"<div style=opacity:0 data-aos=fade><p>{TEXT}</div>",
        f"<div class=slides style='transform:translate3d(-1200px,0,0)'><p>{TEXT}</div>",
        f"<main style=visibility:hidden><h1>Vini</h1><p>{TEXT}</main>",
        f"<div class=share hidden><a href=https://facebook.com/a>Condividi</a><p>{TEXT}</div>",
    ],
)
def test_content_that_a_script_will_show_counts(markup):
    read = page(f"<title>Però</title><p>{'Benvenuti in cantina. ' * 6}</p>{markup}")
    assert any(TEXT in block.text for block in read.blocks)
    assert not read.flags
