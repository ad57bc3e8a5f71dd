"""JSON Lines: an object or an array on each line."""

import re
from typing import IO

from novikoff.ingest.file_format import ReadContext, TextFormat
from novikoff.ingest.formats.json import is_json, parse, records_grid
from novikoff.ingest.grid import Grid

# Within one JSON value, a comma would have to stand between these brackets.
_SECOND_VALUE = re.compile(r"[}\]][ \t]*+\n\s*+[{\[]")


def read_json_lines(text: IO[str], context: ReadContext) -> Grid:
    skipped = context.options.skip_lines or 0
    lines = ((n, line) for n, line in enumerate(text, 1) if n > skipped and line.strip())
    return records_grid(((n, parse(line.rstrip(), n)) for n, line in lines), "Line", context)


def _is_json_lines(head: str) -> bool:
    return is_json(head) and _SECOND_VALUE.search(head) is not None


FORMAT = TextFormat(read_json_lines, _is_json_lines, (".jsonl", ".ndjson"))
