"""Find the hidden elements that an intruder has put into a page.

Most hidden elements are menus, tabs and dialogs. So the search starts from what spam must hold, a link to another site
or a spam phrase, and climbs from there to the nearest hidden ancestor.
"""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.core.urls import bare_host, resolve, same_site
from crawler.core.web import Response
from crawler.facts.flags import FlagWords
from crawler.parsing.hiding import Hiding
from crawler.parsing.styles import PageStyles, is_white_on_white
from crawler.parsing.walk import Index, elements_with_text

MAX_STARTS = 60  # Links or texts that are climbed from, at each end of the page.
MAX_CLIMB = 8  # Ancestors. Spam is shallow, and the page's own wrappers are further up.
MIN_LINKS_UNNAMED = 2  # Different outside links that make spam of an undisplayed element with no class or id,
MIN_LINKS_NAMED = 10  # and of one that a script could show by its name.
# Links that ordinary pages hide: sharing buttons, notices of privacy, counters, maps and advice on browsers.
_ORDINARY = re.compile(
    r"[/.](?:facebook|instagram|twitter|linkedin|youtube|youtu|whatsapp|tiktok|pinterest|tripadvisor|google|goo"
    r"|vimeo|flickr|github|apple|microsoft|mozilla|opera|adobe|wordpress|joomla|iubenda|shinystat|statcounter|histats"
    r"|openstreetmap|browsehappy|enable-javascript|disqus|paypal|w3)\.|privacy|cookie|datenschutz|policy|policies|gdpr"
    r"|//(?:x\.com|wa\.me|t\.me)/"
)


@dataclass(frozen=True, slots=True)
class Spam:
    element: LexborNode
    links: list[str]  # To other sites.


def find_spam(
    tree: LexborHTMLParser, elements: Index, response: Response, text: str, suspect: bool, words: FlagWords
) -> list[Spam]:
    """The injected elements. `text` is the page's text, and `suspect` says that it may hold spam phrases."""
    url, host, known = response.url, bare_host(response.url), response.context.outside_links
    links = [node for target, node in elements.outside_links if target not in known]
    links += [node for holder in elements.all("noscript") for node in holder.css("a[href]")]
    starts = _ends([node for node in links if _outside_url(node, url, host)])
    if suspect and tree.body is not None:
        starts += _ends(elements_with_text(tree.body, words.may_match))
    styles, climbed, found = PageStyles(elements), set[int](), []
    for start in starts:
        node: LexborNode | None = start
        for _ in range(MAX_CLIMB):
            if node is None or node.mem_id in climbed or node.tag in ("body", "head"):
                break
            climbed.add(node.mem_id)
            hiding = styles.hiding(node)
            if (hiding or is_white_on_white(node)) and (spam := _as_spam(node, hiding, url, text, words)):
                found.append(spam)
                break
            node = node.parent
    return found


def _ends(nodes: list[LexborNode]) -> list[LexborNode]:
    return nodes if len(nodes) <= 2 * MAX_STARTS else nodes[:MAX_STARTS] + nodes[-MAX_STARTS:]


def _outside_url(link: LexborNode, page_url: str, host: str) -> str | None:
    """The link's URL, if it has a text and leads to a site that is not this one under another ending."""
    href = link.attributes.get("href") or ""
    if "//" not in href or _ORDINARY.search(href.lower()) or not (url := resolve(page_url, href)):
        return None
    other = bare_host(url)
    if same_site(other, host) or host.partition(".")[0] in other.split(".")[:-1] or not link.text(strip=True):
        return None
    return url


def _as_spam(element: LexborNode, hiding: Hiding, url: str, page_text: str, words: FlagWords) -> Spam | None:
    """The element as spam, if it is. With no `hiding` it is white text, which only its phrases can condemn."""
    host, anchors = bare_host(url), element.css("a[href]")[:500]
    outside = [link for anchor in anchors if (link := _outside_url(anchor, url, host))]
    mostly_outside = 2 * len(outside) > len(anchors)
    if hiding is not Hiding.CONCEALED and element.css_first("h1,nav,main,form") and not mostly_outside:
        return None  # The page itself, hidden until it has loaded.
    text = element.text(separator=" ")
    phrases = words.spam_phrases(f"{text} {' '.join(outside).replace('.', ' ')}")
    # A bookmaker's own tabs are no spam: the rest of its page has the same words.
    inside = "".join(text.split())
    lines = page_text.split("\n") if phrases else ()
    elsewhere = " ".join(line for line in lines if line[:40].replace(" ", "") not in inside)
    foreign_topic = bool(phrases) and len(words.spam_phrases(elsewhere)) < 2
    if foreign_topic and len(phrases) >= (1 if mostly_outside else 2 if outside or hiding is Hiding.CONCEALED else 3):
        return Spam(element, outside)
    if not (hiding and mostly_outside) or element.css_first("img,button,svg"):
        return None
    named = any(name not in ("style", "hidden") for name in element.attributes) and element.tag != "a"
    enough = 1 if hiding is Hiding.CONCEALED else MIN_LINKS_NAMED if named else MIN_LINKS_UNNAMED
    return Spam(element, outside) if len(set(outside)) >= enough else None
