"""Ctrl-C reaches only the main thread. This passes it on to the threads of a study."""

from contextvars import ContextVar

current_study: ContextVar[str | None] = ContextVar("current_study", default=None)
abandoned_studies: set[str] = set()


def raise_if_cancelled() -> None:
    """Called between stretches of compiled work: give up if nobody waits for the result any more."""
    if current_study.get() in abandoned_studies:
        raise InterruptedError("the study was stopped")
