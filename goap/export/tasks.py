"""Exports each goal's compiled task: its operators, its relaxation and its resources."""

from collections.abc import Hashable
from operator import attrgetter

from goap.compiler.conditions import Test, conjuncts
from goap.compiler.operators import PackedCondition, RangeTest
from goap.compiler.relaxation import Relaxation, StepCounter
from goap.compiler.resources import Flow, Resources
from goap.compiler.target_use import TargetUse
from goap.compiler.task import Task
from goap.compiler.variables import WORD_BITS
from goap.export.analysis import AnalysisWriter
from goap.export.terms import Entry, Table, TermTables, variable_number
from goap.model.domain import Domain


def describe_tasks(domain: Domain, tables: TermTables, analysis: AnalysisWriter) -> Entry:
    """Return the distinct tasks, and for each goal the numbers of its two tasks.

    The second is for start states in which a counter could overflow.
    """
    tasks: Table[Entry] = Table()

    def number(task: Task) -> int:
        return tasks.add(_TaskWriter(task, tables, analysis).describe())

    pairs = []
    for goal in domain.goals:
        task = Task.of(domain, goal)
        counts = any(w.fallible and w.change for action in task.actions for w in action.writes)
        first = number(task)
        pairs.append(
            [first, number(Task.of(domain, goal, keep_counters=True)) if counts else first]
        )
    return {"goal_tasks": pairs, "tasks": tasks.entries}


class _TaskWriter:
    """Converts one `Task` to JSON data."""

    def __init__(self, task: Task, tables: TermTables, analysis: AnalysisWriter) -> None:
        self._task, self._tables, self._analysis = task, tables, analysis
        self._term = tables.term
        self._costs: dict[Hashable, int] = {}
        """A number for each distinct cost."""

    def describe(self) -> Entry:
        task, location = self._task, self._task.analysis.lifted.location
        conditions = task.conditions + task.implied
        return {
            "words": task.layout.words,
            "fields": [[variable_number(v), shift] for v, shift in task.layout.shifts.items()],
            "pointers": list(map(variable_number, task.pointers)),
            "location": location and variable_number(task.analysis.variable(location)),
            "changed_columns": [
                self._tables.column(read)
                for read in sorted(task.changes, key=attrgetter("attribute"))
            ],
            "counters": [[variable_number(v), most] for v, most in task.counters.items()],
            "reads_targets": task.reads_targets,
            "needs_data": task.needs_data,
            "ties_at_floor": task.ties_at_floor,
            "has_arithmetic": task.has_arithmetic,
            "goal": self._guard(task.goal),
            "want_count": len(task.wants),
            "conditions": [self._term(each.term) for each in conditions],
            "wanted_codes": [
                {"variable": variable_number(part.variable), "spans": part.spans}
                for part in conjuncts(task.formula)
                if isinstance(part, Test)
            ],
            "needs": self._analysis.needs(conditions, task.estimate),
            "estimate": self._term(task.estimate),
            "travel_origin": self._term(task.travel.origin),
            "travel_rate": task.travel.rate,
            "operators": [self._operator(index) for index in task.enabled],
            "relaxation": self._relaxation(task.relaxation),
            "resources": self._resources(task.resources),
            "prices": self._prices(task.resources),
            "unit_prices": self._prices(task.unit_resources),
        }

    def _words(self, packed: int) -> list[int]:
        """Split packed bits into 64-bit words, lowest first."""
        return [
            packed >> WORD_BITS * at & 2**WORD_BITS - 1 for at in range(self._task.layout.words)
        ]

    def _guard(self, guard: PackedCondition) -> Entry:
        words = enumerate(zip(self._words(guard.mask), self._words(guard.bits), strict=True))
        equalities = [[word, mask, bits, 0] for word, (mask, bits) in words if mask]
        return {
            "ranges": [*equalities, *map(_range, guard.ranges)],
            "terms": list(map(self._term, guard.terms)),
        }

    def _operator(self, index: int) -> Entry:
        task = self._task
        operator, action, use = task.operators[index], task.actions[index], task.uses.get(index)
        return {
            "action": self._tables.actions[action.name],
            "guard": self._guard(operator.guard),
            "erased": self._words(operator.erased),
            "constants": self._words(operator.constants),
            "steps": operator.steps,
            "results": [[variable_number(v), self._term(term)] for v, term in operator.results],
            "cost": self._term(operator.cost),
            "least_cost": operator.least_cost,
            "cost_before_floor": action.cost_before_floor,
            "cost_number": self._costs.setdefault(action.cost or action.least_cost, index),
            "use": use and self._use(use),
        }

    def _use(self, use: TargetUse) -> Entry:
        return {
            "precheck": self._guard(use.precheck),
            "filter": self._term(use.filter),
            "scan_filter": self._term(use.scan_filter),
            "selection": self._term(use.selection),
            "pin": use.pin and variable_number(use.pin),
            "fixed_cost": self._term(use.fixed_cost),
            "origin": self._term(use.origin),
            "rate": use.rate,
            "is_site": use.is_site,
            "is_walk": use.is_walk,
            "assigns_target": use.assigns_target,
            "until": self._words(use.until) if use.until else None,
        }

    def _relaxation(self, relaxation: Relaxation) -> Entry:
        return {
            "atom_count": relaxation.atom_count,
            "goal": relaxation.goal,
            "rules": [rule._asdict() for rule in relaxation.rules],
            "ranges": [[atom, _range(test)] for atom, test in relaxation.ranges],
            "terms": [[atom, self._term(term)] for atom, term in relaxation.terms],
            "counters": [self._counter(each) for each in relaxation.counters],
        }

    def _counter(self, counter: StepCounter) -> Entry:
        entry = counter._asdict() | {"variable": variable_number(counter.variable)}
        if isinstance(counter.threshold, int):
            return entry
        return entry | {"threshold": 0, "computed": self._term(counter.threshold)}

    def _resources(self, model: Resources) -> Entry:
        return {
            "weights": [[[variable_number(v), w] for v, w in each] for each in model.weights],
            "thresholds": [
                {"atom": atom, **each._asdict(), "level": float(each.amount)}
                for atom, each in model.thresholds.items()
            ],
            "flows": [self._flow(flow) for flows in model.flows for flow in flows],
            "single_use": model.single_use,
            "combinations": [[each.number, each.atoms] for each in model.combinations],
            "needs_own_step": model.needs_own_step,
        }

    def _flow(self, flow: Flow) -> Entry:
        return {
            "rule": flow.rule,
            "resource": flow.resource,
            "change": float(flow.change),
            "needed": None if flow.needed is None else float(flow.needed),
            "level": None if flow.level is None else float(flow.level),
            "computed": self._term(flow.computed),
            "source": flow.source,
            "rate": flow.rate,
            "may_produce": flow.may_produce,
            "most": flow.most,
            "leftover": (flow.needed or 0) + flow.most if flow.most < 0 else None,
        }

    def _prices(self, model: Resources) -> Entry:
        return {
            "rule_costs": model.rule_costs,
            "input_costs": model.input_costs,
            "switch_costs": [each.cost for each in model.combinations],
            "computed": [[rule, self._term(cost)] for rule, cost in enumerate(model.costs) if cost],
            "travel_costs": list(model.travel_costs.items()),
            "penalty": model.penalty,
        }


def _range(test: RangeTest) -> list[int]:
    """Return [word, mask, first, width], with the last three shifted to the field's place."""
    word, shift = divmod(test.shift, WORD_BITS)
    return [word, *(number << shift for number in test[1:])]
