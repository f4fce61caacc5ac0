"""Sites with no end, or too much of one thing. Each is a function from a path to its HTML, or None."""

import re
from datetime import date, timedelta
from random import Random

from support.layouts.model import MadeSite, each

REAL_PAGES = [f"/{name}.html" for name in ("storia", "vini", "visite", "contatti")]


def _page(title, main):
    menu = each(["/", *REAL_PAGES], lambda path: f'<li><a href="{path}">{path[1:-5] or "Home"}</a></li>')
    return f"<title>{title} | Cantina</title><nav><ul>{menu}</ul></nav><main><h1>{title}</h1>{main}</main>"


def _text(seed):
    return f"<p>{MadeSite(Random(seed)).words(70)}</p>"


def _with_trap(entrance, trap):
    def html_at(path):
        if path in ("/", *REAL_PAGES):
            return _page(path[1:-5] or "Home", f'{_text(path)}<a href="{entrance}">Entra</a>')
        return trap(path)

    return html_at


def _links(paths):
    return f"<ul>{each(paths, lambda path: f'<li><a href={path}>Vai</a></li>')}</ul>"


def _calendar(path):
    if not (match := re.fullmatch(r"/eventi/(\d{4})-(\d\d)(-\d\d)?/", path)):
        return None
    first = date(int(match[1]), int(match[2]), 1)
    if match[3]:
        return _page(f"Eventi del {match[3][1:]} {first:%B %Y}", "<p>Nessun evento in programma.</p>")
    months = [f"/eventi/{first + timedelta(days):%Y-%m}/" for days in (-1, 31)]
    return _page(f"{first:%B %Y}", _links(months) + _links(f"/eventi/{first:%Y-%m}-{day:02}/" for day in range(1, 29)))


def _pager(path):
    if not (match := re.fullmatch(r"/news\?page=(\d+)", path)):
        return None
    return _page(f"News, pagina {match[1]}", f'<a href="/news?page={int(match[1]) + 1}">Avanti</a>')


def _facets(path):
    if not path.startswith("/shop"):
        return None
    chosen = path.partition("?")[2]
    more = (f"/shop?{chosen}{'&' if chosen else ''}f{n}={v}" for n in range(8) for v in "abc" if f"f{n}=" not in chosen)
    return _page("Shop", _text("shop") + _links(more))


def _sessions(path):
    token = Random(path).getrandbits(40)
    return _page("Area clienti", _text("area") + _links([f"/area?token={token:x}"])) if "/area" in path else None


def _relative_links(path):
    return _page("Foto", _text("foto") + _links(["foto/", "altre/"])) if path.endswith("/") else None


ENDLESS = {
    "calendar": _with_trap("/eventi/2024-05/", _calendar),
    "pager": _with_trap("/news?page=1", _pager),
    "filters": _with_trap("/shop", _facets),
    "sessions": _with_trap("/area", _sessions),
    "relative links": _with_trap("/foto/", _relative_links),
}


def many_links(path):
    if path == "/":
        return _page("Indice", _text(path) + _links(f"/voce/{number}" for number in range(50_000)))
    return _page(path, _text(path))


def one_page(path):
    sections = '<a href="#storia">Storia</a> <a href="#vini">Vini</a><h2>Storia</h2>{}<h2>Vini</h2>{}'
    return f"<title>Cantina</title><h1>Cantina</h1>{sections.format(_text(1), _text(2))}" if path == "/" else None


def catalogue(path):
    """Ten children under each page, without end, and all different."""
    if not (match := re.fullmatch(r"/(?:scheda-(\d+)\.html)?", path)):
        return _page(path, _text(path))
    number = int(match[1] or 0)
    children = (f"/scheda-{child}.html" for child in range(10 * number + 1, 10 * number + 11))
    return _page(MadeSite(Random(number)).words(2), _text(path) + _links(children))
