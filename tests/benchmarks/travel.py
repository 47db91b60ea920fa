"""Searches with `go`, against the same domain with hand-written walking.

    python -m tests.benchmarks.travel [DATA]

DATA holds `moonbase/miner.yaml` and the file that it includes. The rewrite drops the fixed cost of
a walk, which `go` does not have, so its plans cost a little less.
"""

import re
import sys
import tempfile
from pathlib import Path

import yaml

import goap
from tests.benchmarks.search import row, table
from tests.support.outside_data import ROOT

WALK, ARRIVED = "At = target", "At == target"
SITUATIONS = [
    ("Earn", {}),
    ("FetchWater", {}),
    ("Smuggle", {}),
    ("Smuggle", {"Scrip": 0}),
    ("Repair", {"ReactorOn": False}),
    ("Breathe", {"Oxygen": 20}),
    ("Eat", {"Hunger": 80}),
    ("Eat", {"Hunger": 100, "Scrip": 0}),
    ("Rest", {"Energy": 10}),
    ("Heal", {"Health": 10}),
    ("Heal", {"Health": 10, "Scrip": 0}),
    ("Hide", {"Storm": True}),
]


def listed(value):
    return value if isinstance(value, list) else [value]


def with_go(document):
    """Return a domain file's data with `go` in place of `At` and its one walking action."""
    actions = dict(document["actions"])
    [name] = [name for name, each in actions.items() if WALK in listed(each["effects"])]
    walk = actions.pop(name)
    side_effects = [effect for effect in walk["effects"] if effect != WALK]
    for name, action in actions.items():
        requires, effects = listed(action.get("requires", [])), listed(action["effects"])
        if ARRIVED in requires:
            actions[name] = action | {
                "go": True,
                "requires": [each for each in requires if each != ARRIVED],
                "effects": effects + [e for e in side_effects if e.split()[-1] not in effects],
            }
    speed = float(re.search(r"distance\(At, target\) / (\d+)", walk["cost"])[1])
    facts = {name: fact for name, fact in document["facts"].items() if name != "At"}
    return document | {"facts": facts, "actions": actions, "travel": {"cost": 1 / speed}}


def rewrite(source, folder):
    for file in source.glob("*.yaml"):
        if file.stem in ("common", "miner"):
            document = with_go(yaml.safe_load(file.read_bytes()))
            (folder / file.name).write_text(yaml.safe_dump(document, sort_keys=False))
    return goap.load(folder / "miner.yaml")


def main():
    source = (Path(sys.argv[1]) if sys.argv[1:] else ROOT) / "moonbase"
    if not source.is_dir():
        print(f"Skipped: there is no {source}.")
        return
    with tempfile.TemporaryDirectory() as folder:
        domains = goap.load(source / "miner.yaml"), rewrite(source, Path(folder))
    table("Expansions to prove the cheapest plan (cost)", "goal", "facts", "by hand", "with `go`")
    totals = [0, 0]
    for goal, facts in SITUATIONS:
        plans = [goap.plan(each, facts, goal=goal, optimal=True) for each in domains]
        totals = [total + plan.expanded for total, plan in zip(totals, plans, strict=True)]
        row(goal, facts, *(f"{plan.expanded:,} ({plan.cost:.1f})" for plan in plans))
    row("total", "", *(f"{total:,}" for total in totals))


if __name__ == "__main__":
    main()
