"""The C# planner gives the same answers as the Python one, node for node, on .NET and on Mono."""

import itertools
from functools import cache

import pytest

import goap
from goap.export.file import export_text
from goap.formats.load import sample_names
from goap.formats.saving import add_signature
from goap.search import compiled
from tests.support import outside_data
from tests.support.dotnet import needs_dotnet, on_both_hosts
from tests.support.planner_twin import PythonPlanner, ask_csharp, in_order, loading
from tests.support.random_questions import FAMILIES, Interviewer, exportable_domain
from tests.support.seeds import seeds

pytestmark = [
    needs_dotnet,
    pytest.mark.skipif(not compiled.INSTALLED, reason="the reference kernel would take minutes"),
]

EXTREMES = """
facts:
  Big: 9223372036854775800
  Small: {min: -9, max: 9, initial: -7}
  Ratio: -2.5
  Gap: {type: int, optional: true}
  Even: 0
  Fuel: {min: 0, max: 50, initial: 7}
  Miles: 0
  Height: 0
actions:
  Grow: {effects: [Big += 3, Small += 1]}
  Square: {effects: [Big *= Small, Gap = Big // Small - Big % Small]}
  Flip: {effects: [Big = -Big, Gap = none], cost: abs(Ratio) % 0.7}
  Scale: {effects: Ratio *= 1000.0005, cost: hypot(Ratio, Small) // 0.3}
  Shrink: {effects: Ratio = Ratio / (Small + 5) + Gap, cost: 0.0000025}
  Climb: {requires: Height < Fuel, effects: Height += 1}
  Pair: {effects: Even += 2}
  Drive: {requires: Fuel >= 2, effects: [Fuel -= 2, Miles += 1]}
goals:
  Goal: {wants: [Small >= 2, Ratio < 0]}
  Odd: {wants: Even == 7}
  High: {wants: Height >= 20 and Even > 0}
  Far: {wants: Miles >= 40 and Even > 0}
  Bent: {wants: ["curve(Even, (0, 1), (9, 3)) > 3 or Ratio * Ratio < 0 or Gap in (1, 2)"]}
"""
WORDS = """
facts: {Mood: {values: [Calm, Wild]}, Friend: {type: target}, Talks: 0}
targets:
  Person:
    ann: {likes: bob, mood: Wild, trust: 0.00002, met: false, distance: 3}
    bob: {likes: nobody, mood: Calm, trust: 1, met: false, position: [1, 1]}
    the miller's son: {likes: ann, mood: Calm, trust: 0.5, met: true, position: [7, 1]}
callables:
  charm: {reads: [Mood, Friend], stand_in: 2 if Mood == Wild else 0.5}
  hunch: {reads: [Talks], stand_in: ann if Talks > 1 else someone}
actions:
  Meet:
    target: Person
    requires: [Friend != target, target.mood == Mood or not target.met]
    effects: [Friend = target.likes, target.met, target.trust *= 1.5, Talks += 1]
    cost: charm() + target.distance
  Sway: {target: Person, effects: [target.mood = Mood, target.likes = Friend, Mood = target.mood]}
  Greet: {target: Person, requires: Friend == target, effects: Talks += 1, cost: 5}
  Guess: {effects: Friend = hunch(), cost: 4}
goals:
  Goal: {wants: [Talks >= 3, Friend.trust > 0.7]}
  Court: {target: Person, wants: [target.met, target.mood == Wild], heuristic: charm()}
  Keep: {target: Person, wants: target.mood == Calm, hold: true, priority: 5}
"""
SHARED_IDS = """
facts: {Gold: 0}
targets: {Mine: {a: {gold: 1}}, Chest: {b: {gold: 1}}}
actions:
  Dig: {target: Mine, effects: Gold += target.gold, cost: 2}
  Loot: {target: Chest, requires: Gold >= target.gold, effects: Gold += target.gold}
goals:
  Goal: {wants: Gold >= 9}
  Match: {target: Chest, wants: Gold >= target.gold}
"""
GATES = """
facts: {Watched: 0}
targets: {Gate: {}}
actions: {Watch: {target: Gate, go: true, effects: [target.guarded, Watched += 1]}}
goals: {Goal: {target: Gate, wants: target.guarded, priority: 50}}
"""
NEAREST = """
facts: {Logs: 0}
targets: {Tree: {ash: {position: [1, 0], logs: 0}, oak: {position: [9, 0], logs: 1}}}
actions:
  Fell: {target: Tree, nearest: 1, requires: target.logs >= 1, effects: Logs += 1}
goals: {Goal: {wants: Logs >= 1}}
"""
FAULTY = """
facts: {Secret: 1, Done: false}
callables: {%s: {reads: [Done], stand_in: 1}}
actions: {Act: {effects: Done, cost: %s()}, Cheat: {requires: Secret == 0, effects: Secret = 2}}
goals: {Goal: {wants: Done}, Easy: {wants: Secret == 2}}
"""


