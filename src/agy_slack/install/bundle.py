"""A Claude Desktop bundle (.mcpb), made from the running copy's own files, since no index has the package."""

import io
import json
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import tomlkit

import agy_slack
from agy_slack.config.model import Settings
from agy_slack.config.settings import MODE_VARIABLE
from agy_slack.fake.northstar import fixtures_folder
from agy_slack.install.entry import server_name
from agy_slack.tools.catalog import served
from agy_slack.wire import Json

_ENTRY_POINT = "src/server.py"


def bundle_bytes(settings: Settings) -> bytes:
    members: dict[str, str | bytes] = {
        "manifest.json": json.dumps(_manifest(settings), indent=2) + "\n",
        "pyproject.toml": _project(),
        _ENTRY_POINT: _entry_point(settings),
        "LICENSE": distribution("agy-slack").read_text("licenses/LICENSE") or "",
        **dict(_package_files()),
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)  # With no date, the same copy always gives the same bundle.
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _manifest(settings: Settings) -> Json:
    about = distribution("agy-slack").metadata
    fields = _fields(settings)
    variables = {"token": "SLACK_USER_TOKEN", "mode": MODE_VARIABLE}
    return {
        "manifest_version": "0.4",
        "name": server_name(settings),
        "version": agy_slack.__version__,
        "description": about["Summary"],
        "author": {"name": "The agy-slack authors"},
        "license": about["License-Expression"],
        "server": {
            "type": "uv",
            "entry_point": _ENTRY_POINT,
            "mcp_config": {
                "command": "uv",
                "args": ["run", "--directory", "${__dirname}", _ENTRY_POINT],
                "env": {variables[name]: f"${{user_config.{name}}}" for name in fields},
            },
        },
        "user_config": fields,
        "tools": [{"name": entry.name, "description": entry.summary} for entry in served(())],
        "tools_generated": True,  # The profile can turn on more.
        "prompts_generated": True,
    }


def _fields(settings: Settings) -> Json:
    """What Claude Desktop asks for when the bundle is installed."""
    optional = {"type": "string", "required": False, "default": ""}
    mode = optional | {
        "title": "Mode",
        "description": "readonly, confirm or write. Leave it empty for the saved mode, or confirm if there is none.",
    }
    token = optional | {
        "title": "Slack token",
        "description": "The User OAuth Token (xoxp-...) of your Slack app. "
        f"Leave it empty to use the one that `{settings.command('login')}` stores.",
        "sensitive": True,
    }
    uses_no_variable = settings.demo or settings.profile  # A named profile has only its stored token.
    return {"mode": mode} if uses_no_variable else {"token": token, "mode": mode}


def _project() -> str:
    """With no build system, uv installs only the dependencies. Python finds the package beside the entry point."""
    installed = distribution("agy-slack")
    project = {
        "name": "agy-slack-bundle",
        "version": agy_slack.__version__,
        "requires-python": installed.metadata["Requires-Python"],
        "dependencies": [needed for needed in installed.requires or () if "extra ==" not in needed],
    }
    return tomlkit.dumps({"project": project})


def _entry_point(settings: Settings) -> str:
    arguments = ["serve", *settings.selection_flags]
    return f"import sys\n\nfrom agy_slack.cli.main import main\n\nsys.argv[1:] = {arguments!r}\nmain()\n"


def _package_files() -> Iterator[tuple[str, bytes]]:
    """Only code and the demo's data: a checkout may hold other things, such as a `.env`."""
    package = Path(agy_slack.__file__).parent
    for folder, pattern, prefix in ((package, "*.py", ""), (fixtures_folder(), "[!.]*", "fixtures/")):
        for path in sorted(filter(Path.is_file, folder.rglob(pattern))):
            yield f"src/agy_slack/{prefix}{path.relative_to(folder).as_posix()}", path.read_bytes()
