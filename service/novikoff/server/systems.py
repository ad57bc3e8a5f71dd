"""The operating systems that a server or a worker runs on. A client runs on any."""

import platform

from novikoff.errors import SetupError


def check_system() -> None:
    """Call this before importing the rest of the server, which may fail on another system."""
    if (system := platform.system()) not in ("Linux", "Darwin"):
        raise SetupError(
            f"Novikoff's server runs on Linux and macOS and not on {system or 'this system'}, so "
            "run it in Docker or WSL 2, or on another machine, and call it from here."
        )
