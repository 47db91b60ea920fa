"""Opens whatever a user names as a domain: a file, a bundled sample, or `module.py:name`."""

import codecs
import os
import re
import runpy
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Final, TypeAlias

from goap.errors import DomainError, Place, unknown_name_message
from goap.formats.nodes import DocumentNode, normalize_document, normalize_text
from goap.formats.reader import read_domain
from goap.model.domain import Domain

# MERGED: Loads domain files.

ReadText: TypeAlias = Callable[[str], str]
"""Gives the text of the file with that name, or raises `DomainError`."""

MAX_FILE_BYTES: Final = 16 * 2**20

_ENCODINGS: Final = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # Ahead of UTF-16's mark, with which it starts.
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}


def load(path: str | os.PathLike[str], problem: str | os.PathLike[str] | None = None) -> Domain:
    """The domain in a YAML or JSON file, or in a PDDL domain and its `problem`.

    Raises `DomainError` with every problem found.
    """
    return load_with(read_text, *(os.fspath(file) for file in (path, problem) if file is not None))


def load_with(read: ReadText, *files: str) -> Domain:
    """As `load`, but `read` gives the text of each file, included ones too."""
    pddl = [Path(file).suffix.lower() == ".pddl" for file in files]
    if pddl == [False]:
        return loads_with(read, read(files[0]), files[0])
    if pddl != [True, True]:
        expected = "expected one domain file, or a PDDL pair: DOMAIN.pddl PROBLEM.pddl"
        raise DomainError.at(Place(files[-1]), expected)
    from goap.formats.pddl.grounding import translate

    return translate(*((normalize_document(read(file)), file) for file in files))


def loads(source: str, file: str = "domain.yaml") -> Domain:
    """The domain in `source`. `file` names it in errors, and is JSON if it ends in `.json`."""
    return loads_with(read_text, source, file)


def loads_with(read: ReadText, source: str, file: str) -> Domain:
    """As `loads`, but `read` gives the text of each included file."""
    return read_domain(
        parse(source, file),
        normalize_text(Path(file).stem),
        parse_file=lambda included: parse(read(str(included)), str(included)),
    )


def is_json(file: str) -> bool:
    return Path(file).suffix.lower() in (".json", ".jsonc")


def parse(source: str, file: str) -> DocumentNode:
    check_size(len(source), file)
    source = normalize_document(source)
    if is_json(file):
        from goap.formats.json_parser import parse_json

        return parse_json(source, file)
    try:
        from goap.formats.yaml_parser import parse_yaml
    except ModuleNotFoundError as error:
        message = f"reading YAML needs PyYAML ({error}); install it, or use JSON"
        raise DomainError.at(Place(file), message) from None
    return parse_yaml(source, file)


def check_size(size: int, file: str) -> None:
    if size > MAX_FILE_BYTES:
        raise DomainError.at(Place(file), f"a domain file cannot be over {MAX_FILE_BYTES >> 20} MB")


def read_text(path: str | os.PathLike[str]) -> str:
    r"""A text file's contents, with `\n` for `\r\n`."""
    return decode_text(read_bytes(path), os.fspath(path)).replace("\r\n", "\n")


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    place = Place(os.fspath(path))
    try:
        if Path(path).is_dir():  # Windows would say that permission is denied.
            raise DomainError.at(place, "this is a folder, not a domain file")
        with Path(path).open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise DomainError.at(place, f"cannot be read: {cause}") from None
    check_size(len(data), place.file)
    return data


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte order mark that `data` starts with, and the encoding: UTF-8 if there is none."""
    mark = next(filter(data.startswith, _ENCODINGS))
    return mark, _ENCODINGS[mark]


def decode_text(data: bytes, file: str) -> str:
    mark, encoding = encoding_of(data)
    body = data.removeprefix(mark)
    if not mark and b"\0" in body:
        cause = "this is a binary file, or UTF-16 with no byte order mark; a domain is UTF-8 text"
        raise DomainError.at(Place(file), cause)
    try:
        return body.decode(encoding)
    except UnicodeDecodeError as error:
        place = Place(file, body[: error.start].decode(encoding).count("\n") + 1)
        message = f"this is not {encoding.upper()} text; save the file as UTF-8"
        raise DomainError.at(place, message) from None


# MERGED: Opens a domain that is built in code: `module.py:name`.


def _load_from_module(path: Path, name: str) -> Domain:
    """Run a module and take a domain, a builder, or a function that returns either."""
    from goap.model.builder import DomainBuilder  # Loading a file need not wait for it.

    place = Place(str(path))
    if not path.is_file():
        raise DomainError.at(place, "there is no such file")
    sys.path.insert(0, folder := str(path.resolve().parent))
    try:
        with redirect_stdout(sys.stderr):  # What the module prints is no part of our output.
            names = runpy.run_path(str(path), run_name=path.stem)
            if name not in names:
                public = (known for known in names if not known.startswith("_"))
                raise DomainError.at(place, unknown_name_message("name", name, public))
            found = names[name]() if callable(names[name]) else names[name]
        found = found.build() if isinstance(found, DomainBuilder) else found
    except DomainError:
        raise
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == str(path)]
        where = Place(str(path), lines[-1] if lines else 0)
        raise DomainError.at(where, f"{type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(folder)
    if not isinstance(found, Domain):
        raise DomainError.at(place, f"'{name}' is a {type(found).__name__}, not a domain")
    return found


if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

_IN_CODE: Final = re.compile(r"(.+\.py):(\w+)", re.IGNORECASE)


def sample_names() -> list[str]:
    return sorted(
        Path(file.name).stem for file in _samples().iterdir() if file.name.endswith(".yaml")
    )


def sample(name: str) -> Domain:
    """A bundled domain, such as `woodcutter`."""
    if name not in sample_names():
        raise DomainError.at(None, unknown_name_message("sample", name, sample_names()))
    file = _samples() / f"{name}.yaml"
    return loads(file.read_text(encoding="utf-8"), file.name)


def runs_code(source: str) -> bool:
    """Whether opening `source` would execute Python."""
    return _IN_CODE.fullmatch(source) is not None


def load_any(source: str, *more: str, read: ReadText = read_text) -> Domain:
    """`read` gives the text of each YAML, JSON or PDDL file, except a sample's."""
    if len(more) > 1:
        raise DomainError.at(None, f"expected one domain, but was also given '{more[-1]}'")
    if more:
        return load_with(read, source, *more)
    if in_code := _IN_CODE.fullmatch(source):
        return _load_from_module(Path(in_code[1]), in_code[2])
    path = Path(source)
    if path.suffix.lower() == ".py":
        raise DomainError.at(Place(source), f"say which domain in it to open: {source}:NAME")
    if not path.suffix and source == path.name and not os.path.isfile(source):  # noqa: PTH113
        if source in sample_names():
            return sample(source)
        if not os.path.isdir(source):  # noqa: PTH112 - pathlib raises for a name that is too long.
            raise DomainError.at(
                None, unknown_name_message("file or sample", source, sample_names())
            )
    return load_with(read, str(path))


def declaring_files(domain: Domain) -> list[str]:
    """The files that declare its facts, actions and goals, such as those that its code loaded."""
    sections = domain.facts, domain.actions, domain.goals
    places = (item.place for section in sections for item in section.values())
    return list(dict.fromkeys(place.file for place in places if place))


def _samples() -> "Traversable":
    from importlib.resources import files  # Slow to import, and a file needs none of it.

    return files("goap.resources") / "samples"
