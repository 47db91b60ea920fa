import json
from dataclasses import replace

import pytest

import goap
from goap import events
from goap.formats.document import from_document, to_document
from goap.history.codec import Decoder, Encoder
from goap.history.history import History
from goap.model.cache import cache_of
from goap.search.planner import Planner
from goap.simulation.demos import DEMOS
from tests.support.games import Game, timed

FACTS = {
    "Ammo": "{initial: 5, min: 0, max: 9}",
    "Mood": "{values: [Calm, Cross]}",
    "Seen": "false",
    "Spare": "1",
    "Dead": "false",
}


def hunter(rest="", **changes):
    facts = ", ".join(f"{name}: {spec}" for name, spec in (FACTS | changes).items() if spec)
    return goap.loads(
        f"name: hunter\nfacts: {{{facts}}}\n"
        "actions: {Shoot: {effects: Dead, duration: 9}, Wait: {effects: Dead, cost: 2}}\n"
        f"goals: {{Kill: {{wants: Dead}}}}\n{rest}"
    )


def wire(brain):
    brain.sensor("Seen", name="eyes", every=60)(
        lambda _, agent: agent.facts.__setitem__("Seen", True)
    )


@pytest.fixture
def game():
    game = Game(hunter(), wire=wire, serves=["*"], facts={"Ammo": 7, "Mood": "Cross"})
    game.tick()
    return game


def test_facts_and_settings_carry_over_and_a_new_mode_ends_the_plan(game):
    game.agent.disable("Shoot")
    game.agent.add_goal("Hoard", wants="Ammo > 8")
    game.crowd.reload(
        hunter(
            "modes: {Only: {}}",
            Ammo="{initial: 0.5}",
            Mood="{values: [Glad, Calm, Cross]}",
            New="2",
        )
    )
    assert game.endings == [("manual", "the domain was reloaded")]
    assert [game.facts[name] for name in ("Ammo", "Mood", "Seen", "New")] == [7, "Cross", True, 2]
    game.tick()
    assert (game.agent.action, game.agent.mode) == ("Wait", "Only")
    assert list(game.agent.domain.goals) == ["Kill", "Hoard"]


def test_game_may_go_on_using_a_fact_that_was_taken_away(game):
    game.crowd.reload(hunter(Spare=None))
    game.facts["Spare"] += 1
    assert (game.facts["Spare"], "Spare" in game.facts.state) == (2, False)
    later = game.crowd.add(game.brain, game, facts={"Spare": 4, "Ammo": 1})
    assert (later.domain, later.facts["Spare"], later.facts["Ammo"]) == (game.agent.domain, 4, 1)
    with pytest.raises(goap.GoapError, match="unknown fact 'Spear'"):
        game.facts["Spear"] = 1


def test_game_may_go_on_naming_an_action_or_a_goal_that_was_taken_away(game):
    game.crowd.reload(replace(hunter(), actions={}, goals={}))
    game.agent.disable("Shoot")
    game.agent.reweigh("Kill", priority=3)
    game.tick()
    assert game.agent.decision.rows == ()


def test_save_from_before_a_reload_can_still_be_restored(game):
    saved = game.agent.save()
    game.crowd.reload(hunter("modes: {Only: {}}", Spare=None))
    game.facts["Ammo"] = 0
    game.agent.restore(saved)
    assert (game.facts["Ammo"], game.agent.mode) == (7, "Only")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"Seen": None}, "'Seen' cannot be removed: the game binds or senses it"),
        ({"Seen": "{belief: Dead}"}, "'Seen' cannot become a belief"),
        ({"Spare": "false"}, "'Spare' cannot become a bool"),
        ({"Ammo": "{initial: 1, min: 0, max: 3}"}, "'Ammo' cannot have a narrower range"),
        ({"Mood": "{values: [Calm]}"}, "'Mood' cannot lose the value Cross"),
    ],
)
def test_edit_that_would_break_the_game_is_refused_whole(game, changes, cause):
    with pytest.raises(goap.DomainError, match=cause):
        game.crowd.reload(hunter(**changes))
    assert (game.agent.domain, game.agent.action) == (game.domain, "Shoot")


