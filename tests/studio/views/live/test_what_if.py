"""What if, why not and saving a test, on the moment of a game."""

import goap
from goap.analysis.checks import check
from studio.models.wording import plan_text
from tests.support.games import Game


def failures(file):
    return [each.message for each in check(goap.load(file)) if each.code == "test-failed"]


def test_a_what_if_on_the_past_replans_and_leaves_the_game_alone(user, host):
    game, window = host("woodcutter").attach(), user.window
    game.run(1)
    user.keys("Ctrl+[")
    user.change(window.panels.state, "AxeOnRack")
    assert user.steps() == {"GatherBranches": "1", "DeliverWood": "2"}
    assert user.read(window.panels.what_if)["AxeOnRack"] == "true → false"
    assert "− GetAxe, ChopWood" in user.read(window.panels.decision)
    assert game.crowd.agents["Worker 1"].action == "GetAxe"

    user.keys("Ctrl+Z")
    assert user.session.moment.agent == "Worker 1"
    user.keys("F8")
    assert not window.panels.what_if.isVisible()


def test_a_villagers_targets_reservations_and_switches_go_into_a_new_file(user, host, tmp_path):
    game = host("village", 8)
    game.crowd.agents["Villager 8"].disable("TakeRod")
    game.attach().run(12)
    user.click_row(user.window.panels.agents.row_list, "Villager 8")
    plan = user.session.moment.choice.plan
    user.keys("Ctrl+T")
    user.dialog()
    assert plan_text(plan) in user.session.notifier.question.text
    user.answer("Save", "as in the game")
    user.name_files(file := tmp_path / "new.yaml")
    user.wait(lambda: user.session.document)

    test = goap.load(file).tests["as in the game"]
    assert (test.chosen, test.plan, test.disabled) == (plan.goal, plan.steps, ("TakeRod",))
    assert "store 1" in test.targets["Store"]
    hunger = user.session.moment.state["Hunger"]
    assert failures(file) == []

    user.keys("Ctrl+Shift+N")
    user.answer("Save", "as it stood")
    user.wait(lambda: "as it stood" in goap.load(file).scenarios)
    assert goap.load(file).state(scenario="as it stood")["Hunger"] == hunger

    user.keys("F11")
    user.settle()
    user.keys("Shift+F5")
    user.wait(lambda: "the same" in user.says(user.window.panels.node))


def test_a_goal_that_only_a_bias_chose_is_named_in_the_test(user, host, tmp_path):
    text = """
        facts: {A: false, B: false}
        actions: {DoA: {effects: A, duration: 9}, DoB: {effects: B, duration: 9}}
        goals: {WantA: {wants: A, priority: 9}, WantB: {wants: B, priority: 5}}
    """
    biased = Game(
        text, wire=lambda brain: brain.policy(bias=lambda agent, goal: 10 * (goal == "WantB"))
    )
    host(biased.crowd).attach().run(1)
    user.keys("Ctrl+T")
    assert "It asks for WantB" in user.dialog().question.text
    user.answer("Save", "b")
    user.name_files(file := tmp_path / "biased.json")
    user.wait(lambda: user.session.document)
    assert goap.load(file).tests["b"].goal == "WantB"
    assert failures(file) == []


def yard():
    def path_is_clear(state, owner, target):
        return True

    builder = goap.DomainBuilder("yard")
    key, out = builder.fact("Key", False), builder.fact("Out", False)
    builder.action("Leave", requires=[key, path_is_clear], effects=[out.set(True)])
    builder.action("Climb", effects=[out.set(True)], cost=5, duration=9)
    builder.goal("Escape", wants=[out])
    return builder


def test_an_answer_that_was_never_recorded_is_said_to_be_assumed(user, host):
    host(Game(yard().build()).crowd).attach().run(1)
    user.press("What if")
    assert "ASSUMED" not in user.read(user.window.panels.decision)
    user.change(user.window.panels.state, "Key")
    assert user.steps() == {"Leave": "1"}
    assert "path_is_clear()" in user.says(user.window.panels.decision)

    user.keys("F11")
    user.settle()
    user.keys("Shift+F5")
    user.wait(lambda: "cost 1" in user.says(user.window.panels.node))

    user.keys("Ctrl+T")
    assert "assumed" in user.dialog().question.text
    user.answer("Save", "with the key")
    builder = yard()
    exec(user.dialog().line.text(), {"builder": builder, "goap": goap})
    user.answer("Done")
    domain = builder.build()
    assert domain.tests["with the key"].plan == ("Leave",)
    assert [each for each in check(domain) if each.code == "test-failed"] == []
