import json
import math
from types import SimpleNamespace

import numpy as np
import pytest

import goap
from goap import events
from tests.support.games import Game, timed

ORCHARD = """
facts: {Fruit: 0, Ladder: true, Alarm: false}
actions:
  Pick: {target: Tree, go: true, requires: Ladder, effects: Fruit += 1, KEYS}
  Ring: {effects: not Alarm}
goals:
  Gather: {wants: Fruit >= 1, priority: 1}
  Warn: {wants: not Alarm, priority: 500}
"""


class Orchard(Game):
    """Its agent takes a step of 1 in each tick. `picked` has its distance at each tick of work."""

    def __init__(self, keys="", valid=None, travel=None, **trees):
        self.trees, self.picked, self.cancelled = trees or {"pear": (6, 0)}, [], 0

        def wire(brain):
            brain.provider("Tree", valid=valid)(Orchard.targets)
            brain.behaviour("Pick")(Orchard.pick)
            brain.travel(**travel or {})

        super().__init__(ORCHARD.replace("KEYS", keys), timed, wire, serves=["Ring"])

    def targets(self):
        return [goap.Target(name, point) for name, point in self.trees.items()]

    def move_towards(self, point):
        share = min(1, 1 / (math.dist(self.position, point) or 1))
        self.position = tuple(
            a + (b - a) * share for a, b in zip(self.position, point, strict=True)
        )
        return share == 1

    def pick(self, step):
        try:
            while step.elapsed < 0.99:
                self.picked.append(math.dist(self.position, self.trees[step.target.name]))
                yield
        except GeneratorExit:
            self.cancelled += 1
            raise

    @property
    def failures(self):
        return [event.detail for event in self.seen(events.ActionFailed)]


VALIDATORS = pytest.mark.parametrize(
    "valid",
    [None, lambda *_: True, lambda game, tree: goap.Target(tree.name, game.trees[tree.name])],
    ids=["provider", "validator that says yes", "validator that returns the target"],
)


def test_agent_travels_until_it_is_within_reach_and_then_works():
    game = Orchard()
    game.tick(2)
    assert (game.agent.travelling, game.crowd.snapshots()[0].travelling) == (True, True)
    game.tick(20)
    steps = game.seen(events.ActionEvent | events.TravelStarted | events.TravelEnded)
    assert [(event.t, event.kind) for event in steps] == [
        (0.1, "action_started"),
        (0.1, "travel_started"),
        (0.5, "travel_ended"),
        (1.5, "action_succeeded"),
    ]
    assert (steps[1].distance, game.position, game.agent.travelling) == (6, (5, 0), False)


def test_target_within_reach_needs_no_travel():
    game = Orchard(pear=(1, 0))
    game.tick(11)
    assert (game.completed, game.seen(events.TravelStarted)) == (["Gather"], [])


def test_search_starts_from_where_an_interrupted_walk_has_left_the_agent():
    game = Orchard(pear=(20, 0))
    game.tick(5)
    game.agent.replan()
    game.tick()
    assert [plan.cost for plan in game.seen(events.PlanStarted)] == [21, 16]


@VALIDATORS
def test_agent_follows_a_target_that_keeps_moving(valid):
    game = Orchard(valid=valid)
    for number in range(30):
        game.trees["pear"] = (6, number / 2)
        game.tick()
    assert (game.completed, game.cancelled) == (["Gather"], 0)
    assert max(game.picked) <= 1 + 1e-6


@VALIDATORS
def test_work_starts_again_if_the_target_gets_out_of_reach(valid):
    game = Orchard(valid=valid)
    game.tick(12)
    game.trees["pear"] = (6, 9)
    game.tick(9)
    assert (game.cancelled, game.completed, len(game.seen(events.TravelStarted))) == (1, [], 2)
    game.tick(15)
    assert (game.completed, len(game.plans)) == (["Gather"], 1)
    assert max(game.picked) <= 1 + 1e-6


def test_target_that_always_gets_away_fails():
    game = Orchard()
    for _ in range(40):
        if game.agent.action and not game.agent.travelling:
            game.trees["pear"] = (game.position[0] + 5, 0)
        game.tick()
    assert game.failures[0] == "cannot reach pear: it keeps getting out of reach"


