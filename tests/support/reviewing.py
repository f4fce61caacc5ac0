"""Review a store directly, or through the app on a real socket."""

import html
import itertools
import re
from contextlib import AsyncExitStack
from functools import cache

import aiohttp
import jinja2

from classify.answers import Answer, Verdict
from classify.taxonomy import ACTIVITY, INDUSTRY, load_taxonomy
from crawler.core.clock import DAY, stamp
from registry.app.server import listening, make_app
from registry.app.services import SERVICES
from registry.review import accounts, batches, decisions
from registry.review.answers import Choices, load_choices
from registry.review.labels import Label, give_label
from registry.review.locking import reviewing
from registry.store.accounts import Role
from registry.store.decisions import skip
from registry.store.labels import read_label
from registry.store.records import read_record
from support.stores import FIRST_NIGHT, active, with_text

NOON = FIRST_NIGHT + DAY / 2
choices = cache(Choices)
_TEXTS = {
    "bici": "Noleggio di biciclette e mountain bike, con casco e lucchetto, a {}",
    "legge": "Studio legale: avvocati per il diritto civile e penale, a {}",
    "forno": "Pane, focacce e dolci del nostro forno a legna, a {}",
}
_TOWNS = {"Termoli": "Molise", "Siena": "Toscana", "Lucca": "Toscana"}
# Three sites of each trade, for searches and topics.
TRADES = [
    with_text(active(f"{name}{number}.it", region=region), text.format(town))
    for name, text in _TEXTS.items()
    for number, (town, region) in enumerate(_TOWNS.items())
]


def disputed(domain, confidence=0.5, text=None, dictionary="wine", svm="oil", **fields):
    """A site on which the classifiers differ, for `run_night`. The final answer is the SVM's."""
    verdicts = {
        name: {"category": category, "confidence": 0.7, "evidence": [{"word": word, "weight": 1, "page": None}]}
        for name, category, word in (("dictionary", dictionary, "cantina"), ("svm", svm, "frantoio"))
    }
    record = active(domain, svm, dictionary=dictionary, confidence=confidence, verdicts=verdicts, **fields)
    return with_text(record, text or f"La cantina e il frantoio di {fields.get('redirects_to') or domain}")


@cache
def trade(activity, dictionary=None):
    """The fields of a site of some activity. `dictionary` is that classifier's activity, where it differs."""
    activities = load_taxonomy(ACTIVITY).categories
    said = {ACTIVITY: (dictionary or activity, activity)}
    said[INDUSTRY] = tuple(activities[one].parent for one in said[ACTIVITY])
    answers = {name: Answer(both[1], 0.7, *(Verdict(one, 0.8, []) for one in both)) for name, both in said.items()}
    return {
        **{name: answer.category for name, answer in answers.items()},
        "taxonomies": {name: answer.as_json() for name, answer in answers.items()},
    }


class Reviewing:
    """What the app's handlers do, with no HTTP. Each step takes a second."""

    def __init__(self, store):
        self.store, self._steps, self.waited = store, itertools.count(), 0

    def now(self):
        return NOON + self.waited + next(self._steps)

    def batch(self, **order):
        return batches.make_batch(self.store, batches.BatchRequest(**order), by="anna", at=stamp(self.now()))

    def take(self, batch, who, state="open"):
        with reviewing(self.store) as connection:
            return decisions.take_item(connection, batches.read_batch(connection, batch), who, self.now(), state)

    def answer(self, item, who, label, sector=None, note=None):
        with reviewing(self.store) as connection:
            taxonomy = batches.read_batch(connection, item.batch).taxonomy
            answer = load_choices(connection, taxonomy).answer(label, sector, note)
            fresh = batches.read_item(connection, item.batch, item.id)
            blind = item.state == "open"
            return decisions.decide(connection, fresh, answer, by=who, now=self.now(), blind=blind)

    def label_next(self, batch, who, label, sector=None, state="open", note=None):
        self.answer(item := self.take(batch, who, state), who, label, sector, note)
        return item.domain

    def skip(self, item, who, note=None):
        with reviewing(self.store) as connection:
            skip(connection, item, who, self.now(), note)

    def undo(self, batch, who):
        with reviewing(self.store) as connection:
            return decisions.undo(connection, batches.read_batch(connection, batch), who, self.now())

    def close(self, batch):
        with reviewing(self.store) as connection:
            batches.close_batch(connection, batch)

    def give(self, domain, label, who="dora", sector=None, note=None, taxonomy="agrifood"):
        with reviewing(self.store) as connection:
            given = Label(
                load_choices(connection, taxonomy).answer(label, sector, note), who, stamp(self.now()), "page"
            )
            return give_label(connection, domain, given)

    def read(self, work, *arguments):
        with self.store.read() as connection:
            return work(connection, *arguments)

    def record(self, domain):
        return self.read(read_record, domain)

    def said(self, domain, taxonomy="agrifood"):
        label = self.read(read_label, domain, taxonomy)
        return label and (label.label, label.labelled_by)

    def progress(self, batch):
        row = self.read(batches.read_batch, batch)
        return row.open, row.conflict, row.settled

    def reviewer(self, name, role="analyst"):
        with reviewing(self.store) as connection:
            return accounts.add_reviewer(connection, name, stamp(NOON), Role(role))

    def token(self, name="script", **rights):
        with reviewing(self.store) as connection:
            return accounts.add_token(connection, name, stamp(NOON), **rights)


class Visitor:
    """A browser with no script: it keeps cookies, follows redirects, and sends a page's hidden fields with a form."""

    def __init__(self, session):
        self.session = session

    async def _load(self, method, path, status, **options):
        async with self.session.request(method, path, **options) as response:
            self.html, self.path, self.headers = await response.text(), response.url.path_qs, response.headers
            assert response.status == status, self.html
        hidden = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)">', self.html)
        self.fields = {name: html.unescape(value) for name, value in hidden}
        self.text = " ".join(html.unescape(re.sub(r"<[^>]*>", "", self.html[self.html.find("<main") :])).split())
        return self.text

    async def get(self, path, status=200, headers=None):
        return await self._load("GET", path, status, headers=headers)

    async def post(self, path=None, status=200, headers=None, **fields):
        return await self._load("POST", path or self.path, status, data=self.fields | fields, headers=headers)


class _Compiled(dict):
    """Templates, compiled once for all the apps that the tests make."""

    def set(self, key, value, timeout=None):
        self[key] = value


_COMPILED = jinja2.MemcachedBytecodeCache(_Compiled())


class Served(AsyncExitStack):
    """The app, in the test's own event loop."""

    def __init__(self, store, **options):
        super().__init__()
        self.reviewing = Reviewing(store)
        self.app = make_app(store, clock=self.reviewing.now, **options)
        self.app[SERVICES].templates.bytecode_cache = _COMPILED

    async def __aenter__(self):
        self.url = await self.enter_async_context(listening(self.app, "127.0.0.1", 0))
        return self

    async def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        session = aiohttp.ClientSession(self.url, cookie_jar=aiohttp.CookieJar(unsafe=True), headers=headers)
        return await self.enter_async_context(session)

    async def visitor(self, name=None, role="analyst"):
        visitor = Visitor(await self.client())
        await visitor.get("/sign-in")
        if name:
            await visitor.post(name=name, password=self.reviewing.reviewer(name, role), next="/queues")
        return visitor
