"""Runs crowds in tests/csharp/Settlement, and returns what they measured."""

import json
import random
import sched

import goap
from goap.export.file import export_text
from goap.formats.document import from_document, to_document
from goap.simulation.demos.settlement.world import District
from tests.support import dotnet


def settlement_domains(nearest=None, max_expansions=None):
    """Return the two trades, each listing all the things of one of the demo's districts."""
    district = District(0, (0, 0), random.Random(0), sched.scheduler())
    things = {
        kind: [goap.Target(each.name, each.position, **each.attributes) for each in some]
        for kind, some in district.things.items()
    }
    documents = [to_document(goap.sample(trade)) for trade in ("forester", "smith")]
    for document in documents:
        document |= {
            "world": {},
            "tests": {},
            "limits": {"max_expansions": max_expansions or 10_000},
        }
        for each in (*document["actions"].values(), *document["goals"].values()):
            each |= {"nearest": nearest} if nearest and "target" in each else {}
    return [from_document(document).given(targets=things) for document in documents]


def measure(host, domains, agents, periods, threads=1, **options):
    """Return for each thread, and each period of (ticks, seconds a tick), what happened in it.

    With `settlement`, the domains are those of the settlement, and a game runs them.
    """
    order = {"exports": [*map(export_text, domains)], "agents": agents, "threads": threads}
    order["periods"] = [{"ticks": ticks, "dt": dt} for ticks, dt in periods]
    program = dotnet.build_program(dotnet.ROOT / "tests/csharp/Settlement")
    return json.loads(dotnet.run(host, program, stdin=json.dumps(order | options)))
