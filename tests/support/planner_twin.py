"""Puts questions to the C# planner, and answers them in Python in the same form.

A question is a dict that `tests/csharp/Plan` reads. The questions about one domain are asked in
order, and share a cache of plans.
"""

import hashlib
import json
import math
from array import array
from base64 import b64encode
from dataclasses import replace

from goap import Limits, Options, Search
from goap.export.file import export_text
from goap.history.stored_searches import _pack_answer
from goap.model.candidates import listed_candidates
from goap.model.state import Context
from goap.search.cache import PlanCache
from goap.search.goal_queries import GoalOverride
from goap.search.goal_selection import AgentOverrides, GoalSelection
from goap.search.options import ResolvedOptions, agent_options
from goap.search.record import SearchRecord
from goap.search.replan_rules import preempting_goal
from goap.search.replay import ActionResult, try_step
from tests.support import dotnet


def driver():
    return dotnet.build_program(dotnet.ROOT / "tests/csharp/Plan")


def ask_csharp(host, lines):
    """Return the C# planner's answer to each line."""
    printed = dotnet.run(host, driver(), stdin="".join(f"{json.dumps(line)}\n" for line in lines))
    return [json.loads(line) for line in printed.splitlines()]


def loading(domain):
    """Return the line that loads a domain."""
    return {"export": export_text(domain)}


def in_order(answer):
    """Return an answer with its callables' answers sorted, as their order has no meaning."""
    if isinstance(answer, dict):
        for record in filter(None, [answer.get("record"), *answer.get("records", {}).values()]):
            record[-1].sort(key=str)
    return answer


class PythonPlanner:
    """Answers the questions about one domain."""

    def __init__(self, domain):
        self.domain, self.cache, self.retry_keys = domain, PlanCache(5), {}

    def answer(self, question):
        answer = getattr(self, question["ask"])(question)
        return in_order(json.loads(json.dumps(answer)))

    def begin_search(self, question):
        state, options, context = self._situation(question)
        options = ResolvedOptions.of(options, options.disabled)
        return Search(self.domain, state, _name(question["goal"]), options, context)

    def search(self, question):
        search, progress = self.begin_search(question), []
        while search.advance(question["slice"]) is None:
            progress.append(search.expanded)
        candidates = search.context.candidates
        return {
            "plan": _plan(search.result),
            "runs": [_run(run.kernel) for run in search.runs],
            "progress": progress,
            "record": self._record(SearchRecord.of(search)),
            "distances": len((candidates and candidates.distances) or ()),
        }

    def decide(self, question):
        selection, progress = self._selection(question), []
        while (decision := selection.advance(question["slice"])) is None:
            progress.append(selection.expanded)
        running, keys = _name(question.get("running")), self.retry_keys
        return {
            "rows": [
                [*row[:4], row.score, row.detail, row.cached, _plan(row.plan)]
                for row in decision.rows
            ],
            "plan": _plan(decision.plan),
            "progress": progress,
            "counts": [
                getattr(selection, count)
                for count in ("expanded", "searched", "cache_hits", "failed")
            ],
            "blocked": [decision.rows.index(row) for row in decision.blocked],
            "preempts": bool(running and preempting_goal(decision, running)),
            "records": {goal: self._record(each) for goal, each in selection.records().items()},
            "retry_keys": [keys.setdefault(_loosely(k), len(keys)) for k in selection.retry_keys()],
        }

    def steps(self, question):
        (state, _, context), results = self._situation(question), []
        for step in question["steps"]:
            result = try_step(self.domain, _name(step), state, context)
            state = result.state if isinstance(result, ActionResult) else state
            ran = isinstance(result, ActionResult)
            results.append([result.units, state.row] if ran else result.reason)
        return results

    def _situation(self, question):
        domain, disabled = self.domain, frozenset(question.get("disabled", ()))
        limits = Limits(question.get("max_expansions"), question.get("max_depth"))
        actions = disabled.intersection(domain.actions)
        options = Options(limits=agent_options(domain, limits).limits, disabled=actions)
        candidates = listed_candidates(domain, disabled - actions) if domain.has_targets else None
        if candidates and question.get("measured"):
            candidates = replace(candidates, distances={}, measure=_by_streets)
        # Copies, since Python's records leave out a state that is the very same object.
        state, start = (domain.state(question.get(key)).replace({}) for key in ("state", "start"))
        held = tuple(map(_name, question.get("held", ())))
        context = Context(start=start, candidates=candidates, held=held)
        return state, options, context

    def _selection(self, question):
        state, options, context = self._situation(question)
        own = {name: question.get("goals", {}).get(name, {}) for name in self.domain.goals}
        bias = {name: each.get("bias", 0.0) for name, each in own.items()}
        if running := _name(question.get("running")):
            bias[running] = bias[question["running"][0]] + question.get("margin", 0)
        overrides = AgentOverrides(
            question.get("mode"),
            {name: each["excuse"] for name, each in own.items() if "excuse" in each},
            {n: GoalOverride(each.get("priority"), each.get("weight")) for n, each in own.items()},
            self.cache,
            plans_only=True,
            unheld={name for name, each in own.items() if each.get("absent")},
        )
        return GoalSelection(
            self.domain,
            state,
            options,
            replace(context, start=context.start if running else None, held=None),
            goals=[name for name, each in own.items() if not each.get("skipped")],
            running=running,
            bias=bias,
            overrides=overrides,
        )

    def _record(self, record):
        options = record.options
        return [
            options.heuristic,
            options.limits.max_expansions,
            options.limits.max_depth,
            [name for name in self.domain.actions if name in options.disabled],
            record.start and record.start.row,
            record.held,
            [[*key, _pack_answer(answer)] for key, answer in record.answers.items()],
        ]


def _name(pair):
    """Return the name of a variant, which a question gives as [action or goal, target]."""
    return pair and (pair[0] if pair[1] is None else f"{pair[0]}({pair[1]})")


def _plan(plan):
    keys = "status", "goal", "steps", "cost", "bound", "optimal", "expanded"
    return None if plan is None else [getattr(plan, key) for key in keys]


def _run(kernel):
    nodes = b"".join(array("q", column).tobytes() for column in kernel.columns()[:4])
    return [kernel.expanded, kernel.size, b64encode(hashlib.sha256(nodes).digest()[:6]).decode()]


def _loosely(retry_key):
    """Return a retry key that does not tell which actions share one list of candidates."""
    goal, key = retry_key
    return (goal, key[0], frozenset(key[1])) if len(key) == 2 else retry_key


def _by_streets(start, end):
    return math.inf if end[0] == 7 else abs(start[0] - end[0]) + abs(start[1] - end[1])
