"""A small domain with travel, attributes that change and a held goal, and any number of trees."""

import goap

FOREST = """
name: forest
facts: {Logs: 0, Storm: false, Sheltered: false}
actions:
  Fell:
    target: Tree
    go: true
    requires: target.logs >= 1
    effects: [target.logs -= 1, Logs += 1, not Sheltered]
  Duck: {effects: Sheltered}
goals:
  Stock: {wants: Logs >= 3, priority: 50}
  Hide: {when: Storm, wants: Sheltered, hold: true, priority: 90}
"""


def trees(count, logs=1):
    """`t1` is at (1, 0), `t2` at (2, 0), and so on."""
    return [goap.Target(f"t{n}", (n, 0), logs=logs, bark="rough") for n in range(1, count + 1)]


def forest(count, logs=1, source=FOREST):
    return goap.loads(source).given(targets={"Tree": trees(count, logs)})
