"""Prints what a watch finds, and carries on through Slack's failures."""

import asyncio
import re
from dataclasses import replace
from functools import partial
from typing import NoReturn

from agy_slack.cli.hints import Speller
from agy_slack.cli.output import Output
from agy_slack.config.settings import load_settings, selected
from agy_slack.errors import Problem, Throttled, Unavailable
from agy_slack.session.session import Session
from agy_slack.workspace.watching import ConversationWatch, NeedsMeWatch


async def keep_watching(channel: str | None, *, demo: bool, profile: str | None, as_json: bool) -> int:
    """Returns only with the exit code of a problem."""
    output = Output(Speller(selected(profile=profile, demo=demo).selection_flags), as_json=as_json, is_stream=True)
    try:
        await _watch(channel, Session(partial(load_settings, profile=profile, demo=demo)), output)
    except Problem as problem:
        return output.report(problem)


async def _watch(channel: str | None, session: Session, output: Output) -> NoReturn:
    watch = ConversationWatch(channel) if channel else NeedsMeWatch()
    has_begun = False
    troubles: set[str] = set()

    def report_once(problems: list[Problem]) -> None:
        # A rate limit that is counting down is still the same trouble.
        current = {re.sub(r"\d+", "", problem.what): problem for problem in problems}
        for trouble, problem in current.items():
            if trouble not in troubles:
                output.note(f"{problem.what} Still watching.")
        troubles.clear()
        troubles.update(current)

    async with session:
        while True:
            try:
                news = await session.look(partial(watch.news, limits=output.limits), output.limits.seconds)
            except Unavailable as failure:
                if not has_begun:
                    raise
                report_once([failure])
                await asyncio.sleep(failure.seconds if isinstance(failure, Throttled) else watch.pause)
                continue
            if not has_begun:
                output.note(f"Watching {watch.subject}. Ctrl-C stops it.")
                has_begun = True
            report_once([gap.problem for gap in news.gaps if gap.problem])
            if news.messages:
                output.report(replace(news, gaps=()))
            await asyncio.sleep(watch.pause)
