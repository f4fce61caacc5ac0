"""Find sites by their stored text: `search` by words, and `sites_like` by example."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import Struct
from sqlalchemy import Connection

from crawler.core.errors import CensusError, InputError
from crawler.core.status import Status
from registry.core.record_filter import RecordFilter
from registry.core.search_terms import term_reader
from registry.search.query import parse_query, phrases_of
from registry.search.similar import WordBag, bag_of, candidate_queries, key_words
from registry.search.snippets import Snippet, snippet_of
from registry.store import filters, search_index
from registry.store.records import read_site
from registry.store.search_index import Ranking, StoredTerms, TermQuery

__all__ = ["NotIndexedError", "SearchHit", "SearchResult", "search", "search_domains", "sites_like"]

RERANKED = 100  # Candidates of a loose query that are then compared as whole sites.
_ANY = RecordFilter()


class NotIndexedError(CensusError):
    """The store has text, and no index of it."""


class SearchHit(Struct, frozen=True):
    domain: str
    title: str | None
    status: str
    category: str | None  # In the filter's taxonomy.
    language: str | None
    region: str | None
    score: float  # Higher is better. It compares only hits with the same `match`, in one result.
    match: str  # `exact`, `related` (by a word that widening added) or `similar`.
    snippet: Snippet


class SearchResult(Struct, frozen=True):
    hits: list[SearchHit]  # The best first.
    matches: int  # For `sites_like`, the number of hits.
    is_complete: bool  # If not, more sites match than were counted and ranked.
    added_words: dict[str, list[str]]  # By word typed, or by the example's domain: the other words looked for.
    unindexed: int  # Stored sites that wait for `tld-census index`, and may have been missed.


class _Searcher:
    """Runs queries among the records that pass a filter. With no status named, those are the active ones."""

    def __init__(self, connection: Connection, wanted: RecordFilter) -> None:
        wanted = replace(wanted, statuses=wanted.statuses or (Status.ACTIVE.value,))
        self._connection, self._view = connection, filters.view_of(wanted)
        self._conditions = filters.conditions_of(connection, wanted)

    def rank(self, query: TermQuery, limit: int) -> Ranking:
        return search_index.rank(self._connection, query, self._view, self._conditions, limit)

    def nearest(self, bag: WordBag, domains: Sequence[str]) -> dict[str, float]:
        """The domains with their similarity to a text, the closest first."""
        terms = search_index.read_terms(self._connection, domains)
        scores = {domain: bag.similarity(bag_of(theirs)) for domain, theirs in terms}
        return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))

    def hits(self, scores: Mapping[str, float], query: TermQuery, match: str) -> list[SearchHit]:
        found = []
        for listed, terms in search_index.read_listed(self._connection, self._view, list(scores)):
            site = read_site(self._connection, listed.domain)
            snippet = snippet_of(site, terms, query) if site else Snippet()
            found.append(SearchHit(*listed, round(scores[listed.domain], 6), match, snippet))
        return found


def search(
    connection: Connection, words: str, wanted: RecordFilter = _ANY, *, limit: int = 20, widen: bool = False
) -> SearchResult:
    """The sites whose text matches `words`, in the syntax of `registry.search.query`.

    With `widen`, the sites that match by words of related meaning, in any language, follow those that match exactly.
    """
    query, unindexed = parse_query(words, widen=widen), _unindexed(connection)
    searcher = _Searcher(connection, wanted)
    ranking = searcher.rank(query.exact, limit)
    hits = searcher.hits(ranking.scores, query.exact, "exact")
    if query.added:
        exact, ranking = ranking.scores, searcher.rank(query.widened, limit + RERANKED)
        if room := limit - len(hits):
            # Some related words are false friends, so the site as a whole must be close to the query too.
            typed = " ".join(term for clause in query.exact.required for term in clause[0])
            others = [domain for domain in ranking.scores if domain not in exact]
            nearest = searcher.nearest(bag_of(StoredTerms("", typed, "")), others)
            hits += searcher.hits(dict(list(nearest.items())[:room]), query.widened, "related")
    return SearchResult(hits, ranking.matches, ranking.is_complete, query.added, unindexed)


def sites_like(connection: Connection, domain: str, wanted: RecordFilter = _ANY, *, limit: int = 20) -> SearchResult:
    """The sites closest to this one in words and meaning, among those with its key words in any language."""
    unindexed = _unindexed(connection)
    if (terms := dict(search_index.read_terms(connection, [domain])).get(domain)) is None:
        raise InputError(f"{domain}: the store has no indexed text of it")
    bag, searcher = bag_of(terms), _Searcher(connection, wanted)
    if not (words := key_words(bag)):
        return SearchResult([], 0, True, {}, unindexed)
    queries = candidate_queries(words)
    candidates = {other for query in queries for other in searcher.rank(query, limit + RERANKED).scores} - {domain}
    nearest = dict(list(searcher.nearest(bag, sorted(candidates)).items())[:limit])
    any_word = TermQuery(tuple((phrase,) for phrase in queries[-1].required[0]))
    return SearchResult(searcher.hits(nearest, any_word, "similar"), len(nearest), True, {domain: words}, unindexed)


def search_domains(connection: Connection, words: Sequence[str], limit: int) -> list[str]:
    """The active sites with any of these words or phrases, the best first. Sites that are not indexed are missed."""
    clause = tuple(dict.fromkeys(phrase for word in words for phrase in phrases_of(word)))
    return list(_Searcher(connection, _ANY).rank(TermQuery((clause,)), limit).scores) if clause else []


def _unindexed(connection: Connection) -> int:
    indexed, stored = search_index.count_indexed(connection, term_reader().version)
    if stored and not indexed:
        raise NotIndexedError("this store's text has no index of this release yet; run `tld-census index`")
    return stored - indexed
