"""Blogs, wikis and the portals of public bodies."""

from support.layouts.model import MadeSite, each, link, menu


def blogger():
    """Posts under their date, with an archive of months and a cloud of labels on every page."""
    site = MadeSite()
    home = site.add("list", title="Diario")
    posts = sorted(site.grow(home, ("post", 24)), key=lambda post: post.day, reverse=True)
    for post in posts:
        post.url = f"/{post.day:%Y/%m}/{post.slug}.html"
    years = sorted({post.day.year for post in posts})

    def shown(post, title):
        return (
            f'<div class="date-outer"><h2 class="date-header"><span>{post.day:%A, %B %d, %Y}</span></h2>'
            f'<div class="post hentry"><h3 class="post-title">{title}</h3><div class="post-body">{post.text}</div>'
            f'<div class="post-footer"><span class="post-author vcard">Posted by <span class="fn">{post.author}</span>'
            f'</span> <span class="post-timestamp">at <a href="{post.url}">9:41 AM</a>'
            '</span> <span class="post-labels">'
            f'Labels: <a href="/search/label/l{post.number % 3}" rel="tag">label</a></span></div></div></div>'
        )

    def put(url, title, main):
        archive = each(years, lambda year: f'<li><a href="/{year}/">{year}</a></li>')
        site.put(
            url,
            f"Diario: {title}",
            f'<div class="header"><h1 class="title">{link(home)}</h1></div><div class="blog-posts">{main}</div>'
            f'<div class="sidebar"><h2>Archive</h2><ul class="hierarchy">{archive}</ul></div>',
        )

    def listing(url, title, listed):
        put(url, title, each(listed, lambda post: shown(post, link(post))))

    listing("/", "Home", posts[:5])
    for year in years:
        listing(f"/{year}/", year, [post for post in posts if post.day.year == year])
    for label in range(3):
        listing(f"/search/label/l{label}", f"l{label}", [post for post in posts if post.number % 3 == label])
    for post, older in zip(posts, [*posts[1:], home], strict=True):
        site.signed(post)
        comments = (
            '<div class="comments"><h4>1 comment:</h4><div class="comment-header"><cite class="user">Ugo</cite>'
            '<span class="datetime">March 3, 2025 at 8:00 PM</span></div><p class="comment-content">Bravo</p></div>'
        )
        pager = f'<div class="blog-pager"><a href="{older.url}">Older Post</a></div>'
        put(post.url, post.title, shown(post, post.title) + comments + pager)
    return site


def typo3():
    """Every page is index.php?id=N. Each level of the menu is a list of its own, and marks its entry with `act`."""
    site = MadeSite()
    home = site.add("page", title="Stadtwerke")
    sections = site.grow(home, ("page", 4), ("page", 3), ("page", 2))
    for item in site.items[1:]:
        item.url = f"/index.php?id={item.number}"
    for item in site.items:
        levels = each(
            item.trail[:2],
            lambda step, item=item: f'<div class="nav-{step.kind}">{menu(step.children, item, current="act")}</div>',
        )
        site.put(
            item.url,
            f"Stadtwerke: {item.title}",
            f'<div id="head">{link(home)}<div id="mainnav">{menu(sections, item, current="act")}</div></div>'
            f'<div id="left">{levels}</div><div id="content"><div class="csc-default"><h1>{item.title}</h1>'
            f"{item.text}{site.see_also()}</div></div>",
        )
    return site


def portal():
    """A university: a wide menu in headed columns, quick links on every page, and news that two listings show."""
    site = MadeSite()
    home = site.add("home", title="Ateneo")
    sections = site.grow(home, ("landing", 3), ("landing", 3), ("page", 3))
    news = site.add("view", home, "Notizie")
    stories = site.grow(news, ("story", 14))
    for item in site.items[1:]:
        item.url = f"/it/{'news/' if item.kind == 'story' else ''}{item.slug}"
    pages = site.of("page")

    def column(item):
        return f'<div class="col"><h3>{link(item)}</h3>{menu(item.children[:2], ul="link-list")}</div>'

    def teasers(listed):
        row = '<div class="views-row"><span class="data">{:%d.%m.%Y}</span><h3>{}</h3></div>'
        return f'<div class="view-content">{each(listed, lambda story: row.format(story.day, link(story)))}</div>'

    wide = each(sections, lambda top: f'<li>{link(top)}<div class="panel">{each(top.children, column)}</div></li>')
    for item in site.items:
        if item.kind == "landing":
            tiles = each(item.children, lambda child: f'<div class="tile">{link(child)}</div>')
            main = f'<div class="tiles">{tiles}</div><h2>In evidenza</h2>{teasers(site.dice.sample(stories, 3))}'
        elif item.kind == "page":
            main = (
                f'<div class="field--body">{item.text}</div><h2>Vedi anche</h2>'
                f"{menu(site.dice.sample(pages, 3), ul='')}"
            )
        elif item.kind == "story":
            site.signed(item)
            main = (
                '<div class="field--occhiello">Evento del 3 marzo 2026</div>'
                f'<div class="field--testo">{item.text}</div>'
                f'<dl class="info"><dt>Autore</dt><dd>{item.author}</dd><dt>Data di pubblicazione</dt>'
                f"<dd>{item.day:%d/%m/%Y}</dd><dt>Ultimo aggiornamento</dt><dd>05/05/2025</dd></dl>"
            )
        else:
            main = teasers(stories) if item is news else f'<div class="hero">{item.text}</div>{teasers(stories[:4])}'
        site.put(
            item.url,
            f"{item.title} | Ateneo",
            f'<header>{link(home)}<div class="quick">{menu(pages[::9], ul="")}</div><nav><ul>{wide}'
            f"<li>{link(news)}</li>"
            f"</ul></nav></header><main><h1>{item.title}</h1>{main}</main>",
        )
    return site


def docusaurus():
    """Only the current branch of the sidebar is open, and the main menu leads to the first page of the manual."""
    site = MadeSite()
    home = site.add("home", title="Tool")
    chapters = site.grow(home, ("doc", 4), ("doc", 4))
    order = [page for chapter in chapters for page in (chapter, *chapter.children)]
    for item in order:
        item.url = f"/docs/{'category/' if item.children else ''}{item.slug}"
    top = f'<nav class="navbar">{link(home)}<a class="navbar__item" href="{order[0].url}">Docs</a></nav>'
    site.put(
        "/", "Tool", f'{top}<header class="hero"><h1>Tool</h1></header><section class="features">{home.text}</section>'
    )
    for item, following in zip(order, [*order[1:], order[0]], strict=True):
        side = menu(chapters, item, current="menu__link--active", opens=lambda entry, item=item: entry in item.trail)
        site.put(
            item.url,
            f"{item.title} | Tool",
            f'{top}<aside class="theme-doc-sidebar-container"><nav class="menu">{side}</nav></aside><main><article>'
            f'<div class="theme-doc-markdown"><h1>{item.title}</h1>{item.text}{site.see_also()}</div></article>'
            f'<nav class="pagination-nav"><a href="{following.url}"><div>Next</div><div>'
            f"{following.title}</div></a></nav></main>",
        )
    return site
