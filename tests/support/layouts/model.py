"""The content that the layouts dress: a tree of pages with made-up words."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random

AUTHORS = ["Anna Verdi", "Luca De Neri", "Marta Gialli"]
_SYLLABLES = ["ba", "ce", "di", "fo", "gu", "la", "me", "ni", "po", "ru", "sa", "te", "vi", "zo"]


@dataclass(eq=False)
class Item:
    kind: str
    title: str
    number: int
    parent: "Item | None"
    author: str
    day: date
    text: str
    children: list = field(default_factory=list)
    url: str = "/"

    @property
    def slug(self):
        return self.title.lower().replace(" ", "-")

    @property
    def trail(self):
        """From the top section down to this page."""
        return [*self.parent.trail, self] if self.parent else []


@dataclass
class MadeSite:
    dice: Random = field(default_factory=lambda: Random(1))
    items: list = field(default_factory=list)
    pages: dict = field(default_factory=dict)  # Path to HTML.
    fields: dict = field(default_factory=dict)

    def words(self, count):
        return " ".join("".join(self.dice.choices(_SYLLABLES, k=3)) for _ in range(count))

    def add(self, kind, parent=None, title=None):
        dice = self.dice
        extras = ["", "<ul><li>uno</li><li>due</li></ul>", "<h3>Nota</h3>", "<p><b>Vedi</b> <em>anche</em></p>"]
        text = "".join(f"<p>{self.words(40)}.</p>{dice.choice(extras)}" for _ in range(dice.randint(1, 5)))
        day = date(2021, 1, 1) + timedelta(dice.randrange(900))
        title = title or self.words(2).capitalize()
        item = Item(kind, title, len(self.items), parent, dice.choice(AUTHORS), day, text)
        self.items.append(item)
        if parent:
            parent.children.append(item)
        return item

    def grow(self, parent, *levels):
        """Each level is a kind of page, and how many of it stand under each page of the level above."""
        (kind, count), *deeper = levels
        made = [self.add(kind, parent) for _ in range(count)]
        for item in made if deeper else ():
            self.grow(item, *deeper)
        return made

    def of(self, *kinds):
        return [item for item in self.items if item.kind in kinds]

    def see_also(self):
        return f"<p>{self.words(8)} {link(self.dice.choice(self.items))} {self.words(8)}.</p>"

    def put(self, url, title, body, head=""):
        self.pages[url] = f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"

    def signed(self, item):
        self.fields[item.url] = {"title": item.title, "author": item.author, "date": item.day.isoformat()}

    @property
    def parents(self):
        return {item.url: item.parent.url for item in self.items if item.parent}


def link(item, attributes=""):
    return f'<a href="{item.url}" {attributes}>{item.title}</a>'


def each(items, render):
    return "".join(render(item) for item in items)


def menu(items, here=None, *, current="active", opens=lambda item: False, ul="menu", sub="sub-menu"):
    """Nested lists. `opens` says which entries show their children."""

    def entry(item):
        below = menu(item.children, here, current=current, opens=opens, ul=sub, sub=sub) if opens(item) else ""
        return (
            f'<li class="item-{item.number} {current if here and item in here.trail else ""}">{link(item)}{below}</li>'
        )

    return f'<ul class="{ul}">{each(items, entry)}</ul>' if items else ""
