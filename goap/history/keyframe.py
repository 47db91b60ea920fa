"""A moment in a form that can be written down, and followed on from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from goap.agent.events import Decided, Snapshot, StepChecked
from goap.history.moment import Moment
from goap.history.succession import restored
from goap.model.values import Value
from goap.search.result import Plan


@dataclass(frozen=True, slots=True)
class Keyframe:
    """A snapshot, and what a moment knows besides, having seen the events that led to it."""

    snapshot: Snapshot
    previous: Plan | None = None
    changes: Mapping[str, Value] = field(default_factory=dict)
    decided_in: str | None = None
    """The mode of the latest choice."""
    check: StepChecked | None = None
    stopped_at: float | None = None

    @classmethod
    def of(cls, moment: Moment) -> Self:
        choice = moment.choice
        of_choice = (choice.previous, choice.changes, choice.mode) if choice else (None, {}, None)
        return cls(snapshot_of(moment), *of_choice, moment.check, moment.circumstances.stopped_at)

    def moment(self) -> Moment:
        moment = restored(self.snapshot, None)
        choice = moment.choice and replace(
            moment.choice, previous=self.previous, changes=self.changes, mode=self.decided_in
        )
        circumstances = replace(moment.circumstances, stopped_at=self.stopped_at)
        return replace(moment, choice=choice, circumstances=circumstances, check=self.check)


def snapshot_of(moment: Moment) -> Snapshot:
    """The snapshot that an agent would give at `moment`."""
    agent, choice, decided = moment.agent or "", moment.choice, None
    circumstances = moment.circumstances
    if choice is not None and choice.reason is not None:
        why = choice.reason, choice.detail, dict(choice.state)
        decided = Decided(
            choice.t, agent, *why, choice.decision, choice.searches, choice.held, choice.withheld
        )
    return Snapshot(
        moment.t,
        agent,
        moment.domain,
        dict(moment.state),
        decided,
        position=moment.position,
        step_started=moment.step_started,
        mode=moment.mode,
        stopped=moment.stopped,
        memory=circumstances.memory,
        claims=circumstances.claims,
        restraints=circumstances.restraints,
        reweighings=circumstances.reweighings,
        sensors=circumstances.sensors,
        pace=circumstances.pace,
        planner=moment.planner,
    )
