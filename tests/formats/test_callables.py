"""Callables that a file declares: their stand-ins, a game's functions, and reloading."""

import json
import pickle
import re

import pytest
from click.testing import CliRunner

import goap
from goap.cli.app import app
from goap.formats.document import from_document, to_document
from goap.formats.writer import dumps
from goap.model.state import Context
from goap.search.callbacks import RecordedAnswers
from goap.search.goal_selection import decide
from goap.simulation.headless import HeadlessSimulation
from goap.testing import assert_tests_pass
from tests.support.games import timed

FIGHT = """
name: fight
facts: {Safe: false, Fatigue: 20, Gold: 0}
callables:
  risk: {reads: [Fatigue], stand_in: 1 + Fatigue / 10}
  spare: {stand_in: true}
actions:
  Knife: {effects: Safe, cost: risk()}
  Hide: {effects: Safe, cost: 5}
goals:
  Escape: {wants: Safe}
tests:
  fights: {plan: [Knife], cost: 3}
"""


def risk(state, owner):
    return state["Fatigue"] / 10 + owner


def crowd_in(domain):
    brain, crowd = goap.Brain(domain), goap.Crowd()
    brain.behaviour("*")(timed)
    agent = crowd.add(brain, 0.5)
    crowd.tick(0.01)
    return crowd, agent


def test_with_no_game_the_stand_in_answers():
    domain = goap.loads(FIGHT)
    assert_tests_pass(domain)
    assert goap.plan(pickle.loads(pickle.dumps(domain)), {"Fatigue": 50}).steps == ("Hide",)
    with pytest.raises(AssertionError, match="the cost 4"):
        assert_tests_pass(goap.loads(FIGHT.replace("cost: 3", "cost: 4")))


def test_a_games_function_replaces_the_stand_in():
    domain = goap.loads(FIGHT).given(callables={"risk": risk})
    assert goap.plan(domain, owner=0.25).cost == 2.25
    assert crowd_in(domain)[1].plan.cost == 2.5


def test_a_missing_or_misspelt_function_is_reported():
    domain, advice = goap.loads(FIGHT), r"risk\(\) has no function; supply it with domain.given"
    with pytest.raises(goap.DomainError, match=advice):
        crowd_in(domain)
    with pytest.raises(goap.CallbackError, match=advice):
        goap.plan(domain, owner=1)
    with pytest.raises(goap.DomainError, match="unknown callable 'rsk'; did you mean 'risk'"):
        domain.given(callables={"rsk": risk})
    with pytest.raises(goap.DomainError, match="needs a function, not 3"):
        domain.given(callables={"risk": 3})


@pytest.mark.parametrize("use", ["risk() > 2", "2 < risk()", "Fatigue > risk()"])
def test_a_callable_compared_with_an_int_may_return_a_fraction(use):
    domain = goap.loads(FIGHT.replace("cost: risk()", f"requires: {use}"))
    assert goap.plan(domain).steps == ("Knife",)
    assert goap.plan(domain.given(callables={"risk": lambda: 2.5})).steps == ("Knife",)


