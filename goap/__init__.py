"""Goal-oriented action planning. The names in `__all__` are the stable public API.

Each name is imported on first use, so a program that only plans does not load the agent code.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from goap.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from goap import link
    from goap.agent import events
    from goap.agent.agent import Agent
    from goap.agent.blackboard import Blackboard, Key
    from goap.agent.brain import Brain
    from goap.agent.crowd import Crowd
    from goap.agent.memory import Memory
    from goap.agent.perception import RadiusSensor, VisionCone
    from goap.agent.step import Report, Step, Ticket
    from goap.errors import CallbackError, CancelledError, DomainError, GoapError
    from goap.explain.why import Why, why
    from goap.expr.python_api import TARGET, Expr, Fact, computed
    from goap.formats.load import load, loads, sample
    from goap.history.recording import Recorder, record
    from goap.model.builder import DomainBuilder
    from goap.model.declarations import Replan
    from goap.model.domain import Domain, Limits
    from goap.model.state import State
    from goap.model.targets import Target
    from goap.search.heuristics.table import Heuristic
    from goap.search.options import Options
    from goap.search.planning import plan
    from goap.search.replay import Replay, replay
    from goap.search.result import Plan, Status
    from goap.search.search import Search
    from goap.search.trace import Trace

__all__ = [
    "TARGET",
    "Agent",
    "Blackboard",
    "Brain",
    "CallbackError",
    "CancelledError",
    "Crowd",
    "Domain",
    "DomainBuilder",
    "DomainError",
    "Expr",
    "Fact",
    "GoapError",
    "Heuristic",
    "Key",
    "Limits",
    "Memory",
    "Options",
    "Plan",
    "RadiusSensor",
    "Recorder",
    "Replan",
    "Replay",
    "Report",
    "Search",
    "State",
    "Status",
    "Step",
    "Target",
    "Ticket",
    "Trace",
    "VisionCone",
    "Why",
    "__version__",
    "computed",
    "events",
    "link",
    "load",
    "loads",
    "plan",
    "record",
    "replay",
    "sample",
    "why",
]

_SUBMODULES = {"events": "agent.events", "link": "link"}
_NAMES_BY_MODULE = {
    "agent.agent": ("Agent",),
    "agent.blackboard": ("Blackboard", "Key"),
    "agent.brain": ("Brain",),
    "agent.crowd": ("Crowd",),
    "agent.memory": ("Memory",),
    "agent.perception": ("RadiusSensor", "VisionCone"),
    "agent.step": ("Report", "Step", "Ticket"),
    "errors": ("CallbackError", "CancelledError", "DomainError", "GoapError"),
    "explain.why": ("Why", "why"),
    "expr.python_api": ("TARGET", "Expr", "Fact", "computed"),
    "formats.load": ("load", "loads", "sample"),
    "history.recording": ("Recorder", "record"),
    "model.builder": ("DomainBuilder",),
    "model.declarations": ("Replan",),
    "model.domain": ("Domain", "Limits"),
    "model.state": ("State",),
    "model.targets": ("Target",),
    "search.heuristics.table": ("Heuristic",),
    "search.options": ("Options",),
    "search.planning": ("plan",),
    "search.replay": ("Replay", "replay"),
    "search.result": ("Plan", "Status"),
    "search.search": ("Search",),
    "search.trace": ("Trace",),
}

if not TYPE_CHECKING:  # With `__getattr__`, a type checker would accept any name.

    def __getattr__(name):
        if name in _SUBMODULES:
            return globals().setdefault(name, import_module(f"goap.{_SUBMODULES[name]}"))
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"goap.{module}"), name))
        raise AttributeError(f"module 'goap' has no attribute '{name}'")

    def __dir__():
        return sorted({*globals(), *__all__})
