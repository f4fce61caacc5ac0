from hypothesis import given
from hypothesis import strategies as st

from crawler.core.substrings import Substrings

TEXTS = st.text("abè", max_size=12)


@given(st.lists(TEXTS, unique=True), TEXTS)
def test_it_finds_what_a_search_for_each_would(strings, text):
    assert Substrings(strings).found_in(text.encode()) == [one for one in strings if one and one in text]
