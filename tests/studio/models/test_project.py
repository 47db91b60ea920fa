"""Several kinds of agent: domains that share a file, and tuning them in a running game."""

from functools import partial

import pytest

import goap
from goap.editing.draft import Draft
from studio import app
from tests.support.games import timed

FILES = {
    "common.yaml": """goap: 1
facts: {Fed: false, Coins: 5}
actions:
  Buy: {requires: Coins > 0, effects: Fed, cost: 1, duration: 99}
  Forage: {effects: Fed, cost: 4, duration: 99}
goals:
  Eat: {wants: Fed, priority: 50}
""",
    "guard.yaml": """include: common.yaml
facts: {Safe: false}
actions:
  Patrol: {effects: Safe}
goals:
  Watch: {wants: Safe, priority: 10}
""",
    "miner.yaml": """include: common.yaml
facts: {Ore: false}
actions:
  Dig: {requires: Coins > 1, effects: Ore}
goals:
  Work: {wants: Ore, priority: 10}
tests:
  buys food: {plan: [Buy]}
""",
    "wolf.yaml": """facts: {Coins: false}
actions: {Hunt: {effects: Coins, duration: 99}}
goals: {Live: {wants: Coins}}
""",
    "package.json": '{"name": "game"}',
}


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "ai").mkdir()
    for name, text in FILES.items():
        (path / name).write_text(text)
    return path


@pytest.fixture
def game(user, host, folder):
    """Ada is a guard, Bo a miner and Cy a wolf. Only guard.yaml has been opened."""
    crowd = goap.Crowd()
    for name, kind in {"Ada": "guard", "Bo": "miner", "Cy": "wolf"}.items():
        brain = goap.Brain(domain := goap.load(folder / f"{kind}.yaml"))
        brain.behaviour(*domain.actions)(timed)
        crowd.add(brain, None, name=name)
    user.open(folder / "guard.yaml")
    hosted = host(crowd).attach()
    hosted.run(1)
    wait_for(user, "guard", "miner", "wolf")
    return hosted


def wait_for(user, *names):
    user.wait(lambda: tuple(d.domain.name for d in user.session.project.documents) == names)


def set_cost(user, action, cost, merge=None):
    edit = partial(Draft.set, path=("actions", action, "cost"), value=cost)
    user.session.document.apply("Set the cost", edit, merge=merge)


def texts(user):
    return {b.file.path.name: b.text for b in user.session.project.editor.buffers.values()}


def actions(game):
    return [agent.action for agent in game.crowd.agents.values()]


def bar(user):
    return user.window.panels.tuning_bar.label.text()


def test_a_folder_opens_its_domains_and_edits_and_undo_survive_switching(user, folder):
    app.open_from_arguments(user.session, app.parse_arguments([str(folder)]))
    wait_for(user, "guard", "miner", "wolf")
    assert user.session.preferences.recent[0].arguments == (str(folder),)
    set_cost(user, "Patrol", 3)
    user.settle()
    user.choose("Domain: guard", "wolf")
    user.wait(lambda: "Hunt" in user.steps())
    assert "cost: 3" in texts(user)["guard.yaml"]

    user.keys("Ctrl+Z")
    user.wait(lambda: user.session.domain.name == "guard")
    assert texts(user)["guard.yaml"] == FILES["guard.yaml"]


def test_the_start_page_opens_a_folder_and_says_if_it_has_no_domain(user, folder):
    user.click_row(user.window.panels.start.files, "Open a folder")
    user.name_files(folder.parent)
    assert "no YAML or JSON file that is a domain" in user.session.notifier.error
    user.keys("Alt+Shift+O")
    user.name_files(folder)
    wait_for(user, "guard", "miner", "wolf")
    (folder / "wolf.yaml").rename(folder / "bear.yaml")
    wait_for(user, "bear", "guard", "miner")


def test_an_edit_of_a_shared_file_is_checked_against_the_others(user, folder):
    user.open(folder / "guard.yaml")
    wait_for(user, "guard", "miner")
    set_cost(user, "Buy", 9)
    problems = user.window.panels.problems
    user.wait(lambda: problems.isVisible() and "✗ test-failed" in user.says(problems))
    assert "IN MINER" in user.says(problems)
    user.click_row(problems.row_list, "✗ test-failed")
    assert user.session.document.editor.shown_file == str(folder / "miner.yaml")
    user.wait(lambda: user.session.domain.name == "miner")


