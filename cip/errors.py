"""Errors meant for people. Each names the cause and the cure, and carries its exit code."""


class CipError(Exception):
    """Bad usage, configuration or input."""

    exit_code = 2


class InputError(CipError):
    """One request is wrong, and others may be right."""


class TargetError(CipError):
    """A target failed one call."""

    exit_code = 3


class RunStoppedError(CipError):
    """The run stopped early. Nothing is lost, and the same command resumes it."""

    exit_code = 3


def describe(error: BaseException) -> str:
    """An unexpected exception as one line for an `error` column."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
