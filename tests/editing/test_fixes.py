import pytest

import goap
from goap.analysis.checks import check
from goap.editing.fixes import fixes_for_error, fixes_for_finding
from tests.support.editing import assert_edit, before_and_after

HEAD = "facts: {Energy: 9, Sky: {values: [Clear, Fog]}, a-b: 0}\n"


def fixes_of_first_error(layout):
    with pytest.raises(goap.DomainError) as error:
        goap.loads(before_and_after(layout)[0], "d.yaml")
    return list(fixes_for_error(error.value.problems[0]))


@pytest.mark.parametrize(
    "layout",
    [
        "actions: {A: {description: Enrgy, requires: ⟦Enrgy⟧«Energy» > 1, cost: ⟦Enrgy⟧«Energy»}}",
        "actions: {A: {⟦efects⟧«effects»: Energy = 1}}",
        "actions: {A: {requires: Sky == ⟦Fogg⟧«Fog»}}",
        "actions: {A: {cost: '⟦ab⟧«`a-b`»'}}",
        "scenarios: {tired: {}}\ntests:\n  tird: {scenario: ⟦tird⟧«tired»}",
        "actions: {Chop: {}}\nmodes:\n  M:\n    actions: [⟦Chp⟧«Chop»]",
    ],
)
def test_a_misspelt_name_is_corrected(layout):
    assert_edit(HEAD + layout, fixes_of_first_error(HEAD + layout)[0].edit)


@pytest.mark.parametrize(("use", "initial"), [("Wood += 1", "0"), ("not Wood", "false")])
def test_an_unknown_fact_is_declared_with_the_type_of_its_use(use, initial):
    layout = f"facts:\n  Lit: false\n«  Wood: {initial}\n»actions: {{A: {{effects: {use}}}}}"
    assert_edit(layout, fixes_of_first_error(layout)[-1].edit)


LAMP = "facts: {Lit: false}\ngoals: {See: {wants: Lit}}\nactions:\n  Light: {effects: Lit}\n"
FINDINGS = {
    "unused-fact": LAMP.replace("false", "false⟦, Spare: 0⟧"),
    "useless-action": LAMP + "⟦  Douse: {effects: not Lit}\n⟧",
    "no-effects": LAMP + "  Spark: {⟦then: Lit, ⟧cost: 2«, effects: [Lit]»}\n",
    "short-timeout": LAMP + "  Spark: {effects: Lit, duration: 3, timeout: ⟦1⟧«6»}\n",
    "test-failed": LAMP + "tests: {t: {plan: [Light⟦, Light⟧], cost: ⟦2⟧«1»}}\n",
    "goal-drops-itself": "facts: {N: {min: 0, max: 2}}\nactions: {Up: {effects: N += 1}}\n"
    "goals: {G: {when: N < 1, wants: N >= 2«, keep_while: true»}}",
    "goal-undone": "facts: {In: false, Storm: true, Wood: false}\n"
    "actions: {Enter: {effects: In}, Chop: {effects: [Wood, not In]}}\n"
    "goals: {Work: {wants: Wood}, Hide: {when: Storm, wants: In, priority: 9«, hold: true»}}",
}


@pytest.mark.parametrize("code", FINDINGS)
def test_a_finding_with_a_plain_remedy_is_mended(code):
    before, after = map(goap.loads, before_and_after(FINDINGS[code]))
    [finding] = check(before, only=[code])
    [fix] = fixes_for_finding(finding, before)
    assert_edit(FINDINGS[code], fix.edit)
    assert check(after, only=[code]) == []