def test_a_rename_and_a_delete_cover_the_domains_that_share_the_name(user, folder):
    user.open(folder)
    wait_for(user, "guard", "miner", "wolf")
    user.click_row(user.window.panels.state.row_list, "Coins")
    user.keys("Ctrl+F2")
    user.answer("Rename", "Gold")
    assert "requires: Gold > 1" in texts(user)["miner.yaml"]
    assert texts(user)["wolf.yaml"] == FILES["wolf.yaml"]

    user.keys("Del")
    assert "actions › Dig › requires" in user.dialog().question.text
    user.answer("Delete")
    user.keys("Ctrl+S")
    user.settle()
    assert not goap.load(folder / "miner.yaml").actions["Dig"].requires
    for _ in range(2):
        user.keys("Ctrl+Z")
    assert texts(user).items() <= FILES.items()


def test_a_rename_that_clashes_in_another_domain_changes_nothing(user, folder):
    user.open(folder)
    wait_for(user, "guard", "miner", "wolf")
    user.click_row(user.window.panels.state.row_list, "Coins")
    user.keys("Ctrl+F2")
    user.answer("Rename", "Ore")
    assert "miner.yaml shares it" in user.session.notifier.error
    assert texts(user).items() <= FILES.items()


def test_the_file_follows_the_agent_and_gets_its_test(user, game, folder):
    user.click_row(user.window.panels.agents.row_list, "Cy")
    assert user.session.document.domain.name == "wolf"
    user.keys("Ctrl+T")
    user.answer("Save", "hunts")
    assert goap.load(folder / "wolf.yaml").tests["hunts"].plan == ("Hunt",)
    user.keys("Ctrl+Shift+M")
    user.pick("miner")
    assert user.session.moment.agent == "Bo"


def test_a_drag_reaches_every_domain_in_a_few_pushes_and_revert_restores_all(user, game):
    notes = []
    game.crowd.subscribe(lambda e: isinstance(e, goap.events.Noted) and notes.append(e.agent))
    assert "reach the game at once" in bar(user)
    for cost in range(2, 30):
        set_cost(user, "Buy", cost, merge="drag")
        user.session.pump()
    user.wait(lambda: game.crowd.agents["Bo"].domain.actions["Buy"].cost.value == 29)
    user.wait(lambda: actions(game) == ["Forage", "Forage", "Hunt"])
    assert "Cy" not in notes
    assert notes.count("Ada") < 28
    user.wait(
        lambda: bar(user) == "The game runs your unsaved edits of common.yaml, in guard, miner."
    )

    user.press("Revert the edits")
    user.wait(lambda: actions(game) == ["Buy", "Buy", "Hunt"])
    assert texts(user).items() <= FILES.items()
    user.wait(lambda: "Revert the edits" not in user.buttons())


def test_the_search_behind_a_kept_plan_is_stepped_in_the_domain_that_made_it(user, game):
    set_cost(user, "Buy", 2)
    user.wait(lambda: user.session.domain.actions["Buy"].cost.value == 2)
    assert user.session.moment.action == "Buy"
    assert "kept through an edit" in user.says(user.window.panels.decision)
    user.keys("F11")
    user.wait(lambda: user.status().startswith("✓ As in the game"))


def test_keep_saves_what_the_game_runs(user, game, folder):
    set_cost(user, "Buy", 9)
    user.wait(lambda: actions(game)[0] == "Forage")
    user.press("Keep the edits")
    user.wait(lambda: "Keep the edits" not in user.buttons())
    assert "cost: 9" in (folder / "common.yaml").read_text()


def test_text_from_elsewhere_and_edits_with_tuning_off_wait_for_a_push(user, game, folder):
    (folder / "common.yaml").write_text(FILES["common.yaml"].replace("cost: 1", "cost: 7"))
    user.wait(lambda: bar(user) == "Not pushed to guard, miner: the text changes Buy.")
    set_cost(user, "Patrol", 2)
    user.wait(lambda: "Patrol" in bar(user))
    user.press("Push the domain")
    user.wait(lambda: actions(game) == ["Forage", "Forage", "Hunt"])

    user.press("Live tuning")
    set_cost(user, "Forage", 8)
    user.wait(lambda: bar(user) == "Not pushed to guard, miner: the text changes Forage.")
    user.press("Live tuning")
    user.wait(lambda: actions(game) == ["Buy", "Buy", "Hunt"])