def test_with_no_game_any_edit_goes_and_values_are_fitted():
    brain, crowd = goap.Brain(hunter(), keep_promises=True), goap.Crowd()
    brain.behaviour("*")(timed)
    agent = crowd.add(brain, None)
    crowd.reload(hunter(Ammo="{initial: 1, max: 3}", Spare="{values: [Yes, No]}"))
    assert (agent.facts["Ammo"], agent.facts["Spare"]) == (3, "Yes")


def test_reload_from_within_a_behaviour_waits_for_the_end_of_the_tick():
    def reloads(owner, step):
        owner.crowd.reload(hunter(New="1"))
        owner.crowd.reload(hunter(New="1", Newer="2"))
        yield

    game = Game(hunter(), reloads)
    game.tick()
    assert game.facts["Newer"] == 2
    assert game.agent.action == "Shoot"


def test_callables_are_found_by_name_and_must_keep_what_they_read():
    def price(state):
        return state["Level"]

    builder = goap.DomainBuilder("shop")
    done, _ = builder.fact("Done", False), builder.fact("Level", 4)
    builder.action("Buy", effects=done.set(True), cost=price)
    builder.goal("Have", wants=done)
    game = Game(builder.build())
    game.tick()

    def push(cost, **facts):
        document = to_document(game.domain)
        document["actions"]["Buy"]["cost"] = cost
        document |= {"facts": {"Done": False, **facts}, "observed": {}}
        document["callables"] = {"price": [], "tax": []}
        game.crowd.reload(from_document(document))

    push("2 * price()", Level=0, More=1)
    game.tick()
    assert game.agent.plan.cost == 8
    with pytest.raises(goap.DomainError, match=r"no callable tax\(\)"):
        push("tax()", Level=0)
    with pytest.raises(goap.DomainError, match=r"'Level' cannot be removed: price\(\) reads it"):
        push("price()")


CAMP = """
facts: {Axe: false, Wood: 0, Tired: 0, Rested: false, Sung: false, Spare: 0}
actions:
  Fetch: {effects: Axe, cost: 1, duration: 2}
  Chop: {requires: Axe, effects: Wood += 2, cost: 2}
  Gather: {effects: Wood += 2, cost: 8}
  Nap: {effects: Rested}
  Sing: {effects: Sung, duration: 0}
goals:
  Stock: {wants: Wood >= 2, priority: 50}
  Rest: {wants: Rested, priority: Tired + 10}
  Cheer: {wants: Sung, priority: 99, then: not Sung, cooldown: 60}
"""
RELOADED = ("manual", "the domain was reloaded")


def edited(*replacements, text=CAMP):
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return goap.loads(text)


def history_of(log):
    """Reads the events as the studio would, which fails if they contradict each other."""
    history, encoder, decoder = History(), Encoder(), Decoder()
    for event in log:
        history.add(decoder.event(json.loads(encoder.dumps(event))))
    return history


@pytest.fixture
def camp():
    game = Game(CAMP, serves=["*"], name="Ada")
    game.tick(10)
    assert (game.completed, game.agent.action) == (["Cheer"], "Fetch")
    return game


