"""Checks edits against layouts, in which `⟦old⟧` is to go and `«new»` to come."""

import re

from goap.editing.draft import Draft


def draft_of(text, file="d.yaml"):
    return Draft(file, lambda _: text)


def before_and_after(layout):
    return [re.sub(dropped, "", layout) for dropped in ("«[^»]*»|[⟦⟧]", "⟦[^⟧]*⟧|[«»]")]


def assert_edit(layout, edit, file="d.yaml"):
    """Assert that `edit` makes just the marked changes, with either line ending, and loads."""
    for newline in ("\n", "\r\n"):
        before, after = (text.replace("\n", newline) for text in before_and_after(layout))
        edit(draft := draft_of(before, file))
        assert draft.sources[file].text == after
        draft.load()
