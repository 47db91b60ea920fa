"""For each code: domains in which it fires, and near misses in which it must not."""

import pytest

import goap
from goap.analysis.checks import CHECKS, check

FACTS = """
facts:
  A: false
  B: false
  C: false
  N: 0
  M: 0
  E: {type: int, min: 0, max: 100, initial: 100}
  X: {type: float, initial: 0, step: 0.5}
  Maybe: {type: int, optional: true}
  At: {type: target}
  Tired: {belief: E < 45}
"""
WANT_A = "goals: {G: {wants: A}}"
SPEND = "actions: {Work: {effects: E -= 25}}\n"
CLIMB = "actions: {Up: {effects: N += 1, cost: 2}}\n"
TWO_STEPS = "actions: {One: {effects: A}, Two: {requires: A, effects: B}}\n"
EAT = "Eat: {requires: A, effects: [not A, B]}"
TREES = "targets: {Tree: {oak: {position: [1, 0]}, elm: {position: [5, 0]}}}\n"
WOODS = """targets:
  Tree:
    oak: {position: [1, 0], logs: 2, ripe: false}
    elm: {position: [5, 0], logs: 1, ripe: false}
  Hut: {hut: {position: [0, 4], built: false}}
"""
FELL = """Fell: {target: Tree, go: true, requires: target.logs >= 1,
  effects: [target.logs -= 1, N += 1]}"""
BUILD = "Build: {target: Hut, go: true, effects: target.built}"
WANT_HUT = "goals: {G: {target: Hut, wants: target.built}}"
NOISE = "remember: {noise: {seconds: 5, known: A}}\n"


def on_trees(*keys, others=""):
    return WOODS + f"actions: {{P: {{target: Tree, {', '.join(keys)}}}, {others}}}\n"


def shelter(actions, first="when: C, wants: A", second="wants: N > start(N)"):
    """`Duck` meets the goal G, and `actions` serve the lesser goal H."""
    goals = f"G: {{{first}, priority: 90}}, H: {{{second}, priority: 50}}"
    return f"actions: {{Duck: {{effects: A}}, {actions}}}\ngoals: {{{goals}}}"


CHOP = "Chop: {effects: [N += 1, not A]}"
LEAVE = "Leave: {requires: A, effects: not A}, Chop: {requires: not A, effects: N += 1}"


def twins(first, second):
    return f"actions: {{P: {{effects: A, {first}}}, Q: {{effects: A, {second}}}}}\n"


