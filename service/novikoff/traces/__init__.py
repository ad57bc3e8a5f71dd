"""Traces: the state after every step, replayed from a stored log."""

from novikoff.traces.chunks import ChunkRow, copy_chunks, pack_chunk
from novikoff.traces.materializing import JOBS, insert_steps
from novikoff.traces.routes import ROUTES
from novikoff.traces.tables import TraceChunk
from novikoff.traces.trace import Record, Trace, open_trace
