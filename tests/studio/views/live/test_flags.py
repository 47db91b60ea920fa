"""What the studio points out in a game without being asked."""

import goap
from goap.agent.describe import describe_event
from goap.formats.writer import dumps
from goap.history.recording import Recording
from goap.history.roster import Flag
from studio import screenshot
from studio.models.game import launching
from tests.support.games import Game

STARVING = """
facts: {Meal: false, Fed: false, Paid: false, Hunger: 0}
actions: {Eat: {requires: Meal, effects: Fed}, Work: {effects: Paid, duration: 99}}
goals: {Dine: {wants: Fed, priority: 90}, Earn: {wants: Paid, priority: 60}}
"""
DITHERING = """
replan: {preempt_every: 0.2}
facts: {Outside: false, Aired: false, Paid: false}
actions:
  GoOut: {requires: not Outside, effects: Outside, duration: 0.3}
  GoIn: {requires: Outside, effects: not Outside, duration: 0.3}
  Breathe: {requires: not Outside, effects: Aired, duration: 9}
  Dig: {requires: Outside, effects: Paid, duration: 9}
goals: {Air: {wants: Aired, when: Outside, priority: 90}, Earn: {wants: Paid, priority: 60}}
"""


def test_an_urgent_goal_with_no_plan_is_flagged_and_named_everywhere(user, host, tmp_path):
    starving, window = Game(STARVING, name="Al"), user.window
    with goap.record(starving.crowd, path := tmp_path / "run.goaprec"):
        game = host(starving.crowd).attach()
        for hunger in range(1, 4):
            starving.facts["Hunger"] = hunger
            game.run(0.2)
    user.wait(lambda: user.read(window.panels.agents)["Al"] == "Work · goal blocked")
    user.wait(lambda: user.lanes()["Replans"].marks[0].label == "no plan for Dine")
    user.wait(lambda: "Hunger = 3 (by game)" in user.read(window.panels.events))
    assert "Hunger = 2 (by game)" not in user.read(window.panels.events)
    user.show_pane("Flags")
    assert "Dine" in user.read(window.panels.flags)
    user.show_pane("Details")
    user.wait(lambda: "A goal has no plan" in user.read(window.panels.details))
    assert "Dine" in window.panels.details.row_list.rows[1].text
    with Recording(path) as recording:
        assert recording.roster()[0].flags(recording.now) == (Flag.BLOCKED,)


WATCHED = """
facts: {Watched: true, Loot: false, Sold: 0, Paid: false}
actions:
  Steal: {requires: not Watched, effects: Loot}
  Sell: {requires: Loot, effects: Sold += 1}
  Work: {effects: Paid, duration: 99}
goals: {Smuggle: {wants: Sold >= 1, priority: 90}, Earn: {wants: Paid, priority: 60}}
"""


def red_rows(*views):
    return [
        r.text
        for view in views
        for r in view.row_list.rows
        if "fails" in (r.colour, r.value_colour)
    ]


def test_an_unreachable_goal_names_its_obstacle_and_a_working_agent_is_not_red(user, host):
    window, obstacle = user.window, "needs not Watched, which no action provides"
    host(Game(WATCHED, name="Al").crowd).attach().run(0.5)
    user.wait(lambda: user.read(window.panels.decision).get("Smuggle") == f"no plan: {obstacle}")
    user.wait(
        lambda: any("no plan for Smuggle" in text for text in user.read(window.panels.events))
    )
    user.show_pane("Flags")
    user.wait(lambda: user.read(window.panels.flags).get("Smuggle") == obstacle)
    assert (
        red_rows(
            window.panels.agents, window.panels.decision, window.panels.events, window.panels.flags
        )
        == []
    )
    assert user.lanes()["Replans"].marks[0].colour != "fails"
    user.click_row(window.panels.flags.row_list, "Smuggle")
    user.wait(lambda: "Steal needs not Watched" in [row.text for row in window.panels.why.why.rows])
    user.wait(lambda: f"no plan: {obstacle}" in [row.value for row in window.panels.why.why.rows])


def test_an_agent_that_is_left_with_nothing_to_do_is_red(user, host):
    stuck = WATCHED.replace("Paid: false", "Paid: true")
    host(Game(stuck, name="Al").crowd).attach().run(0.5)
    user.wait(
        lambda: (
            red_rows(user.window.panels.agents, user.window.panels.decision) == ["Al", "Smuggle"]
        )
    )


def test_the_decision_advises_keep_while_the_first_time_that_a_step_ends_its_goal(user, host):
    text = WATCHED.replace("Watched: true", "Watched: false")
    game = host(Game(text.replace("Smuggle: {", "Smuggle: {when: not Loot, ")).crowd)
    game.attach().run(1.5)
    advice = "Its own step Steal ended Smuggle. To finish its plan, give Smuggle a keep_while"
    user.wait(lambda: advice in user.says(user.window.panels.decision))


