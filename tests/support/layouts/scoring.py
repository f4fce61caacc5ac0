"""Crawl a made site with no network, and compare the analysis with its truth."""

from itertools import combinations

from crawler.core.site import Site
from crawler.core.status import Reason
from structure.analysis import analyse
from structure.crawling.sampler import Sampler
from support.layouts import builders, cms, forum, generators, publishing, shops
from support.pages import page

ORIGIN = "http://example.it"
LAYOUTS = [
    *(cms.wordpress, cms.joomla, cms.drupal, cms.prestashop, cms.town_hall),
    *(generators.sphinx, generators.mkdocs, generators.tables, generators.languages, forum.forum),
    *(shops.woocommerce, shops.shopify, builders.elementor, builders.bootstrap, builders.utility_classes),
    *(publishing.blogger, publishing.typo3, publishing.portal, publishing.docusaurus),
]


def crawl(html_at, sampler, limit=5000):
    """`html_at` gives a path's HTML, or None."""
    pages, url = [], f"{ORIGIN}/"
    while url and len(pages) < limit:
        if (html := html_at(url.removeprefix(ORIGIN))) is not None:
            pages.append(page(html, url))
            sampler.add(pages[-1])
        url = sampler.next_url() if len(pages) < limit else None
    return Site("example.it", Reason.READ, tuple(pages))


def analysed(pages, **options):
    sampler = Sampler()
    return analyse(crawl(pages.get, sampler), asked=sampler.asked, skipped=sampler.skipped, **options)


def parents(analysis):
    return {child.removeprefix(ORIGIN): parent.removeprefix(ORIGIN) for parent, child in analysis["edges"]}


def scores(made, analysis):
    found = parents(analysis)
    kinds = {ORIGIN + item.url: item.kind for item in made.items}
    true_pairs = {pair for pair in combinations(sorted(kinds), 2) if kinds[pair[0]] == kinds[pair[1]]}
    groups = [sorted(kinds.keys() & set(template["pages"])) for template in analysis["templates"]]
    pairs = {pair for group in groups for pair in combinations(group, 2)}
    fields = [
        analysis["fields"].get(ORIGIN + path, {}).get(name) == value
        for path, values in made.fields.items()
        for name, value in values.items()
    ]
    return {
        "parents": sum(found.get(child) == parent for child, parent in made.parents.items()) / len(made.parents),
        "templates": 2 * len(pairs & true_pairs) / (len(pairs) + len(true_pairs)),
        "fields": sum(fields) / len(fields) if fields else None,
    }
