"""A small domain with trees to fell and a crate to haul, and the same with a large forest."""

import math

from tests.support.games import Game

CAMP = """
name: camp
facts: {Logs: 0, Load: 0, Holding: {type: target}}
targets:
  Tree: {ash: {position: [3, 0], logs: 1}, oak: {position: [3, 4], logs: 2}}
  Crate: {red: {position: [0, 3], weight: 2, lifted: false}}
  Bin: {bin: {position: [-4, 0]}}
actions:
  Fell: {target: Tree, go: true, requires: target.logs >= 1, effects: [target.logs -= 1, Logs += 1]}
  Lift:
    target: Crate
    go: true
    requires: [not target.lifted, Holding is none]
    effects: [target.lifted, Holding = target]
  Tip:
    target: Bin
    go: true
    requires: Holding is not none
    effects: [Holding = none, Load += Holding.weight]
goals:
  Work: {wants: [Logs >= 3, Load >= 2], priority: 50}
"""
CAMP_PLAN = ("Fell(ash)", "Fell(oak)", "Fell(oak)", "Lift(red)", "Tip(bin)")


def forest(trees):
    """Trees in a row, 2 apart. The nearest has no log, and each of the others has one."""
    listed = (f"t{n}: {{position: [{2 * n}, 0], logs: {int(n > 1)}}}" for n in range(1, trees + 1))
    return f"""
name: forest
facts: {{Logs: 0}}
targets: {{Tree: {{{", ".join(listed)}}}}}
actions:
  Fell:
    target: Tree
    go: true
    requires: target.logs >= 1
    effects: [target.logs -= 1, Logs += 1]
goals:
  Work: {{wants: Logs >= 2, priority: 50}}
"""


class Camper(Game):
    """A game of the camp, whose agent walks 4 units a second."""

    def __init__(self, domain=CAMP):
        super().__init__(domain, name="Al")
        self._moved_at = 0  # A hosted game also ticks with no time passing.

    def move_towards(self, position, *_):
        stride, self._moved_at = 0.4 * (self.crowd.time > self._moved_at), self.crowd.time
        share = min(stride / max(math.dist(self.position, position), 1e-9), 1)
        self.position = tuple(
            a + (b - a) * share for a, b in zip(self.position, position, strict=True)
        )
