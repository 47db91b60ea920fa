"""The studio on the example games in C#, from end to end."""

import re

import goap
from goap.agent import events
from goap.formats.writer import dumps
from tests.support import dotnet
from tests.support.csharp_games import example

pytestmark = dotnet.needs_dotnet


def attach(user, name, button):
    games = user.window.panels.start.games
    user.wait(lambda: any(name in row.text for row in games.rows))
    user.click_row(games, name)
    user.wait(lambda: button in user.buttons() and user.session.moment)


def step_through_the_search(user):
    """Run the search of the decision that is shown to its end, and return its plan."""
    user.keys("F11")
    user.settle()
    user.keys("Shift+F5")
    user.wait(lambda: re.match("✓ As in the game", user.status()))
    return user.session.stepper.result


def test_a_broken_axe_leads_to_the_same_search_and_a_pushed_cost_to_another_plan(user, tmp_path):
    def plans():
        return [each.plan for each in user.session.live.history.events(kind=events.PlanStarted)]

    with example("Woodcutter", "woodcutter"):
        attach(user, "woodcutter in C#", "Break axe")
        user.keys("Ctrl+B")
        user.pick("ChopWood starts")
        user.wait(lambda: user.session.live.controls.breakpoints)
        user.choose("Speed", "8×")
        user.wait(lambda: user.status().startswith("At a breakpoint"))
        user.press("Break axe")
        user.wait(lambda: user.read(user.window.panels.state)["HasAxe"] == "false")
        user.keys("F7")
        user.wait(
            lambda: "A required fact changed: HasAxe" in user.says(user.window.panels.decision)
        )
        assert step_through_the_search(user).steps == ("GatherBranches", "DeliverWood")

        text = dumps(goap.sample("woodcutter"), "woodcutter.yaml")
        (file := tmp_path / "woodcutter.yaml").write_text(text.replace("cost: 8", "cost: 1"))
        user.keys("F8")
        user.keys("Ctrl+Shift+P")
        user.name_files(file)
        user.wait(lambda: user.session.live.latest_domain("woodcutter") == goap.load(file))
        user.session.live.client.set_fact("HasAxe", True)
        before = len(plans())
        user.keys("F6")
        user.wait(lambda: len(plans()) > before + 3)
        assert not any("ChopWood" in plan for plan in plans()[before:])


def test_a_settlers_search_among_targets_is_repeated_though_the_studio_attached_later(user):
    with example("Settlement", "forester", "smith"):
        attach(user, "settlement in C#", "Start a storm")
        user.press("Pause")
        user.wait(lambda: "Resume" in user.buttons())
        plan = step_through_the_search(user)
        assert any(re.fullmatch(r"Fell\(tree \d+\)", step) for step in plan.steps)
