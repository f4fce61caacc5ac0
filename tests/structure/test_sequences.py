"""The paper's miner."""

from itertools import combinations
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from structure.sitemap.sequences import closed_sequences, frequent_sequences
from structure.sitemap.walks import WalkSettings, prune, random_walks
from support.layouts import cms
from support.layouts.scoring import analysed, parents

PAGES = "hbcdef"
# The paper's text gives the first two walks of its Figure 2b, where b stands in each, and the links that they follow.
# The other four are filled in to fit.
EXAMPLE = ["hbfe", "hbdb", "hhbd", "hbdb", "hcfe", "hhbe"]


def walk(letters):
    return tuple(map(PAGES.index, letters))


def held_by(one, contiguous):
    if contiguous:
        return {one[:end] for end in range(1, len(one) + 1)}
    return {(one[0], *rest) for size in range(len(one)) for rest in combinations(one[1:], size)}


def brute_force(walks, least, contiguous):
    held = [held_by(one, contiguous) for one in walks]
    support = {sequence: sum(sequence in found for found in held) for sequence in set().union(*held)}
    frequent = {sequence: count for sequence, count in support.items() if count >= least}
    closed = {
        sequence: count
        for sequence, count in frequent.items()
        if not any(
            other != sequence and same == count and sequence in held_by(other, contiguous)
            for other, same in frequent.items()
        )
    }
    return frequent, closed


WALKS = st.lists(st.lists(st.integers(0, 3), max_size=5).map(lambda rest: (0, *rest)), min_size=1, max_size=8)


@given(WALKS, st.integers(1, 4), st.booleans())
def test_miner_agrees_with_brute_force(walks, least, contiguous):
    frequent = frequent_sequences(walks, least, contiguous=contiguous)
    assert (frequent, closed_sequences(frequent, contiguous=contiguous)) == brute_force(walks, least, contiguous)


@given(WALKS, st.integers(1, 3), st.booleans())
def test_pruning_leaves_a_tree_of_frequent_paths(walks, least, contiguous):
    frequent = frequent_sequences(walks, least, contiguous=contiguous)
    paths = prune(frequent, closed_sequences(frequent, contiguous=contiguous))
    for page, path in paths.items():
        assert path[-1] == page and frequent[path] >= least and len(set(path)) == len(path)
        assert page == 0 or paths[path[-2]] == path[:-1]


def test_worked_example():
    walks = list(map(walk, EXAMPLE))
    frequent = frequent_sequences(walks, 3, contiguous=False)
    closed = closed_sequences(frequent, contiguous=False)
    assert round(frequent[walk("hb")] / len(walks), 2) == 0.83  # Example 4.
    assert walk("h") in closed and walk("hbd") in closed and walk("hd") not in closed  # Example 6.
    assert frequent[walk("hd")] == frequent[walk("hbd")]
    assert sorted(prune(frequent, closed).values()) == [walk("h"), walk("hb"), walk("hbd"), walk("he")]
    contiguous = frequent_sequences(walks, 1, contiguous=True)
    assert walk("hbd") in contiguous and walk("hd") not in contiguous  # Example 5.


def test_walks_are_seeded_and_follow_links():
    edges = [[1, 2], [0, 3], [], [1]]
    walks = random_walks(edges, 4, 200, Random(7))
    assert walks == random_walks(edges, 4, 200, Random(7)) != random_walks(edges, 4, 200, Random(8))
    assert set(walks) == {(0, 2), (0, 1, 0, 1), (0, 1, 0, 2), (0, 1, 3, 1)}


def test_the_papers_method_reports_supports_and_obeys_the_threshold():
    made = cms.joomla()
    analysis = analysed(made.pages, walks=WalkSettings(count=4000, min_support=0.001))
    found = parents(analysis)
    assert all(found[child] == "/" for child, parent in made.parents.items() if parent == "/")
    assert analysis["sitemap"]["support"] == 1
    assert all(0.25 < section["support"] < 0.42 for section in analysis["sitemap"]["children"])
    assert len(parents(analysed(made.pages, walks=WalkSettings(count=4000, min_support=0.2)))) == 3 < len(found)
