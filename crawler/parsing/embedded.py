"""Text that a page carries outside plain markup: in shadow roots, `noscript`, a framework's data and JSON-LD."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.core.text import squeezed
from crawler.parsing.head import PageHead
from crawler.parsing.walk import Index

MAX_DATA_CHARACTERS = 500_000  # Of all a page's data together.
MAX_SENTENCES = 300
MIN_SENTENCE_WORDS = 4
MIN_NOSCRIPT_WORDS = 12  # Besides its sentences about JavaScript.
_MAX_DEPTH = 40

_TEMPLATE_TAG = re.compile(rb"<(/?)template\b([^<>]{0,500})>", re.I)
_ABOUT_SCRIPTS = re.compile(r"java\s?script|\bjs\b|browser|cookie|navigateur|navegador", re.I)
_SENTENCE_END = re.compile(r"[.!?\n]")
# How frameworks hand a page's data to their scripts: Next, Nuxt, Remix, SvelteKit, Gatsby, Redux, Apollo, Wix...
_STATE = re.compile(
    r"_(?:_next_f|_sveltekit|_(?:remix|reactRouter)Context|(?<!\w_)_{0,2}[A-Z][A-Za-z_]{2,30}_{2,3}['\"\]]{0,2}\s?=)"
)
_STATE_NAME = re.compile(r"\$_tsr|(?:page|initial|preloaded|app|site)_?(?:data|state|props)\b['\"\]]{0,2}\s?=")
_DATA_ATTRIBUTES = ("data-page", "data-props", "data-react-props", "props")  # Inertia, Rails, Astro.
# Under these keys are an application's labels, settings and error pages, which say nothing of the site.
_NOT_CONTENT = re.compile(
    r"i18n|intl|translation|messages|locales?$|labels|strings|error|notfound|forbidden|unauthorized|cookie|consent"
    r"|privacy|config|class|style|css|placeholder|^aria|validation",
    re.I,
)
_HEADING_KEYS = ("title", "heading", "headline", "subtitle")
_JSON_LD_KEYS = ("name", "description", "slogan", "headline", "articleBody", "text", "servesCuisine", "jobTitle")
# Every site may declare these, whatever it is.
_GENERIC_TYPES = ("WebSite", "WebPage", "Organization", "BreadcrumbList", "ImageObject", "Person", "WebApplication")
_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\\n]|\\.)*+`""")
_FLIGHT_ROW = re.compile(r"^[0-9a-f]{0,6}:(?:[A-Z]{1,2}(?=[\[{])|T[0-9a-f]+,)?")  # Of React's server components.
_BLOCK_TAG = re.compile(r"</(?:p|h\d|li|div)>|<br ?/?>|\n")
_TAG = re.compile(r"<[^<>]{1,1000}>")
_CODE = re.compile(r"[{}=<>\\_$]|\w\(|\w;\w|://\S*$")


def is_shadow_root(template: LexborNode) -> bool:
    return any(name.startswith("shadowroot") for name in template.attributes)


def open_shadow_roots(page: bytes) -> bytes:
    """The HTML with each declarative shadow root as an ordinary element, since a parser hides a template's content."""
    open_templates: list[bool] = []

    def rename(tag: re.Match[bytes]) -> bytes:
        if tag[1]:
            return b"</shadow-root>" if open_templates and open_templates.pop() else tag[0]
        open_templates.append(b"shadowroot" in tag[2].lower())
        return b"<shadow-root>" if open_templates[-1] else tag[0]

    return _TEMPLATE_TAG.sub(rename, page)


def open_noscripts(elements: Index) -> bool:
    """Put in the tree the content of each `noscript` that is more than a request for JavaScript. True if any was."""
    opened = [node for node in elements.all("noscript") if _own_words(node) >= MIN_NOSCRIPT_WORDS]
    for node in opened:
        for part in node.css("*")[1:]:
            if _ABOUT_SCRIPTS.search(part.text()) and _own_words(part) < MIN_SENTENCE_WORDS:
                part.attrs["hidden"] = ""
        node.unwrap()
    return bool(opened)


def _own_words(node: LexborNode) -> int:
    texts = (part.text(deep=False) for part in node.css("*")[:500] if part.tag not in ("style", "script", "iframe"))
    sentences = (sentence for text in texts for sentence in _SENTENCE_END.split(text))
    return sum(len(sentence.split()) for sentence in sentences if not _ABOUT_SCRIPTS.search(sentence))


