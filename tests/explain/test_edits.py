"""Comparing a history with an edited domain: renames, and edits that act between decisions."""

import re

import pytest

import goap
from goap.explain.decision_replay import DecisionReplay
from goap.explain.edits import EditAnalysis
from goap.history.recording import Recording
from tests.support.commands import goap_says
from tests.support.histories import record_simulation

KILN = """
facts:
  Clay: 0
  Pots: 0
  Heat: {min: 0, max: 9, initial: 0}
  At: {type: target}
  Hot: {belief: Heat >= 2}
targets: {Pit: {near: {position: [1, 0]}, far: {position: [5, 0]}}}
actions:
  Dig: {target: Pit, effects: [Clay += 1, At = target], cost: "1 + distance(At, target)"}
  Fire: {requires: Clay >= 1, effects: [Clay -= 1, Pots += 1, Heat += 1], duration: 10}
  Cool: {effects: Heat = 0}
  Wish: {effects: Pots += 1, cost: 99}
goals:
  Make: {wants: Pots >= start(Pots) + 1, priority: 10}
  Rest: {when: Hot, wants: Heat == 0, priority: 50}
modes: {Day: {goals: [Make, Rest], transitions: [{to: Night, when: Pots >= 3}]}, Night: {}}
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "kiln.goaprec"


def compared(path, edited, recorded=KILN, seconds=40):
    """The same from a history and from its recording."""
    history, domain = record_simulation(path, goap.loads(recorded), seconds), goap.loads(edited)
    found = EditAnalysis(history, domain).run()
    with Recording(path) as recording:
        assert EditAnalysis(recording, domain).run() == found
        return found, [
            replayed for replayed in DecisionReplay(recording, domain) if replayed.changed
        ]


@pytest.mark.parametrize(
    "names",
    [["Heat"], ["Clay", "Pots"], ["At", "Hot"], ["Fire"], ["Make", "Day"], ["Clay", "Dig", "Rest"]],
)
def test_a_rename_is_no_change(path, names):
    found, changed = compared(path, re.sub(rf"\b({'|'.join(names)})\b", r"New\1", KILN))
    assert (found.edits, changed) == ([], [])
    assert sorted(found.renames) == sorted((name, f"New{name}") for name in names)


def test_a_change_beside_a_rename_is_still_seen(path):
    found, changed = compared(path, KILN.replace("Heat", "Warmth").replace("cost: 99", "cost: 1"))
    assert found.renames == [("Heat", "Warmth")]
    assert {replayed.after.steps for replayed in changed} == {("Wish",)}


def test_a_fact_that_is_used_elsewhere_is_no_rename(path):
    recorded = KILN.replace("Pots: 0", "Pots: 0\n  Ash: 0").replace(
        "Heat = 0", "[Heat = 0, Ash += 1]"
    )
    edited = KILN.replace("Pots: 0", "Pots: 0\n  Luck: 0").replace("cost: 99", "cost: 99 + Luck")
    assert compared(path, edited, recorded)[0].renames == []


@pytest.mark.parametrize(
    ("old", "new", "affected"),
    [
        ("duration: 10", "duration: 10, timeout: 1", 3),
        ("duration: 10", "duration: 10, timeout: 11", 0),
        ("duration: 10", "duration: 10, cooldown: 1", 3),
        ("duration: 10", "duration: 10, interruptible: false", 3),
        ("duration: 10", "duration: 10, abort_when: Pots == 1", 1),
        ("duration: 10", "duration: 10, abort_when: Pots == 7", 0),
        ("Clay >= 1", "Clay > 0", 0),
        ("Pots += 1, Heat", "Pots += 2, Heat", 3),
        ("cost: 99", "cost: 99, cooldown: 5", 0),
        ("priority: 10", "priority: 10, keep_while: Clay == 0", 3),
        ("priority: 50", "priority: 50, then: Clay = 0", 1),
        ("Pots >= 3", "Pots >= 4", 1),
        ("max: 9", "max: 8", 1),
        ("modes:", "replan: {check_ahead: true}\nmodes:", 1),
    ],
)
def test_an_edit_that_changes_no_decision_is_listed_with_what_it_affects(path, old, new, affected):
    found, changed = compared(path, KILN.replace(old, new))
    assert ([edit.affected for edit in found.edits], changed) == ([affected], [])


def test_lifting_a_timeout_affects_the_steps_that_timed_out(path):
    recorded = KILN.replace("duration: 10", "duration: 10, timeout: 2")
    [edit] = compared(path, KILN, recorded, seconds=4)[0].edits
    assert (edit.change, edit.affected) == ("Fire's timeout: 2 → unset", 1)


@pytest.mark.parametrize(
    ("old", "new", "status", "text"),
    [
        (
            "duration: 10",
            "duration: 10, timeout: 1",
            1,
            "Fire's timeout: unset → 1; affects 1 step",
        ),
        ("duration: 10", "duration: 10, timeout: 20", 0, "no recorded step is affected"),
        ("Clay", "Mud", 0, "Taken as renamed, and shown by the old name: Clay → Mud."),
    ],
)
def test_against_says_so_in_its_output_and_its_status(path, old, new, status, text):
    record_simulation(path, goap.loads(KILN), seconds=5)
    (file := path.with_suffix(".yaml")).write_text(KILN.replace(old, new))
    result = goap_says("events", path, "--against", file)
    assert result.exit_code == status
    assert text in result.stdout
    assert goap_says("events", path, "--against", file, "--json").stdout == ""
