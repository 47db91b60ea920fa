"""What pyproject.toml cannot say: the packages, and the optional compiled kernel."""

import sys
from pathlib import Path

from setuptools import Extension, find_namespace_packages, find_packages, setup

# Fused multiply-adds would round differently from the reference kernel.
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]
RESOURCES = [
    "goap.resources",
    *(f"goap.resources.{n}" for n in find_namespace_packages("resources")),
]

setup(
    packages=[
        *find_packages(include=["goap*", "studio*"]),
        *RESOURCES,
        "studio.manual",
        "studio.manual.images",
    ],
    ext_modules=[
        Extension(
            "goap.search.compiled.kernel",
            ["goap/search/compiled/kernel.pyx"],
            depends=sorted(path.as_posix() for path in Path("goap/search/compiled").glob("*.pxi")),
            extra_compile_args=FLAGS,
            optional=True,
        )
    ],
)
