import pytest

import goap
from goap import Limits, Options
from goap.explain.no_plan import why_no_plan
from goap.explain.probe import Probe
from goap.search.problem import PlanningProblem

DOMAIN = goap.loads("""
facts: {Signed: false, Sent: false, Egg: false, Hen: false, Coins: 0, Debt: 0}
actions:
  Send: {requires: Signed, effects: Sent}
  Lay: {requires: Hen, effects: Egg}
  Hatch: {requires: Egg, effects: Hen}
  Borrow: {effects: [Coins += 1, Debt += 1]}
goals:
  Post: {wants: Sent}
  Breakfast: {wants: Egg}
  Rich: {wants: Coins >= 30}
  Ahead: {wants: Coins > Debt}
""")


def explained(goal, *limits):
    probe = Probe.of(PlanningProblem(DOMAIN, DOMAIN.initial, Options(limits=Limits(*limits))), goal)
    return list(why_no_plan(probe).lines())


def test_the_chain_ends_at_what_nothing_provides_and_granting_the_goal_comes_last():
    assert explained("Post") == [
        "Sent: it takes an action that can never run",
        "  Send needs",
        "    Signed: no action provides it",
        "Closest: at the start, still wanting Sent.",
        "There would be a plan from a start with:",
        "  Signed = true: Send (cost 1)",
        "  Sent = true: Post already holds",
    ]


def test_a_cycle_is_shown_once():
    assert [line.strip() for line in explained("Breakfast")[1:5]] == [
        "Lay needs",
        "Hen: it takes an action that can never run",
        "Hatch needs",
        "Egg: it is needed to get itself",
    ]


@pytest.mark.parametrize(("limits", "name"), [((5,), "max_expansions"), ((None, 5), "max_depth")])
def test_a_limit_is_named_with_whether_raising_it_helps(limits, name):
    first = explained("Rich", *limits)[0]
    assert first.startswith(f"The search stopped at {name} = 5. Raising it helps")
    assert "a plan of 30 steps" in first


def test_a_search_without_end_names_the_fact_that_kept_growing():
    lines = explained("Ahead", 300)
    assert lines[0].endswith("There is still no plan after 3,000 expansions.")
    assert lines[1].startswith("Coins kept growing")


def test_a_fix_supplies_as_much_of_a_number_as_the_plan_uses_up():
    domain = goap.loads("""
        facts: {Nails: 0, Planks: 0}
        actions: {Nail: {requires: Nails >= 2, effects: [Nails -= 2, Planks += 1]}}
        goals: {Fence: {wants: Planks >= 5}}
    """)
    fixes = why_no_plan(Probe.of(PlanningProblem(domain, domain.initial), "Fence")).fixes
    assert [fix.changes for fix in fixes] == [{"Nails": 10}, {"Planks": 5}]


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("actions: {Open: {effects: Done, cost: Gap + 1}}", "arithmetic on none, Gap is none"),
        ("actions: {Open: {effects: Done, cost: Gap + 1}}", "Gap = 0: Open (cost 1)"),
        ("actions: {Open: {effects: Done, target: Door}}", "a target: no Door is on offer"),
        (
            "actions: {Open: {effects: Done}}\nmodes: {Day: {goals: G}, Night: {actions: Open}}",
            "left out: Open (only in the mode Night)",
        ),
    ],
)
def test_a_provider_that_is_unavailable_or_left_out_is_named_as_such(rest, expected):
    facts = "facts: {Done: false, Gap: {type: float, optional: true}}"
    domain = goap.loads(f"{facts}\ngoals: {{G: {{wants: Done}}}}\n{rest}")
    assert expected in "\n".join(
        why_no_plan(Probe.of(PlanningProblem(domain, domain.initial), "G")).lines()
    )


