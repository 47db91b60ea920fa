"""Random scripts for `agent_twin`, and random domains with all that only matters to an agent."""

import random
from copy import deepcopy

import goap
from goap.formats.document import from_document, to_document
from tests.support.random_questions import Interviewer, exportable_domain


def lively_domain(family, seed):
    """Return a random domain with cooldowns, timers, transitions, and goals that come back."""
    luck, original = random.Random(seed), exportable_domain(family, seed)
    document, pick = to_document(original), luck.choice
    numbers = [name for name, fact in original.facts.items() if fact.type.kind == "int"]

    def add(part, **options):
        part |= {key: value for key, value in options.items() if luck.random() < 0.25}

    def condition():
        return pick([f"{pick(numbers)} {pick(['>=', '<'])} {pick([1, 2, 3])}", "Alarm", "Tired"])

    document["limits"] = {"max_expansions": pick([40, 150, 400])}
    document["facts"] |= {"Alarm": False, "Safe": False, "Wear": {"min": 0, "max": 9}}
    document["facts"] |= {
        "Tired": {"belief": "Wear >= 2"},
        "Noise": {"min": 0.0, "max": 1.0, "step": 0.25},
    }
    document["facts"] |= {"Heard": False, "Gap": {"type": "float", "optional": True}}
    document["remember"] = {
        "noise": {"seconds": 2, "confidence": "Noise", "known": "Heard", "distance": "Gap"}
    }
    actions, goals = document["actions"], document["goals"]
    for action in actions.values():
        action["effects"] = [*action.get("effects", []), *pick([[], ["Wear += 1"], ["not Safe"]])]
    undo = [f"{name} = {original.initial[name] or 0}" for name in luck.sample(numbers, 2)]
    actions["Hide"] = {"effects": ["Safe"], "requires": pick([[], [condition()]])}
    actions["Nap"] = {"effects": ["Wear = 0", *pick([[], undo])]}
    goals["Flee"] = {
        "when": pick(["Alarm", "Alarm or Heard"]),
        "wants": "Safe",
        "priority": 30,
        "hold": pick([True, False]),
    }
    goals["Rest"] = {"when": "Tired", "wants": "Wear == 0", "priority": pick([20, "Wear * 6"])}
    goals["Goal"]["then"] = [*undo, *pick([[]] * 5 + [[f"Wear = 4 // {pick(numbers)}"]])]
    for action in actions.values():
        action["duration"] = pick([0, 0.2, 0.35, 0.6])
        add(
            action,
            cooldown=0.7,
            interruptible=False,
            recheck=False,
            group="odd",
            then=["Alarm = not Alarm"],
        )
        if luck.random() < 0.3:
            add(action, timeout=0.3, abort_when=[condition()])
    for goal in goals.values():
        add(goal, cooldown=pick([0.3, 2]), group="extra/odd")
        if luck.random() < 0.4:
            add(goal, keep_while=[condition()])
    for goal in (goals[name] for name in goals if name.startswith("Side")):
        goal.setdefault("cooldown", 3)
    add(replan := {}, preempt_every=0.5, cheaper_every=0.4, switch_margin=2, check_ahead=True)
    add(replan, on_sensor_refresh=True, on_new_goal=luck.random() < 0.5, transitions_every=0)
    document["replan"] = replan
    if "modes" in document:
        document["modes"]["Usual"] |= {"transitions": [{"to": "Other", "when": "not Alarm"}]}
        document["modes"]["Other"] |= {"min_time": 1, "on_enter": ["Wear += 1"]}
        document["transitions"] = [{"to": "Usual", "when": ["Alarm", condition()]}]
    if family == "worlds":
        rules = {"penalty": pick([2, "barred"]), "capacity": pick([1, 2]), "timeout": pick([1, 99])}
        document["reserve"] = dict.fromkeys(luck.sample(list(document["targets"]), 4), rules)
        document.setdefault("travel", {})["speed"] = 15
        goals["Goal"]["wants"] = goals["Goal"]["wants"][:1]
        actions["Stroll"] = {
            "target": ["Bin", "Shop"],
            "go": True,
            "effects": ["Wear = 0"],
            "duration": 0.5,
        }
        actions["Nap"]["cost"] = 9
    return from_document(document)


