"""Goal-oriented action planning. The names in `__all__` are the stable public API.

Each name is imported on first use, so a program that only plans does not load the agent code.
"""

from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING

from goap.version import VERSION

if TYPE_CHECKING:
    from goap import link as link
    from goap.agent import events as events
    from goap.agent.agent import Agent as Agent
    from goap.agent.blackboard import Blackboard as Blackboard
    from goap.agent.blackboard import Key as Key
    from goap.agent.brain import Brain as Brain
    from goap.agent.crowd import Crowd as Crowd
    from goap.agent.memory import Memory as Memory
    from goap.agent.perception import RadiusSensor as RadiusSensor
    from goap.agent.perception import VisionCone as VisionCone
    from goap.agent.step import Report as Report
    from goap.agent.step import Step as Step
    from goap.agent.step import Ticket as Ticket
    from goap.errors import CallbackError as CallbackError
    from goap.errors import CancelledError as CancelledError
    from goap.errors import DomainError as DomainError
    from goap.errors import GoapError as GoapError
    from goap.explain.why import Why as Why
    from goap.explain.why import why as why
    from goap.expr.python_api import TARGET as TARGET
    from goap.expr.python_api import Expr as Expr
    from goap.expr.python_api import Fact as Fact
    from goap.expr.python_api import computed as computed
    from goap.formats.load import load as load
    from goap.formats.load import loads as loads
    from goap.formats.load import sample as sample
    from goap.history.recording import Recorder as Recorder
    from goap.history.recording import record as record
    from goap.model.builder import DomainBuilder as DomainBuilder
    from goap.model.declarations import Replan as Replan
    from goap.model.declarations import Travel as Travel
    from goap.model.domain import Domain as Domain
    from goap.model.domain import Limits as Limits
    from goap.model.state import State as State
    from goap.model.targets import Target as Target
    from goap.search.heuristics.table import Heuristic as Heuristic
    from goap.search.options import Options as Options
    from goap.search.planning import plan as plan
    from goap.search.replay import Replay as Replay
    from goap.search.replay import replay as replay
    from goap.search.result import Plan as Plan
    from goap.search.result import Status as Status
    from goap.search.search import Search as Search
    from goap.search.trace import Trace as Trace

__version__ = VERSION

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
    "model.declarations": ("Replan", "Travel"),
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
    __all__ = sorted(chain(["__version__"], _SUBMODULES, *_NAMES_BY_MODULE.values()))

    def __getattr__(name):
        if name in _SUBMODULES:
            return globals().setdefault(name, import_module(f"goap.{_SUBMODULES[name]}"))
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"goap.{module}"), name))
        raise AttributeError(f"module 'goap' has no attribute '{name}'")

    def __dir__():
        return sorted({*globals(), *__all__})
