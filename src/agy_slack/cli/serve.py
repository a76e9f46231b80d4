"""`serve`."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module

import click

from agy_slack.cli.options import demo_option, json_option, profile_option
lazy from agy_slack.cli.checks import show_json
lazy from agy_slack.config.credentials import ensure_http_key
lazy from agy_slack.config.model import Settings
lazy from agy_slack.config.settings import load_settings
lazy from agy_slack.install.entry import DEFAULT_HOST, DEFAULT_PORT, DEFAULT_URL
lazy from agy_slack.server.http import listen, serve_http, url_of
lazy from agy_slack.server.stdio import serve_stdio
lazy from agy_slack.session.session import Session
lazy from agy_slack.tools.catalog import served


@click.command(
    epilog="""\b
Examples:
  agy-slack serve
  agy-slack serve --demo --http
  agy-slack serve --http --port 9000 --profile work"""
)
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp, not stdio.")
@click.option("--host", metavar="HOST", help="The loopback address for --http. Default: 127.0.0.1.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="PORT", help="Default: 8787. 0 takes a free one.")
@demo_option
@profile_option
@json_option
def serve(http: bool, host: str | None, port: int | None, demo: bool, profile: str | None, as_json: bool) -> None:
    """Run the MCP server.

    On stdio a client starts it for you: see `agy-slack install`. Over HTTP it needs a bearer key, except in the demo.
    """
    if not http and (host is not None or port is not None or as_json):
        raise click.UsageError("--host, --port and --json need --http.")
    with _importing():
        import_module("agy_slack.server.app")  # Left lazy, it would be imported after this block.
        for entry in served(()):
            entry.load()

    load = partial(load_settings, profile=profile, demo=demo)
    if http:
        _serve_http(load, host, port, as_json=as_json)
    else:
        serve_stdio(Session(load))


def _serve_http(load: Callable[[], Settings], host: str | None, port: int | None, *, as_json: bool) -> None:
    settings = load()
    with listen(host or DEFAULT_HOST, DEFAULT_PORT if port is None else port) as listener:
        key = None if settings.demo else ensure_http_key(settings)
        url = url_of(listener)
        address = () if url == DEFAULT_URL else (f"'{url}'" if "[" in url else url,)
        click.echo(f"Serving {'the demo ' if settings.demo else ''}at {url}", err=True)
        click.echo(f"Connect a client with: {settings.command('install', '--http', *address)}", err=True)
        if as_json:
            show_json([], {"url": url})
        serve_http(Session(load), listener, key)


@contextmanager
def _importing() -> Iterator[None]:
    """What the imports make lives until the end, so scanning it for garbage only slows start and exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
