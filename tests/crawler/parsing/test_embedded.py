"""Text outside plain markup. Each page is model-written, after the manner of its framework."""

import json
from html import escape

import pytest

from crawler.core.status import Reason
from support.crawling import TEXT
from support.pages import page

SHELL = "<title>Però</title><div id=root></div><script src=/main.js></script>"
FLIGHT = "5:" + json.dumps(["$", "p", None, {"className": "mt-4 text-lg font-bold mx-auto", "children": TEXT}]) + "\n"


def text_of(html):
    return " ".join(block.text for block in page(html).blocks)


@pytest.mark.parametrize(
    "markup",
    [
        f"<my-app><template shadowrootmode=open><style>p{{}}</style><p>{TEXT}</template></my-app>",
        f"<x-a><template shadowroot=closed><x-b><TEMPLATE shadowRootMode=open>{TEXT}</TEMPLATE></x-b></template></x-a>",
        f"<script id=__NEXT_DATA__ type=application/json>{json.dumps({'props': {'body': f'<p>{TEXT}</p>'}})}</script>",
        f"<script>self.__next_f.push([1,{json.dumps(FLIGHT)}])</script>",
        f"<script>window.__NUXT__=(function(a){{return {{data:[{{intro:{json.dumps(TEXT)},x:a}}]}}}}(null))</script>",
        f"<script id=__NUXT_DATA__ type=application/json>{json.dumps([{'intro': 1}, TEXT])}</script>",
        f"<script>window.__INITIAL_STATE__ = {json.dumps({'page': {'text': TEXT}})};</script>",
        f"<script>__sveltekit_x={{}};kit.start(app,el,{{data:[{{text:{json.dumps(TEXT)}}}]}})</script>",
        f'<div id=app data-page="{escape(json.dumps({"props": {"about": TEXT}}))}"></div>',
        f"<script id=app-state type=application/json>{json.dumps({'a': TEXT}).replace(chr(34), '&q;')}</script>",
        f"<script>window.initialData = {{text: `{TEXT}`}}</script>",
        f'<div id=app><home-page :content="{escape(json.dumps({"about": TEXT}))}"></home-page></div>',
        f"<script type=application/ld+json>//<![CDATA[\n{json.dumps({'mainEntity': {'text': TEXT}})}//]]></script>",
        f"<noscript><p>Please enable JavaScript.</p><p>{TEXT}</p></noscript>",
        f"<script type=application/ld+json>{json.dumps({'@type': 'Organization', 'description': TEXT})}</script>",
    ],
)
def test_a_shell_that_carries_its_text_is_a_site(markup):
    read = page(SHELL + markup)
    assert (read.not_a_site, read.language) == (None, "it")
    assert " ".join(block.text for block in read.blocks) == TEXT


@pytest.mark.parametrize(
    "markup",
    [
        "<meta name=description content='Cantina di famiglia: vini rossi delle colline senesi'>",
        "<meta property=og:description content='Cantina di famiglia: vini rossi delle colline senesi'>",
        '<script type=application/ld+json>{"@type": "Winery", "name": "Cantina Però"}</script>',
    ],
)
def test_a_shell_that_says_what_it_is_is_a_site(markup):
    read = page(markup + SHELL)
    assert (read.not_a_site, read.is_shell) == (None, True)


@pytest.mark.parametrize(
    "markup",
    [
        "",
        "<meta name=description content='Web site created using create-react-app'>",
        "<meta name=description content='A new Flutter project.'>",
        "<meta name=description content='Lorem ipsum dolor sit amet, consectetur adipiscing elit'>",
        "<noscript>We're sorry but this app doesn't work properly without JavaScript enabled. Please enable it to "
        "continue.</noscript>",
        f"<script id=__NEXT_DATA__ type=application/json>{json.dumps({'props': {'i18n': {'a': TEXT}}})}</script>",
        '<script type=application/ld+json>{"@type": "WebSite", "name": "App"}</script>',
    ],
)
def test_a_bare_shell_stays_unseen(markup):
    assert page(SHELL + markup).not_a_site is Reason.NEEDS_JAVASCRIPT


def test_an_ordinary_template_stays_hidden():
    assert text_of("<x-a><template shadowrootmode=open>Vini<template>Riga</template></template></x-a>") == "Vini"


def test_a_page_with_its_own_text_takes_none_from_its_data():
    data = json.dumps({"other": "Una frase che il visitatore non vede mai, perché sta nei dati di un altro articolo."})
    assert text_of(f"<p>{TEXT}<script type=application/json>{data}</script>") == TEXT


def test_a_notice_stands_whatever_the_description_says():
    html = f"<meta name=description content='{TEXT}'><h1>Sito in costruzione</h1><script src=/main.js></script>"
    assert page(html).not_a_site is Reason.UNDER_CONSTRUCTION
