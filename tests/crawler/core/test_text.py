import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.core.text import fold


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("CAFFÈ", "caffe"),
        ("caffe\u0300", "caffe"),
        ("Straße", "strasse"),
        ("Œuf", "oeuf"),
        ("Łódź", "lodz"),
        ("İstanbul", "istanbul"),
        ("agri\u00adturismo", "agriturismo"),
        ("ﬁore", "fiore"),
    ],
)
def test_spellings_of_a_word_fold_alike(text, folded):
    assert fold(text) == folded


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)
