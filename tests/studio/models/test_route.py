import goap
from goap.model.candidates import listed_candidates
from studio.models.route import LegStatus, Route, route_legs
from tests.support.camp import CAMP, CAMP_PLAN


def legs_of(text, steps):
    domain = goap.loads(text)
    return route_legs(domain, listed_candidates(domain, frozenset()), domain.initial, steps)


def test_steps_in_a_row_at_one_target_share_a_leg():
    assert [(leg.numbers, leg.start, leg.end) for leg in legs_of(CAMP, CAMP_PLAN)] == [
        ("1", (0, 0), (3, 0)),
        ("2-3", (3, 0), (3, 4)),
        ("4", (3, 4), (0, 3)),
        ("5", (0, 3), (-4, 0)),
    ]


def test_a_leg_runs_until_its_last_step_is_done():
    route = Route(legs_of(CAMP, CAMP_PLAN), done=2, is_running=True)
    statuses = [LegStatus.FINISHED, LegStatus.RUNNING, LegStatus.AHEAD, LegStatus.AHEAD]
    assert [*map(route.status, route.legs)] == statuses


def test_a_written_walk_is_a_leg_from_the_place_fact_and_a_shot_is_none():
    text = """
        facts: {At: {type: target, initial: home}, Hits: 0}
        targets: {Place: {home: {position: [1, 1]}, mill: {position: [3, 4]}}}
        actions:
          Walk: {target: Place, effects: At = target, cost: "distance(At, target)"}
          Shoot: {target: Place, effects: Hits += 1, cost: target.distance}
    """
    [leg] = legs_of(text, ["Shoot(home)", "Walk(mill)"])
    assert (leg.numbers, leg.start, leg.end) == ("2", (1, 1), (3, 4))
