"""Compile the kernels: every module that has a .pxd beside it.

Without a working C compiler the package installs as plain Python, unless RETROPACK_REQUIRE_COMPILED is set.
"""

import gc
import os
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

SOURCE = Path("src")
TRANSLATED = Path("build/cython")
SHARED = "retropack.core._cython_support"  # Cython's own utility code, compiled once for all the kernels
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
    ".".join(pxd.relative_to(SOURCE).with_suffix("").parts): pxd.with_suffix(".py").as_posix()
    for pxd in sorted(SOURCE.rglob("*.pxd"))
    if pxd.stem != "words"
}


class BuildKernels(build_ext):
    def run(self) -> None:
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            if os.environ.get("RETROPACK_REQUIRE_COMPILED"):
                raise
            # A compiled module cannot call an interpreted one's C functions, so either all are compiled or none.
            for extension in self.extensions:
                Path(self.build_lib, self.get_ext_filename(extension.name)).unlink(missing_ok=True)
            self.extensions.clear()
            print(f"retropack: not compiled, so it will be slow: {error}", file=sys.stderr)

    def build_extensions(self) -> None:
        from Cython.Build import cythonize

        kernels = [Extension(name, [path]) for name, path in KERNELS.items()]
        kernels.append(Extension(SHARED, [f"{SHARED.replace('.', '/')}.c"]))
        self.parallel = self.parallel or os.cpu_count()
        gc.set_threshold(200_000)  # by default, Cython spends nearly half of its time looking for garbage
        translated = cythonize(
            kernels,
            nthreads=self.parallel,
            build_dir=str(TRANSLATED),
            compiler_directives=DIRECTIVES,
            include_path=[str(SOURCE)],
            shared_utility_qualified_name=SHARED,
            quiet=True,
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
            if self.compiler.compiler_type != "msvc" and "CFLAGS" not in os.environ:
                extension.extra_compile_args = ["-O3", "-g0"]
        # The largest go first, so that all the processors finish at about the same time.
        self.extensions.sort(key=lambda extension: Path(extension.sources[0]).stat().st_size, reverse=True)
        super().build_extensions()


if __name__ == "__main__":  # on Windows and macOS, the processes that Cython starts import this file
    setup(
        ext_modules=[Extension(SHARED, []), *(Extension(name, [path]) for name, path in KERNELS.items())],
        cmdclass={"build_ext": BuildKernels},
    )
