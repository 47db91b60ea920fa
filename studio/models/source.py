"""Where a domain comes from, and one reading of it: its files, and the domain or its errors."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Self, TypeAlias

from goap.formats.files import read_text
from goap.formats.saving import TextFile, is_same_file
from goap.formats.sources import declaring_files, open_source, runs_code, sample_names
from goap.history.recording import SUFFIX
from goap.model.domain import Domain
from goap.model.errors import DomainError, GoapError, Problem
from studio.models.host import Host, Question

Stamp: TypeAlias = tuple[int, int, int] | None


@dataclass(frozen=True, slots=True)
class Source:
    words: tuple[str, ...]
    """As on a command line: a file, a PDDL pair, `module.py:name`, a sample or a recording."""

    @classmethod
    def of(cls, *words: str) -> Self:
        """With whole paths, which mean the same in a later run."""
        first = words[0]
        bare = not Path(first).suffix and first == Path(first).name and not Path(first).is_file()
        return cls(words if bare else tuple(str(Path(word).absolute()) for word in words))

    @property
    def is_sample(self) -> bool:
        return self.words[0] in sample_names()

    @property
    def is_recording(self) -> bool:
        return len(self.words) == 1 and self.words[0].lower().endswith(SUFFIX)

    @property
    def runs_code(self) -> bool:
        return runs_code(self.words[0]) or self.words[0].lower().endswith(".py")

    @property
    def is_data(self) -> bool:
        """YAML or JSON."""
        return len(self.words) == 1 and not self.runs_code

    @property
    def title(self) -> str:
        return " + ".join(Path(word).name for word in self.words)

    @property
    def folder(self) -> str:
        return Path(self.words[0]).parent.name

    @property
    def roots(self) -> dict[str, Path]:
        """Its own files, by the names that errors call them."""
        if self.is_sample:
            name = f"{self.words[0]}.yaml"
            return {name: Path(str(files("goap.resources") / "samples" / name))}
        names = [word.rpartition(":")[0] if runs_code(word) else word for word in self.words]
        return {name: Path(name) for name in names}


@dataclass(frozen=True, slots=True)
class Reading:
    source: Source
    drafts: Mapping[str, str]
    """The unsaved text that stood in for files, by name."""
    used: Collection[str]
    """The names of the files that loading asked for."""
    files: Mapping[str, TextFile]
    """Those that could be read: its own first, then those that it includes."""
    stamps: Mapping[Path, Stamp]
    domain: Domain | None
    errors: tuple[Problem, ...]


class Reader:
    """Gives the loader the text of each file, or its draft, and keeps what it found on disk."""

    def __init__(self, source: Source, drafts: Mapping[str, str]) -> None:
        self._roots, self._drafts = source.roots, drafts
        self.names: list[str] = []
        self.files: dict[str, TextFile] = {}
        self.stamps: dict[Path, Stamp] = {}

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
            self.stamps[self._path(name)] = stamp_of(self._path(name))
            with suppress(GoapError):
                self.files[name] = TextFile.read(self._path(name))
        return self.files.get(name)

    def _path(self, name: str) -> Path:
        return self._roots.get(name, Path(name))


def read(
    source: Source, drafts: Mapping[str, str] | None = None, also: Iterable[str] = ()
) -> Reading:
    """`drafts` stand in for the files that they name. `also` are read even if not included."""
    reader = Reader(source, drafts := drafts or {})
    for name in source.roots:
        reader.visit(name)
    domain = None
    errors: tuple[Problem, ...] = ()
    try:
        domain = open_source(*(source.roots if source.is_sample else source.words), read=reader)
        names = declaring_files(domain)
    except DomainError as error:
        errors, names = error.problems, [each.place.file for each in error.problems if each.place]
    for name in names:
        reader.visit(name)
    used = tuple(reader.names)
    for name in also:
        if name in used or not any(is_same_file(name, each) for each in used):
            reader.visit(name)
    return Reading(source, drafts, used, reader.files, reader.stamps, domain, errors)


def ask_consent(host: Host, source: Source, load: Callable[[Source], None]) -> None:
    """To run a Python file, and for the name of the domain in it."""
    [path] = source.roots.values()
    name = source.words[0].removeprefix(str(path)).removeprefix(":") or "domain"
    text = f"Opening {path.name} runs it as Python, now and whenever it changes. "
    answers = {"Run and open": lambda name: load(Source((f"{path}:{name.strip()}",)))}
    entry = "The domain’s name in it", name
    host.ask(Question("Run this file?", text + "Go on only if you trust it.", answers, entry))


def stamp_of(path: Path) -> Stamp:
    """Differs once the file has been written, replaced or removed."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
