"""Workspaces. A request or a job works in one, and finds nothing that belongs to another."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sqlalchemy.orm import Mapped, mapped_column

DEFAULT = "default"
NAME_PATTERN = "^[a-z0-9][a-z0-9_-]{0,63}$"

_current: ContextVar[str | None] = ContextVar("workspace", default=None)


def current_workspace() -> str:
    return _current.get() or DEFAULT


@contextmanager
def working_in(workspace: str) -> Iterator[None]:
    token = _current.set(workspace)
    try:
        yield
    finally:
        _current.reset(token)


def is_visible(workspace: str) -> bool:
    """Upkeep is in no workspace, and sees them all."""
    return _current.get() in (None, workspace)


def qualified(name: str) -> str:
    """Make a name that is unique within its workspace unique among all of them."""
    workspace = current_workspace()
    return name if workspace == DEFAULT else f"{workspace}/{name}"


class InWorkspace:
    """A new row belongs to the workspace of the request or the job that stores it."""

    workspace: Mapped[str] = mapped_column(default=current_workspace, server_default=DEFAULT)
