"""Random edits give the intended domain, and change only their own lines."""

import json

import pytest

import goap
from goap.formats.document import to_document
from tests.support.editing import draft_of
from tests.support.random_edits import CLAUSES, RandomEdits
from tests.support.seeds import seeds


def meaning(domain):
    document = to_document(domain)
    for action in document.get("actions", {}).values():
        action.update({key: sorted(action[key]) for key in CLAUSES if key in action})
    return document


def other_lines(draft, path):
    """Return the lines that hold no part of the declaration at `path`, without their commas."""
    source, own = draft.sources[draft.main], range(0)
    if item := draft.find(path) or draft.find(path[:1]):
        route = item.route[:2] if draft.names(path[:1]) != [path[1]] else item.route[:1]
        start, end = source.members(source.node_at(route[:-1]))[route[-1]]
        is_own = item.path == path or not draft.names(path[:1])
        own = range(source.place(start).line, source.place(end).line + 1) if is_own else own
    lines = enumerate(source.text.splitlines(), 1)
    return [line.replace(",", "") for number, line in lines if number not in own and line.strip()]


@pytest.mark.parametrize("seed", seeds(100))
def test_random_edits(seed):
    edits = RandomEdits(seed)
    draft = draft_of(text := edits.text(), edits.file)
    for _ in range(15):
        path, edit = edits.next_edit()
        kept = other_lines(draft, path)
        edit(draft)
        assert meaning(draft.load()) == meaning(goap.loads(json.dumps(edits.document), "d.json"))
        after = draft.sources[edits.file].text
        lines = (line.replace(",", "") for line in after.splitlines())
        assert [line for line in kept if line not in lines] == []
        assert after.count("\r\n") == after.count("\n") * ("\r" in text)
