import pytest

from goap.simulation.demos.settlement.game import Settlement
from tests.support.settlement_audit import SettlementAudit


def test_settlers_keep_working_and_do_only_what_the_world_allows():
    run = SettlementAudit(Settlement(6))
    run.play(240)
    assert run.faults == []
    assert run.longest_pause < 90
    assert run.counts["callable_failed"] == 0
    goals = "SellCarts", "SellPloughs", "Replant", "MendFence", "Eat", "Shelter", "Hide"
    assert [goal for goal in goals if not run.counts[goal]] == []


def test_the_audit_notices_work_from_afar_and_a_tree_felled_twice():
    run = SettlementAudit(Settlement(1))
    [district] = run.game.districts
    [settler], tree = district.settlers, district.things["Tree"][0]
    district.work(settler, "Fell", tree)
    settler.position = tree.position
    district.work(settler, "Fell", tree)
    faults = [fault.rpartition(": ")[2] for fault in run.faults]
    assert faults == ["out of reach", "felled twice", "impossible"]


def test_hungry_settlers_stay_indoors_until_the_storm_ends():
    run = SettlementAudit(Settlement(4))
    [district] = run.game.districts
    run.game.start_storm()
    run.play(8)
    for agent in run.game.crowd.agents.values():
        agent.facts["Hunger"] = 90
    for _ in range(11):
        run.play(1)
        assert all(settler.indoors for settler in district.settlers)
    run.play(15)
    assert run.counts["Eat"] == 4


@pytest.mark.parametrize(("changes", "crop"), [(1, "Bare"), (2, "Growing")])
def test_a_bare_field_is_sown_only_once_the_winter_is_over(changes, crop):
    run = SettlementAudit(Settlement(1))
    field = run.game.districts[0].things["Field"][0]
    field.update(crop="Bare")
    for _ in range(changes):
        run.game.change_season()
    run.play(20)
    assert field.attributes["crop"] == crop


def test_a_seed_gives_the_same_run_each_time():
    def markers(seed):
        run = SettlementAudit(Settlement(2, seed))
        run.play(10)
        return list(run.game.markers())

    assert markers(1) == markers(1) != markers(2)