def hand_written():
    yield from map(goap.loads, (EXTREMES, WORDS, NEAREST))
    ids = {"Mine": (1, 2), "Chest": (5, 3)}
    same = {k: [goap.Target(str(n), gold=g) for n, g in enumerate(ids[k])] for k in ids}
    yield goap.loads(SHARED_IDS).given(targets=same)
    for count in (40, 260):
        gates = [goap.Target(f"g{n}", (n % 17 / 10, n % 13), guarded=False) for n in range(count)]
        yield goap.loads(GATES).given(targets={"Gate": gates})


def tokens(count):
    """A row of places in which tokens enter at one end. LM-cut overlooks that they are used up."""
    builder = goap.DomainBuilder("tokens")
    places = [builder.fact(f"At{number}", False) for number in range(count)]
    builder.action("Enter", effects=places[0].set(True), cost=3)
    for (near, one), (far, other) in itertools.permutations(enumerate(places), 2):
        effects = [one.set(False), other.set(True)]
        builder.action(f"Move{near}To{far}", requires=one, effects=effects, cost=1 + near % 3)
    builder.goal("Goal", wants=places)
    return builder.build()


def long_searches():
    """Limits under which the blind A* runs, and above which A* gets a share of the greedy work."""
    question = {"ask": "search", "goal": ["Goal", None], "slice": 5000, "max_expansions": 250_000}
    yield tokens(14), [question | {"max_depth": 20, "max_expansions": 100_000}]
    yield exportable_domain("workshops", 7), [question | {"max_depth": 14}]


def shared_files():
    files = [*outside_data.ROOT.glob("cases/domains/*"), *outside_data.ROOT.glob("long-plans/*")]
    files += [*outside_data.ROOT.glob("moonbase/*.yaml")]
    for file in sorted(file for file in files if file.stem != "expected"):
        yield (domain := goap.load(file)), plain_searches(domain)


def plain_searches(domain):
    """Return a search from the initial state for each of the first few goals."""
    goals = Interviewer(domain, 0).goals[:5]
    return [{"ask": "search", "goal": goal, "slice": 10**9} for goal in goals]


def interviewed(domains, searches, decisions):
    for seed, domain in enumerate(domains):
        yield (
            domain,
            plain_searches(domain) + Interviewer(domain, seed).questions(searches, decisions),
        )


def random_family(family):
    return lambda: interviewed((exportable_domain(family, seed) for seed in seeds(20)), 6, 5)


GROUPS = {
    "samples": lambda: interviewed(map(goap.sample, sample_names()), 3, 3),
    "hand-written": lambda: interviewed(hand_written(), 20, 4),
    "long searches": long_searches,
    "shared files": shared_files,
    **{family: random_family(family) for family in FAMILIES},
}


@cache
def transcript():
    """Return each (group, line, Python's answer)."""
    entries = []
    for group, interviews in GROUPS.items():
        for domain, questions in interviews():
            planner = PythonPlanner(domain)
            entries += [(group, loading(domain), None)]
            entries += [(group, each, planner.answer(each)) for each in questions]
    return entries