def test_what_a_game_does_not_use_makes_no_difference(user, game, folder):
    more = "world: {hunger: {every: 5, effects: not Fed}}\ntests: {eats: {chosen: Eat}}\n"
    (folder / "guard.yaml").write_text(FILES["guard.yaml"] + more)
    user.wait(lambda: user.session.document.domain.world)
    assert ("differs" in user.status(), "at once" in bar(user)) == (False, True)


def test_an_agents_own_goals_make_no_difference(user, game):
    ada = game.crowd.agents["Ada"]
    ada.add_goal("Hide", wants="Safe", priority=1)
    ada.add_goal("Watch", wants="Safe", priority=2)
    game.run(0.2)
    user.wait(lambda: "Hide" in user.session.domain.goals)
    assert ("differs" in user.status(), "at once" in bar(user)) == (False, True)
    set_cost(user, "Patrol", 3)
    user.wait(lambda: ada.domain.actions["Patrol"].cost.value == 3 and "unsaved" in bar(user))
    user.press("Live tuning")
    user.session.document.apply("Raise", lambda d: d.set(("goals", "Watch", "priority"), 11))
    user.wait(lambda: bar(user) == "Not pushed to guard: the text changes Watch.")


def test_a_refusal_shows_and_a_domain_with_errors_is_not_pushed(user, game):
    document, guard, miner = user.session.document, *[*game.crowd.agents.values()][:2]
    document.apply("Add", lambda draft: draft.declare(("actions", "Fly"), {"effects": "Safe"}))
    user.wait(lambda: "refused" in bar(user) and "'Fly' has no behaviour" in bar(user))
    user.keys("Ctrl+Z")
    user.wait(lambda: "at once" in bar(user))

    document.apply("Use", lambda draft: draft.add(("actions", "Buy", "requires"), "Safe"))
    user.wait(lambda: guard.action == "Patrol" and "Errors in miner" in bar(user))
    assert miner.action == "Buy"
    assert "IN MINER does not load" in user.says(user.window.panels.problems)


def test_revert_keeps_the_unsaved_text_that_the_game_began_with(user, host, folder):
    user.open(folder / "wolf.yaml")
    set_cost(user, "Hunt", 2)
    user.settle()
    brain, crowd, began = goap.Brain(user.session.domain), goap.Crowd(), texts(user)
    brain.behaviour("*")(timed)
    wolf = crowd.add(brain, None)
    host(crowd).attach()
    set_cost(user, "Hunt", 3)
    user.wait(lambda: wolf.domain.actions["Hunt"].cost.value == 3)
    user.press("Revert the edits")
    user.wait(lambda: wolf.domain.actions["Hunt"].cost.value == 2)
    assert texts(user) == began


@pytest.mark.slow
def test_keeping_the_edits_of_a_demo_copies_all_its_domains(user, host, tmp_path):
    user.open("forester")
    game = host("settlement", 2).attach()
    wait_for(user, "forester", "smith")
    smith = game.crowd.agents["Smith 1"]
    set_cost(user, "Sleep", 7)
    user.wait(lambda: smith.domain.actions["Sleep"].cost.value == 7)
    user.press("Keep the edits")
    user.name_files(tmp_path / "forester.yaml")
    assert goap.load(tmp_path / "smith.yaml").actions["Sleep"].cost.value == 7
    set_cost(user, "Sleep", 8)
    user.wait(lambda: smith.domain.actions["Sleep"].cost.value == 8)


def test_a_file_follows_the_agents_of_a_recording(user, folder, tmp_path):
    brain, crowd = goap.Brain(goap.load(folder / "wolf.yaml")), goap.Crowd()
    brain.behaviour("*")(timed)
    crowd.add(brain, None)
    with goap.record(crowd, tmp_path / "run.goaprec"):
        crowd.tick(0.1)
    user.open(folder / "guard.yaml")
    wait_for(user, "guard", "miner")
    user.open(tmp_path / "run.goaprec")
    user.wait(lambda: user.session.document.domain.name == "wolf")
