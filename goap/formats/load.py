"""Loads a domain from a file, from a bundled sample, or from Python code (`module.py:name`)."""

import codecs
import os
import re
import runpy
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Final, TypeAlias

from goap.errors import DomainError, Place, unknown_name_message
from goap.formats.nodes import DocumentNode, normalize_document, normalize_text
from goap.formats.reader import read_domain
from goap.model.domain import Domain

ReadText: TypeAlias = Callable[[str], str]
"""A function that returns the text of a named file, or raises `DomainError`."""
ReportProgress: TypeAlias = Callable[[str], object]
"""A function that a long load calls many times a second, with a line such as `grounding: 4,096
actions`. To cancel the load, raise any exception from it."""

MAX_FILE_BYTES: Final = 16 * 2**20
EXPORT_COMMAND: Final = "goap export"
"""The command that an export's signature names, whoever writes the file."""

_ENCODINGS: Final = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # Must come before UTF-16, whose mark is its prefix.
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}
_PDDL_COMMENT: Final = re.compile(rb";.*")
_PDDL_DEFINITION: Final = re.compile(r";.*|(\(\s*define\b)", re.IGNORECASE)
"""Matches a comment, or else the start of a definition, which it captures."""
_EXPORT_HEADER: Final = re.compile(r'\{\s*("x-generated": *"[^"]*",\s*)?"goap_export":')
_MODULE_REFERENCE: Final = re.compile(r"(.+\.py):(\w+)", re.IGNORECASE)


def load(path: str | os.PathLike[str], problem: str | os.PathLike[str] | None = None) -> Domain:
    """Load the domain in a YAML, JSON or PDDL file. A PDDL `problem` may have its own file.

    Raises `DomainError` with every problem found.
    """
    return load_with(read_text, *(os.fspath(file) for file in (path, problem) if file is not None))


def loads(source: str, file: str = "domain.yaml") -> Domain:
    """Load a domain from YAML or JSON text. `file` names it in errors and selects the syntax."""
    return loads_with(read_text, source, file)


def sample(name: str) -> Domain:
    """Load a bundled example domain, such as `woodcutter`."""
    if name not in sample_names():
        raise DomainError.at(None, unknown_name_message("sample", name, sample_names()))
    folder = _samples_folder()

    def parse_file(path: Path) -> DocumentNode:
        return parse(read_text(folder / path.name), path.name)  # Places show no install path.

    return read_domain(parse_file(Path(f"{name}.yaml")), name, None, parse_file, folder)


def sample_names() -> list[str]:
    names = (file.name for file in _samples_folder().iterdir())
    return sorted(name.removesuffix(".yaml") for name in names if name.endswith(".yaml"))


def read_text(path: str | os.PathLike[str]) -> str:
    r"""Return the text of a file, with `\r\n` converted to `\n`. Raises `DomainError`."""
    return decode_text(read_bytes(path), os.fspath(path)).replace("\r\n", "\n")


def load_any(
    source: str, *more: str, read: ReadText = read_text, progress: ReportProgress | None = None
) -> Domain:
    """Load what a user names: a domain file, a PDDL pair, `module.py:name` or a sample.

    `read` is called for the text of each file, except for samples and modules.
    """
    if len(more) > 1:
        raise DomainError.at(None, f"expected one domain, but was also given '{more[-1]}'")
    if more:
        return load_with(read, source, *more, progress=progress)
    if reference := _MODULE_REFERENCE.fullmatch(source):
        return _load_from_module(Path(reference[1]), reference[2])
    path = Path(source)
    if path.suffix.lower() == ".py":
        raise DomainError.at(Place(source), f"say which domain in it to open: {source}:NAME")
    if not path.suffix and source == path.name and not os.path.isfile(source):  # noqa: PTH113
        if source in sample_names():
            return sample(source)
        if not os.path.isdir(source):  # noqa: PTH112 - pathlib raises for a name that is too long.
            message = unknown_name_message("file or sample", source, sample_names())
            raise DomainError.at(None, message)
    return load_with(read, str(path))


def load_with(read: ReadText, *files: str, progress: ReportProgress | None = None) -> Domain:
    """Load one domain file or a PDDL pair, calling `read` for the text of every file."""
    if not any(map(is_pddl, files)):
        if len(files) == 1:
            return loads_with(read, read(files[0]), files[0])
        expected = "expected one domain file, or a PDDL pair: DOMAIN.pddl PROBLEM.pddl"
        raise DomainError.at(Place(files[-1]), expected)
    from goap.formats.pddl.translation import translate

    return translate({file: normalize_document(read(file)) for file in files}, progress)


