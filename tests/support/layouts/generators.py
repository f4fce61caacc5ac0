"""Documentation generators, and a site written by hand."""

from support.layouts.model import MadeSite, each, link, menu


def _manual():
    site = MadeSite()
    home = site.add("page", title="Manual")
    for chapter in site.grow(home, ("page", 4), ("page", 3)):
        site.grow(chapter.children[0], ("page", 3))
    for item in site.items[1:]:
        item.url = f"/{item.slug}.html"
    return site, home


def sphinx():
    """The sidebar opens along the way to the page, whose own entry is "#". Next and previous cross the levels."""
    site, home = _manual()
    order = sorted(site.items, key=lambda item: [step.number for step in item.trail])
    for item, following in zip(order, [*order[1:], home], strict=True):
        side = menu(home.children, item, current="current", opens=lambda entry, item=item: entry in item.trail)
        side = side.replace(f'href="{item.url}"', 'href="#"')
        onward = link(following, 'rel="next"')
        site.put(
            item.url,
            f"{item.title} — Manual 1.0 documentation",
            f'<nav class="wy-nav-side">{link(home)}{side}</nav><div class="wy-nav-content"><div role="main"><section>'
            f'<h1>{item.title}<a class="headerlink" href="#top">¶</a></h1>{item.text}{site.see_also()}</section></div>'
            f"<footer>{onward}</footer></div>",
        )
    return site


def mkdocs():
    """The whole tree on every page. A section is a label, and its first entry is its page."""
    site, home = _manual()

    def entry(item):
        if not item.children:
            return f'<li class="md-nav__item">{link(item)}</li>'
        first = f'<li class="md-nav__item"><a href="{item.url}">Overview</a></li>'
        inside = f'<nav class="md-nav"><ul class="md-nav__list">{first}{each(item.children, entry)}</ul></nav>'
        return f'<li class="md-nav__item"><input type="checkbox"><label>{item.title}</label>{inside}</li>'

    for item in site.items:
        site.put(
            item.url,
            f"{item.title} - Manual",
            f'<header>{link(home)}</header><main><div class="md-sidebar"><nav><ul>'
            f"{each(home.children, entry)}</ul></nav>"
            f'</div><article class="md-content"><h1>{item.title}</h1>{item.text}{site.see_also()}</article></main>',
        )
    return site


def tables():
    """No class, no list and no heading: a row of links on top, and a way back at the foot."""
    site, home = _manual()
    for item in site.items:
        top = each([home, *home.children], lambda entry: f"<td>{link(entry)}</td>")
        below = each(item.children if item.parent else (), lambda child: f"{link(child)}<br>")
        back = f'<p><a href="{item.parent.url}">Torna indietro</a></p>' if item.parent else ""
        site.put(
            item.url,
            item.title,
            f"<table><tr>{top}</tr></table><table><tr><td><font>{below}</font>{item.text}{back}</td></tr></table>",
        )
    return site


def languages():
    """Italian at the root and English under /en/, with names that differ and a flag that joins each pair."""
    site = MadeSite()
    home = site.add("page", title="Frantoio")
    italian = site.grow(home, ("page", 3), ("page", 3))
    english_home = site.add("page", home, "Mill")
    english = site.grow(english_home, ("page", 3), ("page", 3))
    half = len(site.items) // 2
    for index, item in enumerate(site.items[1:], 1):
        item.url = "/en/" if item is english_home else f"{'/en' if index > half else ''}/{item.slug}/"
    for index, item in enumerate(site.items):
        pair = site.items[index % half], site.items[index % half + half]
        head = (
            f'<link rel="alternate" hreflang="it" href="{pair[0].url}">'
            f'<link rel="alternate" hreflang="en" href="{pair[1].url}">'
        )
        # The English menu was never given its submenus.
        top = menu(english) if index >= half else menu(italian, opens=lambda entry: True)
        body = f"<header><nav>{top}</nav>{menu(pair, ul='flags')}</header><main><h1>{item.title}</h1>{item.text}</main>"
        site.put(item.url, item.title, body, head)
    return site