@on_both_hosts
def test_the_planners_agree(host):
    entries = transcript()
    answers = ask_csharp(host, [line for _, line, _ in entries])
    for (group, line, expected), answer in zip(entries, answers, strict=True):
        assert in_order(answer) == expected, (group, str(line)[:500])

    searches = [answer for _, line, answer in entries if line.get("ask") == "search"]
    assert {each["plan"][0] for each in searches} == set(goap.Status) - {"no_goal"}
    assert {each["record"][0] for each in searches} == {"auto", "blind", "hmax", "lmcut", "own"}
    assert max(len(each["runs"]) for each in searches) > 4


def test_the_comparison_notices_another_order_of_nodes_with_the_same_plan():
    text = "{facts: {A: false, B: false}, actions: {%s}, goals: {Goal: {wants: [A, B]}}}"
    actions = ["SetA: {effects: A, cost: 1}", "SetB: {effects: B, cost: 2}"]
    one, other = (goap.loads(text % ", ".join(each)) for each in (actions, actions[::-1]))
    question = {"ask": "search", "goal": ["Goal", None], "slice": 100}
    expected, (_, answer) = (
        PythonPlanner(one).answer(question),
        ask_csharp("dotnet", [loading(other), question]),
    )
    assert [key for key in expected if answer[key] != expected[key]] == ["runs"]


def test_a_warm_decision_allocates_nothing():
    domains = [
        *map(goap.sample, ("guard_post", "village")),
        *map(goap.loads, (EXTREMES, WORDS)),
    ]
    domains += [exportable_domain(family, 1) for family in FAMILIES]
    question = {"ask": "measure", "batches": 1, "seconds": 0, "max_expansions": 1500}
    lines = [line for domain in domains for line in (loading(domain), question)]
    results = ask_csharp("dotnet", lines)[1::2]
    assert [size for _, size, _ in results] == [0] * len(domains)
    assert max(expanded for _, _, expanded in results) > 1000


@on_both_hosts
def test_threads_share_a_domain(host):
    village = goap.sample("village")
    question = {"ask": "threads", "max_expansions": 100}
    plan = goap.plan(village, max_expansions=100)
    assert ask_csharp(host, [loading(village), question])[1] == [" > ".join(plan.steps)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nosy", "'Secret' is not among the facts that it `reads`"), ("wordy", "cannot be 'many'")],
)
def test_a_failing_callable_is_named_and_spoils_no_later_search(name, cause):
    domain = goap.loads(FAULTY % (name, name))
    failing, easy = ({"ask": "search", "goal": [g, None], "slice": 9} for g in domain.goals)
    _, error, answer = ask_csharp("dotnet", [loading(domain), failing, easy])
    assert error.startswith(f"CallbackException: {name}() failed with")
    assert cause in error
    assert answer == PythonPlanner(domain).answer(easy)


@on_both_hosts
def test_an_export_loads_as_git_or_an_editor_leaves_it_and_is_refused_if_damaged_or_newer(host):
    text = export_text(goap.sample("farmer"))
    first, _, *rest = text.splitlines(keepends=True)
    hollow = "".join([first, *(line for line in rest if '"encodings"' not in line)])
    errors = {
        "\ufeff" + text.replace("\n", "\r\n"): None,
        text.rstrip(): None,
        text.replace('"goap_export": 1', '"goap_export": 2'): "format 2, but this runtime knows",
        text.replace('"algorithm": ', '"algorithm": 1'): "search algorithm 1",
        text[: len(text) // 2]: "checksum does not match; export the domain again",
        text.replace('"initial":100', '"initial":99'): "damaged or was edited",
        add_signature(hollow.encode(), "json", "goap export").decode(): "the export is damaged (",
        "facts: {Crops: 0}": "this is not an export",
        "": "this is not an export",
    }
    answers = ask_csharp(host, [{"export": each} for each in errors])
    for expected, answer in zip(errors.values(), answers, strict=True):
        assert answer is None if expected is None else expected in answer
        assert expected is None or answer.startswith("ExportException: ")
