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
    cell_characters: int = 1_000_000
    name_characters: int = 1000
    """In a column's name, a label or an id."""
    line_bytes: int = 16 * MIB
    predicted_characters: int = 50_000_000
    """All the text in the rows of one request to predict, or of one batch of feedback."""
    expansion: int = 100
    """The cells, or the characters, that a large table may have for each byte of its file."""
    json_depth: int = 32
    page_items: int = 100_000
    page_bytes: int = 16 * MIB
    trace_bytes: int = 4096 * MIB
    """The stored log of one run, over all its classifiers."""
    materialized_steps: int = 1_000_000
    materialized_weights: int = 50_000_000
    """What one request may write into `trace_steps`: rows, and weights in all of them."""
    scores: int = 1_000_000_000
    """Rows times classifiers in one prediction."""
    validated_scores: int = 20_000_000
    """Held-out rows times labels in one validation."""
    sweep_candidates: int = 200
    exported_numbers: int = 20_000_000
    """Weights and support cells in one exported model."""
    queued_runs: int = 10_000
    """Runs that have not had their first turn."""
    webhooks: int = 20
    """In one workspace."""
    held_requests: int = 256
    """Requests that one API process holds open: those that wait for work, and streams."""
    wait_seconds: int = 60
    stall_seconds: int = 60
    """How long a client may keep a request waiting for more of its body, or to read on."""
