"""Content management systems."""

from support.layouts.model import MadeSite, each, link, menu

MONTHS = "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre"


def italian(day):
    return f"{day.day} {MONTHS.split()[day.month - 1]} {day.year}"


def wordpress():
    """Posts at the root, listed by home, category, tag and author; a sidebar of recent posts; paged categories."""
    site = MadeSite()
    home = site.add("home", title="Cantina")
    sections = site.grow(home, ("page", 3), ("page", 3))
    categories = site.grow(home, ("category", 3), ("post", 12))
    posts = sorted(site.of("post"), key=lambda post: post.day, reverse=True)
    for item in site.items[1:]:
        folders = {"page": [step.slug for step in item.trail], "category": ["category", item.slug]}
        item.url = f"/{'/'.join(folders.get(item.kind, [item.slug]))}/"

    def byline(post):
        return (
            f'<div class="entry-meta"><span class="posted-on"><a href="{post.url}"><time class="entry-date">'
            f'{italian(post.day)}</time></a></span> <span class="byline">di <span class="author vcard">'
            f'<a href="/author/{post.author[:4].lower()}/">{post.author}</a></span></span></div>'
        )

    def cards(listed):
        return each(
            listed,
            lambda post: (
                f'<article class="post-{post.number} post"><header class="entry-header">'
                f'<h2 class="entry-title">{link(post)}</h2>{byline(post)}</header>'
                f'<div class="entry-summary"><p>{post.text[3:200]}</p></div></article>'
            ),
        )

    def put(url, title, main):
        site.put(
            url,
            f"{title} – Cantina",
            f'<div class="site has-sidebar"><header class="site-header"><p class="site-title">{link(home)}</p><nav>'
            f"{menu(sections, opens=lambda item: True)}</nav></header><main>{main}</main>"
            f'<aside class="widget-area"><section class="widget"><h2>Recenti</h2>{menu(posts[:5], ul="")}</section>'
            f'<section class="widget"><h2>Categorie</h2>{menu(categories, ul="")}</section></aside></div>',
        )

    def archive(url, title, listed, more=""):
        put(
            url, title, f'<header class="page-header"><h1 class="page-title">{title}</h1></header>{cards(listed)}{more}'
        )

    put("/", "Home", f'<div class="hero"><h1>Benvenuti</h1></div><div class="latest">{cards(posts[:4])}</div>')
    for page in site.of("page"):
        put(
            page.url,
            page.title,
            f'<article class="page"><h1>{page.title}</h1><div class="text">{page.text}</div></article>',
        )
    for category in categories:
        second = f"{category.url}page/2/"
        archive(category.url, category.title, category.children[:8], f'<nav><a href="{second}">2</a></nav>')
        archive(second, category.title, category.children[8:], f'<nav><a href="{category.url}">1</a></nav>')
    for author in sorted({post.author for post in posts}):
        archive(f"/author/{author[:4].lower()}/", author, [post for post in posts if post.author == author][:10])
    for tag in range(4):
        archive(f"/tag/t{tag}/", f"Tag {tag}", [post for post in posts if post.number % 4 == tag])
    for post, older in zip(posts, [*posts[1:], posts[0]], strict=True):
        site.signed(post)
        category, previous = link(post.parent, 'rel="category tag"'), link(older, 'rel="prev"')
        put(
            post.url,
            post.title,
            f'<article class="post-{post.number} post"><header class="entry-header"><h1 class="entry-title">'
            f'{post.title}</h1>{byline(post)}</header><div class="entry-content">{post.text}{site.see_also()}</div>'
            f'<footer class="entry-footer"><span class="cat-links">{category}</span> <span class="tags-links">'
            f'<a href="/tag/t{post.number % 4}/" rel="tag">tag</a></span></footer></article>'
            f'<nav class="post-navigation"><div class="nav-previous">{previous}</div></nav>'
            f'<div class="related">{menu(site.dice.sample(posts, 3), ul="")}</div>',
        )
    return site


