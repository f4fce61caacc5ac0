"""Visits to a LocalWeb, with pages read in this process."""

from crawler.live import LiveCrawler
from support.pages import reader

TITLE = "Cantina Però"
TEXT = (
    "Coltiviamo dodici ettari di vigna sulle colline sopra il fiume, dove il nonno piantò i primi filari. Ogni autunno "
    "raccogliamo le uve a mano e le portiamo in cantina entro poche ore, perché il mosto conservi i profumi del campo. "
    "I rossi maturano due anni in botte grande, i bianchi restano in acciaio fino a primavera. Il sabato apriamo le "
    "porte a chi vuole camminare tra le viti e assaggiare le nuove annate insieme a noi."
)


def html(title=TITLE, links=(), body="", head=""):
    """A page with enough text to be a site. A link is a URL, or a URL and its anchor."""
    pairs = (link if isinstance(link, tuple) else (link, "Vedi") for link in links)
    menu = "".join(f'<li><a href="{url}">{anchor}</a></li>' for url, anchor in pairs)
    return (
        f'<html><head><meta charset="utf-8">{head}<title>{title}</title></head>'
        f"<body><nav><ul>{menu}</ul></nav><h1>{title}</h1><p>{TEXT}</p>{body}</body></html>"
    )


def site_of(*paths):
    """A home page that links to each of these pages."""
    return {"/": html(links=paths), **{path: html(f"Pagina {path}") for path in paths}}


async def read(response):
    return reader().read(response)


def crawler(web, **settings):
    return LiveCrawler(web.settings(**settings), read)


async def visit(web, domain="a.it", settings=None, **options):
    async with crawler(web, **settings or {}) as live:
        return await live.visit(domain, **options)


def paths(site):
    return ["/" + page.url.split("/", 3)[3] for page in site.pages]