# A domain, its one finding's subject, and a part of that finding's text.
FIRES = {
    "short-timeout": [
        ("actions: {P: {effects: A, duration: 10, timeout: 1}}", "P", "fails it after 1 s"),
        (
            TREES + "reserve: {Tree: {timeout: 2}}\n"
            "actions: {P: {target: Tree, effects: A, duration: 3}}",
            "P",
            "frees its Tree after 2 s",
        ),
    ],
    "negative-cost": [
        ("actions: {P: {effects: A, cost: E - 10}}", "P", "raised to the floor"),
        (
            on_trees("go: true", "cost: 1 - target.logs"),
            "P",
            "'P(oak)' costs -1, which is raised to 0",
        ),
    ],
    "no-candidate": [
        (on_trees("requires: target.logs >= 3", others=FELL), "P", "no listed Tree meets"),
        (on_trees("requires: target.logs >= 3", "effects: target.logs += 1"), "P", "logs >= 3"),
        (on_trees("effects: At = target", others="Q: {requires: At.ripe}"), "Q", "`At.ripe`"),
        (WOODS + "goals: {G: {target: Tree, wants: [A, target.ripe]}}", "G", "wants `target.ripe`"),
    ],
    "goal-undone": [
        (shelter(CHOP), "G", "but with C = true, goal 'G' is met and at once undone"),
        (shelter(LEAVE), "G", "chooses 'H', whose step 'Leave' undoes it"),
        (shelter(LEAVE, "wants: A"), "G", "`hold: true`"),
        (shelter(CHOP, second="when: E < 20, wants: N > start(N)"), "G", "E = 19"),
        (
            WOODS
            + shelter(
                "Walk: {target: [Tree, Hut], effects: At = target, cost: 'distance(At, target)'},"
                "Chop: {target: Tree, requires: At == target, effects: N += 1}",
                "when: C, wants: At == hut",
            ),
            "G",
            "'Walk(oak)'",
        ),
        (
            WOODS
            + shelter(
                FELL + ", Home: {target: Hut, go: true}",
                "when: C, wants: 'distance(none, hut) < 1'",
            ),
            "G",
            "'Fell(oak)'",
        ),
    ],
    "no-effects": [
        ("actions: {Idle: {}}", "Idle", "has no effects"),
        ("actions: {Idle: {then: A}}", "Idle", "does not see `then`"),
    ],
    "no-conditions": [
        ("goals: {G: {priority: 1}}", "G", "wants nothing"),
        ("goals: {G: {wants: E >= 0}}", "G", "`E >= 0`, which always holds"),
    ],
    "contradiction": [
        ("actions: {P: {requires: [A, B, not A]}}", "P", "requires `A` and `not A`, which"),
        ("actions: {P: {requires: [A or B, not A or C, not B, not C]}}", "P", "together"),
        ("actions: {P: {requires: [N > 1, N < 2]}}", "P", "`N > 1` and `N < 2`"),
        ("actions: {P: {requires: [N > M, M >= N]}}", "P", "`N > M` and `M >= N`"),
        ("actions: {P: {requires: [N + M > 9, N < 5, M < 5]}}", "P", "together"),
        ("actions: {P: {requires: [Tired, E > 50]}}", "P", "Tired means `E < 45`"),
        ("actions: {P: {abort_when: [A, not A]}}", "P", "aborted only when"),
        ("goals: {G: {wants: [Maybe is none, Maybe > 0]}}", "G", "wants"),
        ("goals: {G: {wants: A, when: [At == oak, At == elm]}}", "G", "relevant only when"),
        ("goals: {G: {wants: A, keep_while: E > 100}}", "G", "E is at least 0 and at most 100"),
        ("goals: {G: {wants: E >= 40, when: not Tired}}", "G", "is then already met"),
        ("modes: {P: {transitions: {to: Q, when: [A, not A]}}, Q: {}}", "Q", "A transition"),
    ],
    "unreachable-goal": [
        ("actions: {P: {effects: [B, not A]}}\ngoals: {G: {wants: [B, A]}}", "G", "wants `A`,"),
        (CLIMB + "goals: {G: {wants: N < 0}}", "G", "no effect can make it true"),
        (CLIMB + "goals: {G: {wants: N < start(N)}}", "G", "`N < start(N)`"),
        (CLIMB + "goals: {G: {wants: Tired}}", "G", "`Tired`"),
        (SPEND + "goals: {G: {wants: E < 0}}", "G", "`E < 0`"),
        ("actions: {P: {requires: N < 5, effects: N += 1}}\ngoals: {G: {wants: N > 5}}", "G", "N"),
        ("actions: {P: {effects: B, then: A}}\n" + WANT_A, "G", "its search never sees"),
        (TWO_STEPS + WANT_A + "\nmodes: {P: {goals: G}, Q: {actions: One}}", "G", "never sees"),
        (WOODS + WANT_HUT, "G", "wants `target.built`, and no effect"),
    ],
    "dead-action": [
        ("actions: {P: {requires: [A, E > 100]}}", "P", "requires `E > 100`, which can never"),
        ("actions: {P: {requires: E * 2 < -1}}", "P", "can never run"),
        ("actions: {P: {cost: 1 / 0}}", "P", "its cost"),
        ("actions: {P: {effects: N = 1 // 0}}", "P", "its effect"),
    ],
    "useless-action": [
        ("actions: {P: {effects: A}, Q: {requires: not B, effects: B}}\n" + WANT_A, "Q", "`B = t"),
        ("actions: {P: {effects: not A}}\n" + WANT_A, "P", "helps no goal"),
        (on_trees("effects: target.ripe", others=BUILD) + WANT_HUT, "P", "`target.ripe = true`"),
        (on_trees("go: true", others=BUILD) + WANT_HUT, "P", "its travel"),
        (SPEND + "goals: {G: {wants: not Tired}}", "Work", "`E -= 25`"),
        (
            TWO_STEPS + "goals: {G: {wants: B}}\nmodes: {P: {goals: G}, Q: {actions: One}}",
            "One",
            "",
        ),
    ],
    "dominated-action": [
        (twins("cost: 2", "cost: 1"), "P", "so can 'Q'"),
        (twins("cost: 1", "cost: 1"), "Q", "so can 'P'"),
        (twins("requires: [E > 50, B]", "requires: not Tired"), "P", "never needed"),
        (twins("cost: 2 + E / 10", "cost: 2"), "P", "costs no more"),
        (
            on_trees(
                "effects: target.ripe, cost: 2", others="Q: {target: Tree, effects: target.ripe}"
            ),
            "P",
            "'Q'",
        ),
    ],
    "never-provided": [(f"actions: {{{EAT}}}\ngoals: {{G: {{wants: B}}}}", "A", "use it up")],
    "unused-fact": [
        (
            "actions: {P: {requires: [A, Tired], effects: B, then: N += 1, cost: X}}\n"
            "goals: {G: {when: At == oak, wants: M > start(Maybe)}}",
            "C",
            "neither read nor written",
        )
    ],
    "unbounded-growth": [
        (
            "actions: {Up: {effects: N += 2}}\ngoals: {G: {wants: N == 7}}",
            "N",
            "repeat Up for ever while 'N' rises",
        ),
        (
            "actions: {Get: {effects: B}, Owe: {requires: B, effects: [N -= 1, not B]},\n"
            "  Win: {requires: N < -3, effects: A}}\n" + WANT_A,
            "N",
            "Get > Owe for ever while 'N' falls",
        ),
        (on_trees("go: true, effects: N += 2") + "goals: {G: {wants: N == 7}}", "N", "P(oak)"),
    ],
    "overestimating-heuristic": [
        (CLIMB + "goals: {G: {wants: N >= 3, heuristic: 9 - 3 * N}}", "G", "gives 9, but a plan"),
        (
            CLIMB + "goals: {G: {wants: N >= 300, heuristic: 3}}",
            "G",
            "In the initial state but with N = 299,",
        ),
    ],
    "goal-gap": [
        ("", "domain", "has no goals"),
        ("goals: {G: {when: A}}", "domain", "In the initial state,"),
        ("goals: {G: {when: Tired}, H: {when: E > 45}}", "domain", "but with E = 45,"),
        ("goals: {G: {when: X <= 1}, H: {when: X >= 2}}", "domain", "but with X = 1.5,"),
        ("goals: {G: {when: not A or not B}, H: {when: N != 7}}", "domain", "B = true, N = 7"),
        ("goals: {G: {when: At in (none, oak)}}", "domain", "At = something else"),
        ("goals: {G: {}, H: {when: A}}\nmodes: {P: {goals: G}, Q: {goals: H}}", "Q", "mode 'Q'"),
    ],
    "goal-drops-itself": [
        (SPEND + "goals: {G: {wants: E <= 15, when: not Tired}}", "G", "after step 3 of 4"),
        (SPEND + "goals: {G: {wants: E <= 0, when: E < 30, keep_while: E > 4}}", "G", "`E > 4`"),
        (
            "actions: {One: {effects: A, then: C}, Two: {requires: A, effects: B}}\n"
            "goals: {G: {wants: B, when: not C}}",
            "G",
            "'One' makes `not C` false",
        ),
        (
            TREES + "actions: {Go: {target: Tree, effects: At = target},\n"
            "  Chop: {target: Tree, requires: At == target, effects: A}}\n"
            "goals: {G: {target: Tree, wants: A, when: At is none}}",
            "G",
            "'Go(oak)' makes",
        ),
        (
            WOODS + f"actions: {{{FELL}}}\n"
            "goals: {G: {target: Tree, wants: target.logs == 0, when: target.logs >= 2}}",
            "G",
            "'Fell(oak)' makes",
        ),
    ],
    "unreachable-mode": [
        ("modes: {P: {}, Q: {transitions: {to: P}}}", "Q", "no transition leads to it"),
        ("modes: {P: {transitions: {to: Q, when: E > 100}}, Q: {}}", "Q", "can never fire"),
        ("transitions: {to: P}\nmodes: {P: {transitions: {to: Q}}, Q: {}}", "Q", "an earlier one"),
        (
            "transitions: {to: R, when: E < 50}\n"
            "modes: {P: {transitions: {to: Q, when: Tired}}, Q: {}, R: {}}",
            "Q",
            "an earlier one",
        ),
    ],
    "test-failed": [
        (TWO_STEPS + f"goals: {{G: {{wants: B}}, H: {{}}}}\ntests: {{t: {{{test}}}}}", "t", text)
        for test, text in {
            "cost: 3": "expects the cost 3, but gets One > Two (cost 2)",
            "plan: [Two, One]": "the plan Two > One",
            "plan: [], disabled: One": "an empty plan, but gets no plan",
            "status: found, state: {B: true}": "the status found, but gets no_goal",
            "status: fund": "did you mean 'found'",
            "chosen: H, goal: H": "'H' to be chosen, but 'G' is",
            "uses: One, state: {A: true}": "a plan with 'One'",
            "avoids: One": "a plan without 'One'",
        }.items()
    ],
}

