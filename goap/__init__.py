"""Goal-oriented action planning. The names in `__all__` are the promised API."""

from goap import link
from goap.agent import events
from goap.agent.agent import Agent
from goap.agent.blackboard import Blackboard
from goap.agent.brain import Brain
from goap.agent.crowd import Crowd
from goap.agent.keys import Key
from goap.agent.memory import Memory
from goap.agent.perception import RadiusSensor, VisionCone
from goap.agent.performance import Report
from goap.agent.step import Step
from goap.agent.tickets import Ticket
from goap.formats.files import load, loads
from goap.formats.sources import sample
from goap.model.builder import DomainBuilder
from goap.model.domain import Domain, Limits
from goap.model.errors import CallbackError, CancelledError, DomainError, GoapError
from goap.model.handles import TARGET, Expr, Fact, computed
from goap.model.modes import Replan
from goap.model.replay import Replay, replay
from goap.model.state import State
from goap.model.targets import Target
from goap.search.options import Heuristic, Options
from goap.search.planning import plan
from goap.search.result import Plan, Status
from goap.search.search import Search
from goap.version import VERSION as __version__  # noqa: N811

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
    "Replan",
    "Replay",
    "Report",
    "Search",
    "State",
    "Status",
    "Step",
    "Target",
    "Ticket",
    "VisionCone",
    "__version__",
    "computed",
    "events",
    "link",
    "load",
    "loads",
    "plan",
    "replay",
    "sample",
]
