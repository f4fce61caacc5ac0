"""Random, badly nested HTML that is rich in what the walk over the DOM looks for."""

import random

from crawler.parsing.walk import vocabulary

TAGS = [*" ".join(vocabulary.TAGS.values()).split(), "x-card", "frameset", "body", "head"]
COMMON_TAGS = ["a", "a", "a", "li", "li", "ul", "div", "div", "span", "p", "h2", "nav", "dl", "dd", "img", "button"]
WORDS = " ".join(
    [
        *vocabulary.ZONE_WORDS.values(),
        *(value for name, value in vars(vocabulary).items() if name.endswith("_WORDS") and isinstance(value, str)),
    ]
).split()
SPACES = ["", " ", " ", "\n\t", "\xa0", "\u2003", "\u3000", "\x1c", "\x85", "\u200b", "\u2060"]
TEXTS = ["vino", "però", "€", "日本語", "😀", "ア", "&amp;", "&#xD800;", "12", "word " * 60, "é" * 250, "<!-- c -->"]
VALUES = {
    "href": ["", "/", "/a", "b/c?d=é", "#x", "/a#" + "è" * 70, "//other.it/", "JavaScript:go()", "../.", "mailto:a"],
    "role": [*vocabulary.ROLE_ZONES, "", "x" * 20],
    "itemprop": [*vocabulary.PROPERTY_MARKS, "", "name"],
    "itemtype": ["https://schema.org/BreadcrumbList", "Bread"],
    "aria-label": ["Breadcrumb", " Go ", ""],
    "aria-current": ["page", "false", ""],
    "style": ["display: none", "position:absolute;left:-9999px", "color:red", "opacity:0", ""],
    "rel": ["author", "NoFollow", ""],
    vocabulary.BOX_ATTRIBUTE: ["0 0 9 9", "0 10 9 9", "10 0 9 9", "50 50 9 9", "nan inf 1 1", "x", ""],
    **dict.fromkeys(["alt", "title", "datetime", "content", "onclick", "data-href", "hidden"], TEXTS[:-1] + SPACES),
}


def soup(seed: int) -> str:
    chance = random.Random(seed)
    pick = chance.choice

    def name() -> str:
        words = [pick([str, str.title, str.upper])(pick(WORDS)) for _ in range(chance.randint(1, 3))]
        return pick(["-", "", "_", "é", "9."]).join(words) * pick([1, 1, 1, 1, 20])

    def attributes(tag: str) -> str:
        names = chance.sample(["class", "class", "class", "id", *VALUES], pick([0, 0, 1, 2, 4]))
        written = ""
        for key in [*names, "href"] if tag == "a" else names:
            value = pick(VALUES[key]) if key in VALUES else pick(SPACES).join(name() for _ in range(pick([1, 1, 3])))
            written += f' {key}="{value}"' if chance.random() < 0.95 else f" {key}"
        return written

    def element(depth: int) -> str:
        if depth > 5 or chance.random() < 0.3:
            return pick(SPACES) + pick(TEXTS) + pick(SPACES)
        tag = pick(COMMON_TAGS if chance.random() < 0.85 else TAGS)
        inner = "".join(element(depth + 1) for _ in range(pick([0, 1, 1, 2, 3])))
        return f"<{tag}{attributes(tag)}>{inner}{f'</{tag}>' * (chance.random() < 0.9)}" * pick([1, 1, 1, 1, 3])

    return "<div>" * pick([0] * 9 + [vocabulary.MAX_DEPTH - 3]) + "".join(element(0) for _ in range(4))