def loads_with(read: ReadText, source: str, file: str) -> Domain:
    """Load a domain from text, calling `read` for the text of each included file."""
    return read_domain(
        parse(source, file),
        normalize_text(Path(file).stem),
        parse_file=lambda included: parse(read(str(included)), str(included)),
    )


def runs_code(source: str) -> bool:
    """Return True if `source` is `module.py:name`, so loading it would run Python code."""
    return _MODULE_REFERENCE.fullmatch(source) is not None


def declaring_files(domain: Domain) -> list[str]:
    """Return the names of the files that declare the domain's facts, actions and goals."""
    sections = domain.facts, domain.actions, domain.goals
    places = (item.place for section in sections for item in section.values())
    return list(dict.fromkeys(place.file for place in places if place))


def parse(source: str, file: str) -> DocumentNode:
    """Parse text into nodes: as JSON if it is an export or `file` is named so, else as YAML."""
    check_size(len(source), file)
    source = normalize_document(source)
    if is_json(file) or is_export(source):
        from goap.formats.json_parser import parse_json

        return parse_json(_domain_in_export(source, file) if is_export(source) else source, file)
    try:
        from goap.formats.yaml_parser import parse_yaml
    except ModuleNotFoundError as error:
        message = f"reading YAML needs PyYAML ({error}); install it, or use JSON"
        raise DomainError.at(Place(file), message) from None
    return parse_yaml(source, file)


def is_json(file: str) -> bool:
    return Path(file).suffix.lower() in (".json", ".jsonc")


def is_export(source: str) -> bool:
    """Return True if `goap export` wrote this text."""
    return _EXPORT_HEADER.match(source) is not None


def needs_second_file(file: str) -> bool:
    """Return True if a file is PDDL, and defines only a domain or only a problem."""
    try:
        return is_pddl(file) and sum(map(bool, _PDDL_DEFINITION.findall(read_text(file)))) == 1
    except DomainError:  # Loading it will report the cause.
        return False


def is_pddl(file: str) -> bool:
    return Path(file).suffix.lower() == ".pddl"


def check_size(size: int, file: str) -> None:
    if size > MAX_FILE_BYTES:
        raise DomainError.at(Place(file), f"a domain file cannot be over {MAX_FILE_BYTES >> 20} MB")


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """Return the bytes of a file. Raises `DomainError` if it is unreadable or too large."""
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
    """Return (the byte order mark that starts `data`, its encoding), or else (b"", "utf-8")."""
    mark = next(filter(data.startswith, _ENCODINGS))
    return mark, _ENCODINGS[mark]


def decode_text(data: bytes, file: str) -> str:
    """Decode a file's bytes by their byte order mark. Raises `DomainError` if they are not text."""
    mark, encoding = encoding_of(data)
    body = data.removeprefix(mark)
    if not mark and b"\0" in body:
        cause = "this is a binary file, or UTF-16 with no byte order mark; a domain is UTF-8 text"
        raise DomainError.at(Place(file), cause)
    if encoding == "utf-8" and is_pddl(file):  # Old files credit their authors in Latin-1.
        body = _PDDL_COMMENT.sub(lambda found: found[0].decode(errors="replace").encode(), body)
    try:
        return body.decode(encoding)
    except UnicodeDecodeError as error:
        place = Place(file, body[: error.start].decode(encoding).count("\n") + 1)
        message = f"this is not {encoding.upper()} text; save the file as UTF-8"
        raise DomainError.at(place, message) from None


def _domain_in_export(source: str, file: str) -> str:
    """Return the domain that an export holds, on its own line. An export must not be edited."""
    from goap.formats.saving import is_output_of

    if not is_output_of(EXPORT_COMMAND, f"{source.rstrip()}\n".encode(errors="replace")):
        cause = "this export is damaged or was edited; edit the domain's own file, and export again"
        raise DomainError.at(Place(file), cause)
    before, key, domain = source.rstrip().removesuffix("}").rpartition('  "domain": ')
    return "\n" * before.count("\n") + " " * len(key) + domain


def _load_from_module(path: Path, name: str) -> Domain:
    """Run a Python file and return its domain `name`. A builder is built, a function is called."""
    from goap.model.builder import DomainBuilder  # Imported here to keep start-up fast.

    place = Place(str(path))
    if not path.is_file():
        raise DomainError.at(place, "there is no such file")
    sys.path.insert(0, folder := str(path.resolve().parent))
    try:
        with redirect_stdout(sys.stderr):  # Keep the module's prints out of a command's output.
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


def _samples_folder() -> Path:
    from importlib.resources import files  # Imported here to keep start-up fast.

    return Path(str(files("goap.resources"))) / "samples"
