"""Shell completion. Channels and people come from the cache, so a Tab never waits for Slack."""

lazy import asyncio
lazy from contextlib import suppress

import click
lazy from click.shell_completion import get_completion_class

from agy_slack.cli.checks import show_json
from agy_slack.cli.options import json_option
lazy from agy_slack.config.settings import load_settings
lazy from agy_slack.errors import Problem
lazy from agy_slack.session.session import Session
lazy from agy_slack.workspace.completion import names_from_cache


@click.command(
    epilog="""\b
Examples:
  eval "$(agy-slack completion bash)"     # in ~/.bashrc
  eval "$(agy-slack completion zsh)"      # in ~/.zshrc
  agy-slack completion fish | source      # in ~/.config/fish/config.fish"""
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@json_option
@click.pass_context
def completion(ctx: click.Context, shell: str, as_json: bool) -> None:
    """Print the script for shell completion of commands, channels and people."""
    writer = get_completion_class(shell)
    assert writer is not None
    script = writer(ctx.find_root().command, {}, "agy-slack", "_AGY_SLACK_COMPLETE").source()
    if as_json:
        show_json([], {"script": script})
    else:
        click.echo(script.encode())  # As bytes, so that Windows adds no carriage returns.


def complete_name(kind: str, typed: str, *, demo: bool, profile: str | None) -> list[str]:
    before, comma, last = typed.rpartition(",")

    async def find() -> list[str]:
        settings = load_settings(profile=profile, demo=demo)
        if not demo:
            return await names_from_cache(settings, kind, last)
        async with Session(lambda: settings) as session:
            return await session.complete(kind, last)

    with suppress(Problem):
        # An unquoted # would start a comment, and a channel's bare name works as well.
        names = (name if last.startswith("#") else name.removeprefix("#") for name in asyncio.run(find()))
        return [before + comma + name for name in names if name.startswith(last.lower())]
    return []
