"""Where the `retropack` command and `python -m retropack` start."""

import gc


def main() -> None:
    # What is imported lives as long as the process. Searching it for garbage would take an eighth of a short run.
    gc.disable()
    from retropack import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
