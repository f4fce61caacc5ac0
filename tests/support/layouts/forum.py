"""Forums: every post can also be had through a permalink, a print view and another order, beside pages of no worth."""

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


def forum(urls=PHPBB, topics=12, members=40):
    """`site.posts` holds the text of every post."""
    site = MadeSite()
    site.posts = []
    home = site.add("home", title="Board")
    site.grow(home, ("forum", 4), ("topic", topics))
    for item in site.items[1:]:
        item.url = urls[item.kind].format(item.number)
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
        author = f'<a class="username" href="{urls["member"].format(member)}">{names[member]}</a>'
        return (
            f'<div class="post"><dl class="postprofile"><dt>{author}</dt>'
            '<dd class="profile-joined">Joined: Mon Jan 07, '
            '2019 9:00 am</dd></dl><div class="postbody">'
            f'<a class="button" href="{urls["quote"].format(number)}">Quote</a>'
            f'<p class="author"><a href="{urls["post"].format(number)}#p{number}"><i></i></a>by {author} » '
            f'{day:%a %b %d, %Y} 8:15 pm</p><div class="content">{text}</div></div></div>'
        )

    put("/", "Index", f'<div class="forabg">{rows(home.children)}</div>')
    for member, name in enumerate(names):
        details = f'<dl class="details"><dt>Posts:</dt><dd>{member}</dd><dt>From:</dt><dd>{site.words(1)}</dd></dl>'
        put(
            urls["member"].format(member),
            name,
            f'<h2 class="memberlist-title">{name}</h2><div class="panel">{details}</div>',
        )
    for board in home.children:
        other = urls["sorted"].format(board.number)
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
        pages = [urls["later"].format(topic.number, start) if start else topic.url for start in starts]
        pager = "".join(f'<li><a href="{url}">{number}</a></li>' for number, url in enumerate(pages, 1))
        printed = urls["print"].format(topic.number)
        top = f'<h2 class="topic-title">{topic.title}</h2><a class="tools" href="{printed}">Print</a><ul>{pager}</ul>'
        for start, url in zip(starts, pages, strict=True):
            here = posts[start : start + POSTS_A_PAGE]
            for address in (url, *(urls["post"].format(post[0]) for post in here)):
                put(address, topic.title, top + each(here, shown))
        plain = each(posts[:POSTS_A_PAGE], lambda post: f'<div class="print-post">{post[3]}</div>')
        site.put(printed, f"{topic.title} - Board", f"<h2>{topic.title}</h2>{plain}")
        for post in posts:
            form = '<form class="login"><label>Username</label><label>Password</label></form>'
            put(
                urls["quote"].format(post[0]),
                "Login",
                f"<h2>You need to log in to quote posts in this forum</h2>{form}",
            )
    return site