SILENT = {
    "short-timeout": [
        "actions: {P: {effects: A, duration: 10, timeout: 10}}",
        TREES + "reserve: {Tree: {timeout: 2}}\nactions: {P: {effects: A, duration: 3}}",
    ],
    "negative-cost": ["actions: {P: {requires: E >= 10, effects: A, cost: E - 10}}"],
    "no-effects": [SPEND, on_trees("effects: target.ripe"), on_trees("go: true")],
    "no-candidate": [
        on_trees("requires: target.logs >= 2"),
        on_trees("requires: target.logs == 0", others=FELL),
        on_trees("requires: target.logs >= N + 3"),
        "actions: {P: {target: Tree, requires: target.ripe}}",
        on_trees("requires: target.ripe") + "goals: {G: {target: Tree, when: target.ripe}}",
        on_trees("requires: target.ripe") + "tests: {t: {targets: {Tree: {ash: {ripe: true}}}}}",
    ],
    "goal-undone": [
        shelter(CHOP, "when: C, wants: A, hold: true"),
        shelter(LEAVE, "when: C, wants: A, hold: true"),
        shelter(CHOP, "when: [C, not A], wants: A"),
        shelter(CHOP, "when: C, wants: A, cooldown: 30"),
        shelter("Chop: {effects: [N += 1, not A, not C]}"),
        # Eat and work
        shelter(CHOP, "wants: A"),
        shelter(
            "Eat: {effects: E += 10}, Work: {effects: [E -= 10, N += 1]}", "when: C, wants: E >= 50"
        ),
        # Fetch and deliver
        shelter("Deliver: {requires: A, effects: [not A, N += 1]}"),
        shelter("Load: {requires: A, effects: [not A, B]}, Drive: {requires: B, effects: N += 1}"),
    ],
    "no-conditions": [WANT_A, "goals: {G: {wants: Maybe >= Maybe}}"],
    "contradiction": [
        "actions: {P: {requires: [X > 1, X < 2, A or B, not A]}}",
        "actions: {P: {requires: [not Maybe > N, not Maybe <= N]}}",
        "actions: {P: {requires: [At != oak, At != elm, At != none]}}",
        "goals: {G: {wants: N > start(N), when: N > 0}}",
        SPEND + "goals: {G: {wants: E <= 15, when: not Tired}}",
    ],
    "unreachable-goal": [
        "actions: {P: {requires: C, effects: A}}\n" + WANT_A,
        "goals: {G: {wants: not A}}",
        SPEND + "goals: {G: {wants: Tired}}",
        "actions: {P: {effects: Tired}}\ngoals: {G: {wants: Tired}}",
        CLIMB + "goals: {G: {wants: [A or N > 5, N >= start(N) + 3]}}",
        TWO_STEPS + "goals: {G: {wants: [B, C], when: C}}",
        "actions: {P: {effects: B, then: A}}\ngoals: {G: {wants: [A, B]}}",
        "actions: {Go: {target: Tree, effects: At = target}}\ngoals: {G: {wants: At == ash}}",
        WOODS + f"actions: {{{BUILD}}}\n" + WANT_HUT,
    ],
    "dead-action": [
        "actions: {P: {requires: [C, E >= 100], effects: [Maybe += 1, E += 500], cost: 1 / N}}",
        "actions: {P: {effects: Maybe = none}}",
        TREES + "actions: {P: {target: Tree, requires: target.distance > 50}}",
    ],
    "useless-action": [
        TWO_STEPS + "goals: {G: {wants: B}}",
        SPEND + "goals: {G: {wants: E == 50}}",
        "actions: {Oil: {effects: B}, P: {effects: A, cost: 1 if B else 9}}\n" + WANT_A,
        "actions: {Arm: {effects: Maybe = 0}, P: {effects: [A, Maybe += 1]}}\n" + WANT_A,
        "actions: {Jump: {effects: N = 3}, Up: {effects: N += 1}}\ngoals: {G: {wants: N > 5}}",
        WOODS + f"actions: {{{BUILD}}}\n" + WANT_HUT,
        on_trees("effects: target.logs += 1", others=FELL) + "goals: {G: {wants: N >= 9}}",
        on_trees("effects: At = target", others="Q: {effects: N += At.logs}")
        + "goals: {G: {wants: N >= 9}}",
        on_trees("go: true") + "goals: {G: {wants: 'distance(none, elm) < 1'}}",
    ],
    "dominated-action": [
        twins("cost: 2", "cost: 1, requires: B"),
        twins("cost: 2", "cost: E / 10"),
        twins("cost: 2", "cost: 1, then: B"),
        twins("cost: 2", "cost: 1, cooldown: 5"),
        twins("cost: 2", "cost: 1, target: Tree"),
        twins("cost: 2", "cost: 1, abort_when: B"),
        twins("cost: 2, target: Tree", "cost: 1, target: Tree, go: true"),
        on_trees("effects: [A, target.ripe], cost: 2", others="Q: {target: Tree, effects: A}"),
        twins("cost: 2", "cost: 1") + WANT_A + "\nmodes: {R: {actions: Q}, S: {}}",
    ],
    "never-provided": [
        f"actions: {{{EAT}, Cook: {{effects: A}}}}",
        f"actions: {{{EAT}, Cook: {{effects: C, then: A}}}}",
        f"actions: {{{EAT}}}\ngoals: {{G: {{wants: B, when: A}}}}",
        "actions: {Eat: {requires: A, effects: B}}",
        NOISE + f"actions: {{{EAT}}}",
    ],
    "unused-fact": [
        "actions: {P: {requires: [A, Tired], abort_when: B, cost: 'X + distance(At, none)'}}\n"
        "modes: {Q: {on_enter: N = M, transitions: {to: R, when: [C, Maybe > 1]}}, R: {}}",
        NOISE + "actions: {P: {target: Tree, requires: [B, C, Tired, Maybe > X, At.tall],"
        " effects: target.n = N + M}}",
    ],
    "unbounded-growth": [
        "actions: {P: {effects: [B, N += 1]}, Q: {requires: B, effects: A}}\n" + WANT_A,
        CLIMB + "goals: {G: {wants: N >= 1000}}",
        WOODS + f"actions: {{{FELL}}}\ngoals: {{G: {{wants: N == 7}}}}",
        "actions: {Up: {requires: N < 1000, effects: N += 2}}\ngoals: {G: {wants: N == 7}}",
        "actions: {Up: {requires: E > 0, effects: [N += 2, E -= 1]}}\ngoals: {G: {wants: N == 7}}",
    ],
    "overestimating-heuristic": [CLIMB + "goals: {G: {wants: N >= 3, heuristic: 6 - 2 * N}}"],
    "goal-gap": [
        "goals: {G: {when: Tired}, H: {when: E >= 45}}",
        "goals: {G: {when: X <= 1}, H: {when: X >= 1.5}}",
        "goals: {G: {when: N > M}, H: {when: N <= M}}",
        TREES + "goals: {G: {target: Tree, when: target.distance > 50}}",
        "goals: {G: {when: A}}\nmodes: {P: {goals: G, transitions: {to: Q, when: not A}}, Q: {}}",
    ],
    "goal-drops-itself": [
        SPEND + "goals: {G: {wants: E <= 15, when: not Tired, keep_while: true}}",
        TWO_STEPS + "goals: {G: {wants: B, when: not B}}",
        "actions: {One: {effects: [A, C], then: not C}, Two: {requires: A, effects: B}}\n"
        "goals: {G: {wants: B, when: not C}}",
    ],
    "unreachable-mode": [
        "modes: {P: {transitions: {to: Q, when: A}}, Q: {transitions: {to: R}}, R: {}}",
        "transitions: {to: P, when: A}\nmodes: {P: {transitions: {to: Q, when: A or B}}, Q: {}}",
    ],
    "test-failed": [
        TWO_STEPS + "goals: {G: {wants: B}}\n"
        "tests: {t: {costs: {One: 0.1, Two: 0.2}, chosen: G, cost: 0.3, plan: [One, Two]}}",
        twins("cost: 1", "cost: 2") + WANT_A + "\nmodes: {R: {actions: P}, S: {actions: Q}}\n"
        "tests: {first: {plan: [P]}, second: {mode: S, plan: [Q]}}",
        TREES + "reserve: {Tree: {penalty: barred}}\n"
        "actions: {Chop: {target: Tree, effects: A, cost: target.distance}}\n" + WANT_A + "\n"
        "tests:\n  any: {uses: Chop, plan: [Chop], cost: 1}\n"
        "  claimed: {claims: [oak], uses: Chop(elm), avoids: Chop(oak)}\n"
        "  other: {targets: {Tree: {ash: {position: [0, 3]}}}, plan: [Chop(ash)], cost: 3}",
        WOODS + f"actions: {{{FELL}}}\ngoals: {{G: {{wants: N >= 3}}}}\n"
        "tests: {t: {plan: [Fell(oak), Fell(oak), Fell(elm)], cost: 8}}",
    ],
}


def test_every_code_has_cases_of_both_kinds():
    assert FIRES.keys() == SILENT.keys() == CHECKS.keys()


@pytest.mark.parametrize(
    ("code", "source", "subject", "text"),
    [pytest.param(c, *case, id=f"{c}-{at}") for c in FIRES for at, case in enumerate(FIRES[c])],
)
def test_fault_is_found_and_placed(code, source, subject, text):
    (finding,) = check(goap.loads(FACTS + source), only=[code])
    assert (finding.code, finding.subject) == (code, subject)
    assert text in str(finding)
    assert finding.line


@pytest.mark.parametrize(
    ("code", "source"),
    [pytest.param(c, case, id=f"{c}-{at}") for c in SILENT for at, case in enumerate(SILENT[c])],
)
def test_near_miss_raises_no_alarm(code, source):
    assert check(goap.loads(FACTS + source), only=[code]) == []