def joomla():
    """No friendly URLs. The side menu opens at the current section; articles are rows of a category's table."""
    site = MadeSite()
    home = site.add("home", title="Home")
    sections = site.grow(home, ("section", 3), ("category", 3), ("article", 5))
    for item in site.items[1:]:
        view = "article" if item.kind == "article" else "category"
        item.url = f"/index.php?option=com_content&view={view}&id={item.number}"
    for item in site.items:
        if item.kind == "article":
            site.signed(item)
            main = (
                f'<div class="item-page"><div class="page-header"><h2>{item.title}</h2></div><dl class="article-info">'
                f'<dd class="createdby">Scritto da <span>{item.author}</span></dd>'
                '<dd class="modified">Ultima modifica: '
                f'02 Maggio 2024</dd><dd class="published">Pubblicato: {italian(item.day)}</dd></dl>'
                f'<div class="body">{item.text}{site.see_also()}</div></div>'
            )
        elif item.kind == "category":
            rows = each(
                item.children, lambda row: f'<tr><td class="list-title">{link(row)}</td><td class="hits">7</td></tr>'
            )
            main = f'<div class="category-list"><h2>{item.title}</h2><table class="category">{rows}</table></div>'
        else:
            main = f'<div class="blog"><h2>{item.title}</h2><div class="category-desc">{item.text}</div></div>'
        side = menu([*sections], item, opens=lambda entry, item=item: entry.kind == "section" and entry in item.trail)
        site.put(
            item.url,
            item.title,
            f'<div class="header"><h1>{link(home)}</h1><span>Oggi è il 14 marzo 2025</span></div>'
            f'<div id="sidebar"><div class="moduletable">{side}</div></div><div id="content">{main}</div>',
        )
    return site


def drupal():
    """Every page is /node/N. The top menu is flat, and each section shows its own menu in a block."""
    site = MadeSite()
    home = site.add("home", title="Institute")
    sections = site.grow(home, ("page", 4), ("page", 4))
    news = site.add("view", home, "News")
    stories = site.grow(news, ("story", 25))
    for item in site.items[1:]:
        item.url = "/news" if item is news else f"/node/{item.number}"

    def rows(listed):
        return each(
            listed,
            lambda story: (
                f'<div class="views-row"><div class="views-field">{story.day:%m/%d/%Y}</div>'
                f'<div class="views-field-title"><span class="field-content">{link(story)}</span></div></div>'
            ),
        )

    def put(url, item, main):
        section = item.trail[0] if item.kind == "page" else None
        block = f'<div class="region-first"><div class="block">{menu(section.children)}</div></div>' if section else ""
        site.put(
            url,
            f"{item.title} | Institute",
            f'<div id="header">{link(home)}<div id="main-menu">{menu([*sections, news])}</div></div>{block}'
            f'<div id="content"><h1 class="title">{item.title}</h1>{main}</div>',
        )

    put("/", home, f'<div class="view-front">{rows(stories[:3])}</div>')
    for page in site.of("page"):
        put(page.url, page, f'<div class="node"><div class="field">{page.text}{site.see_also()}</div></div>')
    for number in range(3):
        pager = each(range(3), lambda n: f'<li><a href="/news?page={n}">{n + 1}</a></li>').replace("?page=0", "")
        listed = rows(stories[10 * number : 10 * number + 10])
        put(f"/news?page={number}" if number else "/news", news, f'<div class="view">{listed}</div><ul>{pager}</ul>')
    for story in stories:
        site.signed(story)
        put(
            story.url,
            story,
            f'<div class="node"><div class="meta submitted">Submitted by <span class="username">{story.author}</span> '
            f'on {story.day:%a, %m/%d/%Y} - 10:15</div><div class="field-image"><img src="a.jpg"></div>'
            f'<div class="field">{story.text}</div><div class="comment-wrapper"><form>'
            "<label>Name</label></form></div></div>",
        )
    return site


