"""Cross-validate the sitemap's weights: PYTHONPATH=tests python -m benchmarks.structure_validation DATA

Each real site is scored by weights and a confidence that were fitted without it, and then without any site of its CMS.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.structure_scores import Scores, print_table, score_edges, top_levels
from structure.sitemap.combined import combined_sitemap
from structure.sitemap.model import ParentModel
from structure.summary import supported
from training.sitemap.examples import Example, KnownSite, known_sites
from training.sitemap.fitting import fit, outcomes

CMS_OF = {"plonecom": "Plone", "scuola-wp": "WordPress", "topfly": "WordPress"}  # Sites whose rows do not say.
NESTED = 0.2  # A site's URLs are nested if this share of its pages is in another page's folder.
BANDS = ((0.0, 0.5), (0.5, 0.7), (0.7, 0.8), (0.8, 0.9), (0.9, 1.0))

Tested = list[tuple[KnownSite, ParentModel]]


def cms_of(site: KnownSite) -> str:
    named = site.sample.get("cms") or CMS_OF.get(site.sample["id"], "")
    return next((cms for cms in ("WooCommerce", "WordPress", "Plone") if cms in named), "other")


def cross_validate(sites: Sequence[KnownSite], fold_of: Callable[[KnownSite], str]) -> Tested:
    real = [site for site in sites if site.is_real]
    models = {
        fold: ParentModel(fit([site for site in sites if not site.is_real or fold_of(site) != fold]))
        for fold in dict.fromkeys(map(fold_of, real))
    }
    return [(site, models[fold_of(site)]) for site in real]


def scores(site: KnownSite, model: ParentModel) -> Scores:
    whole = site.whole
    found = score_edges(site.sample, whole.edges(combined_sitemap(whole.layout, whole.templates, model).parents))
    folders = dict(enumerate(whole.layout.folder_page))
    is_nested = fmean(map(bool, folders.values())) >= NESTED
    return {
        **found,
        "nested URLs: edges": found["edges"] if is_nested else None,
        "nested URLs: folders alone": score_edges(site.sample, whole.edges(folders))["edges"] if is_nested else None,
        **night_scores(site, model),
    }


def night_scores(site: KnownSite, model: ParentModel) -> Scores:
    """Of the edges that a summary keeps, and of all that it could keep. A page with no known parent is not judged."""
    night, truth = site.night, {(parent, child) for parent, child in site.sample["edges"]}
    sitemap, top = combined_sitemap(night.layout, night.templates, model), top_levels(truth)
    judged, result = {child for _, child in truth}, Scores()
    for name, parents in (("summary", supported(night.layout.graph, sitemap)), ("every edge", sitemap.parents)):
        edges = {edge for edge in night.edges(parents) if edge[1] in judged}
        result[f"{name}: right"] = len(edges & truth) / len(edges) if edges else None
        result[f"{name}: top levels shown"] = len(edges & top) / len(top)
    return result


def calibration(visits: list[tuple[Example, ParentModel]]) -> Iterator[str]:
    """For each band of confidence, the mean confidence and the share that is right. Each visit weighs the same."""
    edges = []
    for example, model in visits:
        table, right = outcomes(example, model)
        edges += [(chance, ok, 1 / len(right)) for chance, ok in zip(model.confidences(table), right, strict=True)]
    for low, high in BANDS:
        if band := [edge for edge in edges if low <= edge[0] < high]:
            chances, rights, weights = zip(*band, strict=True)
            yield f"| {low} to {high} | {len(band)} | {fmean(chances, weights):.2f} | {fmean(rights, weights):.2f} |"


def main(data: Path) -> None:
    sites = list(known_sites(data))
    by_site = cross_validate(sites, lambda site: site.sample["id"])
    print_table("By site", {site.sample["id"]: scores(site, model) for site, model in by_site})
    print("| Confidence, in depth | Edges | Mean | Right |")
    print(*calibration([(site.whole, model) for site, model in by_site]), sep="\n")
    print("| Confidence, at night | Edges | Mean | Right |")
    print(*calibration([(site.night, model) for site, model in by_site]), sep="\n")
    by_cms = cross_validate(sites, cms_of)
    print_table("By CMS", {f"{site.sample['id']} ({cms_of(site)})": scores(site, model) for site, model in by_cms})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
