"""Compile the kernels: every module that has a .pxd beside it.

Without a working C compiler the package installs as plain Python, unless RETROPACK_REQUIRE_COMPILED is set.
"""

import gc
import os
import re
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
    "binding": False,
    "optimize.unpack_method_calls": False,
}
# words.pxd is all inline C, and words.py is its twin for the interpreter.
KERNELS = {
    ".".join(pxd.relative_to(SOURCE).with_suffix("").parts): pxd.with_suffix(".py").as_posix()
    for pxd in sorted(SOURCE.rglob("*.pxd"))
    if pxd.stem != "words"
}

# Most of the C that Cython writes handles Python objects: it starts the module, unpacks arguments and builds errors.
# Optimizing that glue takes longer than optimizing the loops, and gains next to nothing, so it is marked to be skipped.
PRELUDE = """\
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#undef Py_DECREF
#undef Py_XDECREF
#define Py_DECREF(object) Py_DecRef((PyObject*)(object))
#define Py_XDECREF Py_DECREF
#if defined(__clang__)
#define GLUE __attribute__((optnone, noinline))
#elif defined(__GNUC__)
#define GLUE __attribute__((optimize("O0")))
#else
#define GLUE
#endif
#define CYTHON_SMALL_CODE GLUE
"""
# The first line of a function of Cython's own that takes or returns an object. Ours are named __pyx_f_ and __pyx_pf_.
GLUE = re.compile(r"^static (?!.*__pyx_p?f_)(?=[^=\n]*(?:PyObject|MEMVIEW)[^=\n]*[),{]$)", re.MULTILINE)


def mark_glue(source: Path) -> None:
    text = source.read_text(encoding="utf-8")
    if PRELUDE not in text:
        # Cython's first line stays first, since that is how it knows that it may overwrite the file.
        first, rest = text.split("\n", 1)
        source.write_text(f"{first}\n{PRELUDE}{GLUE.sub('static GLUE ', rest)}", encoding="utf-8")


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
                extension.extra_compile_args = ["-O1" if extension.name == SHARED else "-O3", "-g0"]
                if extension.name != SHARED:
                    mark_glue(Path(extension.sources[0]))
        # The largest go first, so that all the processors finish at about the same time.
        self.extensions.sort(key=lambda extension: Path(extension.sources[0]).stat().st_size, reverse=True)
        super().build_extensions()


if __name__ == "__main__":  # on Windows and macOS, the processes that Cython starts import this file
    setup(
        ext_modules=[Extension(SHARED, []), *(Extension(name, [path]) for name, path in KERNELS.items())],
        cmdclass={"build_ext": BuildKernels},
    )