def test_settings_of_the_action_apply_to_the_work_and_not_to_the_travel():
    game = Orchard("timeout: 1.5, interruptible: false, cooldown: 60", pear=(40, 0))
    game.tick(5)
    game.facts["Alarm"] = True
    game.tick()
    assert game.agent.action == "Ring"
    game.tick(48)
    game.facts["Alarm"] = True
    game.tick(2)
    assert (game.agent.action, game.agent.travelling) == ("Pick(pear)", False)
    game.tick(10)
    assert (game.completed, game.failures) == (["Warn", "Gather"], [])


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda game: game.trees.clear(), "target_invalidated"),
        (lambda game: game.facts.__setitem__("Ladder", False), "required_fact_changed"),
    ],
)
def test_travel_is_rechecked_even_if_the_work_is_not(spoil, reason):
    game = Orchard("recheck: false")
    game.tick(2)
    spoil(game)
    game.tick(10)
    assert (game.endings[0][0], game.picked) == (reason, [])


def circle(game, _):
    game.position = (game.position[0] + 0.1, -5)


@pytest.mark.parametrize(
    ("blocked", "why"),
    [
        (lambda _, step: step.fail("a wall"), "a wall"),
        (lambda *_: goap.Report.FAILURE, "the game reported failure"),
        (lambda *_: 1 / 0, "the walk failed with ZeroDivisionError"),
        (lambda _, step: step.move_to((0, 3)), "the walk failed with TypeError: it must move"),
        (lambda *_: True, "the walk ended 3 away, but `reach` is 1"),
        (lambda *_: False, "it has not moved for 0.5 s"),
        (circle, "it has got no nearer for 3 s"),
    ],
)
def test_walk_that_cannot_arrive_fails_that_target_and_the_agent_tries_another(blocked, why):
    def move(game, step):
        if step.target.name == "pear":
            return blocked(game, step)
        return game.move_towards(step.target.position)

    game = Orchard(travel={"move": move, "patience": 0.5}, pear=(0, 3), plum=(0, 9))
    game.tick(70)
    [failure] = game.failures
    assert failure.startswith(f"cannot reach pear: {why}")
    assert (game.plans, game.completed) == ([("Pick(pear)",), ("Pick(plum)",)], ["Gather"])


def test_agent_gets_past_many_nearer_targets_at_which_it_sticks():
    def move(game, step):
        return step.target.name == "plum" and game.move_towards(step.target.position)

    game = Orchard(travel={"move": move}, plum=(0, 9), **{f"t{n}": (3, n / 9) for n in range(8)})
    game.tick(2000)
    assert game.completed == ["Gather"]


def test_move_may_issue_commands_and_stop_is_called_once_for_each_walk():
    stops = []
    travel = {"move": lambda _, step: step.issue(step.target.position), "stop": stops.append}
    game = Orchard(travel=travel)
    assert (game.tick(2), stops) == ({game.agent.name: (6, 0)}, [])
    game.agent.replan()
    game.tick()
    game.position = (6, 0)
    assert (game.tick(15), len(stops), game.completed) == ({}, 2, ["Gather"])


@pytest.mark.parametrize("detour", [50, None, math.inf])
def test_plan_is_priced_by_the_games_distance(detour):
    def length(_, start, end):
        return detour if end == (2, 0) else math.dist(start, end)

    game = Orchard(travel={"distance": length}, pear=(2, 0), plum=(7, 0))
    game.tick()
    record = game.seen(events.Decided)[0].searches["Gather"]
    assert (game.agent.plan.steps, game.agent.plan.cost) == (("Pick(plum)",), 8)
    assert record.matches(record.rerun(game.domain).run())


def test_way_that_closes_during_the_walk_fails_the_target():
    lengths = [30]
    game = Orchard(travel={"distance": lambda *_: lengths[0], "patience": 0.5}, pear=(30, 0))
    game.tick(2)
    lengths[0] = None
    game.tick(5)
    assert game.failures == ["cannot reach pear: there is no way"]


@pytest.mark.parametrize("start", [(0, 0), (-3, 0)])
def test_agent_goes_around_a_wall_to_a_target_that_is_just_behind_it(start):
    corners = [(0, 0), (0, 5), (0.5, 5), (0.5, 0)]

    def move(game, _):
        if game.move_towards(corners[0]):
            del corners[0]

    def length(_, here, there):
        return math.dist(here, there) + 10 * (here[0] < 0.5)

    game = Orchard(travel={"move": move, "distance": length}, pear=(0.5, 0))
    game.position = start
    game.tick(30)
    assert (game.completed, game.failures, game.position) == (["Gather"], [], (0.5, 1))


def test_target_within_reach_needs_no_travel_if_the_games_path_only_follows_a_grid():
    travel = {"distance": lambda _, a, b: abs(a[0] - b[0]) + abs(a[1] - b[1])}
    game = Orchard(travel=travel, pear=(0.7, 0.7))
    game.tick(11)
    assert (game.completed, game.position) == (["Gather"], (0, 0))


