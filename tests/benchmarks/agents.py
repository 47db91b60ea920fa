"""The agent runtime against its targets: `python -m tests.benchmarks.agents [PART ...]`.

Times are the process's CPU time, the best of several runs. A ratio is to an empty Python method
call, timed between those same runs.
"""

import gc
import random
import statistics
import sys
import time
from functools import partial
from itertools import count
from types import CodeType, FunctionType, ModuleType, SimpleNamespace

import goap
from goap.search import compiled
from goap.simulation.demos import DEMOS
from goap.simulation.demos.village import Village
from tests.support.soak import Soak

RUNS = 15


class Empty:
    def method(self):
        pass


def seconds_of(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def empty_calls(rounds=20_000):
    empty = Empty()
    for _ in range(rounds):
        empty.method(), empty.method(), empty.method(), empty.method(), empty.method()
    return 5 * rounds


def compare(label, work, times, target):
    """`work` does the thing that is measured `times` times."""
    runs = [(seconds_of(work), seconds_of(empty_calls)) for _ in range(RUNS)]
    each, call = min(run[0] for run in runs) / times, min(run[1] for run in runs) / empty_calls()
    report(label, f"{each * 1e6:.2f} µs = {each / call:,.0f} calls", target, each / call <= target)


def report(label, figure, target, met):
    print(f"{label:<58} {figure:<34} {'meets' if met else 'MISSES'} {target}", flush=True)


def game_sized():
    """57 facts, 18 actions in three chains of six, and 15 goals at the chains' later links."""
    luck, builder = random.Random(57), goap.DomainBuilder("game")
    links = [builder.fact(f"Done{n}", False) for n in range(18)]
    world = [builder.fact(f"World{n}", True) for n in range(39)]
    for n, link in enumerate(links):
        before = [links[n - 1]] if n % 6 else []
        requires = [*before, *luck.sample(world[1:], 2)]
        builder.action(f"Do{n}", requires=requires, effects=link.set(True), cost=luck.randint(1, 5))
        if before:
            wants = [link, luck.choice(world[1:])]
            when = luck.choice(world[1:]) | world[0]
            builder.goal(f"Reach{n}", wants=wants, when=when, priority=luck.randint(20, 80))
    return builder.build()


def crowd_of(agents, *, bound=False, **budget):
    domain = game_sized()
    brain, crowd = goap.Brain(domain), goap.Crowd(**budget)
    brain.behaviour(*domain.actions)(lambda _, step: step.wait(1e9))
    for name in domain.facts if bound else ():
        brain.bind(name, attribute=name)
    members = [crowd.add(brain, SimpleNamespace(**domain.initial)) for _ in range(agents)]
    crowd.tick(0.01)
    assert all(agent.action for agent in members)
    return crowd, members


def ticks():
    def case(label, agents, fact, *, bound=False):
        crowd, members = crowd_of(agents, bound=bound)
        plans, rounds = [agent.plan for agent in members], 4000 // agents
        boards, owners = [a.facts for a in members], [a.owner.__dict__ for a in members]

        def work():
            for number in range(rounds):
                value = number % 2 == 1
                for holder in owners if bound else boards:
                    holder[fact] = value
                crowd.tick(0.01)

        compare(label, work, rounds * agents, 100)
        assert all(agent.plan is plan for agent, plan in zip(members, plans, strict=True))

    case("tick, a fact that the step does not read changes", 100, "Done17")
    case("tick, a fact that the goal reads changes", 100, "World0")
    case("tick, in a crowd of one", 1, "Done17")
    case("tick, all 57 facts bound to attributes", 100, "Done17", bound=True)


def decisions():
    def case(label, **budget):
        crowd, members = crowd_of(100, **budget)

        def work():
            for agent in members:
                agent.replan()
            crowd.tick(0.01)

        compare(label, work, len(members), 1200)

    domain = game_sized()
    compare(
        "decision over 15 goals, with no cache",
        lambda: [goap.plan(domain, domain.initial) for _ in range(200)],
        200,
        2000,
    )
    case("a whole replan: cancel, decide, start the first step", cache_size=0)
    case("likewise, answered from the cache")


def bytes_reached(roots, seen):
    """Of the objects that `roots` lead to and that are not yet `seen`; code and classes aside."""
    total, pending = 0, list(roots)
    while pending:
        item = pending.pop()
        if id(item) not in seen and not isinstance(item, type | ModuleType | CodeType):
            seen.add(id(item))
            total += sys.getsizeof(item)
            is_function = isinstance(item, FunctionType)
            pending += (item.__closure__ or ()) if is_function else gc.get_referents(item)
    return total


def own_bytes(village):
    """An agent's share of what belongs neither to the game nor to the brain or the crowd."""
    agents = list(village.crowd.agents.values())
    context = agents[0]._context
    seen = {id(each) for each in (village, village.crowd, context.crowd, *village.villagers)}
    bytes_reached([context.brain, village.hamlets, context.crowd.stream, context.crowd.cache], seen)
    selectors = [agent._controller.selector for agent in agents]
    seen |= {id(each.decided_event()) for each in selectors} | {
        id(each.decision) for each in selectors
    }
    state = bytes_reached(agents, seen)
    records = [
        record for each in selectors for record in (each.decided_event(), each.decision) if record
    ]
    table = bytes_reached(records, seen - set(map(id, records)))
    return state / len(agents), table / len(agents)


def scale():
    """The two villages take turns, so that a noisy machine slows both alike."""

    def play(village, frames):
        for _ in range(frames):
            village.update(0.1, village.crowd.tick(0.1))

    villages = {agents: Village(agents) for agents in (1_000, 10_000)}
    times, sizes = dict.fromkeys(villages, 0.0), {}
    for village in villages.values():
        play(village, 60)
    for _ in range(15):
        for agents, village in villages.items():
            times[agents] += seconds_of(partial(play, village, 10)) / 150 / agents
    for agents, village in villages.items():
        state, table = own_bytes(village)
        sizes[agents] = state + table
        busy = sum(agent.plan is not None for agent in village.crowd.agents.values()) / agents
        print(f"  {agents:,} villagers, {busy:.0%} with a plan, each:", end=" ")
        print(f"{times[agents] * 1e6:.1f} µs a frame;", end=" ")
        print(f"{state:,.0f} bytes with its plan, {table:,.0f} for its last decision", flush=True)
    for what, by_size in (("time", times), ("memory", sizes)):
        growth = by_size[10_000] / by_size[1_000] - 1
        report(f"{what} per agent, from 1,000 to 10,000", f"{growth:+.0%}", "30%", growth < 0.3)
    for label, size in (("an agent's own state", state), ("  with its last table", state + table)):
        report(label, f"{size:,.0f} bytes", 4096, size < 4096)


def stampede(agents=2_000, budget=2_000):
    village = Village(agents)
    crowd, brain = goap.Crowd(expansions_per_tick=budget), village.brain()
    members = [crowd.add(brain, villager) for villager in village.villagers]
    while not all(agent.plan for agent in members):
        crowd.tick(0.001)
    for agent in members:
        agent.replan()
    most = 0
    for frames in count(1):  # noqa: B007
        crowd.tick(0.001)
        most = max(most, crowd.load.expansions)
        if all(agent.plan for agent in members):
            break
    figure = f"most {most:,}; all in {frames} ticks"
    report(
        f"{agents:,} lose their plans at once: expansions a tick", figure, budget, most <= budget
    )


def woodcutters(agents=10_000, seconds=60, dt=0.05):
    """With default settings. The times include the garbage collector's pauses."""
    brain, crowd = goap.Brain(goap.sample("woodcutter")), goap.Crowd()
    brain.behaviour("*")(lambda _, step: step.wait(step.action.duration))
    members = [crowd.add(brain, None) for _ in range(agents)]
    tick = partial(crowd.tick, dt)
    times = [seconds_of(tick) for _ in range(round(seconds / dt))]
    median, worst = statistics.median(times), max(times)
    figure = f"{worst * 1e3:.0f} ms; median {median * 1e3:.0f} ms"
    report(f"{agents:,} woodcutters: the longest tick", figure, "3 medians", worst <= 3 * median)
    print(f"  {sum(agent.facts['Deliveries'] for agent in members):,} deliveries in {seconds} s")


def soak():
    for name, demo in DEMOS.items():
        if name == "settlement":  # It has a benchmark of its own.
            continue
        run, blocks = Soak(demo.game(16 if name == "village" else 3)), []
        for _ in range(4):
            run.play(900)
            gc.collect()
            blocks.append(sys.getallocatedblocks())
        wait, faults = run.longest_wait, run.counts["callable_failed"] + run.counts["action_failed"]
        figure = f"{wait:.0f} s at most; {faults} faults"
        report(f"an hour of {name}: between completed goals", figure, "90 s", wait < 90)
        growth = blocks[-1] / blocks[1] - 1
        figure = f"{growth:+.2%} ({blocks[-1] - blocks[1]:+,} blocks)"
        report("  memory, over its second half", figure, "1%", growth < 0.01)


PARTS = {part.__name__: part for part in (ticks, decisions, scale, stampede, woodcutters, soak)}

if __name__ == "__main__":
    print(f"Python {sys.version.split()[0]}, compiled kernel: {compiled.INSTALLED}")
    for wanted in sys.argv[1:] or PARTS:
        PARTS[wanted]()