class Playwright:
    """Makes up scripts for one domain."""

    def __init__(self, domain, seed, ticks=150):
        self.domain, self.luck, self.ticks = domain, random.Random(f"{domain.name} {seed}"), ticks
        self.interviewer = Interviewer(domain, seed)
        remembered = {fact for rule in domain.remember.values() for fact in rule.facts.values()}
        self.facts = [
            n for n, f in domain.facts.items() if f.belief is None and n not in remembered
        ]

    def disturbed_run(self, agents):
        """Return what `goap run --at` can do."""
        return self._script(agents, [self._set] * 12) | {"dt": 0.05}

    def directed_run(self):
        """Return a run with no game, in which the agents get orders and edits."""
        return self._script(self.luck.randint(1, 3), self._orders()) | self._budget()

    def game(self):
        luck = self.luck
        game = {key: luck.random() < 0.3 for key in ("measures", "biases", "refills")}
        game["fails_every"] = luck.choice([1, 3, 7, 7, 99])
        sources = "sensed", "read", "both", "both"
        game["facts"] = {name: luck.choice(sources) for name in luck.sample(self.facts, 3)}
        makers = [*self._orders(), *[self._notice, self._change_world] * 4]
        return self._script(luck.randint(1, 3), makers) | self._budget() | {"game": game}

    def _script(self, agents, makers):
        commands = []
        for make in makers:
            tick, agent = self.luck.randrange(self.ticks), self.luck.randrange(agents)
            for command in make():
                commands.append([tick, agent, *command])
                tick += self.luck.randint(1, 25)
        if agents > 2:
            commands = [each for each in commands if each[1] or each[0] < self.ticks - 20]
            commands.append([self.ticks - 20, 0, "remove"])
        script = {"domain": self.domain, "agents": agents, "commands": commands, "dt": 0.1}
        return script | {"ticks": self.ticks, "observed": self.luck.random() < 0.5}

    def _budget(self):
        options = [{"expansions_per_tick": n} for n in (3, 20, 150)]
        return self.luck.choice([{}, {}, {}, {"agents_per_tick": 1}, {"every": 0.25}, *options])

    def _orders(self):
        return [self._set] * 10 + [self._order] * 4 + [self._reload] * 2

    def _set(self):
        fact = self.luck.choice([*self.facts, *["Alarm"] * 4 * ("Alarm" in self.facts)])
        return [
            ["set", fact, self.luck.choice(self.interviewer.values_of(self.domain.facts[fact]))]
        ]

    def _order(self):
        pick, domain = self.luck.choice, self.domain
        action, goal = pick([*domain.actions]), pick([*domain.goals])
        group = pick([each.group.rpartition("/")[2] or "odd" for each in domain.actions_and_goals])
        switches = (["action", action], ["goal", goal], ["group", group])
        return pick(
            [
                *([[*switch, False], [*switch, True]] for switch in switches),
                [["reweigh", goal, pick([None, 1, 99]), pick([None, 0.5])]],
                [["replan", pick([None, 1])]],
                [["stop"], ["resume"]],
                [["save"], ["restore"]],
            ]
        )

    def _notice(self):
        pick, kinds = self.luck.choice, [*self.domain.remember]
        stimulus = [pick(["cat", "door"]), pick([None, [3, 4], [30, 0]]), pick([0.4, 1])]
        return [["notice", pick(kinds), *stimulus]] if kinds else []

    def _change_world(self):
        pick, options = self.luck.choice, [[["stun", True], ["stun", False]]]
        for kind, targets in self.domain.targets.items():
            name = pick([*targets])
            moves = [["move", kind, name, [pick([0, 2, 5]), pick([1, 9])]] for _ in range(4)]
            options += [[["vanish", kind, name]], moves]
        return pick(options)

    def _reload(self):
        pick, document = self.luck.choice, deepcopy(to_document(self.domain))
        action, goal = (pick([*document[key].values()]) for key in ("actions", "goals"))
        part, edit = pick(
            [
                (action, {"cost": pick([0.1, 50])}),
                (
                    action,
                    {"requires": [pick(document["goals"][pick([*self.domain.goals])]["wants"])]},
                ),
                (action, {"duration": 2}),
                (goal, {"priority": pick([0, 70])}),
                (document, {"facts": {"Fresh": 1, **document["facts"]}}),
                (document, {"replan": {"cheaper_every": 0.3}}),
                (document["actions"], {"Cheat": {"effects": [f"{pick(self.facts)} = none"]}}),
            ]
        )
        part |= edit
        try:
            return [["reload", from_document(document)]]
        except goap.DomainError:
            return []
