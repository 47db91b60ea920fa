import pytest

from goap.editing.draft import Draft
from studio.models import forms


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("Clear, Rain (heavy)", ("Clear", "Rain (heavy)")),
        ("(a) Clear, Rain (b)", ("(a) Clear", "Rain (b)")),
        ("[Clear, Rain (heavy)]", ("Clear", "Rain (heavy)")),
        ("(Clear, Snow)", ("Clear", "Snow")),
    ],
)
def test_a_typed_list_loses_only_the_brackets_around_all_of_it(typed, values):
    draft = Draft("sky.yaml", lambda _: "facts: {Sky: {values: [Clear, Rain]}}")
    field = forms.FormField(("facts", "Sky", "values"), forms.Input.VALUES)
    forms.write(draft, draft.load(), field, typed)
    assert draft.load().facts["Sky"].type.values == values
