"""A small domain for soaks: a logger who works, eats, and waits indoors in a storm."""

import goap

LOGGER = """
facts: {Axe: true, Spare: true, Wood: 0, Hungry: false, Storm: false, Indoors: false}
selection: priority
actions:
  Chop: {requires: [Axe, not Indoors], effects: Wood += 1, duration: 4}
  Eat: {effects: not Hungry}
  GoIn: {effects: Indoors}
  StepOut: {requires: Indoors, effects: not Indoors}
goals:
  Work: {wants: Wood > start(Wood), priority: 10}
  Feed: {wants: not Hungry, priority: 50}
  Hide: {when: Storm, wants: Indoors, hold: true, priority: 90}
"""
NOISE = """
  storm: {about_every: 30, effects: Storm},
  calm: {about_every: 10, effects: not Storm},
  fasts: {about_every: 100, effects: Hungry}"""
"""Rules that disturb the logger, but do him no harm."""


def logger_text(*rules):
    return f"{LOGGER}world: {{{', '.join(rules)}}}\n"


def logger(*rules):
    return goap.loads(logger_text(*rules))
