"""Carries the costs that were tried into the text of the file, where the user may save them."""

from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from operator import eq

from goap.analysis.graph import Node, Role
from goap.formats.splice import set_cost
from goap.model.errors import GoapError, Place
from studio.models.session import Session


def can_write_costs(session: Session) -> object:
    document, trial = session.document, session.trial
    writable = document and document.source.is_data and not document.review.errors
    return writable and trial and trial.what_if.costs


def write_costs(session: Session) -> None:
    if (document := session.document) is None or (trial := session.trial) is None:
        return
    buffers, costs = document.editor.buffers, trial.what_if.costs
    places = {action: session.place_of(Node(Role.ACTION, action)) for action in costs}
    before = {name: buffer.text for name, buffer in buffers.items()}

    def show(texts: dict[str, str]) -> None:
        if any(buffers[name].text != before[name] for name in texts):
            write_costs(session)
            return
        for name, text in texts.items():
            document.editor.edit(name, text)
        name, text = next(iter(texts.items()))
        session.show_source(_end_of_change(name, before[name], text))

    work = partial(_repriced, before, places, dict(costs))
    session.jobs.start("Writing costs", work, show, session.fail)
    session.changed()


def _end_of_change(file: str, old: str, new: str) -> Place:
    """So that the editor scrolls far enough along a long line to show it."""
    kept = sum(takewhile(bool, map(eq, reversed(old), reversed(new))))
    lines = new[: len(new) - kept].split("\n")
    return Place(file, len(lines), len(lines[-1]) + 1)


def _repriced(
    before: dict[str, str], places: dict[str, Place | None], costs: dict[str, float], _: object
) -> Iterator[dict[str, str]]:
    texts: dict[str, str] = {}
    for action, place in places.items():
        if place is None:
            raise GoapError(f"no open file declares the action '{action}'")
        file = place.file
        texts[file] = set_cost(texts.get(file, before[file]), file, action, costs[action])
    yield texts