@pytest.mark.parametrize(
    "replacement",
    [
        ("cost: 2", "cost: 2"),
        ("cost: 2", "cost: 6"),
        ("cost: 1,", "cost: 3,"),
        ("priority: 50", "priority: 30"),
        ("Wood += 2, cost: 2", "Wood += 3, cost: 2"),
        ("facts: {", "facts: {First: 1, "),
        (", Spare: 0", ""),
        ("  Gather: {effects: Wood += 2, cost: 8}\n", "  Dance: {effects: Spare += 1}\n"),
        ("  Rest: {wants: Rested, priority: Tired + 10}\n", ""),
    ],
)
def test_plan_that_is_still_good_goes_on_undisturbed(camp, replacement):
    plan, progress = camp.agent.plan, camp.agent.progress
    camp.crowd.reload(edited(replacement))
    camp.tick()
    assert camp.agent.plan.steps == plan.steps
    assert camp.agent.progress > progress
    assert history_of(camp.log).moment("Ada", camp.crowd.time).action == "Fetch"
    camp.tick(22)
    assert (camp.completed, camp.endings) == (["Cheer", "Stock"], [])
    assert camp.facts["Wood"] == (3 if "+= 3" in replacement[1] else 2)


@pytest.mark.parametrize(
    ("replacement", "plan"),
    [
        (("cost: 2", "cost: 9"), ("Gather",)),
        (("cost: 8", "cost: 2"), ("Gather",)),
        (("priority: 50", "priority: 5"), ("Nap",)),
        (("requires: Axe", "requires: Spare > 0"), ("Gather",)),
        (("Wood >= 2", "Wood >= 4"), ("Fetch", "Chop", "Chop")),
        (("Wood >= 2", "Spare > 0"), ("Nap",)),
        (("Chop:", "Fell:"), ("Fetch", "Fell")),
    ],
)
def test_edit_that_breaks_the_plan_or_makes_another_win_ends_it(camp, replacement, plan):
    camp.crowd.reload(edited(replacement))
    camp.tick()
    assert (camp.agent.plan.steps, camp.endings) == (plan, [RELOADED])
    assert history_of(camp.log).moment("Ada", camp.crowd.time).plan.steps == plan


def test_goal_that_has_come_to_win_without_the_edit_still_waits(camp):
    camp.facts["Tired"] = 80
    camp.crowd.reload(edited(("cost: 8", "cost: 9")))
    camp.tick(2)
    assert (camp.agent.goal, camp.endings) == ("Stock", [])


def test_first_of_several_reloads_in_a_row_still_counts(camp):
    camp.crowd.reload(edited(("priority: 50", "priority: 5")))
    camp.crowd.reload(edited(("priority: 50", "priority: 4")))
    camp.tick()
    assert camp.agent.goal == "Rest"


def test_step_that_cannot_be_interrupted_ends_before_the_new_winner_takes_over():
    text = CAMP.replace("duration: 2", "duration: 2, interruptible: false")
    game = Game(text)
    game.tick(5)
    game.crowd.reload(edited(("priority: 50", "priority: 5"), text=text))
    game.tick(5)
    assert game.agent.action == "Fetch"
    game.tick(14)
    assert (game.facts["Axe"], game.agent.action) == (True, "Nap")


def test_only_an_edited_goal_loses_its_cooldown(camp):
    camp.crowd.reload(edited(("cooldown: 60", "cooldown: 30")))
    camp.tick(2)
    assert camp.completed == ["Cheer", "Cheer"]


@pytest.mark.slow
def test_reloads_that_change_nothing_leave_a_whole_settlement_as_it_would_be():
    def run(*, reloading):
        demo, log = DEMOS["settlement"].game(4), []
        demo.crowd.subscribe(log.append)
        for tick in range(300):
            demo.update(0.1, demo.crowd.tick(0.1))
            if reloading and tick % 40 == 20:
                demo.crowd.reload(goap.sample("forester"))
        history_of(log)
        return [event for event in log if isinstance(event, events.ActionEvent)]

    assert run(reloading=True) == run(reloading=False)


def test_a_replaced_version_keeps_nothing_compiled_unless_it_was_the_first(game):
    versions = [game.agent.domain, hunter(Spare="2"), hunter(Spare="3")]
    for each in versions[1:]:
        game.crowd.reload(each)
    assert [bool(cache_of(Planner.of, each)) for each in versions] == [True, False, True]