def test_dithering_names_its_goals_and_the_cure_and_can_be_broken_on(user, host):
    game, window = host(Game(DITHERING).crowd).attach(), user.window
    game.run(4)
    user.show_pane("Flags")
    user.wait(lambda: "WARNINGS IN ITS DOMAIN" in user.read(window.panels.flags))
    for words in ("Left Air for Earn", "Left Earn for Air", "give Air a keep_while"):
        assert words in user.says(window.panels.flags)
    assert "Tighten" not in user.says(window.panels.flags)
    labels = {"Air took over", "for Air, Outside became false"}
    user.wait(lambda: labels <= {mark.label for mark in user.lanes()["Replans"].marks})
    user.show_pane("Events")
    assert "abandoned Earn for Air" in user.says(window.panels.events)
    past = user.session.live.history
    for event in past.events(after=3):
        assert event in past.events(describe_event(event))

    for point, said in (("a plan is dropped", "abandoned"), ("the goal changes", "took up")):
        user.keys("Ctrl+B")
        user.pick(point)
        user.wait(lambda: user.session.live.controls.breakpoints)
        game.run(2)
        user.wait(lambda: user.session.live.controls.hit and user.status().startswith("At a b"))
        assert user.session.live.controls.hit.detail.startswith(said)
        user.keys("Ctrl+Shift+B")
        user.keys("F6")
        user.wait(lambda: not game.link.paused and not user.session.live.controls.paused)


def test_a_large_domain_opens_with_its_step_in_sight_and_its_target_known(user, host):
    game, window = host("village"), user.window
    game.attach().run(1)
    user.wait(user.steps)
    user.settle()
    assert user.sees("WalkTo")
    assert "?" not in user.says(window.panels.inspector)
    window.resize(1024, 600)
    user.wait(lambda: user.session.graph_state.filter.steps and len(user.looks()) < 30)
    user.wait(lambda: window.panels.graph.plan.shown()[-1].endswith("…"))

    user.keys("Ctrl+B")
    assert window.menus.view.palette.isVisible()
    user.pick("Quarry")
    user.wait(lambda: user.session.live.controls.breakpoints)

    user.keys("Alt+6")
    canvas = window.panels.world.canvas
    assert canvas.pixel_of((0, 5)).y() < canvas.pixel_of((0, 0)).y()
    user.press("Y grows downward")
    assert canvas.pixel_of((0, 5)).y() > canvas.pixel_of((0, 0)).y()


def test_it_says_whether_the_game_has_the_file_and_when_a_push_is_refused(user, host, tmp_path):
    host("woodcutter").attach()
    file, standing = tmp_path / "woodcutter.yaml", user.window.panels.source.status
    file.write_text(text := dumps(goap.sample("woodcutter"), file.name))
    user.keys("Alt+5")
    user.press("Open its domain file")
    user.name_files(file)
    assert standing.text() == "The game has this version."

    file.write_text(text.replace("Sleep", "Nap"))
    user.wait(lambda: "file differs" in user.status())
    user.press("Push the domain")
    user.answer("Push")
    user.wait(lambda: user.session.notifier.error.startswith("The game refused"))
    assert "file differs" in user.status()

    file.write_text(text.replace("cost: 8", "cost: 9"))
    user.press("Push the domain")
    user.wait(lambda: standing.text() == "The game has this version.")


def test_after_a_restart_it_waits_for_the_same_agent(user, host):
    first = host("woodcutter", 2).attach()
    user.click_row(user.window.panels.agents.row_list, "Worker 2")
    first.end()
    second = host("woodcutter", 1)
    user.wait(lambda: user.session.live.client and user.session.live.agent == "Worker 1")
    Game(goap.sample("woodcutter"), crowd=second.crowd, name="Worker 2")
    user.wait(lambda: user.session.live.agent == "Worker 2")


def test_a_test_can_be_saved_without_its_tried_cost_to_fail_until_the_file_is_mended(
    user, domain_file
):
    user.open(file := domain_file(dumps(goap.sample("woodcutter"), "domain.yaml")))
    user.click_node("GatherBranches")
    user.change(user.window.panels.inspector, "Try a cost", "3")
    user.keys("Ctrl+T")
    assert "passes whatever the file says" in user.dialog().question.text
    user.answer("Save without", "gathers")
    user.wait(lambda: "gathers" in goap.load(file).tests)
    test = goap.load(file).tests["gathers"]
    assert (test.costs, test.cost, test.plan) == ({}, None, ("GatherBranches", "DeliverWood"))


def test_a_screenshot_waits_for_the_past_of_a_game_that_is_under_way(user, host, tmp_path):
    game = host("village", 4)
    game.advance(30)
    shown, session = [], user.session
    session.notifier.subscribe(lambda: session.moment and shown.append(session.moment.t))
    launching.attach(session, game.link.listing)
    screenshot.take(user.window, tmp_path / "late.png")
    assert min(shown) > game.crowd.time - 1
    assert user.session.moment.t > game.crowd.time - 1
    assert "Make it rain" in user.buttons()
