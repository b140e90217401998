"""Compile the kernels: every module that has a .pxd beside it.

Without a working C compiler the package installs as plain Python, unless RETROPACK_REQUIRE_COMPILED is set.
"""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

SOURCE = Path("src")
STAGE = Path("build/cython")
SHARED = "retropack.core._cython_support"
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "infer_types": True,
    "wraparound": False,
    "initializedcheck": False,
    "auto_pickle": False,
    "show_performance_hints": False,
}
# words.pxd is all inline C, and words.py is its twin for the interpreter.
KERNELS = {
    ".".join(pxd.relative_to(SOURCE).with_suffix("").parts): pxd.with_suffix(".py")
    for pxd in sorted(SOURCE.rglob("*.pxd"))
    if pxd.stem != "words"
}


def stage(path: Path) -> Path:
    """Copy a source file for Cython, which knows its own module only by the words `import cython`."""
    copy = STAGE / path.relative_to(SOURCE)
    text = path.read_text("utf-8")
    text = text.replace("from retropack.core import cython, ", "import cython; from retropack.core import ")
    text = text.replace("from retropack.core import cython\n", "import cython\n")
    # Cython does not notice that a .py depends on the .pxd files that its own one cimports.
    sources = [path, *path.parent.glob("*.pxd"), *SOURCE.glob("retropack/core/*.pxd")]
    if not copy.exists() or copy.stat().st_mtime <= max(source.stat().st_mtime for source in sources):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text, "utf-8")
    return copy


class BuildKernels(build_ext):
    def run(self) -> None:
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            if os.environ.get("RETROPACK_REQUIRE_COMPILED"):
                raise
            # All or nothing: a compiled module cannot import an interpreted one's C functions.
            for extension in self.extensions:
                Path(self.build_lib, self.get_ext_filename(extension.name)).unlink(missing_ok=True)
            self.extensions.clear()
            print(f"retropack: not compiled, so it will be slow: {error}", file=sys.stderr)

    def build_extensions(self) -> None:
        from Cython.Build import cythonize

        for path in [*SOURCE.rglob("*.pxd"), *SOURCE.rglob("__init__.py")]:
            stage(path)
        staged = [Extension(name, [str(stage(path))]) for name, path in KERNELS.items()]
        staged.append(Extension(SHARED, [str(STAGE.joinpath(*SHARED.split(".")).with_suffix(".c"))]))
        translated = cythonize(
            staged,
            compiler_directives=DIRECTIVES,
            include_path=[str(STAGE)],
            shared_utility_qualified_name=SHARED,
            quiet=True,
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
            if self.compiler.compiler_type != "msvc" and "CFLAGS" not in os.environ:
                extension.extra_compile_args = ["-O3", "-g0"]
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()


setup(
    ext_modules=[Extension(SHARED, []), *(Extension(name, [p.as_posix()]) for name, p in KERNELS.items())],
    cmdclass={"build_ext": BuildKernels},
)
