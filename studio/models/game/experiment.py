"""What if, on a moment of a game. The game knows nothing of it."""

from dataclasses import replace
from functools import partial
from typing import Final

from goap.analysis.whatif import Situation, WhatIf
from goap.history.moment import Moment
from goap.history.setting import Setting
from goap.search.decision import Verdict
from studio.models.host import Host
from studio.models.trial import Trial, planned

JOB: Final = "Planning afresh"


class Experiment:
    def __init__(self, host: Host, origin: Moment, *, deciding: bool) -> None:
        """With `deciding` it begins from the facts of the moment's decision, not from its own."""
        if deciding and origin.choice is not None:
            origin = replace(origin, state=origin.choice.state)
        self._host, self.origin = host, origin
        self.setting = Setting.of(origin) if deciding else Setting.now(origin)
        self.trial = Trial(
            origin.domain, WhatIf.within(self.setting), self._plan, host.fail, self.setting
        )
        self.moment = origin
        """The game's own, for as long as nothing is changed."""
        self.situation = self.trial.situation()
        """What `moment` was planned in."""

    @property
    def assumed(self) -> tuple[str, ...]:
        """The callables whose answers the plan rests on, though the game never gave them."""
        return () if self.moment is self.origin else self.situation.assumed

    def _plan(self) -> None:
        situation = self.trial.situation()
        if self.trial.is_untouched:
            self._host.jobs.cancel(JOB)
            self.moment, self.situation = self.origin, situation
        else:
            show = partial(self._show, situation)
            self._host.jobs.start(JOB, partial(planned, situation), show, self._host.fail)
        self._host.say("")

    def _show(self, situation: Situation, moment: Moment) -> None:
        if moment.choice and (own := self.origin.choice):
            stuck = {r.goal for r in moment.choice.decision.rows if r.verdict is Verdict.NO_PLAN}
            waiting = {goal: kinds for goal, kinds in own.contended.items() if goal in stuck}
            choice = replace(
                moment.choice, previous=own.plan, withheld=own.withheld, contended=waiting
            )
            moment = replace(moment, choice=choice)
        self.moment, self.situation = moment, situation
