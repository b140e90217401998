"""Fuzz for about SECONDS, then stop: run.py SECONDS. Needs Linux, gcc and atheris. Everything goes in .fuzz.

Two copies of the package run side by side on one corpus. The interpreted one lets atheris see every branch of the
kernels; the other is compiled with AddressSanitizer and UBSan. At the end both replay the corpus, and must agree.
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / ".fuzz"
# How the time is shared among the targets.
SHARES = {
    "decoder": 0.28,
    "encoder": 0.14,
    "header": 0.04,
    "rom": 0.1,
    "cartridge": 0.05,
    "archive": 0.04,
    "pictures": 0.04,
    "toml": 0.06,
    "description": 0.1,
    "described_stream": 0.06,
    "dump": 0.03,
    "hidden_stream": 0.03,
    "sca": 0.03,
    "binary": 0.06,
    **dict.fromkeys(("palette", "picture", "tiled", "clip", "tune", "lock_file"), 0.03),
}
# Searching for a format is too slow without the compiled kernels, so only the sanitized copy does it.
COMPILED_ONLY = ("dump", "hidden_stream")
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"


def prepare() -> dict[str, dict[str, str]]:
    """Make the two copies, and return the environment of each."""
    for copy in ("interpreted", "sanitized"):
        shutil.rmtree(WORK / copy / "src", ignore_errors=True)
        shutil.copytree(ROOT / "src", WORK / copy / "src", ignore=shutil.ignore_patterns("*.so", "*.egg-info"))
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy2(ROOT / name, WORK / "sanitized")
    print("Compiling with sanitizers", flush=True)
    flags = {
        "CC": "gcc",
        "CFLAGS": f"-O1 -g -fno-wrapv {SANITIZERS}",
        "LDFLAGS": SANITIZERS,
        "RETROPACK_REQUIRE_COMPILED": "1",
    }
    build = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
    subprocess.run(build, cwd=WORK / "sanitized", env=os.environ | flags, check=True)
    runtimes = [
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    sanitized = {"LD_PRELOAD": " ".join(runtimes), "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
    return {
        copy: os.environ | {"PYTHONPATH": str(WORK / copy / "src"), "OPENBLAS_NUM_THREADS": "1"} | extra
        for copy, extra in (("interpreted", {}), ("sanitized", sanitized))
    }


def both(environments: dict[str, dict[str, str]], *arguments: object) -> list[subprocess.CompletedProcess[str]]:
    def work(copy: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, str(ROOT / "fuzz/worker.py"), *map(str, arguments)]
        done = subprocess.run(command, env=environments[copy], capture_output=True, text=True, errors="replace")
        if done.returncode:
            print(done.stdout[-3000:], done.stderr[-6000:], f"The {copy} copy failed.", sep="\n")
        return done

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, environments))


def main(seconds: float) -> int:
    environments = prepare()
    faults = 0
    for name, share in SHARES.items():
        corpus = WORK / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        flags = [
            f"-max_total_time={max(1, round(seconds * share / sum(SHARES.values())))}",
            "-max_len=700",
            "-timeout=60",
            "-rss_limit_mb=4096",
        ]
        copies = {"sanitized": environments["sanitized"]} if name in COMPILED_ONLY else environments
        runs = both(copies, "fuzz", name, corpus, *flags, f"-artifact_prefix={WORK}/{name}-")
        replays = both(copies, "replay", name, corpus)
        differing = sorted(
            {line.split()[0] for line in set(replays[0].stdout.splitlines()) ^ set(replays[-1].stdout.splitlines())}
        )
        faults += sum(bool(done.returncode) for done in runs + replays) + len(differing)
        counts = " and ".join(done.stderr.rpartition("Done ")[2].split()[0] for done in runs if not done.returncode)
        print(
            f"{name}: {counts} runs, {len(list(corpus.iterdir()))} inputs kept, {len(differing)} disagree",
            *differing[:5],
            flush=True,
        )
    print(f"{faults} faults" + (f"; the inputs are in {WORK}" if faults else ""))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1])))