def declares_a_subject(head: PageHead) -> bool:
    """Whether its JSON-LD names something of a telling type, such as a Winery."""
    return any(
        isinstance(thing.get("name"), str) and thing.get("@type") and thing["@type"] not in _GENERIC_TYPES
        for thing in head.things
    )


def embedded_texts(tree: LexborHTMLParser, elements: Index, head: PageHead) -> list[str]:
    """The sentences and headings in the page's JSON-LD and in its framework's data, each once."""
    texts = [
        squeezed(html.unescape(_TAG.sub(" ", value[:5000])))
        for thing in head.things[:50]
        for key in _JSON_LD_KEYS
        if isinstance(value := thing.get(key), str)
    ]
    room = MAX_DATA_CHARACTERS
    for source in _data_sources(tree, elements):
        if (room := room - len(source)) < 0 or len(texts) > MAX_SENTENCES:
            break
        texts += _texts_in_source(source, _MAX_DEPTH)
    return [text for text in dict.fromkeys(texts) if text and text != head.title][:MAX_SENTENCES]


def _data_sources(tree: LexborHTMLParser, elements: Index) -> Iterator[str]:
    for script in elements.all("script"):
        attributes = script.attributes
        kind, code = (attributes.get("type") or "").lower(), script.text()[:MAX_DATA_CHARACTERS]
        is_data = kind.endswith("/json") or ("json" not in kind and _holds_state(code))
        if is_data and not _NOT_CONTENT.search(attributes.get("id") or ""):
            yield code.replace("&q;", '"').replace("&s;", "'")  # Angular's own escapes.
    for node in tree.css(",".join(f"[{name}]" for name in _DATA_ATTRIBUTES))[:20]:
        yield from filter(None, map(node.attributes.get, _DATA_ATTRIBUTES))
    for node in tree.css("#app > *")[:20]:  # The properties of Vue's components.
        yield from (value for name, value in node.attributes.items() if value and name.startswith((":", "v-bind:")))


def _holds_state(code: str) -> bool:
    return bool(_STATE.search(code, 0, 2000) or _STATE_NAME.search(code[:100].lower()))


def _texts_in_source(source: str, depth: int) -> Iterator[str]:
    """From JSON, or else from the string literals of a script."""
    with suppress(msgspec.MsgspecError, RecursionError):
        yield from _texts_in_value(msgspec.json.decode(source), "", depth - 1)
        return
    for literal in _STRING.finditer(source):
        if " " in literal[0]:
            quoted = literal[0] if literal[0][0] == '"' else '"' + literal[0][1:-1].replace('"', '\\"') + '"'
            key = source[max(0, literal.start() - 16) : literal.start()].rpartition(",")[2]
            with suppress(msgspec.MsgspecError):
                yield from _texts_in_value(msgspec.json.decode(quoted.replace("\\'", "'")), key, depth - 1)


def _texts_in_value(value: object, key: str, depth: int) -> Iterator[str]:
    if depth <= 0 or (key and _NOT_CONTENT.search(key)):
        return
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _texts_in_value(inner, name, depth - 1)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts_in_value(inner, key, depth - 1)
    elif isinstance(value, str):
        if '":' in value or '","' in value:  # JSON inside a string, one document a line.
            for line in value.split("\n"):
                yield from _texts_in_source(_FLIGHT_ROW.sub("", line), depth // 2)
        else:
            for part in _BLOCK_TAG.split(_FLIGHT_ROW.sub("", value)):
                text = squeezed(html.unescape(_TAG.sub(" ", part)))
                if _is_prose(text, 1 if key in _HEADING_KEYS else MIN_SENTENCE_WORDS):
                    yield text[:5000]


def _is_prose(text: str, min_words: int) -> bool:
    """Whether it reads as words, and not as code, class names or a remark about the browser."""
    words = text.split(maxsplit=40)[:40]
    plain = sum(word.strip('.,;:!?()«»“”"').replace("'", "").replace("’", "").isalpha() for word in words)
    if len(words) < min_words or 3 * plain < 2 * len(words) or (text.islower() and len(words) < 8):
        return False
    return not (_CODE.search(text) or _ABOUT_SCRIPTS.search(text))
