"""The paper's sequence supports, computed exactly in place of sampling walks."""

from heapq import heappop, heappush
from math import log

from structure.graph import HOME
from structure.sitemap.layout import SiteLayout

UNREACHED = 30.0


def path_costs(layout: SiteLayout) -> tuple[list[float], list[float]]:
    """For each page, minus the logarithm of the support of its best path, and of any one step on from that path.

    A walk starts at the home page and follows a random link of a web list. The support of a contiguous sequence is
    the share of walks that start with it.
    """
    count = len(layout.graph.nodes)
    reach, onward = [UNREACHED] * count, [UNREACHED] * count
    reach[HOME] = 0.0
    queue = [(0.0, HOME)]
    while queue:
        cost, page = heappop(queue)
        if cost > reach[page] or not (targets := layout.listed.get(page)):
            continue
        cost = onward[page] = cost + log(len(targets))
        for target in targets:
            if cost < reach[target]:
                reach[target] = cost
                heappush(queue, (cost, target))
    return reach, onward
