"""What pyproject.toml cannot say: the packages, and how the compiled kernel is built.

The machine's C compiler builds the kernel. If it has none, pip fetches Zig's for the build. If
that fails too, the install goes on, and searches use the reference kernel.
"""

import platform
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Distribution, Extension, find_namespace_packages, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.errors import BaseError, CCompilerError, CompileError

# Fused multiply-adds would round differently from the reference kernel. MSVC makes none.
FLAGS = ["-O3", "-g0", "-ffp-contract=off"]
RESOURCES = [
    "goap.resources",
    *(f"goap.resources.{n}" for n in find_namespace_packages("resources")),
]
# Elsewhere Zig may have no wheel, and a build requirement that is missing would stop the install.
ZIG_IS_AVAILABLE = sys.platform in ("linux", "darwin", "win32") and platform.machine().lower() in (
    *("x86_64", "amd64"),
    *("aarch64", "arm64"),
)


def has_compiler() -> bool:
    """Return True if setuptools can build an empty extension on this machine."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "empty.c")
        source.write_text("#include <stddef.h>\nvoid *PyInit_empty(void) { return NULL; }\n")
        command = build_ext(Distribution({"ext_modules": [Extension("empty", [str(source)])]}))
        command.build_lib = command.build_temp = folder
        command.ensure_finalized()
        try:
            command.run()
        except (BaseError, CCompilerError):
            return False
    return True


class BuildWithZig(build_ext):
    """Builds an extension with the C compiler in the package `ziglang`."""

    def build_extension(self, extension: Extension) -> None:
        output = Path(self.get_ext_fullpath(extension.name))
        output.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            source, library = Path(folder, "kernel.c"), Path(folder, output.name)
            cython = [sys.executable, "-m", "cython", *extension.sources, "-o", source]
            # By default, Zig compiles for this very processor, and a wheel may go to another.
            zig = [sys.executable, "-m", "ziglang", "cc", "-shared", "-mcpu=baseline", "-DNDEBUG"]
            zig += [*FLAGS, *(f"-I{each}" for each in self.include_dirs), source, "-o", library]
            try:
                subprocess.check_call(cython)
                subprocess.check_call([*zig, *self.platform_flags()])
            except subprocess.CalledProcessError as error:
                raise CompileError(error) from None
            self.copy_file(str(library), str(output))

    def platform_flags(self) -> list[str]:
        if sys.platform == "win32":
            library = f"python{sysconfig.get_config_var('py_version_nodot')}.lib"
            return ["-DMS_WIN64=", str(Path(sys.base_prefix, "libs", library))]
        return ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else ["-fPIC"]


class BuildWithoutScripts(build_py):
    """Leaves out the scripts in docs/, a folder that is installed for its pages."""

    def find_package_modules(self, package: str, folder: str) -> list[tuple[str, str, str]]:
        return [] if package == "studio.manual" else super().find_package_modules(package, folder)


needs_zig = ZIG_IS_AVAILABLE and not has_compiler()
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
            extra_compile_args=[] if sys.platform == "win32" else FLAGS,
            optional=True,
        )
    ],
    setup_requires=["ziglang>=0.14"] if needs_zig else [],
    cmdclass={
        "build_py": BuildWithoutScripts,
        "build_ext": BuildWithZig if needs_zig else build_ext,
    },
)
