"""Names the files that a domain comes from, and loads it from them and from unsaved text."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final, Self, TypeAlias

from goap.editing.copying import STARTERS, bundled_file
from goap.errors import DomainError, GoapError, Problem
from goap.formats.folder import domain_paths, is_folder
from goap.formats.load import declaring_files, is_pddl, load_any, read_text, runs_code, sample_names
from goap.formats.saving import TextFile, is_same_file
from goap.history.recording import SUFFIX
from goap.model.domain import Domain
from studio.models.jobs import CancelToken

FileStamp: TypeAlias = tuple[int, int, int] | None

_NEW: Final = "new:"


@dataclass(frozen=True, slots=True)
class DomainSource:
    """What to open: a file, folder, PDDL pair, `module.py:name`, sample, new one or recording."""

    arguments: tuple[str, ...]
    """The words that name it on a command line."""

    @classmethod
    def of(cls, *words: str) -> Self:
        """Return the source for these words, with absolute paths so that it can be stored."""
        first = words[0]
        if len(words) == 1 and is_folder(first):
            return cls((os.path.abspath(first),))  # noqa: PTH100 - it also removes `..`.
        bare = not Path(first).suffix and first == Path(first).name and not Path(first).is_file()
        return cls(words if bare else tuple(str(Path(word).absolute()) for word in words))

    @classmethod
    def new(cls, start: str) -> Self:
        """Return the source of an untitled domain that begins as this starter or sample."""
        return cls((_NEW + start,))

    @property
    def is_new(self) -> bool:
        return self.is_sample and self.arguments[0].startswith(_NEW)

    @property
    def is_sample(self) -> bool:
        """Whether its files are bundled ones, so that saving must ask for a name."""
        return self.arguments[0].removeprefix(_NEW) in (*STARTERS, *sample_names())

    @property
    def is_recording(self) -> bool:
        return len(self.arguments) == 1 and self.arguments[0].lower().endswith(SUFFIX)

    @property
    def runs_code(self) -> bool:
        return runs_code(self.arguments[0]) or self.arguments[0].lower().endswith(".py")

    @property
    def is_data(self) -> bool:
        """Whether the source is one YAML or JSON file."""
        return len(self.arguments) == 1 and not (self.runs_code or is_pddl(self.arguments[0]))

    @property
    def key(self) -> str:
        """The name under which its graph's positions are stored."""
        return "\n".join(self.arguments)

    @property
    def title(self) -> str:
        return "Untitled" if self.is_new else " + ".join(Path(w).name for w in self.arguments)

    @property
    def folder(self) -> str:
        return Path(self.arguments[0]).parent.name

    @property
    def root_files(self) -> list[str]:
        """The paths of its files, without includes, as error messages give them."""
        if self.is_sample:
            return [str(bundled_file(self.arguments[0].removeprefix(_NEW)))]
        return [word.rpartition(":")[0] if runs_code(word) else word for word in self.arguments]


@dataclass(frozen=True, slots=True)
class LoadResult:
    """The outcome of loading a domain once: the files that were read, and the domain or errors."""

    source: DomainSource
    drafts: Mapping[str, str]
    """The unsaved text that was used in place of files, by file name."""
    used: Collection[str]
    """The names of the files that the loader asked for."""
    files: Mapping[str, TextFile]
    """The files that could be read, by name: the root files first, then the included ones."""
    stamps: Mapping[Path, FileStamp]
    domain: Domain | None
    errors: tuple[Problem, ...]
    texts: Mapping[str, str]
    """The text that was loaded for each of the `used` files that has any."""
    paths: frozenset[str]
    """The real paths of those files."""
    folder: DomainSource | None = None
    """The folder that was asked for, if this is the first of its domains."""

    @property
    def error_text(self) -> str:
        return "\n".join(map(str, self.errors))


class DraftReader:
    """A file reader for the loader that prefers unsaved text, and records what is on disk."""

    def __init__(self, drafts: Mapping[str, str]) -> None:
        self._drafts = drafts
        self.names: list[str] = []
        self.files: dict[str, TextFile] = {}
        self.stamps: dict[Path, FileStamp] = {}

    def __call__(self, name: str) -> str:
        text = self.find(name)
        return read_text(Path(name)) if text is None else text

    def find(self, name: str) -> str | None:
        """Return a file's unsaved text, or else its text on disk, or None if it has neither."""
        file, drafts = self.visit(name), self._drafts
        edited = name if name in drafts else next((n for n in drafts if is_same_file(n, name)), "")
        return drafts.get(edited, file.text if file else None)

    def visit(self, name: str) -> TextFile | None:
        """Return a file, read only once, or None if unreadable. Record its `file_stamp` first."""
        if name not in self.names:
            self.names.append(name)
            self.stamps[Path(name)] = file_stamp(Path(name))
            with suppress(GoapError):
                self.files[name] = TextFile.read(Path(name))
        return self.files.get(name)


def load_source(
    source: DomainSource,
    drafts: Mapping[str, str] | None = None,
    also: Iterable[str] = (),
    progress: Callable[[str], None] | None = None,
) -> LoadResult:
    """Load a domain, with the text in `drafts` in place of the files that it names.

    The files in `also` are read too, even if the domain no longer includes them. For a folder, this
    loads the first of its domains, and raises `DomainError` if it has none.
    """
    if len(source.arguments) == 1 and is_folder(source.arguments[0]):
        return _load_first(source)
    reader = DraftReader(drafts := drafts or {})
    for name in source.root_files:
        reader.visit(name)
    domain = None
    errors: tuple[Problem, ...] = ()
    try:
        domain = load_any(
            *(source.root_files if source.is_sample else source.arguments),
            read=reader,
            progress=progress,
        )
        names = declaring_files(domain)
    except DomainError as error:
        errors, names = error.problems, [each.place.file for each in error.problems if each.place]
    for name in names:
        reader.visit(name)
    used = tuple(reader.names)
    for name in also:
        if name in used or not any(is_same_file(name, each) for each in used):
            reader.visit(name)
    texts = {name: text for name in used if (text := reader.find(name)) is not None}
    files, paths = reader.files, frozenset(map(os.path.realpath, texts))
    return LoadResult(source, drafts, used, files, reader.stamps, domain, errors, texts, paths)


def _load_first(folder: DomainSource) -> LoadResult:
    """Load a folder's first domain that has no errors, or else its last."""
    for path in domain_paths(folder.arguments[0]):
        if (loaded := load_source(DomainSource((path,)))).domain is not None:
            break
    return replace(loaded, folder=folder)


def loading_job(
    source: DomainSource, drafts: Mapping[str, str] | None = None, also: Iterable[str] = ()
) -> Callable[[CancelToken], Iterator[LoadResult]]:
    """Return the work for a job that runs `load_source`, reports progress and can be cancelled."""
    return lambda token: iter([load_source(source, drafts, also, token.report)])


def file_stamp(path: Path) -> FileStamp:
    """Return a value that changes when the file is written, replaced or removed."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
