import pytest

import goap
from goap.formats.document import diff_domains

OLD = """
facts: {A: false}
actions: {Cut: {effects: A}, Pry: {effects: A}}
goals: {Open: {wants: A}}
"""


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("goals:", "tests: {t: {cost: 1}}\ndescription: d\ngoals:", ""),
        ("Pry", "Rig", "removes Pry; adds Rig"),
        ("{wants: A}}", "{wants: not A}}\nmin_cost: 1", "changes Open, min_cost"),
        ("Cut: {effects: A}, Pry", "Pry: {effects: A}, Cut", "changes the order of actions"),
        ("A: false", "A: false, B: 0, C: 0, D: 0, E: 0, F: 0", "adds B, C, D and 2 more"),
    ],
)
def test_a_diff_names_what_was_removed_added_and_changed(old, new, phrase):
    found = diff_domains(goap.loads(OLD), goap.loads(OLD.replace(old, new)))
    assert (str(found), bool(found)) == (phrase, bool(phrase))
