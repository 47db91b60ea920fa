"""The settlement with bugs planted in it, for a soak to find."""

from pathlib import Path

import goap.resources
from goap.formats.load import load_any, read_text

FORESTER = Path(goap.resources.__file__).with_name("samples") / "forester.yaml"
BUGS = {
    "the spear does not fit through the door": (
        "StepOut: {requires: Indoors,",
        "StepOut: {requires: [Indoors, not HasSpear],",
    ),
    "a fence matters less from nearby": (
        "priority: 45,",
        "priority: 20 * target.distance - 100,",
        "switch_margin: 40}",
        "switch_margin: 40, preempt_every: 1}",
    ),
    "a meal takes ten minutes": ("Hunger -= 60]}", "Hunger -= 60], duration: 600}"),
    "wounds come last": ("priority: 200", "priority: 2"),
    "a crate is stowed with empty hands": (
        "requires: [not Indoors, Carrying.loaves >= 1]",
        "requires: [Ready, Carrying.loaves >= 1]",
    ),
    "a second wheel replaces the first": ("Wheels += 1", "Wheels = 1"),
}
"""For each bug, pairs of a text in the samples and what replaces it."""


def forester_with(bug):
    def read(path):
        text = read_text(path)
        for old, new in zip(BUGS[bug][::2], BUGS[bug][1::2], strict=True):
            text = text.replace(old, new)
        return text

    return load_any(str(FORESTER), read=read)