def test_callables_work_with_templates_targets_and_includes(tmp_path):
    (tmp_path / "part.yaml").write_text("callables: {toll: {reads: [], stand_in: 2}}")
    source = """
    include: part.yaml
    facts: {Across: false}
    targets: {Bridge: {old: {}, new: {}}}
    templates: {Go: {slots: [There], target: Bridge, effects: There, cost: toll()}}
    actions: {Cross: {use: Go, with: {There: Across}}}
    goals: {Arrive: {wants: Across}}
    """
    domain = goap.loads(source, str(tmp_path / "whole.yaml"))
    assert str(goap.plan(domain)) == "Cross(old) (cost 2)"
    assert from_document(to_document(domain)) == domain
    domain = domain.given(callables={"toll": lambda _, __, bridge: 3 + (bridge.name == "old")})
    assert str(goap.plan(domain)) == str(crowd_in(domain)[1].plan) == "Cross(new) (cost 3)"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("risk()", "danger()", "unknown function 'danger'; declare your own under `callables`"),
        ("risk()", "rsk()", "did you mean 'risk'"),
        ("risk()", "risk(Fatigue)", "risk() takes no arguments"),
        (", stand_in: 1 + Fatigue / 10", "", "risk() needs a `stand_in`"),
        ("{reads: [Fatigue], stand_in: 1 + Fatigue / 10}", "[Fatigue]", "needs a `stand_in`"),
        ("[Fatigue]", "[Fatigue, Gld]", "did you mean 'Gold'"),
        ("1 + Fatigue / 10", "Gold", "only the facts that risk() `reads`, and not 'Gold'"),
        ("1 + Fatigue / 10", "true", "risk() is used as a float, but 'true' is a bool"),
        ("Safe, cost: risk()", "Gold = risk()", "risk() is used as an int, but"),
        ("spare:", "min:", "not that of a built-in function"),
    ],
)
def test_a_mistake_is_reported_once_with_its_place(old, new, message):
    with pytest.raises(goap.DomainError, match=re.escape(message)) as raised:
        goap.loads(FIGHT.replace(old, new))
    [problem] = raised.value.problems
    assert problem.place.line


def test_a_callable_used_as_two_types_is_refused():
    source = FIGHT.replace("1 + Fatigue / 10", "1").replace("Safe, cost: 5", "Gold = risk()")
    with pytest.raises(goap.DomainError, match="as an int here, and as a float elsewhere"):
        goap.loads(source)


@pytest.mark.parametrize("file", ["d.yaml", "d.json"])
def test_a_callable_is_written_without_its_function(file):
    bare = goap.loads(FIGHT)
    again = goap.loads(dumps(bare.given(callables={"risk": risk}), file), file)
    assert (again, again.callables) == (bare, bare.callables)


def test_a_question_that_a_game_never_answered_gets_the_stand_in_and_is_noted():
    domain, answers = goap.loads(FIGHT), RecordedAnswers({})
    assert decide(domain, domain.initial, context=Context(answers=answers)).plan.cost == 3
    assert answers.assumed == {"risk"}


def test_a_pushed_file_keeps_the_games_functions():
    crowd, agent = crowd_in(goap.loads(FIGHT).given(callables={"risk": risk}))

    def push(old, new):
        document = to_document(goap.loads(FIGHT.replace(old, new)))
        crowd.reload(from_document(json.loads(json.dumps(document))))
        crowd.tick(0.01)
        assert to_document(agent.domain) == document
        return agent.plan.cost

    assert push("risk()", "7") == 5
    assert push("risk()", "1 + risk()") == 3.5
    assert push("1 + Fatigue / 10", "9") == 2.5
    with pytest.raises(goap.DomainError, match=r"spare\(\) has no function"):
        push("cost: 5", "requires: spare()")
    with pytest.raises(goap.DomainError, match="'Fatigue', so that must stay among its `reads`"):
        push("[Fatigue], stand_in: 1 + Fatigue / 10", "[], stand_in: 1")


def test_a_run_with_no_game_accepts_a_new_callable():
    crowd = HeadlessSimulation(goap.loads(FIGHT)).crowd
    crowd.reload(goap.loads(FIGHT.replace("cost: 5", "requires: spare()")))
    crowd.tick(0.01)
    assert [agent.action for agent in crowd.agents.values()] == ["Hide"]


@pytest.mark.parametrize("command", ["plan", "check", "explain", "run"])
def test_commands_say_that_stand_ins_answer(command, tmp_path):
    (file := tmp_path / "fight.yaml").write_text(FIGHT)
    result = CliRunner().invoke(app, [command, str(file), "--json"])
    assert (result.exit_code, "`stand_in` answers for risk()" in result.stderr) == (0, True)
    assert all(map(json.loads, result.stdout.splitlines()))
