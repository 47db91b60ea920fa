import pytest

from goap.analysis.expressions import may_help
from goap.formats.load import loads


@pytest.mark.parametrize(
    ("effect", "condition", "helps"),
    [
        ("Armed", "Armed", True),
        ("not Armed", "Armed", False),
        ("not Armed", "not Armed or Ammo > 3", True),
        ("Armed", "not Armed and Ammo > 3", False),
        ("Ammo += 1", "Ammo >= 3", True),
        ("Ammo -= 1", "Ammo >= 3", False),
        ("Ammo -= 1", "3 >= Ammo", True),
        ("Ammo += -1", "not Ammo < 3", False),
        ("Ammo = 2", "Ammo >= 3", False),
        ("Ammo *= 2", "Ammo >= 3", True),
        ("Ammo += 1", "Ammo >= start(Ammo) + 3", True),
        ("Ammo += 1", "Armed", False),
    ],
)
def test_an_effect_helps_only_conditions_that_it_moves_toward(effect, condition, helps):
    domain = loads(
        f"facts: {{Armed: false, Ammo: 0}}\n"
        f"actions: {{Act: {{effects: '{effect}'}}}}\ngoals: {{Win: {{wants: '{condition}'}}}}",
        "case.yaml",
    )
    wants = domain.goals["Win"].wants
    assert any(may_help(domain.actions["Act"].effects[0], part) for part in wants) is helps
