import pytest

from support.layouts.scoring import LAYOUTS, analysed, scores


@pytest.mark.parametrize("layout", LAYOUTS)
def test_structure_is_recovered_without_breadcrumbs(layout):
    made = layout()
    found = scores(made, analysed(made.pages))
    assert found["parents"] >= 0.95
    assert found["templates"] >= 0.9
    assert found["fields"] is None or found["fields"] >= 0.95