def prestashop():
    """Categories and products at the root. A category lists the products of its subcategories too."""
    site = MadeSite()
    home = site.add("home", title="Bottega")
    tops = site.grow(home, ("category", 3), ("category", 2), ("product", 6))
    for item in site.items[1:]:
        item.url = f"/{item.number}-{item.slug}" + (".html" if item.kind == "product" else "")
    products = site.of("product")

    def grid(listed):
        cards = each(
            listed,
            lambda product: (
                f'<article class="product-miniature"><a class="thumbnail" href="{product.url}"><img></a>'
                f'<h3 class="product-title">{link(product)}</h3><span class="price">9,00 €</span></article>'
            ),
        )
        return f'<div class="products">{cards}</div>'

    for item in site.items:
        if item.kind == "product":
            others = [product for product in item.parent.children if product is not item]
            main = (
                f'<div class="product-container"><h1>{item.title}</h1><div class="product-prices">9,00 €</div>'
                f'<form><button class="add-to-cart">Aggiungi</button></form><div class="tabs">{item.text}</div></div>'
                f'<section class="featured-products"><h2>Nella stessa categoria</h2>{grid(others)}</section>'
            )
        elif item.kind == "category":
            main = (
                f'<div class="block-category"><h1>{item.title}</h1></div><div class="sort-by">Ordina</div>'
                f'<section class="list">{grid([product for product in products if item in product.trail])}</section>'
            )
        else:
            main = f'<div class="carousel"><p class="caption">Offerte</p></div>{grid(products[::5])}'
        top_menu = menu(tops, opens=lambda entry: entry in tops, ul="top-menu")
        site.put(item.url, item.title, f"<header>{link(home)}{top_menu}</header><section>{main}</section>")
    return site


def town_hall():
    """An Italian municipality: sections of cards, flat file names, and topics that cut across the sections."""
    site = MadeSite()
    home = site.add("home", title="Comune")
    sections = site.grow(home, ("section", 4), ("list", 3), ("sheet", 4))
    for item in site.items[1:]:
        item.url = f"/{item.slug}.html"
    sheets = site.of("sheet")

    def cards(listed):
        return each(
            listed,
            lambda card: (
                f'<div class="col-md-6"><div class="card"><a href="{card.url}"><h3 class="card-title">'
                f'{card.title}</h3></a><p class="card-text">{card.text[3:90]}</p></div></div>'
            ),
        )

    def put(url, title, main):
        columns = each(sections, lambda top: f'<div class="col"><h4>{top.title}</h4>{menu(top.children)}</div>')
        site.put(
            url,
            f"{title} - Comune",
            f'<header class="it-header-wrapper">{link(home)}<nav>{menu(sections, ul="navbar-nav")}</nav></header>'
            f'<main><h1>{title}</h1>{main}</main><footer class="it-footer">{columns}</footer>',
        )

    put("/", "Home", f'<section class="evidence">{cards(sheets[::9])}</section>')
    for item in site.of("section", "list"):
        featured = [sheet for sheet in sheets if item in sheet.trail][::4] if item.kind == "section" else []
        put(
            item.url,
            item.title,
            f'<div class="bg-grey">{cards(featured)}</div><div class="row">{cards(item.children)}</div>',
        )
    for topic in range(3):
        put(f"/argomento/{topic}.html", f"Tema {topic}", f'<div class="row">{cards(sheets[topic::3])}</div>')
    for index, sheet in enumerate(sheets):
        put(
            sheet.url,
            sheet.title,
            f'<a class="chip" href="/argomento/{index % 3}.html">Tema</a><aside class="index">'
            '<a href="#a">Cos’è</a></aside>'
            f'<section class="it-page-section"><div class="richtext">{sheet.text}{site.see_also()}</div></section>',
        )
    return site
