"""Compile the kernels: every module that has a .pxd beside it.

Without a working C compiler the package installs as plain Python, unless RETROPACK_REQUIRE_COMPILED is set.
"""

import gc
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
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
# Optimizing that glue takes longer than optimizing the loops and gains next to nothing, so gcc and clang are told to
# skip it, and to call Python's own functions where Cython would write a shortcut into each kernel.
PRELUDE = """\
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#undef Py_DECREF
#undef Py_XDECREF
#define Py_DECREF(object) Py_DecRef((PyObject*)(object))
#define Py_XDECREF Py_DECREF
#define CYTHON_USE_PYLONG_INTERNALS 0
#define CYTHON_USE_PYLIST_INTERNALS 0
#define CYTHON_USE_UNICODE_INTERNALS 0
#define CYTHON_USE_TYPE_SLOTS 0
#define CYTHON_USE_DICT_VERSIONS 0
#define CYTHON_FAST_THREAD_STATE 0
#if defined(__clang__)
#define GLUE __attribute__((optnone, noinline))
#elif defined(__GNUC__)
#define GLUE __attribute__((optimize("O0")))
#else
#define GLUE
#endif
#define CYTHON_SMALL_CODE GLUE
"""
# Our own functions, and those of Cython's that our loops call.
HOT = "__pyx_p?f_|GetItemInt_List|TypeTest|PyLong_From"
# The first line of any other function that takes or returns an object.
GLUE = re.compile(rf"^static (?!.*(?:{HOT}))(?=[^=\n]*(?:PyObject|MEMVIEW)[^=\n]*[),{{]$)", re.MULTILINE)


def write_changed(path: Path, text: str) -> None:
    """Write a file only if that changes it, so that a second build has nothing to do."""
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")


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

        translate = partial(
            cythonize,
            build_dir=str(TRANSLATED),
            compiler_directives=DIRECTIVES,
            include_path=[str(SOURCE)],
            shared_utility_qualified_name=SHARED,
            quiet=True,
        )
        modules = [Extension(SHARED, [f"{SHARED.replace('.', '/')}.c"])]
        modules += [Extension(name, [path]) for name, path in KERNELS.items()]
        self.parallel = self.parallel or os.cpu_count()
        # By default, Cython spends nearly half of its time looking for garbage.
        with ProcessPoolExecutor(initializer=gc.set_threshold, initargs=(200_000,)) as pool:
            sources = {module.name: module.sources for (module,) in pool.map(translate, modules)}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
        if self.compiler.compiler_type != "msvc" and "CFLAGS" not in os.environ:
            self.optimize_loops_only()
        # The largest go first, so that all the processors finish at about the same time.
        self.extensions.sort(key=lambda extension: Path(extension.sources[0]).stat().st_size, reverse=True)
        super().build_extensions()

    def optimize_loops_only(self) -> None:
        flags, prelude = ["-O3", "-g0", "-pipe"], TRANSLATED / "prelude.h"
        write_changed(prelude, PRELUDE)
        # Precompiled, Python.h is read once and not for each kernel. Where that fails, the header itself serves.
        folders = [f"-I{folder}" for folder in self.include_dirs]
        output = ["-x", "c-header", str(prelude), "-o", f"{prelude}.gch"]
        with suppress(OSError):
            subprocess.run([*self.compiler.compiler_so, *folders, *flags, *output], capture_output=True, check=False)
        for extension in self.extensions:
            if extension.name == SHARED:
                extension.extra_compile_args = ["-O1", "-g0"]
                continue
            source = Path(extension.sources[0])
            marked = source.with_suffix(".marked.c")
            write_changed(marked, GLUE.sub("static GLUE ", source.read_text("utf-8")))
            extension.sources, extension.depends = [str(marked)], [str(prelude)]
            extension.extra_compile_args = [*flags, "-include", str(prelude)]


if __name__ == "__main__":  # on Windows and macOS, the processes that translate import this file
    setup(
        ext_modules=[Extension(SHARED, []), *(Extension(name, [path]) for name, path in KERNELS.items())],
        cmdclass={"build_ext": BuildKernels},
    )
