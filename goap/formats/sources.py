"""Opens whatever a user names as a domain: a file, a bundled sample, or `module.py:name`."""

import re
import runpy
import sys
import traceback
from contextlib import redirect_stdout
from importlib.resources import files
from pathlib import Path
from typing import Final

from goap.formats.files import load, loads
from goap.model.builder import DomainBuilder
from goap.model.domain import Domain
from goap.model.errors import DomainError, Place, unknown

_IN_CODE: Final = re.compile(r"(.+\.py):(\w+)", re.IGNORECASE)


def sample_names() -> list[str]:
    folder = files("goap.resources") / "samples"
    return sorted(Path(file.name).stem for file in folder.iterdir() if file.name.endswith(".yaml"))


def sample(name: str) -> Domain:
    """A bundled domain, such as `woodcutter`."""
    if name not in sample_names():
        raise DomainError.at(None, unknown("sample", name, sample_names()))
    file = files("goap.resources") / "samples" / f"{name}.yaml"
    return loads(file.read_text(encoding="utf-8"), file.name)


def runs_code(source: str) -> bool:
    """Whether opening `source` would execute Python."""
    return _IN_CODE.fullmatch(source) is not None


def open_source(source: str, *more: str) -> Domain:
    if len(more) > 1:
        raise DomainError.at(None, f"expected one domain, but was also given '{more[-1]}'")
    if more:
        return load(source, *more)
    if in_code := _IN_CODE.fullmatch(source):
        return _built_in_code(Path(in_code[1]), in_code[2])
    path = Path(source)
    if path.suffix.lower() == ".py":
        raise DomainError.at(Place(source), f"say which domain in it to open: {source}:NAME")
    if source in sample_names() and not path.is_file():
        return sample(source)
    if not path.suffix and source == path.name and not path.exists():
        raise DomainError.at(None, unknown("file or sample", source, sample_names()))
    return load(path)


def _built_in_code(path: Path, name: str) -> Domain:
    """Run a module and take a domain, a builder, or a function that returns either."""
    place = Place(str(path))
    if not path.is_file():
        raise DomainError.at(place, "there is no such file")
    sys.path.insert(0, folder := str(path.resolve().parent))
    try:
        with redirect_stdout(sys.stderr):  # What the module prints is no part of our output.
            names = runpy.run_path(str(path), run_name=path.stem)
            if name not in names:
                public = (known for known in names if not known.startswith("_"))
                raise DomainError.at(place, unknown("name", name, public))
            found = names[name]() if callable(names[name]) else names[name]
        found = found.build() if isinstance(found, DomainBuilder) else found
    except DomainError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 0 for frame in frames if frame.filename == str(path)]
        where = Place(str(path), lines[-1] if lines else 0)
        raise DomainError.at(where, f"{type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(folder)
    if not isinstance(found, Domain):
        raise DomainError.at(place, f"'{name}' is a {type(found).__name__}, not a domain")
    return found