@pytest.mark.parametrize(
    ("actions", "text"),
    [
        ("Take: {requires: not Seen, effects: Key}", "needs not Seen, which no action provides"),
        ("Take: {target: Box, effects: Key}", "needs a target for Take: no Box is on offer"),
        ("Take: {requires: Won, effects: Key}", "needs Won, which is needed to get itself"),
        (
            "Take: {requires: not Seen, effects: Key}, Buy: {requires: Gold > 2, effects: Key}",
            "needs not Seen, which no action provides; or needs Gold > 2, which no action provides",
        ),
    ],
)
def test_the_row_of_an_unreachable_goal_names_the_end_of_the_chain(actions, text):
    domain = goap.loads(f"""
facts: {{Seen: true, Key: false, Won: false, Gold: 0, Idle: false}}
targets: {{Box: {{}}}}
actions: {{{actions}, Open: {{requires: Key, effects: Won}}, Wait: {{effects: Idle}}}}
goals: {{Win: {{wants: Won, priority: 9}}, Rest: {{wants: Idle}}}}
""")
    assert goap.why(domain).goals["Win"] == f"no plan: {text}"


THREE_COUNTERS = goap.loads("""
facts: {A: 0, B: 0, C: 0}
actions: {IncA: {effects: A += 1}, IncB: {effects: B += 1}, IncC: {effects: C += 1}}
goals: {G: {wants: [A >= 170, B >= 170, C >= 170]}}
""")


@pytest.mark.parametrize(
    ("max_expansions", "max_depth", "expected"),
    [
        (2000, 500, "max_depth = 500. Raising it helps"),
        (100, 600, "max_expansions = 100. Raising it helps"),
        (100, 500, "max_expansions = 100 and max_depth = 500. Raising both helps"),
    ],
)
def test_the_limit_that_is_named_is_the_one_that_hides_the_plan(
    max_expansions, max_depth, expected
):
    answer = goap.why(THREE_COUNTERS, max_expansions=max_expansions, max_depth=max_depth)
    assert answer.plan.status is goap.Status.EXPANSION_LIMIT
    assert answer.no_plan[0].startswith(f"The search stopped at {expected}: there is a plan of 510")


def test_a_plan_that_is_too_costly_to_count_is_not_blamed_on_max_expansions():
    domain = goap.loads("""
        facts: {A: 0}
        actions: {Inc: {effects: A += 1, cost: 1000000000}}
        goals: {G: {wants: A >= 5000}}
    """)
    first, second, *_ = goap.why(domain, max_expansions=20_000).no_plan
    assert first == "The search stopped at the highest cost that a plan can have, 2.3e+12."
    assert second.startswith("Closest")


def test_a_search_that_ended_below_its_limit_is_not_said_to_have_stopped_there():
    problem = PlanningProblem(DOMAIN, DOMAIN.initial, Options(limits=Limits(300)))
    ended_early = goap.Plan(goap.Status.EXPANSION_LIMIT, "Ahead", expanded=120)
    first, *_ = why_no_plan(Probe.of(problem, "Ahead").with_plan(ended_early)).lines()
    assert first == (
        "The search had nothing more to try after 120 expansions. "
        "There is still no plan after 3,000 expansions."
    )


PORTER = """
facts: {Laden: true, Inside: false, Free: {belief: not Inside and not Laden}, Dug: false}
actions:
  Dig: {requires: Free, effects: Dug}
  Leave: {requires: Inside, effects: not Inside}
  Unload: {requires: Laden, effects: Inside}
goals: {Work: {wants: Dug}}
"""


@pytest.mark.parametrize(
    ("unload", "suspects"),
    [
        (
            "requires: Laden, effects: Inside",
            {"Unload": "It needs Laden, and does not change Laden."},
        ),
        ("cost: 2", {"Unload": "It has none."}),
        ("effects: Inside", {}),
        ("requires: [Laden, Dug], effects: not Laden}\n  Pant: {requires: Laden", {}),
    ],
)
def test_a_belief_is_traced_to_its_stuck_part_and_to_what_may_lack_an_effect(unload, suspects):
    domain = goap.loads(PORTER.replace("requires: Laden, effects: Inside", unload))
    answer = why_no_plan(Probe.of(PlanningProblem(domain, domain.initial, Options()), "Work"))
    [(_, obstacle)] = answer.obstacle.providers
    assert next(obstacle.lines()).startswith("not Laden: ")
    assert dict(answer.obstacle.all_suspects) == suspects
    assert answer.obstacle.summary.endswith("(Unload may lack an effect)") == bool(suspects)
