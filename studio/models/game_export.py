"""Writes the open domain for a C# game: its export, and beside it the class of typed names."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from goap.export.csharp_names import csharp_names
from goap.export.file import unsigned_export
from goap.formats.load import EXPORT_COMMAND
from goap.formats.saving import OverwriteError, add_signature, check_replaceable, write_together
from goap.model.domain import Domain
from studio.models.document import Document
from studio.models.jobs import CancelToken
from studio.models.session import Session


def last_export(session: Session) -> Path | None:
    """Return where the open domain was last exported to, in this run or an earlier one."""
    return session.preferences.export_path(_key(session.document)) if session.document else None


def export_again(session: Session) -> None:
    if path := last_export(session):
        export_for_game(session, path)


def export_for_game(session: Session, path: Path, *, force: bool = False) -> None:
    """Export the editor's present text. Without `force`, ask before replacing a user's file."""
    if (document := session.document) is None:
        return
    notifier, stem = session.notifier, path.name.partition(".")[0]
    names = path.with_name(f"{stem[:1].upper()}{stem[1:]}Names.cs")

    def write(domain: Domain, cancelled: CancelToken) -> Iterator[Path | None]:
        """Write both files or, if one is in the way, neither; and yield that one."""
        source = csharp_names(domain, names.stem).encode()
        outputs = (path, unsigned_export(domain), "json"), (names, source, "cs")
        for file, data, _ in () if force else outputs:
            try:
                check_replaceable(file, data, EXPORT_COMMAND)
            except OverwriteError:
                yield file
                return
        write_together(
            (file, add_signature(data, format_, EXPORT_COMMAND)) for file, data, format_ in outputs
        )
        yield None

    def on_written(obstacle: Path | None) -> None:
        if obstacle is None:
            session.preferences.set_export_path(_key(document), path)
            notifier.show_status(f"Exported {path.name} and {names.name}")
        else:
            text = f"{obstacle.name} is not an earlier export, or was edited since."
            notifier.ask_to_replace(text, partial(export_for_game, session, path, force=True))

    document.load_latest(lambda d: notifier.start_job("Exporting", partial(write, d), on_written))


def _key(document: Document) -> str:
    return f"{document.main_file}: {document.domain.name}"
