"""Page builders and bought themes, whose markup says little."""

from support.layouts.cms import italian
from support.layouts.model import MadeSite, each, link, menu


def elementor():
    """Flat addresses and nested boxes. The services' menu label leads nowhere, but their page has its name."""
    site = MadeSite()
    home = site.add("home", title="Studio")
    about, services = site.add("page", home, "Chi siamo"), site.add("page", home, "Servizi")
    site.grow(services, ("page", 6))
    blog, contact = site.add("blog", home, "Blog"), site.add("page", home, "Contatti")
    posts = site.grow(blog, ("post", 18))
    for item in site.items[1:]:
        item.url = f"/{item.slug}/"

    def widget(kind, inside):
        return (
            f'<div class="elementor-element elementor-element-{site.dice.getrandbits(28):x} elementor-widget-{kind}">'
            f'<div class="elementor-widget-container">{inside}</div></div>'
        )

    def cards(listed):
        return each(
            listed,
            lambda post: (
                f'<article class="elementor-post"><h3 class="elementor-post__title">{link(post)}</h3>'
                f'<div class="elementor-post__meta-data"><span class="elementor-post-date">{italian(post.day)}</span>'
                f'</div><a class="elementor-post__read-more" href="{post.url}">Leggi tutto »</a></article>'
            ),
        )

    def boxes(listed):
        return each(listed, lambda item: widget("cta", f'<h3>{item.title}</h3><a href="{item.url}">Scopri</a>'))

    def put(url, title, main):
        top = menu([home, about, services, blog, contact], opens=lambda entry: entry is services)
        top = top.replace(services.url, "#")
        heading = widget("heading", f'<h1 class="elementor-heading-title">{title}</h1>')
        site.put(
            url,
            f"{title} | Studio",
            f'<div class="elementor elementor-location-header">{widget("nav-menu", f"<nav>{top}</nav>")}</div>'
            f'<div class="elementor">{heading}{main}{widget("button", link(contact))}</div>'
            f'<div class="elementor elementor-location-footer">{widget("icon-list", menu([about, services]))}</div>',
        )

    put("/", "Home", boxes(services.children[:3]) + cards(posts[:3]))
    put(blog.url, "Blog", f'{cards(posts[:9])}<nav class="elementor-pagination"><a href="/blog/2/">2</a></nav>')
    put("/blog/2/", "Blog", f'{cards(posts[9:])}<nav class="elementor-pagination"><a href="/blog/">1</a></nav>')
    for item in site.of("page"):
        put(item.url, item.title, widget("text-editor", item.text) + boxes(item.children))
    for post in posts:
        site.signed(post)
        facts = each(
            (post.author, italian(post.day), "Nessun commento"),
            lambda text: (
                f'<li class="elementor-icon-list-item"><span class="elementor-icon-list-text">{text}</span></li>'
            ),
        )
        info = widget("post-info", f'<ul class="elementor-inline-items elementor-post-info">{facts}</ul>')
        put(post.url, post.title, info + widget("theme-post-content", post.text + site.see_also()) + cards(posts[:3]))
    return site


def bootstrap():
    """A bought theme edited by hand: drop-downs with no list, flat file names, and a sidebar of sister pages."""
    site = MadeSite()
    home = site.add("home", title="Officina")
    plain = site.grow(home, ("page", 2))
    groups = site.grow(home, ("list", 2), ("detail", 5))
    news = site.add("list", home, "News")
    stories = site.grow(news, ("story", 7))
    for item in site.items[1:]:
        item.url = f"/{item.slug}.html"

    def cards(listed):
        inside = each(
            listed,
            lambda item: (
                f'<div class="col-lg-4"><div class="box"><img><h4>{item.title}</h4><p>{item.text[3:120]}</p>'
                f'<a href="{item.url}" class="btn">Scopri di più</a></div></div>'
            ),
        )
        return f'<div class="row">{inside}</div>'

    def dropdown(item):
        entries = each([item, *item.children], lambda entry: link(entry, 'class="dropdown-item"'))
        toggle = f'<a href="#" class="nav-link dropdown-toggle">{item.title}</a>'
        return f'<div class="nav-item dropdown">{toggle}<div class="dropdown-menu">{entries}</div></div>'

    top = each([home, *plain, news], lambda item: link(item, 'class="nav-item nav-link"')) + dropdown(groups[0])
    top += link(groups[1], 'class="nav-item nav-link"')
    for item in site.items:
        main = f'<div class="about">{item.text}</div>'
        if item is home:
            main = f'<div class="carousel"><h2>Dal 1970</h2></div>{cards(groups[1].children[:3])}{cards(stories[:3])}'
        elif item.kind == "list":
            main = cards(item.children)
        elif item.kind == "detail":
            main = (
                f'<div class="col-lg-8">{item.text}</div><div class="services-list">'
                f"{each(item.parent.children, link)}</div>"
            )
        elif item.kind == "story":
            site.signed(item)
            main = (
                f'<div class="meta"><span><i class="fa fa-user"></i> {item.author}</span> <span>'
                '<i class="fa fa-calendar">'
                f'</i> {item.day:%d/%m/%Y}</span></div><div class="blog-details">{item.text}</div>'
            )
        site.put(
            item.url,
            f"Officina - {item.title}",
            f'<nav class="navbar"><div class="navbar-nav">{top}</div></nav><div class="page-title">'
            f"<h1>{item.title}</h1>"
            f'</div><div class="container">{main}</div><div class="footer">{each(groups[1].children, link)}</div>',
        )
    return site


def utility_classes():
    """Class names that describe looks alone. A tab bar joins each section's pages, and folders have no page."""
    site = MadeSite()
    home = site.add("home", title="Acme")
    sections = site.grow(home, ("page", 3), ("page", 4))
    blog = site.add("list", home, "Insights")
    posts = site.grow(blog, ("post", 12))
    for item in site.items[1:]:
        item.url = f"/{'p/' if item.kind == 'post' else ''}{item.slug}"

    def cards(listed):
        inside = each(
            listed,
            lambda post: (
                f'<a class="group block" href="{post.url}"><p class="text-xs">{post.day:%b %d, %Y}</p>'
                f'<h3 class="font-bold">{post.title}</h3><p class="mt-2">{post.text[3:100]}</p></a>'
            ),
        )
        return f'<div class="grid gap-6">{inside}</div>'

    for item in site.items:
        main = f'<h1 class="text-4xl">{item.title}</h1>'
        if item.kind == "page":
            tabs = each([item.trail[0], *item.trail[0].children], link)
            main += f'<div class="border-b">{tabs}</div><div class="prose">{item.text}{site.see_also()}</div>'
        elif item.kind == "post":
            site.signed(item)
            main += (
                f'<div class="flex items-center"><img class="rounded-full"><div class="ml-3"><p class="font-medium">'
                f'{item.author}</p><p class="text-sm">{item.day:%B %d, %Y} · 5 min read</p></div></div>'
                f'<article class="prose">{item.text}</article><h2>Keep reading</h2>{cards(site.dice.sample(posts, 2))}'
            )
        else:
            main += cards(posts) if item is blog else f'<section class="py-24">{item.text}</section>{cards(posts[:3])}'
        top = (
            f'<div class="sticky top-0">{link(home)}<div class="hidden md:flex">'
            f"{each([*sections, blog], link)}</div></div>"
        )
        site.put(item.url, f"{item.title} · Acme", f'<div id="root">{top}<div class="mx-auto">{main}</div></div>')
    return site
