import json

import pytest

from crawler.core.web import Response
from support.pages import reader


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    ("markup", "types"),
    [
        (json_ld({"@type": "Winery", "openingHours": "Mo 9-12"}), ("Winery", "OpeningHoursSpecification")),
        (json_ld({"@graph": [{"@type": ["Dentist", "http://schema.org/Place"]}]}), ("Dentist", "Place")),
        (json_ld([{"@type": "WebPage", "mainEntity": {"@type": "Recipe"}}]), ("WebPage", "Recipe")),
        (json_ld({"@type": [7, None, {}, "not a type"]}), ()),
        ('<div itemscope itemtype="https://schema.org/Product"></div>' * 2, ("Product",)),
        ("<div itemscope itemtype=http://schema.org/NewsArticle lang=it></div>", ("NewsArticle",)),
        ('<div vocab="https://schema.org/" typeof="Hotel"></div>', ("Hotel",)),
        ('<div itemtype="https://data-vocabulary.org/Breadcrumb">schema.org</div>', ()),
    ],
)
def test_the_declared_types_are_kept(markup, types):
    assert reader().read(Response("http://a.it/", 200, (), f"<title>A</title>{markup}".encode())).types == types
