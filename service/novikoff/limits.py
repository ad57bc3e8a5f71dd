"""Every limit on what a caller may ask for. `NOVIKOFF_MAX_<NAME>` sets one."""

from dataclasses import dataclass

MIB = 1 << 20


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 512 * MIB
    cells: int = 100_000_000
    """Stored values in one dataset."""
    features: int = 10_000_000
    labels: int = 1000
    """Distinct labels in one dataset."""
    page_items: int = 100_000
    page_bytes: int = 16 * MIB
