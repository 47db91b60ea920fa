from dataclasses import replace

import pytest

import goap
from goap import events
from goap.formats.document import from_document, to_document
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


def test_facts_and_settings_carry_over_and_the_plan_is_made_afresh(game):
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
    assert len(game.seen(events.ActionCancelled)) == 1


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
