"""Agents among thousands of live targets: `python -m tests.benchmarks.things [PART ...]`.

Times are the process's CPU time. No action has `nearest`, and the crowd has its default settings.
"""

import logging
import random
import statistics
import sys
from functools import partial

import goap
from goap.model.targets import MAX_CANDIDATES
from goap.search import compiled
from goap.simulation.demos.walker import Walker
from tests.benchmarks.agents import report, seconds_of

DT = 1 / 30
DOMAINS = {
    "go": """
        facts: {Logs: 0, Stock: 0}
        reserve: {Tree: {penalty: barred}}
        actions:
          Fell: {target: Tree, go: true, requires: target.logs >= 1,
                 effects: [target.logs -= 1, Logs += 1]}
          Deliver: {target: Store, go: true, requires: Logs >= 2, effects: [Logs -= 2, Stock += 1]}
        goals: {Supply: {wants: Stock >= start(Stock) + 1}}
    """,
    "At": """
        facts: {At: {type: target}, Logs: 0, Stock: 0}
        reserve: {Tree: {penalty: barred}}
        actions:
          Walk: {target: [Tree, Store], effects: At = target, cost: "distance(At, target)"}
          Fell: {target: Tree, requires: [At == target, target.logs >= 1],
                 effects: [target.logs -= 1, Logs += 1]}
          Deliver: {target: Store, requires: [At == target, Logs >= 2],
                    effects: [Logs -= 2, Stock += 1]}
        goals: {Supply: {wants: Stock >= start(Stock) + 1}}
    """,
}
HOPELESS = """
    facts: {Logs: 0}
    actions:
      Fell: {target: Tree, go: true, requires: target.logs >= 1,
             effects: [target.logs -= 1, Logs += 2]}
      Deliver: {target: Store, go: true, requires: Logs >= 2, effects: Logs -= 2}
    goals: {Supply: {wants: Logs * Logs == 49}}
"""


class Forest:
    """A game in which woodcutters fell trees of one log each, and bring the logs to a store."""

    def __init__(self, source, trees, agents=1, *, validated=False):
        luck, side = random.Random(trees), 3 * trees**0.5
        spots = [(luck.uniform(-side, side), luck.uniform(-side, side)) for _ in range(trees)]
        self.trees = {f"t{n}": goap.Target(f"t{n}", spot, logs=1) for n, spot in enumerate(spots)}
        stores = [goap.Target("store", (0, 0))]
        brain = goap.Brain(goap.loads(source))
        valid = (lambda _, tree: self.trees.get(tree.name)) if validated else None
        brain.provider("Tree", valid=valid)(lambda _: self.trees.values())
        brain.provider("Store")(lambda _: stores)
        brain.behaviour("*")(self.work)
        self.crowd = goap.Crowd()
        self.walkers = [Walker(str(n), (0.0, 0.0)) for n in range(agents)]
        self.agents = [self.crowd.add(brain, walker) for walker in self.walkers]

    async def work(self, _, step):
        await (step.move_to(step.target.position) if step.action.name == "Walk" else step.wait(1))
        if step.action.name == "Fell":
            self.trees[step.target.name] = step.target.with_attributes({"logs": 0})

    def play(self, seconds):
        """Return the time that each tick took."""
        times = []
        for _ in range(round(seconds / DT)):
            times.append(seconds_of(partial(self.crowd.tick, DT)))
            for walker in self.walkers:
                walker.walk(DT)
        return times

    def decide(self):
        """Make the first agent decide again, however many ticks that takes."""
        self.agents[0].replan()
        self.crowd.tick(0)
        while self.agents[0].plan is None:
            self.crowd.tick(0)


def report_ticks(label, times, limit):
    figure = f"{max(times) * 1e3:.1f} ms; median {statistics.median(times) * 1e3:.2f} ms"
    report(f"{label}: the longest tick", figure, f"{limit} ms", max(times) * 1e3 <= limit)


def one_agent():
    for trees, scale in (1_000, 1), (10_000, 10):
        for name, source in DOMAINS.items():
            forest, label = Forest(source, trees), f"{name}, {trees:,} trees"
            report_ticks(label, forest.play(20), 30 * scale)
            assert forest.agents[0].facts["Stock"] > 0
            forest = Forest(source, trees)
            ms = statistics.median(seconds_of(forest.decide) for _ in range(9)) * 1e3
            report("  a whole decision", f"{ms:.1f} ms", f"{3 * scale} ms", ms <= 3 * scale)


def crowd():
    for validated in False, True:
        forest = Forest(DOMAINS["go"], 1_000, 50, validated=validated)
        report_ticks(f"50 agents, 1,000 trees, {validated=}", forest.play(5), 30)
        assert all(agent.plan for agent in forest.agents)


def failing():
    for trees in 30, 1_000, 10_000:
        forest, times = Forest(HOPELESS, trees), []
        while forest.agents[0].decision is None:
            times += forest.play(DT)
        plan = forest.agents[0].decision.plan
        label = f"{trees:,} trees, {plan.status} in {len(times)} ticks"
        report_ticks(label, times + forest.play(0.9), max(30, 30 * trees // 1_000))


def too_many():
    logging.getLogger("goap").addHandler(logging.NullHandler())
    forest, log = Forest(DOMAINS["go"], MAX_CANDIDATES + 1), []
    forest.crowd.subscribe(log.append)
    [seconds] = forest.play(DT)
    [error] = [event for event in log if isinstance(event, goap.events.CallableFailed)]
    print(f"{MAX_CANDIDATES + 1:,} trees, after {seconds * 1e3:.0f} ms: {error.detail}")


PARTS = {part.__name__: part for part in (one_agent, crowd, failing, too_many)}

if __name__ == "__main__":
    print(f"Python {sys.version.split()[0]}, compiled kernel: {compiled.INSTALLED}")
    for wanted in sys.argv[1:] or PARTS:
        PARTS[wanted]()
