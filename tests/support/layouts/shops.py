"""Shops."""

from support.layouts.model import MadeSite, each, link, menu


def woocommerce():
    """Products in a folder of their own. The shop lists them all, and each names its category."""
    site = MadeSite()
    home = site.add("home", title="Bottega")
    pages = site.grow(home, ("page", 3))
    shop = site.add("archive", home, "Negozio")
    tops = site.grow(shop, ("archive", 3), ("archive", 2), ("product", 5))
    for item in site.items[1:]:
        folders = {"page": "", "product": "prodotto/"}.get(item.kind, "categoria-prodotto/")
        above = f"{item.parent.slug}/" if item.parent in tops else ""
        item.url = "/negozio/" if item is shop else f"/{folders}{above}{item.slug}/"
    products = site.of("product")

    def grid(listed):
        cards = each(
            listed,
            lambda product: (
                f'<li class="product type-product"><a href="{product.url}" class="woocommerce-LoopProduct-link"><img>'
                f'<h2 class="woocommerce-loop-product__title">{product.title}</h2><span class="price">9 €</span></a>'
                f'<a href="/carrello/" class="button">Aggiungi al carrello</a></li>'
            ),
        )
        return f'<ul class="products columns-4">{cards}</ul>'

    def put(url, title, main):
        top = menu([home, *pages, shop], opens=lambda entry: entry is shop)
        site.put(
            url,
            f"{title} - Bottega",
            f'<header id="masthead"><nav class="main-navigation">{top}</nav><a href="/carrello/">0 €</a></header>'
            f'<main class="site-main">{main}</main><footer class="site-footer">{menu(pages)}</footer>',
        )

    put("/carrello/", "Carrello", '<h1>Carrello</h1><p class="cart-empty">Il carrello è vuoto.</p>')
    put("/", "Home", f'<div class="wp-block-cover"><h1>Sapori</h1></div><h2>Novità</h2>{grid(products[::4])}')
    for item in site.items[1:]:
        if item.kind == "page":
            main = f'<article class="page"><h1>{item.title}</h1><div class="entry-content">{item.text}</div></article>'
        elif item.kind == "archive":
            main = (
                f'<header class="woocommerce-products-header"><h1>{item.title}</h1></header><form class="ordering">'
                f"<label>Ordina</label></form>{grid([product for product in products if item in product.trail])}"
            )
        else:
            category = link(item.parent, 'rel="tag"')
            main = (
                f'<div class="product"><div class="gallery"><img></div><div class="summary"><h1 class="product_title">'
                f'{item.title}</h1><div class="product_meta"><span class="posted_in">Categoria: {category}</span></div>'
                f'</div><div class="woocommerce-tabs">{item.text}</div><section class="related"><h2>Prodotti correlati'
                f"</h2>{grid(site.dice.sample(item.parent.children, 3))}</section></div>"
            )
        put(item.url, item.title, main)
    return site


def shopify():
    """Collections and products in two folders, a collection of everything, and a blog."""
    site = MadeSite()
    home = site.add("home", title="Store")
    collections = site.grow(home, ("collection", 4), ("product", 6))
    pages = site.grow(home, ("page", 2))
    blog = site.add("blog", home, "Journal")
    site.grow(blog, ("article", 8))
    for item in site.items[1:]:
        item.url = f"/{'blogs/journal' if item.kind == 'article' else item.kind + 's'}/{item.slug}"
    products = site.of("product")

    def grid(listed, more=lambda item: '<div class="price">€12</div>'):
        cards = each(
            listed,
            lambda item: (
                f'<li class="grid__item"><div class="card-wrapper"><div class="card__media"><img></div>'
                f'<h3 class="card__heading">{link(item)}</h3>{more(item)}</div></li>'
            ),
        )
        return f'<ul class="grid">{cards}</ul>'

    def dated(item):
        return f'<span class="circle-divider"><time datetime="{item.day}T09:00:00Z">{item.day:%B %d, %Y}</time></span>'

    def put(url, title, main):
        shop = (
            f"<li><details><summary><span>Shop</span></summary>{menu(collections, ul='header__submenu')}</details></li>"
        )
        top = shop + each([*pages, blog], lambda item: f"<li>{link(item)}</li>")
        site.put(
            url,
            f"{title} – Store",
            f'<header class="header">{link(home)}<nav><ul class="list-menu">{top}</ul></nav></header>'
            f'<main id="MainContent">{main}</main>',
        )

    def collection(url, title, listed):
        facets = '<div class="facets"><form><label>Sort by</label></form></div>'
        put(url, title, f'<div class="collection-hero"><h1>{title}</h1></div>{facets}{grid(listed)}')

    banner = '<div class="banner"><h2>New in</h2><a class="button" href="/collections/all">Shop all</a></div>'
    put("/", "Home", banner + grid(products[::3]))
    collection("/collections/all", "Products", products)
    put(blog.url, blog.title, f'<div class="main-blog"><h1>Journal</h1>{grid(blog.children, dated)}</div>')
    for item in collections:
        collection(item.url, item.title, item.children)
    for item in pages:
        put(
            item.url,
            item.title,
            f'<div class="page-width"><h1>{item.title}</h1><div class="rte">{item.text}</div></div>',
        )
    for item in products:
        info = (
            f'<div class="product__title"><h1>{item.title}</h1></div><div class="product__description">'
            f"{item.text}</div>"
        )
        also = f"<h2>You may also like</h2>{grid(site.dice.sample(products, 4))}"
        put(
            item.url,
            item.title,
            f'<section class="product">{info}<form class="buy"><button>Buy</button></form></section>{also}',
        )
    for item in blog.children:
        site.signed(item)
        put(
            item.url,
            item.title,
            f'<article class="article-template"><header><h1 class="article-template__title">{item.title}</h1>'
            f'{dated(item)}<span class="caption-with-letter-spacing"><span>{item.author}</span></span></header>'
            f'<div class="article-template__content">{item.text}</div><div class="article-template__back">'
            f'<a href="{blog.url}">Back to blog</a></div></article>',
        )
    return site
