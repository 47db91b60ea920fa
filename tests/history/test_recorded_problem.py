"""A game's decision, made again from what its events say, comes out the same."""

from dataclasses import replace

import pytest

import goap
from goap.explain.decision_replay import DecisionReplay
from goap.explain.probe import Probe
from goap.explain.steps import why_each_step
from goap.formats.document import from_document, to_document
from goap.history.history import History
from goap.history.recorded_problem import recorded_problem
from goap.search.problem import WhatIf
from goap.simulation.demos import DEMOS
from tests.support.games import Game


def as_what_if(problem, domain):
    return WhatIf(disabled=problem.options.disabled).rebase(problem, domain)


def decisions(history):
    for name, track in history.tracks.items():
        for t in dict.fromkeys(choice.t for choice in track.lanes.choices):
            yield history.moment(name, t)


@pytest.mark.parametrize(("demo", "agents"), [("woodcutter", 2), ("guard_post", 1), ("village", 5)])
def test_each_decision_of_a_demo_is_made_again_as_a_test_would_make_it(demo, agents):
    game, history = DEMOS[demo].game(agents), History()
    game.crowd.subscribe(history.add)
    for _ in range(400):
        game.update(0.1, game.crowd.tick(0.1))
    moments = [moment for moment in decisions(history) if moment.choice.plan]
    assert len(moments) > 3
    for moment in moments:
        problem, plan = recorded_problem(moment), moment.choice.plan
        again = as_what_if(problem, moment.domain).apply(moment.domain).solve()
        assert (again.goal, again.cost) == (plan.goal, pytest.approx(plan.cost))


WELLS = """
facts: {At: {type: target}, Water: 0}
targets:
  Well: {old: {position: [1, 0]}, new: {position: [9, 0]}, far: {position: [40, 0]}}
  Home: {hut: {position: [5, 5]}}
actions:
  Walk: {target: Well, nearest: 2, effects: At = target, cost: "1 + distance(At, target)"}
  Draw: {target: Well, nearest: 1, requires: At == target, effects: Water += 1}
  Return: {requires: At != hut, effects: At = hut, cost: "distance(At, hut)"}
goals: {Fetch: {wants: [Water >= 1, At == hut]}}
"""


def own_wells(brain):
    wells = [goap.Target("cave", (7, 3)), goap.Target("spring", (2, 2))]
    brain.provider("Well")(lambda _: wells)


def fetching(at, wire=None, *, late=False):
    """An agent that stands at (8, 0), whatever `At` says."""
    game, history = Game(WELLS, wire=wire, name="Ada"), History()
    game.position, game.facts["At"] = (8, 0), at
    game.crowd.subscribe(history.add)
    game.tick()
    moment = history.moment("Ada")
    return history, replace(moment, choice=replace(moment.choice, searches={})) if late else moment


@pytest.mark.parametrize(
    ("at", "wire"),
    [("old", None), ("far", None), ("hut", None), (None, None), ("spring", own_wells)],
)
def test_a_decision_is_made_again_with_the_variants_that_the_agent_had(at, wire):
    history, moment = fetching(at, wire)
    problem, plan = recorded_problem(moment), moment.choice.plan
    assert plan.steps[-2] == ("Draw(cave)" if wire else "Draw(new)")
    again = problem.solve()
    as_a_test = as_what_if(problem, moment.domain).apply(moment.domain).solve()
    [replayed] = DecisionReplay(history, moment.domain)
    for each in (again, as_a_test, replayed.after):
        assert (each.steps, each.cost) == (plan.steps, pytest.approx(plan.cost))
    assert not again.optimal


@pytest.mark.parametrize("wire", [None, own_wells])
def test_steps_are_explained_with_no_record_of_the_search(wire):
    moment = fetching(None, wire, late=True)[1]
    probe = Probe.of(recorded_problem(moment), "Fetch")
    assert all(purpose.links for purpose in why_each_step(probe, moment.choice.plan.steps))


def test_an_answer_that_the_game_never_gave_is_assumed_and_named():
    def path_is_clear(state, owner, target):
        return False

    yard = goap.DomainBuilder("yard")
    key, out = yard.fact("Key", False), yard.fact("Out", False)
    yard.action("Leave", requires=[key, path_is_clear], effects=[out.set(True)])
    yard.action("Climb", effects=[out.set(True)], cost=5)
    yard.action("Dig", effects=[out.set(True)], cost=2)
    yard.goal("Escape", wants=[out])
    crowd, history = goap.Crowd(), History()
    crowd.subscribe(history.add)
    brain = goap.Brain(yard.build())
    brain.ticket(*brain.domain.actions)(lambda owner, ticket: None)
    crowd.add(brain, None, name="Ada").disable("Dig")
    crowd.tick(0.1)
    moment = history.moment("Ada")
    remote = from_document(to_document(moment.domain))

    same = recorded_problem(replace(moment, domain=remote))
    assert (same.solve().steps, same.assumed) == (("Climb",), ())
    other = WhatIf(state={"Key": True}, disabled=same.options.disabled).apply(same)
    assert (other.solve().steps, other.assumed) == (("Leave",), ("path_is_clear",))
    assert same.assumed == ()
