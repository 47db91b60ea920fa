"""Goal-oriented action planning. The names in `__all__` are the promised API."""

from goap import link
from goap.agent import events
from goap.agent.agent import Agent
from goap.agent.brain import Brain
from goap.agent.crowd import Crowd
from goap.agent.step import Step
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
    "Limits",
    "Options",
    "Plan",
    "Replan",
    "Replay",
    "Search",
    "State",
    "Status",
    "Step",
    "Target",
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