def test_game_that_reports_arrival_within_reach_overrules_its_own_distance():
    game = Orchard(travel={"distance": lambda *_: 9, "move": lambda *_: True}, pear=(1, 0))
    game.tick(12)
    assert (game.completed, game.failures) == (["Gather"], [])


@pytest.mark.parametrize(
    ("length", "why"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda *_: "far", "TypeError: it gave str, not a number or None"),
        (lambda _, *path: list(path), "TypeError: it gave list, not a number or None"),
        (lambda *_: math.nan, "ValueError: a distance is 0 or more, not nan"),
    ],
)
def test_bad_distance_is_reported_as_the_games_fault(length, why):
    game = Orchard(travel={"distance": length})
    game.tick()
    assert game.seen(events.CallableFailed)[0].detail == f"`distance` failed with {why}"


@pytest.mark.parametrize(
    ("vector", "point"),
    [
        ([3, 4], (3, 4)),
        (np.array([3, 4], dtype="float32"), (3, 4)),
        (SimpleNamespace(x=3, y=4), (3, 4)),
        (SimpleNamespace(x=3, y=0, z=4), (3, 0, 4)),
    ],
)
def test_position_of_a_target_or_an_owner_may_be_any_vector(vector, point):
    game = Orchard(travel={"move": lambda *_: False}, pear=vector)
    game.tick()
    assert game.seen(events.TravelStarted)[0].distance == 5
    game.position = vector
    assert game.agent.position == point


@pytest.mark.parametrize("vector", [(math.nan, 0), (4,), "40", SimpleNamespace(x=1), (10**400, 0)])
def test_bad_position_is_reported_with_its_target_and_explain_shows_it(vector):
    game = Orchard(plum=(1, 1), pear=vector)
    game.tick()
    error = game.seen(events.CallableFailed)[0].detail
    assert "the position of 'pear' is two or three numbers" in error
    assert f"plan: none; waiting after an error: {error}" in game.agent.explain()


def test_owner_whose_position_is_none_does_not_work_from_the_domains_position():
    game = Orchard(pear=(1, 0))
    game.position = None
    game.tick(5)
    assert game.seen(events.CallableFailed)[0].detail.endswith("within 1e9, not None")
    assert game.picked == []


def test_explain_names_the_target_that_could_not_be_reached():
    game = Orchard(travel={"move": lambda _, step: step.fail("a wall")})
    game.tick(3)
    assert game.agent.explain().endswith("backing off after a failure: Pick(pear)")


def test_game_that_is_saved_during_a_walk_goes_on_from_where_the_owner_is():
    old, new = Orchard(pear=(20, 0)), Orchard(pear=(20, 0))
    old.tick(5)
    new.position = old.position
    new.crowd.restore(json.loads(json.dumps(old.crowd.save())))
    new.tick(30)
    assert ([plan.cost for plan in new.seen(events.PlanStarted)], new.completed) == (
        [16],
        ["Gather"],
    )


def test_restore_during_a_walk_stops_it():
    stops = []
    game = Orchard(travel={"stop": stops.append})
    game.tick(2)
    game.crowd.restore(game.crowd.save())
    assert (game.agent.travelling, stops) == (False, [game])


@pytest.mark.parametrize("count", [1_000, 10_000])
def test_agent_finds_the_nearest_of_thousands_of_live_targets(count):
    trees = {f"t{n}": (3 + n % 100, 3 + n // 100) for n in range(count)}
    game = Orchard(valid=lambda *_: True, **trees, pear=(2, 2))
    game.tick(20)
    assert (game.plans, game.completed) == ([("Pick(pear)",)], ["Gather"])


def test_owner_that_cannot_travel_is_refused_at_the_start_and_in_a_reload():
    source = ORCHARD.replace("KEYS", "") + "targets: {Tree: {pear: {position: [6, 0]}}}"
    brain = goap.Brain(goap.loads(source))
    brain.behaviour("*")(timed)
    with pytest.raises(goap.DomainError, match=r"(?s)'Pick' has `go`.*`move_towards`.*`position`"):
        goap.Crowd().add(brain, object())
    game = Game(source.replace("go: true,", ""))
    with pytest.raises(goap.DomainError, match="no `move_towards`"):
        game.crowd.reload(goap.loads(source))
    assert not game.crowd.add(game.brain, None).domain.actions["Pick"].go
