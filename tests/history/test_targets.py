"""A game's targets, position, distances and held goals reach the studio, and recordings."""

import json
import math
from dataclasses import replace

import pytest

import goap
from goap.explain.decision_replay import DecisionReplay
from goap.formats.document import from_document, to_document
from goap.history.codec import Decoder, Encoder
from goap.history.history import History
from goap.history.reaction import explain_reaction
from goap.history.recorded_problem import current_problem, recorded_problem
from goap.link.protocol import Protocol
from goap.search.problem import WhatIf
from tests.support.forest import FOREST, forest, trees
from tests.support.histories import assert_reads_as, record_simulation


class Woodsman:
    def __init__(self, position):
        self.position = position

    def move_towards(self, point):
        return False


def play(count=30, *, source=FOREST, wire=None, facts=(), agents=1, position=(4.25, 1)):
    """Return the crowd, its first agent and the list of its events, after one tick."""
    brain, crowd, seen = goap.Brain(goap.loads(source)), goap.Crowd(), []
    brain.ticket("Fell", "Duck")(lambda owner, ticket: None)
    standing = trees(count)
    brain.provider("Tree")(lambda _: standing)
    if wire:
        wire(brain)
    crowd.subscribe(seen.append)
    added = [crowd.add(brain, Woodsman(position), name=f"A{n}") for n in range(agents)]
    for name in facts:
        added[0].facts[name] = True
    for _ in range(5):
        crowd.tick(0.01)
    return crowd, added[0], seen


def received(events):
    """Return the history of a client to which a game sent these events."""
    history, client = History(), Protocol(game=False)
    client.feed(Protocol(game=True).encode(events))
    for event in client.messages():
        history.add(event)
    return history


def stored_search(events):
    encoder = Encoder()
    data = [json.loads(encoder.dumps(event)) for event in events]
    return next(each for each in data if each["event"] == "decided")["searches"]["Stock"]


def with_wall(brain):
    def distance(owner, start, end):
        return math.inf if end == (4, 0) else 2 * math.dist(start, end)

    brain.travel(distance=distance)


def without_t4(brain):
    standing = trees(30)
    brain.provider("Tree", "Fell", valid=lambda _, tree: tree.name != "t4")(lambda _: standing)


CASES = {
    "plain": {},
    "ten thousand": {"count": 10_000},
    "the game's distance": {"wire": with_wall},
    "a validator": {"wire": without_t4},
    "nearest": {"source": FOREST.replace("go: true", "go: true\n    nearest: 4")},
    "penalties": {"source": FOREST + "reserve: {Tree: {penalty: 2}}", "agents": 3},
    "barred": {"source": FOREST + "reserve: {Tree: {penalty: barred}}", "agents": 3},
    "held": {"facts": ["Storm", "Sheltered"]},
}


@pytest.mark.parametrize("case", CASES)
def test_a_games_search_repeats_exactly_and_its_decision_is_made_again(case):
    history = received(play(**CASES[case])[2])
    moments = [moment for moment in history.decisions()[1] if "Stock" in moment.choice.searches]
    assert moments
    for moment in moments:
        record, again = moment.choice.searches["Stock"], recorded_problem(moment).solve()
        assert record.matches(record.rerun(moment.domain).run())
        assert (again.steps, again.cost) == (record.result.steps, record.result.cost)
    assert not any(each.changed for each in DecisionReplay(history, moments[0].domain))


@pytest.mark.parametrize("case", ["plain", "a validator", "nearest", "penalties", "barred"])
def test_a_test_that_is_saved_from_a_decision_gives_the_same_plan(case):
    moment = list(received(play(**CASES[case])[2]).decisions()[1])[-1]
    domain, plan = moment.domain, moment.choice.plan
    test = WhatIf().rebase(recorded_problem(moment), domain).as_set_up("saved", domain)
    saved = from_document(to_document(replace(domain, tests={"saved": test})))
    again = WhatIf.of(saved.tests["saved"]).apply(saved).solve()
    assert (again.steps, again.cost) == (plan.steps, plan.cost)


def test_only_what_the_domain_reads_is_stored_and_the_ranking_is_not_spelt_out():
    assert stored_search(play(2)[2])["candidates"] == {
        "position": [4.25, 1],
        "targets": {
            "Tree": {
                "names": ["t1", "t2"],
                "positions": [[1, 0], [2, 0]],
                "attributes": {"logs": [1, 1]},
            }
        },
        "offers": [{"kind": "Tree", "actions": ["Fell"]}],
    }


