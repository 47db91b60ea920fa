"""The compiled kernel: the reference kernel in Cython, built where there is a C compiler."""

from importlib.util import find_spec
from typing import Final

INSTALLED: Final = find_spec(f"{__name__}.kernel") is not None
