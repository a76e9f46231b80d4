"""Runs one tool at the person's own prompt. A write is approved on the controlling terminal, and nowhere else."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TextIO

from agy_slack.cli import asking, exits
from agy_slack.cli.following import follow, is_finished
from agy_slack.cli.hints import Speller
from agy_slack.cli.output import Output
from agy_slack.cli.progress import Progress
from agy_slack.config.model import Settings
from agy_slack.config.settings import load_settings, selected
from agy_slack.errors import Problem, Refused
from agy_slack.present.markdown import Markdown
from agy_slack.records.pages import Record
from agy_slack.session.session import Reply, Session
from agy_slack.session.wiring import choose_backend
from agy_slack.tools.spec import Tool
from agy_slack.workspace.backend import Backend
from agy_slack.writes.credentials import concealed
from agy_slack.writes.gate import Asker
from agy_slack.writes.plan import Preview

_SECONDS_A_STEP = 6  # Twice the pace of the slowest tier.


class ToolRun:
    def __init__(
        self,
        tool: Tool,
        arguments: Mapping[str, object],
        *,
        demo: bool,
        profile: str | None,
        as_json: bool,
        everything: bool,
    ) -> None:
        self._tool = tool
        self._arguments = arguments
        self._everything = everything
        flags = selected(profile=profile, demo=demo).selection_flags
        required = {name: arguments[name] for name in tool.required if name in arguments}
        self._output = Output(Speller(flags, tool.name, required), as_json=as_json, everything=everything)
        self._session = Session(partial(load_settings, profile=profile, demo=demo), self._backend, has_every_tool=True)
        self._asker: Asker = "terminal" if not tool.is_read_only and asking.has_terminal() else "nobody"
        self._progress = Progress()
        self._may_be_writing = False

    async def _backend(self, settings: Settings) -> Backend:
        backend = await choose_backend(settings)
        return backend._replace(likely_read=self._tool.likely_read(self._arguments))

    def run(self) -> int:
        """Returns the exit code."""
        result: Record | Problem
        # The loop stops for the prompt, so that Ctrl-C there is an ordinary interrupt.
        with asyncio.Runner() as runner:
            try:
                result = self._result(runner)
            except Problem as problem:
                result = problem
            except KeyboardInterrupt:
                if self._may_be_writing:
                    self._output.note("A write that had started is left to finish. Check before you repeat it.")
                raise
            finally:
                runner.run(self._session.close())

        if isinstance(result, Preview):
            code = self._output.report(replace(result, approval="asking"))
            way = "This needs a person in every mode." if result.cautions.any else "Scripts set SLACK_MCP_MODE=write."
            self._output.note(f"Nothing was done: there is no terminal to ask on. {way}")
            return code
        code = self._output.report(result)
        is_unfinished = self._everything and isinstance(result, Record) and not is_finished(result)
        return exits.UNFINISHED if is_unfinished else code

    def _result(self, runner: asyncio.Runner) -> Record:
        limits = self._output.limits._replace(seconds_a_step=_SECONDS_A_STEP, keeps_approvals=False)
        call = partial(self._session.call, self._tool.name, limits=limits, asker=self._asker, client="terminal")
        self._may_be_writing = not self._tool.is_read_only and self._session.settings().mode == "write"
        if self._everything and not self._tool.writes(self._arguments):
            return runner.run(self._progress.during(follow(call, self._arguments, self._progress.count)))
        result = runner.run(self._progress.during(call(self._arguments)))
        while isinstance(result, Preview) and result.question:
            self._may_be_writing = False
            if not asking.agrees(partial(self._drawn, result), "Go ahead?"):
                raise Refused("Nothing was done.")
            self._may_be_writing = True
            result = runner.run(self._progress.during(call(self._arguments, reply=Reply(result.question, "accept"))))
        return result

    def _drawn(self, preview: Preview, screen: TextIO) -> str:
        if preview.cautions.credential:  # Unwrapped, so that it can be found and left out.
            return concealed(Markdown(is_fenced=False)(preview))
        return self._output.drawn(preview, screen)
