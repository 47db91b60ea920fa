"""The studio, attached to a C# game that has its own planner."""

import pytest

from goap.link import client, discovery
from studio.models.game import launching
from studio.models.session import Page
from tests.support import dotnet
from tests.support.csharp_games import ODD_NAME, listening, reporting_program, tell

pytestmark = dotnet.needs_dotnet


@pytest.fixture
def command(user):
    """Attaches the studio to the game, and gives a function that runs one of its commands."""
    with listening("dotnet", reporting_program(), 0):
        launching.attach(user.session, discovery.find())
        user.wait(lambda: user.session.moment and user.session.live.controls.commands)
        user.settle()
        yield user.session.live.client.command


def test_goals_show_the_games_scores_and_a_what_if_keeps_its_goal(user, command):
    decision = user.window.panels.decision
    user.wait(lambda: user.looks() and user.look("Visit").detail == "up to the game")
    command("weigh")
    user.wait(lambda: user.read(decision).get("Visit") == "score 0.5")
    rows = user.read(decision)
    assert (rows["DECISION"], rows["Deliver"]) == ("highest weight / cost", "score 1.25  chosen")

    # By the domain's priorities, Unwind would now win.
    user.session.change_what_if(lambda model: model.set_facts({"Mood": "Cross", "HasAxe": True}))
    user.wait(lambda: "so its goal is kept" in user.says(decision))
    assert user.strip() == "Deliver: Chop › Carry"
    assert user.look("Unwind").detail == "up to the game"
    user.session.navigation.turn_to(Page.DECISION_MAP)
    message = user.window.panels.decision_map.view_frame.message
    user.wait(lambda: "Only Greedy planner knows which goal wins" in message.text())


def test_steps_show_their_own_targets_and_costs_and_a_procedural_one_is_not_judged(user, command):
    command("hunt")
    user.wait(lambda: "Hal" in user.session.live.history.agents)
    user.session.navigation.follow("Hal")
    user.wait(lambda: "is not judged" in user.says(user.window.panels.decision))
    user.wait(lambda: "Stalk" in user.looks())
    assert user.strip() == "Dine: Stalk(doe) › Shoot › Eat"
    assert [user.look(name).detail for name in ("Stalk", "Shoot")] == ["cost 12.5", "cost 2"]
    assert not user.session.live_diagnostics.errors
    user.press("Why?")
    user.wait(lambda: "what Shoot needs" in user.window.panels.why.view_frame.message.text())


def test_a_bad_domain_and_a_bad_plan_flag_their_agents(user, command):
    panels = user.window.panels
    command("typo")
    command("dear", ODD_NAME)
    command("invalid")
    flags = {"Ada": "⚠ invalid plan", ODD_NAME: "⚠ dearer plan", "Bob": "⚠ bad domain"}
    user.wait(lambda: flags.items() <= user.read(panels.agents).items())
    user.show_pane("Flags")
    user.wait(lambda: "step 1, Chop: needs HasAxe" in user.says(panels.flags))
    command("blind")
    user.wait(lambda: user.read(panels.agents)["Ada"] == "⚠ missed plan")
    command("weigh")
    user.wait(lambda: user.read(panels.agents)["Ada"] == "Deliver")
    user.session.navigation.follow("Bob")
    user.wait(lambda: "unknown fact 'Fedd'" in user.says(panels.flags))


def test_break_when_pauses_the_game(user, command):
    user.keys("Ctrl+B")
    user.pick("facts come true")
    user.answer("Add", "Energy < 100")
    user.wait(lambda: user.session.live.controls.breakpoints)
    command("work")
    user.wait(lambda: user.status().startswith("At a breakpoint"))


def test_a_game_that_has_stopped_ticking_is_named_as_the_cause(user, monkeypatch):
    with listening("dotnet", reporting_program(), 0, "halted") as game:
        monkeypatch.setattr(client, "SECONDS_OF_SILENCE", 0.2)
        launching.attach(user.session, discovery.find())
        message = user.window.panels.graph.view_frame.message
        user.wait(lambda: "stopped ticking" in message.text())
        assert "Run In Background" in message.text()
        tell(game)
        user.wait(lambda: user.status().startswith("● Live"))
        tell(game)
        user.wait(lambda: user.status() == "Camp is not ticking · Unity needs Run In Background")
