"""Exports what the tasks of a domain share: encodings, hidden facts and analysed actions.

A runtime masks disabled actions by following *needs*, as `goap.compiler.relevance` does. Each
variable has three: its exact value, being high enough, and being low enough. Tests come after them.
"""

from collections.abc import Iterable

from goap.compiler.actions import AnalysedAction, AnalysedEffect, Condition, DomainAnalysis
from goap.compiler.conditions import Test, atoms
from goap.compiler.hidden import Count, GoalTarget, Held, Mirror, Source, Statistic
from goap.compiler.relevance import can_move, direction_of
from goap.compiler.variables import Variable
from goap.export.declarations import describe_fact
from goap.export.terms import Entry, Table, TermTables, variable_number
from goap.expr.terms import Term
from goap.search.candidate_table import refers_by_name
from goap.search.goal_queries import discrete_attributes


class AnalysisWriter:
    """Converts a `DomainAnalysis` to JSON data."""

    def __init__(self, analysis: DomainAnalysis, tables: TermTables) -> None:
        self._analysis, self._tables = analysis, tables
        self._tests: Table[Entry] = Table()
        self._writers: dict[Variable, list[tuple[int, AnalysedEffect]]] = {}
        for number, action in enumerate(analysis.actions):
            for write in action.writes:
                self._writers.setdefault(write.variable, []).append((number, write))

    def sections(self) -> Entry:
        """Return the sections. Call this after the tasks are written, since they add tests."""
        analysis, tables = self._analysis, self._tables
        variables = [analysis.variable(fact.ref) for fact in analysis.facts.values()]
        return {
            "hidden_facts": [
                describe_fact(analysis.facts[name], tables) | self._source(source)
                for name, source in analysis.lifted.hidden.sources.items()
            ],
            "encodings": [[variable.base, variable.top] for variable in variables],
            "analysis": {
                "names": analysis.names,
                "word_columns": list(dict.fromkeys(map(tables.column, analysis.word_attributes))),
                "refers_by_name": refers_by_name(analysis),
                "discrete_attributes": discrete_attributes(analysis.domain),
            },
            "analysed_actions": [self._action(action) for action in analysis.actions],
            "tests": self._tests.entries,
        }

    def needs(self, conditions: Iterable[Condition], *values: Term | None) -> list[int]:
        """Return the needs of some conditions, and of terms whose exact values matter."""
        needs, terms = [], list(values)
        for condition in conditions:
            if condition.exact:
                needs += [self._test(a) for a in atoms(condition.formula) if isinstance(a, Test)]
            else:
                terms.append(condition.term)
        needs += (3 * variable for variable in self._inputs(terms))
        return list(dict.fromkeys(needs))

    def _inputs(self, terms: Iterable[Term | None]) -> list[int]:
        found = (variable for term in terms if term for variable in self._analysis.inputs(term))
        return list(dict.fromkeys(map(variable_number, found)))

    def _test(self, test: Test) -> int:
        variable, direction = variable_number(test.variable), direction_of(test, [])
        writers = self._writers.get(test.variable, ())
        entry = {
            "variable": variable,
            "if_ordered": 3 * variable + (0 if direction is None else 2 - direction.rising),
            "achievers": [action for action, write in writers if write.can_enter(test.spans)],
        }
        return 6 * len(self._analysis.facts) + self._tests.add(entry)

    def _action(self, action: AnalysedAction) -> Entry:
        conditions = [condition.term for condition in action.conditions]
        return {
            "conditions": list(map(self._tables.term, conditions)),
            "needs": self.needs(action.conditions, action.cost, action.cost_estimate),
            "reads": self._inputs([*conditions, *(write.result for write in action.writes)]),
            "writes": [self._write(write) for write in action.writes],
        }

    def _write(self, write: AnalysedEffect) -> Entry:
        estimate = write.estimate.result if write.estimate else None
        ceiling = write.ceiling.ref if write.ceiling else None
        return {
            "variable": variable_number(write.variable),
            "result": self._tables.term(write.result),
            "needs": self.needs((), write.result, estimate, ceiling),
            "is_constant": write.constant is not None,
            "step": write.step,
            "most_change": write.change and max(map(abs, write.change)),
            "clamped": write.clamped,
            "fallible": write.fallible,
            "rises": can_move(write, rising=True),
            "falls": can_move(write, rising=False),
        }

    def _source(self, source: Source) -> Entry:
        tables = self._tables
        match source:
            case GoalTarget():
                return {"source": "goal_target"}
            case Held(goal):
                return {"source": "held", "subject": tables.goals[goal]}
            case Count(condition, action):
                counted = {"condition": tables.term(condition), "subject": tables.actions[action]}
                return {"source": "count", **counted}
            case Mirror(fact, read):
                column = read and tables.column(read)
                return {"source": "mirror", "subject": tables.facts[fact.name], "column": column}
            case Statistic(which, read, kinds):
                numbers = [tables.kinds[kind] for kind in kinds]
                return {"source": which, "column": tables.column(read), "kinds": numbers}
            case None:
                return {"source": "initial"}
