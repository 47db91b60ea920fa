"""A small game with every kind of state that a save holds."""

from types import SimpleNamespace

import goap

TRADER = """
name: trader
facts:
  Gold: {min: 0, max: 100, initial: 0}
  Hp: {min: 0, max: 100, step: 25, initial: 100.0}
  Stock: {min: 0, max: 9, initial: 0}
  Mood: {values: [Calm, Cross]}
  Noise: 0.0
  At: {type: target}
actions:
  Buy: {effects: [Gold -= 10, Stock += 1], duration: 1, cooldown: 30}
  Sulk: {effects: Mood = Cross, duration: 1}
goals:
  Fill: {wants: Stock >= 1, priority: 10}
  Brood: {wants: Mood == Cross, when: Hp < 10}
modes: {Day: {}, Night: {}}
"""


def traders(*names, domain=TRADER, gold=5000, hp=63.0):
    brain, crowd = goap.Brain(goap.loads(domain)), goap.Crowd()
    brain.bind("Gold", attribute="gold")
    brain.bind("Hp", attribute="hp")
    brain.remember("noise", seconds=10, confidence="Noise")
    brain.behaviour("*")(lambda _, step: step.wait(step.action.duration))
    for name in names:
        crowd.add(brain, SimpleNamespace(gold=gold, hp=hp), name=name)
    return crowd
