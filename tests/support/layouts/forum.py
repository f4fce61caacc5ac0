"""Forums: every post can also be had through a permalink, a print view and another order, beside pages of no worth."""

import re
from random import Random

from support.layouts.model import MadeSite, each, link

POSTS_A_PAGE = 5
# For each kind of page, its URL.
PHPBB = {
    "forum": "/viewforum.php?f={}",
    "sorted": "/viewforum.php?f={}&sk=a&sd=d",
    "topic": "/viewtopic.php?t={}",
    "later": "/viewtopic.php?t={}&start={}",
    "print": "/viewtopic.php?t={}&view=print",
    "post": "/viewtopic.php?p={}",
    "quote": "/posting.php?mode=quote&p={}",
    "member": "/memberlist.php?mode=viewprofile&u={}",
}
FOLDERS = {
    "forum": "/forums/{}/",
    "sorted": "/forums/{}/?order=title",
    "topic": "/threads/{}/",
    "later": "/threads/{}/page-{}",
    "print": "/threads/{}/print/",
    "post": "/posts/{}/",
    "quote": "/posts/{}/reply",
    "member": "/members/{}/",
}
SMF = {
    "forum": "/index.php?board={}.0",
    "sorted": "/index.php?board={}.0;sort=subject",
    "topic": "/index.php?topic={}.0",
    "later": "/index.php?topic={}.{}",
    "print": "/index.php?action=printpage;topic={}.0",
    "post": "/index.php?msg={}",
    "quote": "/index.php?action=post;quote={}",
    "member": "/index.php?action=profile;u={}",
}
VBULLETIN = {
    "forum": "/forumdisplay.php/{}-{slug}",
    "sorted": "/forumdisplay.php/{}-{slug}?sort=title&order=asc",
    "topic": "/showthread.php/{}-{slug}",
    "later": "/showthread.php/{}-{slug}/page{}",
    "print": "/printthread.php?t={}&pp=40",
    "post": "/showthread.php?p={}&viewfull=1",
    "quote": "/newreply.php?do=newreply&p={}",
    "member": "/member.php/{}-{slug}",
}
STYLES = {"phpBB": PHPBB, "XenForo": FOLDERS, "SMF": SMF, "vBulletin": VBULLETIN}


def with_sessions(made):
    """The forum's pages, with a new token in their links each time that one is asked for."""
    dice = Random(0)

    def html_at(path):
        html, token = made.pages.get(re.sub(r"[?&]visit=\w+", "", path)), f"visit={dice.getrandbits(64):x}"
        return html and re.sub(
            r'href="([^"#]+)', lambda found: f"{found[0]}{'&' if '?' in found[1] else '?'}{token}", html
        )

    return html_at


def posts_read(made, site):
    """The share of a forum's posts that a visit's pages hold."""
    texts = {block.text for page in site.pages for block in page.blocks}
    return sum(post in texts for post in made.posts) / len(made.posts)


def forum(urls=PHPBB, topics=12, members=40):
    """`site.posts` holds the text of every post."""
    site = MadeSite()
    site.posts = []

    def url_of(kind, number, *more):
        return urls[kind].format(number, *more, slug=MadeSite(Random(number)).words(1))

    home = site.add("home", title="Board")
    site.grow(home, ("forum", 4), ("topic", topics))
    for item in site.items[1:]:
        item.url = url_of(item.kind, item.number)
    names = [site.words(1).capitalize() for _ in range(members)]
    jump = each(home.children, lambda entry: f"<li>{link(entry)}</li>")

    def put(url, title, main):
        frame = f'<div id="page-header"><h1>Board</h1>{link(home)}</div><div id="page-body">{main}</div>'
        site.put(url, f"{title} - Board", f'{frame}<div id="page-footer"><ul>{jump}</ul><p>{"Regole " * 200}</p></div>')

    def rows(items):
        row = '<li class="row"><dl><dt>{}</dt><dd class="posts">3</dd></dl></li>'
        return f'<ul class="topiclist">{each(items, lambda item: row.format(link(item)))}</ul>'

    def shown(post):
        number, member, day, text = post
        author = f'<a class="username" href="{url_of("member", member)}">{names[member]}</a>'
        return (
            f'<div class="post"><dl class="postprofile"><dt>{author}</dt>'
            '<dd class="profile-joined">Joined: Mon Jan 07, '
            '2019 9:00 am</dd></dl><div class="postbody">'
            f'<a class="button" href="{url_of("quote", number)}">Quote</a>'
            f'<p class="author"><a href="{url_of("post", number)}#p{number}"><i></i></a>by {author} » '
            f'{day:%a %b %d, %Y} 8:15 pm</p><div class="content">{text}</div></div></div>'
        )

    put("/", "Index", f'<div class="forabg">{rows(home.children)}</div>')
    for member, name in enumerate(names):
        details = f'<dl class="details"><dt>Posts:</dt><dd>{member}</dd><dt>From:</dt><dd>{site.words(1)}</dd></dl>'
        put(
            url_of("member", member),
            name,
            f'<h2 class="memberlist-title">{name}</h2><div class="panel">{details}<p>{site.words(25)}</p></div>',
        )
    for board in home.children:
        other = url_of("sorted", board.number)
        for url, listed in ((board.url, board.children), (other, board.children[::-1])):
            sort = f'<a class="sort" href="{other}">Sort</a>'
            put(
                url,
                board.title,
                f'<h2 class="forum-title">{board.title}</h2>{sort}<div class="forumbg">{rows(listed)}</div>',
            )
    for topic in site.of("topic"):
        posts = []
        for _ in range(site.dice.choice([1, 2, 3, 4, 7, 12])):
            site.posts.append(site.words(site.dice.randint(5, 60)))
            posts.append((len(site.posts), site.dice.randrange(members), topic.day, site.posts[-1]))
        topic.author = names[posts[0][1]]
        site.signed(topic)
        starts = range(0, len(posts), POSTS_A_PAGE)
        pages = [url_of("later", topic.number, start) if start else topic.url for start in starts]
        pager = "".join(f'<li><a href="{url}">{number}</a></li>' for number, url in enumerate(pages, 1))
        printed = url_of("print", topic.number)
        top = f'<h2 class="topic-title">{topic.title}</h2><a class="tools" href="{printed}">Print</a><ul>{pager}</ul>'
        for start, url in zip(starts, pages, strict=True):
            here = posts[start : start + POSTS_A_PAGE]
            for address in (url, *(url_of("post", post[0]) for post in here)):
                put(address, topic.title, top + each(here, shown))
        plain = each(posts[:POSTS_A_PAGE], lambda post: f'<div class="print-post">{post[3]}</div>')
        site.put(printed, f"{topic.title} - Board", f"<h2>{topic.title}</h2>{plain}")
        for post in posts:
            form = '<form class="login"><label>Username</label><label>Password</label></form>'
            put(
                url_of("quote", post[0]),
                "Login",
                f"<h2>You need to log in to quote posts in this forum</h2>{form}",
            )
    return site