def test_listed_candidates_are_not_stored(tmp_path):
    history = record_simulation(tmp_path / "run.goaprec", forest(5), seconds=0.1)
    assert "candidates" not in stored_search(event for event, _ in history.entries())


def test_decisions_share_the_targets_that_have_not_changed():
    first, second = (m.choice.candidates for m in received(play(agents=2)[2]).decisions()[1])
    assert first.targets["Tree"] is second.targets["Tree"]


@pytest.mark.parametrize(
    "damage",
    [
        {"targets": {"Tree": {"names": ["a", "b"], "positions": [[0, 0]]}}},
        {"targets": {"Tree": {"names": [7]}}},
        {"targets": {"Tree": {"names": ["a"], "positions": [[0, "x"]]}}},
        {"targets": {"Tree": {"names": ["a"], "attributes": {"logs": [[1]]}}}},
        {"offers": [{"kind": "Bush"}]},
        {"offers": [{"rows": [2]}]},
        {"position": [1]},
    ],
)
def test_damaged_candidates_are_refused(damage):
    data = next(Encoder().encode(e) for e in play(2)[2] if isinstance(e, goap.events.Decided))
    data["searches"]["Stock"]["candidates"] |= damage
    with pytest.raises(goap.GoapError):
        Decoder().event(json.loads(json.dumps(data)))


def test_a_what_if_changes_the_recorded_attributes_and_position():
    problem = recorded_problem(received(play()[2]).moment("A0"))
    what_if = WhatIf(position=(20, 0)).with_attribute("t20", "logs", 3)
    assert what_if.apply(problem).solve().steps == ("Fell(t20)",) * 3


def test_an_edit_is_replayed_with_the_targets_that_nearest_had_left_out():
    history = received(play(source=FOREST.replace("go: true", "go: true\n    nearest: 2"))[2])
    replayed = next(iter(DecisionReplay(history, goap.loads(FOREST))))
    assert (replayed.before.status, len(replayed.after.steps)) == ("nearest_limit", 3)


def test_an_edit_that_reads_an_attribute_that_was_not_recorded_says_so():
    edited = goap.loads(FOREST.replace("go: true", "go: true\n    cost: target.girth"))
    with pytest.raises(goap.GoapError, match=r"needs a 'girth'.*only the attributes"):
        list(DecisionReplay(received(play()[2]), edited))


def test_a_history_counts_a_large_decision_as_many_events():
    crowd, agent, _ = play(2000)
    history = History(capacity=120)
    crowd.subscribe(history.add)
    for _ in range(5):
        agent.replan()
        crowd.tick(0.1)
    assert history.decisions()[0] == 2


def test_the_reaction_report_names_a_held_goal():
    report = explain_reaction(received(play(facts=["Storm", "Sheltered"])[2]).moment("A0"))
    [held] = [blocker for blocker in report.blockers if blocker.cause == "held"]
    assert (held.subject, held.text[-32:]) == ("Hide", " would undo Hide, which is held.")


def test_the_reaction_report_names_a_group_that_is_switched_off():
    source = FOREST.replace("go: true", "go: true\n    group: wood")
    crowd, agent, seen = play(source=source)
    agent.disable_group("wood")
    crowd.tick(0.1)
    texts = [each.text for each in explain_reaction(received(seen).moment("A0")).blockers]
    assert any(text.endswith("the game has switched the group wood off.") for text in texts)


def test_travel_and_stored_attributes_are_in_moments_lanes_and_recordings(tmp_path):
    source = FOREST + "travel: {speed: 1, reach: 0}"
    history = record_simulation(path := tmp_path / "run.goaprec", forest(5, source=source), 8)
    [agent] = history.agents
    first, second = list(history.track(agent).lanes.actions)[:2]
    [(began, arrived)] = first.travel
    assert first.start == began < arrived < first.end
    assert [history.moment(agent, t).travelling for t in (began, arrived)] == [True, False]
    later = history.moment(agent, second.start)
    assert later.changed_targets == {"t1": {"logs": 0}}
    rest = current_problem(later).solve()
    assert (rest.steps, rest.cost) == (("Fell(t2)", "Fell(t3)"), 4)
    assert_reads_as(path, history)
