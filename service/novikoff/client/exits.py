"""How a command ends."""

from enum import IntEnum

from novikoff.sdk.failures import ClientError, JobError, NoAnswerError


class Exit(IntEnum):
    """2 is a fault in the command line, which click reports."""

    SUCCEEDED = 0
    FAILED = 1
    REFUSED = 3
    NO_ANSWER = 4
    UNMET = 5
    """The work succeeded, but not as a flag demands."""
    INTERRUPTED = 130


class UnmetError(ClientError):
    pass


def exit_of(error: ClientError) -> Exit:
    codes = {JobError: Exit.FAILED, NoAnswerError: Exit.NO_ANSWER, UnmetError: Exit.UNMET}
    return codes.get(type(error), Exit.REFUSED)


def message_of(error: ClientError) -> str:
    advice = error.advice.replace("`url`", "--url").replace("`api_key`", "--api-key")
    return f"{error.detail} {advice}" if advice else error.detail
