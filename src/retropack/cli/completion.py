import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish")))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, flags and formats.

    \b
    bash, zsh:  eval "$(retropack completion bash)"
    fish:       retropack completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(context.find_root().command, {}, "retropack", "_RETROPACK_COMPLETE").source())
