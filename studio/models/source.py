"""Where a domain comes from, and one reading of it: its files, and the domain or its errors."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Self, TypeAlias

from goap.errors import DomainError, GoapError, Problem
from goap.formats.load import declaring_files, load_any, read_text, runs_code, sample_names
from goap.formats.saving import TextFile, is_same_file
from goap.history.recording import SUFFIX
from goap.model.domain import Domain
from studio.models.notifier import Notifier, Question

FileStamp: TypeAlias = tuple[int, int, int] | None


@dataclass(frozen=True, slots=True)
class DomainSource:
    arguments: tuple[str, ...]
    """As on a command line: a file, a PDDL pair, `module.py:name`, a sample or a recording."""

    @classmethod
    def of(cls, *words: str) -> Self:
        """With whole paths, which mean the same in a later run."""
        first = words[0]
        bare = not Path(first).suffix and first == Path(first).name and not Path(first).is_file()
        return cls(words if bare else tuple(str(Path(word).absolute()) for word in words))

    @property
    def is_sample(self) -> bool:
        return self.arguments[0] in sample_names()

    @property
    def is_recording(self) -> bool:
        return len(self.arguments) == 1 and self.arguments[0].lower().endswith(SUFFIX)

    @property
    def runs_code(self) -> bool:
        return runs_code(self.arguments[0]) or self.arguments[0].lower().endswith(".py")

    @property
    def is_data(self) -> bool:
        """YAML or JSON."""
        return len(self.arguments) == 1 and not self.runs_code

    @property
    def title(self) -> str:
        return " + ".join(Path(word).name for word in self.arguments)

    @property
    def folder(self) -> str:
        return Path(self.arguments[0]).parent.name

    @property
    def root_files(self) -> dict[str, Path]:
        """Its own files, by the names that errors call them."""
        if self.is_sample:
            name = f"{self.arguments[0]}.yaml"
            return {name: Path(str(files("goap.resources") / "samples" / name))}
        names = [word.rpartition(":")[0] if runs_code(word) else word for word in self.arguments]
        return {name: Path(name) for name in names}


@dataclass(frozen=True, slots=True)
class LoadResult:
    source: DomainSource
    drafts: Mapping[str, str]
    """The unsaved text that stood in for files, by name."""
    used: Collection[str]
    """The names of the files that loading asked for."""
    files: Mapping[str, TextFile]
    """Those that could be read: its own first, then those that it includes."""
    stamps: Mapping[Path, FileStamp]
    domain: Domain | None
    errors: tuple[Problem, ...]


class DraftReader:
    """Gives the loader the text of each file, or its draft, and keeps what it found on disk."""

    def __init__(self, source: DomainSource, drafts: Mapping[str, str]) -> None:
        self._roots, self._drafts = source.root_files, drafts
        self.names: list[str] = []
        self.files: dict[str, TextFile] = {}
        self.stamps: dict[Path, FileStamp] = {}

    def __call__(self, name: str) -> str:
        file = self.visit(name)
        for edited, text in self._drafts.items():
            if edited == name or is_same_file(self._path(edited), self._path(name)):
                return text
        return file.text if file else read_text(self._path(name))

    def visit(self, name: str) -> TextFile | None:
        """Read a file, once. It is stamped first, so that no later change goes unnoticed."""
        if name not in self.names:
            self.names.append(name)
            self.stamps[self._path(name)] = file_stamp(self._path(name))
            with suppress(GoapError):
                self.files[name] = TextFile.read(self._path(name))
        return self.files.get(name)

    def _path(self, name: str) -> Path:
        return self._roots.get(name, Path(name))


def load_source(
    source: DomainSource, drafts: Mapping[str, str] | None = None, also: Iterable[str] = ()
) -> LoadResult:
    """`drafts` stand in for the files that they name. `also` are read even if not included."""
    reader = DraftReader(source, drafts := drafts or {})
    for name in source.root_files:
        reader.visit(name)
    domain = None
    errors: tuple[Problem, ...] = ()
    try:
        domain = load_any(
            *(source.root_files if source.is_sample else source.arguments), read=reader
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
    return LoadResult(source, drafts, used, reader.files, reader.stamps, domain, errors)


def confirm_running_code(
    host: Notifier, source: DomainSource, load: Callable[[DomainSource], None]
) -> None:
    """To run a Python file, and for the name of the domain in it."""
    [path] = source.root_files.values()
    name = source.arguments[0].removeprefix(str(path)).removeprefix(":") or "domain"
    text = f"Opening {path.name} runs it as Python, now and whenever it changes. "
    answers = {"Run and open": lambda name: load(DomainSource((f"{path}:{name.strip()}",)))}
    entry = "The domain’s name in it", name
    host.ask(Question("Run this file?", text + "Go on only if you trust it.", answers, entry))


def file_stamp(path: Path) -> FileStamp:
    """Differs once the file has been written, replaced or removed."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
