"""One process of a fuzzing run: worker.py fuzz TARGET CORPUS LIBFUZZER_FLAGS..., or worker.py replay TARGET CORPUS."""

import sys
import warnings
from pathlib import Path

warnings.filterwarnings("ignore", "retropack is not compiled")
mode, name, corpus, *flags = sys.argv[1:]

if mode == "replay":
    import targets

    for path in sorted(Path(corpus).iterdir()):
        print(path, targets.outcome(name, path.read_bytes()))
else:
    import atheris

    with atheris.instrument_imports(include=["retropack", "tomllib"]):
        import targets

        # Kernels are imported at their first call, so make those calls while imports are instrumented.
        for seed in targets.seeds("decoder"):
            targets.outcome("decoder", seed)
        for number, seed in enumerate(targets.seeds(name)):
            Path(corpus, f"seed-{number}").write_bytes(seed)
            targets.outcome(name, seed)
    atheris.Setup([sys.argv[0], corpus, *flags], lambda data: targets.outcome(name, data))
    atheris.Fuzz()
