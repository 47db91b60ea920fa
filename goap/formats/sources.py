"""Opens whatever a user names as a domain: a file, a bundled sample, or `module.py:name`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Final

from goap.formats.files import ReadText, load_with, loads, read_text
from goap.model.domain import Domain
from goap.model.errors import DomainError, Place, unknown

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
        raise DomainError.at(None, unknown("sample", name, sample_names()))
    file = _samples() / f"{name}.yaml"
    return loads(file.read_text(encoding="utf-8"), file.name)


def runs_code(source: str) -> bool:
    """Whether opening `source` would execute Python."""
    return _IN_CODE.fullmatch(source) is not None


def open_source(source: str, *more: str, read: ReadText = read_text) -> Domain:
    """`read` gives the text of each YAML, JSON or PDDL file, except a sample's."""
    if len(more) > 1:
        raise DomainError.at(None, f"expected one domain, but was also given '{more[-1]}'")
    if more:
        return load_with(read, source, *more)
    if in_code := _IN_CODE.fullmatch(source):
        from goap.formats.modules import built_in_code

        return built_in_code(Path(in_code[1]), in_code[2])
    path = Path(source)
    if path.suffix.lower() == ".py":
        raise DomainError.at(Place(source), f"say which domain in it to open: {source}:NAME")
    if not path.suffix and source == path.name and not os.path.isfile(source):  # noqa: PTH113
        if source in sample_names():
            return sample(source)
        if not os.path.isdir(source):  # noqa: PTH112 - pathlib raises for a name that is too long.
            raise DomainError.at(None, unknown("file or sample", source, sample_names()))
    return load_with(read, str(path))


def declaring_files(domain: Domain) -> list[str]:
    """The files that declare its facts, actions and goals, such as those that its code loaded."""
    sections = domain.facts, domain.actions, domain.goals
    places = (item.place for section in sections for item in section.values())
    return list(dict.fromkeys(place.file for place in places if place))


def _samples() -> "Traversable":
    from importlib.resources import files  # Slow to import, and a file needs none of it.

    return files("goap.resources") / "samples"
