"""Exports what a domain declares: facts, actions, goals, modes, targets and settings."""

from collections.abc import Iterable
from dataclasses import asdict

from goap.agent.compiled_brain import location_facts
from goap.agent.saving import fingerprint
from goap.errors import DomainError
from goap.export.terms import Entry, TermTables, number_names
from goap.expr.callables import find_callbacks
from goap.expr.printer import to_source
from goap.expr.terms import AnyEffect, Effect, Term, all_of, reads
from goap.expr.values import MAX_INT, Value, to_micro
from goap.model.declarations import Action, Goal, Mode, ModeTransition, in_group
from goap.model.domain import Domain
from goap.model.facts import FactSpec
from goap.model.targets import Target, TargetParameter, target_parameters
from goap.search.replay import condition_text


class DeclarationWriter:
    """Converts a domain's declarations to JSON data. They refer to each other by number."""

    def __init__(self, domain: Domain, tables: TermTables) -> None:
        self._domain, self._tables = domain, tables
        self._actions, self._goals = tables.actions, tables.goals
        self._locations = location_facts(domain)
        self._modes = number_names(domain.modes)

    def sections(self) -> Entry:
        domain, facts = self._domain, self._tables.facts
        return {
            "settings": self._settings(),
            "facts": [self._fact(fact) for fact in domain.facts.values()],
            "belief_order": [facts[name] for name in domain.schema.beliefs],
            "callables": self._callables(),
            "kinds": [self._kind(kind) for kind in self._tables.kinds],
            "actions": [self._action(action) for action in domain.actions.values()],
            "goals": [self._goal(goal) for goal in domain.goals.values()],
            "parameters": [self._parameter(each) for each in target_parameters(domain)],
            "modes": [self._mode(mode) for mode in domain.modes.values()],
            "transitions": [self._transition(each) for each in domain.transitions],
            "remember": [
                {"stimulus": name, "seconds": rule.seconds, "reach": rule.reach}
                | {key: facts[fact] for key, fact in rule.facts.items()}
                for name, rule in domain.remember.items()
            ],
        }

    def _settings(self) -> Entry:
        domain = self._domain
        return {
            "selection": domain.selection.value,
            "min_cost": to_micro(domain.min_cost),
            "limits": asdict(domain.limits),
            "replan": asdict(domain.replan),
            "travel": asdict(domain.travel),
            "position": domain.position,
            "claims": dict(domain.claims),
            "mode": None if domain.initial_mode is None else self._modes[domain.initial_mode],
            "has_targets": domain.has_targets,
            "fingerprint": fingerprint(domain),
        }

    def _fact(self, fact: FactSpec) -> Entry:
        return describe_fact(fact, self._tables) | {
            "step": fact.step,
            "belief": fact.belief and self._tables.expression(fact.belief),
            "is_written": fact.name in self._domain.schema.written_beliefs,
            "is_location": fact.name in self._locations,
        }

    def _callables(self) -> list[Entry]:
        """Describe each callable as it is called. One that nothing calls has no type."""
        calls = {call.name: call for call in find_callbacks(self._domain)}
        entries: list[Entry] = []
        for name in self._domain.callables:
            entries.append({"name": name})
            if call := calls.get(name):
                entries[-1] |= {
                    "type": self._tables.type(call.type),
                    "reads": [self._tables.facts[fact] for fact in reads(call)],
                    "stand_in": call.stand_in and self._tables.expression(call.stand_in),
                }
        return entries

    def _kind(self, kind: str) -> Entry:
        rule = self._domain.reserve.get(kind)
        return {
            "name": kind,
            "is_listed": kind in self._domain.targets,
            "targets": [_target(each) for each in self._domain.targets.get(kind, {}).values()],
            "reserve": rule
            and {"capacity": rule.capacity, "penalty": rule.penalty, "timeout": rule.timeout},
        }

    def _action(self, action: Action) -> Entry:
        tables = self._tables
        return self._common(action) | {
            "requires": self._conditions(action.requires),
            "effects": self._effects(action.effects),
            "changes": [
                {"subject": tables.expression(each.attribute)} | self._values(each)
                for each in action.changes
            ],
            "cost": tables.expression(action.cost),
            "duration": action.duration,
            "interruptible": action.interruptible,
            "recheck": action.recheck,
            "abort_when": self._conditions(action.abort_when),
            "timeout": action.timeout,
            "go": action.go,
            "use": action.use,
            "wiring": dict(action.wiring),
        }

    def _goal(self, goal: Goal) -> Entry:
        return self._common(goal) | {
            "wants": self._conditions(goal.wants),
            "when": self._conditions(goal.when),
            "keep_while": self._conditions(goal.relevance_conditions(running=True)),
            "priority": self._tables.expression(goal.priority),
            "heuristic": goal.heuristic and self._tables.expression(goal.heuristic),
            "has_keep_while": bool(goal.keep_while),
            "weight": goal.weight,
            "hold": goal.hold,
            "excluded_actions": [
                number
                for number, action in enumerate(self._domain.actions.values())
                if goal.within and not in_group(action.group, goal.within)
            ],
        }

    def _common(self, declaration: Action | Goal) -> Entry:
        return {
            "name": declaration.name,
            "group": declaration.group,
            "kinds": [self._tables.kinds[kind] for kind in declaration.target],
            "nearest": declaration.nearest,
            "cooldown": declaration.cooldown,
            "then": self._effects(declaration.then),
        }

    def _parameter(self, parameter: TargetParameter) -> Entry:
        numbers = self._goals if parameter.is_goal else self._actions
        return {
            "goal" if parameter.is_goal else "action": numbers[parameter.declaration.name],
            "kind": self._tables.kinds[parameter.kind],
            "needs_position": parameter.needs_position,
            "attributes": {name: self._tables.type(t) for name, t in parameter.attributes.items()},
        }

    def _mode(self, mode: Mode) -> Entry:
        actions, goals = self._domain.excluded_by_mode(mode.name)
        return {
            "name": mode.name,
            "excluded_actions": sorted(self._actions[name] for name in actions),
            "excluded_goals": sorted(self._goals[name] for name in goals),
            "transitions": [self._transition(each) for each in mode.transitions],
            "min_time": mode.min_time,
            "on_enter": self._effects(mode.on_enter),
        }

    def _transition(self, transition: ModeTransition) -> Entry:
        return {"to": self._modes[transition.to], "when": self._conditions(transition.when)}

    def _conditions(self, conditions: tuple[Term, ...]) -> Entry:
        parts = [self._tables.expression(each) for each in conditions]
        for part, condition in zip(parts, conditions, strict=True):
            if len(pieces := condition_text(condition, Target("\0")).split("'\0'")) > 1:
                part["around_target"] = pieces
        return {"parts": parts, "source": to_source(all_of(conditions))}

    def _effects(self, effects: Iterable[Effect]) -> list[Entry]:
        facts = self._tables.facts
        return [{"fact": facts[each.fact.name]} | self._values(each) for each in effects]

    def _values(self, effect: AnyEffect) -> Entry:
        value, result = map(self._tables.expression, (effect.value, effect.result))
        return {"operator": effect.operator, "value": value, "result": result}


def describe_fact(fact: FactSpec, tables: TermTables) -> Entry:
    """Return what declared and hidden facts have in common."""
    limits = {"initial": fact.initial, "min": fact.min, "max": fact.max}
    return {"name": fact.name, "type": tables.type(fact.type), **limits}


def _target(target: Target) -> Entry:
    for name, value in target.attributes.items():
        if not isinstance(value, Value) or (isinstance(value, int) and abs(value) > MAX_INT):
            rule = "it must be a bool, a word, a float or a 64-bit int"
            raise DomainError.at(None, f"'{name}' of '{target.name}' cannot be exported: {rule}")
    return {"name": target.name, "position": target.position, "attributes": {**target.attributes}}
