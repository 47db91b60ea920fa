"""A family of large, simple domains: dials that must all be turned from 0 to 7, a notch a step."""

from itertools import pairwise

import goap

TOP = 7


def dials(count, *, style="ints", max_expansions=10**8):
    """All styles have the same 8**count states and the same costs."""
    builder = goap.DomainBuilder("dials", max_expansions=max_expansions)
    wants = [_STYLES[style](builder, f"Dial{number}") for number in range(count)]
    builder.goal("Goal", wants=wants)
    return builder.build()


def _bools(builder, name):
    notches = [builder.fact(f"{name}At{notch}", notch == 0) for notch in range(TOP + 1)]
    for low, high in pairwise(notches):
        for here, there in ((low, high), (high, low)):
            effects = [here.set(False), there.set(True)]
            builder.action(f"{here.name}To{there.name}", requires=here, effects=effects)
    return notches[-1]


def _ints(builder, name):
    dial = builder.fact(name, 0)
    builder.action(f"Raise{name}", requires=dial < TOP, effects=dial.add(1))
    builder.action(f"Lower{name}", requires=dial > 0, effects=dial.subtract(1))
    return dial >= TOP


def _expressions(builder, name):
    dial = builder.fact(name, 0.0, min=0, max=TOP)
    cost = f"max(1, {name} / 10)"
    builder.action(f"Raise{name}", requires=dial + 1 <= TOP, effects=dial.add(1), cost=cost)
    builder.action(f"Lower{name}", requires=dial > 0, effects=dial.set((dial - 1).max(0)))
    return dial >= TOP


_STYLES = {"bools": _bools, "ints": _ints, "expressions": _expressions}
