"""Saves the open domain under another name. It stays open there, with its undo history."""

from collections.abc import Callable, Container
from functools import partial
from pathlib import Path

from goap.editing.copying import write_copy
from goap.formats.load import is_json
from goap.formats.saving import TextFile, is_same_file
from studio.models.editor import Buffer, Editor
from studio.models.notifier import Notifier, Question


def ask_to_save_as(
    notifier: Notifier, editor: Editor, foreign: Container[Buffer], then: Callable[[], object]
) -> None:
    """Ask for a file, save all but the `foreign` buffers there, and call `then`."""
    source, name = editor.source, Path(editor.main_file)
    if source.is_sample:
        name = Path("untitled.yaml" if source.is_new else name.name)
    answers = {"Save": lambda path: save_as(notifier, editor, Path(path), then, foreign)}
    notifier.ask(Question("Save as", "", answers, file=name))


def save_as(
    notifier: Notifier,
    editor: Editor,
    path: Path,
    then: Callable[[], object] = lambda: None,
    foreign: Container[Buffer] = (),
) -> None:
    """Save the main file's text as `path`, and the files that it includes beside that."""

    def write() -> None:
        if not editor.defer(write):
            buffers = editor.buffers[editor.main_file], *editor.buffers.values()
            texts = {buffer.file: buffer.text for buffer in buffers if buffer not in foreign}
            editor.write(partial(write_copy, texts, path.absolute()), on_written)

    def on_written(copies: dict[TextFile, TextFile]) -> None:
        editor.move_to(copies)
        notifier.show_status(f"Saved {path.name}")
        then()

    if any(is_same_file(path, buffer.file.path) for buffer in editor.buffers.values()):
        notifier.show_error(f"{path.name} is part of the open domain; give the copy another name.")
    elif is_json(path.name) != is_json(editor.main_file):
        suffix = Path(editor.main_file).suffix
        notifier.show_error(f"The name must end in {suffix}; goap convert changes the syntax.")
    else:
        notifier.confirm_replacing(path, write)
