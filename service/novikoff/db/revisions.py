"""The schemas that this version knows. Each has the number of the migration that leads to it."""

from functools import cache
from pathlib import Path

from novikoff.errors import SetupError


class NewerSchemaError(SetupError):
    def __init__(self, revision: str) -> None:
        super().__init__(
            f"The database has schema {revision}, but this Novikoff knows only up to "
            f"{known()[-1]}. Upgrade Novikoff, or restore a backup made with this version."
        )


def migrations_folder() -> Path:
    package = Path(__file__).parents[1]
    # A wheel holds the migrations inside the package; a checkout has them at its top.
    shipped = package / "migrations"
    return shipped if shipped.is_dir() else package.parents[1] / "migrations"


@cache
def known() -> list[str]:
    """List them oldest first."""
    return sorted(path.name[:4] for path in migrations_folder().glob("versions/[0-9]*.py"))
