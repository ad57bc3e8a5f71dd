"""Stores a large file as one dataset.

A sample of the file is uploaded first, and settles how it is read. Each part is then uploaded
`like` that sample, and one revision joins the parts. Only that revision stays.
If the parts show that the sample was misleading, it is put right and they are sent again.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from urllib.parse import urlsplit

from novikoff.errors import counted, quoted
from novikoff.ingest.columns.special import weightless_complaint
from novikoff.sdk.connection import Connection, is_transient
from novikoff.sdk.failures import ClientError, NoAnswerError, RefusedError
from novikoff.sdk.parts.counts import FileCounts
from novikoff.sdk.parts.cutting import CsvCutter, Cutter, FileStretch, line_numbers
from novikoff.sdk.parts.journal import Journal
from novikoff.sdk.parts.sample import FileSample
from novikoff.sdk.parts.sending import in_order
from novikoff.sdk.parts.totals import find_totals
from novikoff.sdk.progress import progress_bar
from novikoff.sdk.records import Json, path_of

_LAYOUT = ("format", "header", "delimiter", "skip_lines")
_MOST_SAMPLES, _NAME_LENGTH = 10, 1000
# One revision joins no more.
_MOST_PARTS = 1000
_JOINED = "joined"
_COUNTING = re.compile(r"(Found|Dropped|Skipped) ([\d,]+) (missing cell|row|repeat|comment)s?")
_LINES = re.compile(r"(?<=^ )\((line|row)s? ([\d, ]*\d)(?: and [\d,]+ more)?\)")
_PARTICULARS = re.compile(r"^Line \d+ (?=starts with #)|(?<=, )a (?:stray )?(spelling) such as .*")
# The rest of what a part is warned of is known from the sample, or holds only for a part.
_OF_A_PART = re.compile(rf"{_COUNTING.pattern}|Skipped|Line \d|In column|The dates in")


def upload_in_parts(connection: Connection, cutter: Cutter, shows_progress: bool) -> Json:
    # A server that is not there, or refuses the key, says so before the file is read.
    connection.get("/v1/datasets", limit=1)
    file, _, options = cutter.source
    # The port is left out, since a server that a command starts has a new one each time.
    host = urlsplit(connection.url).hostname
    with closing(Journal(file, host, cutter.part_bytes, options)) as journal:
        upload = _Upload(connection, cutter, journal, shows_progress)
        try:
            dataset = upload.run()
            upload.delete_parts()
        except BaseException as error:
            if isinstance(error, NoAnswerError) and is_transient(error) and journal.stored():
                kept = "Some parts of the file are stored, and the same upload goes on from there."
                raise NoAnswerError(f"{error.detail} {kept}", error.advice, error.problem) from None
            with suppress(ClientError):
                upload.delete_parts()
            raise
        journal.forget(_JOINED)
    return dataset


class _Upload:
    def __init__(
        self, connection: Connection, cutter: Cutter, journal: Journal, shows_progress: bool
    ) -> None:
        self._connection, self._cutter, self._journal = connection, cutter, journal
        self._shows_progress = shows_progress
        given = {name: one for name, one in cutter.source.options.items() if one is not None}
        self._name = given.pop("name", cutter.source.name)
        self._takes_one_label = given.get("one_label", "like" in given)
        self._options = given | {"format": cutter.format, "one_label": True}
        self._about_totals: list[str] | None = None
        self._counts: dict[str, str] = {}
        """The option `file_counts`, once it is known to be needed."""

    def run(self) -> Json:
        if joined := self._found(_JOINED):
            return joined
        missed: list[int] = []
        samples_left = 0 if "like" in self._options else _MOST_SAMPLES
        while True:
            drawn = self._draw_sample(missed)
            send_sample = partial(self._send_sample, drawn.stretches(), missed)
            sample = send_sample()
            try:
                if joined := self._from_sample(sample, self._above(drawn, sample), send_sample):
                    return joined
            except RefusedError as error:
                # These rows could change how a column is read. Now the sample gets them.
                lines = set(error.problem.get("unsampled_lines", ())).difference(missed)
                if not (lines and samples_left):
                    raise
                missed, samples_left = sorted([*missed, *lines]), samples_left - 1
            self.delete_parts()

    def delete_parts(self) -> None:
        stored = self._journal.stored()
        joined_id = stored.pop(_JOINED, None)
        for step, dataset_id in stored.items():
            if dataset_id != joined_id:
                self._connection.discard(path_of("datasets", dataset_id))
            self._journal.forget(step)

    def _from_sample(
        self, sample: Json, above: list[FileStretch], send_sample: Callable[[], Json]
    ) -> Json | None:
        """Give None if the file is to be sent again, with the mark or counts that it has shown."""
        marks, counts, of_parts = _Marks(sample["detected"]), FileCounts(sample), []
        ids, labels = [], set()
        with (
            progress_bar("Sending", self._shows_progress) as show,
            closing(in_order(self._requests(sample, above))) as answers,
        ):
            for part, progress in answers:
                of_parts += part["warnings"]
                marks.add(part)
                if "id" in part:
                    ids.append(part["id"])
                    counts.add(part)
                    labels |= {one["label"] for one in part["labels"]}
                show(progress)
            if "decimal" not in self._options and (mark := marks.missed()):
                self._options["decimal"] = mark
                return None
            if marks.doubt:
                raise marks.doubt
            counts.check_labels(labels, bool(self._options.get("merge_labels")))
            if not self._counts and (in_doubt := counts.in_doubt()):
                self._counts = {"file_counts": json.dumps(in_doubt, ensure_ascii=False)}
                if not counts.were_read_as(sample := send_sample()):
                    return None
            if len(labels) == 1 and not self._takes_one_label:
                raise RefusedError(
                    f"There is only one label in the file: {quoted(*labels)}. Training needs rows "
                    "of at least two labels. To store them for evaluating or continuing a run, "
                    "upload with one_label=true."
                )
            show(1, "joining the parts")
            joined = self._once(_JOINED, partial(self._join, ids))
        warnings = _Warnings(sample["warnings"] + (self._about_totals or []))
        warnings.add(of_parts)
        return joined | {"warnings": warnings.all()}

    def _join(self, ids: list[str], key: str) -> Json:
        path, name = path_of("datasets", ids[0]), {"name": self._name}
        if len(ids) == 1:
            if weightless := self._connection.get(path)["detected"].get("weightless_labels"):
                raise RefusedError(weightless_complaint(weightless[0]))
            return self._connection.send("PATCH", path, name)
        return self._connection.create(f"{path}/revisions", name | {"append": ids[1:]}, key)

    def _draw_sample(self, missed: list[int]) -> FileSample:
        sample = FileSample(self._cutter, missed)
        with progress_bar("Reading", self._shows_progress) as show:
            shown, size = 0.0, 0
            for stretch in map(sample.add, self._cutter.stretches()):
                size += stretch.size
                if stretch.progress > shown + 0.005:
                    show(shown := stretch.progress)
        self._cutter.part_bytes = max(self._cutter.part_bytes, 1 + size // _MOST_PARTS)
        if not sample.head:
            raise RefusedError("The file has no rows. Send a table with rows.")
        if isinstance(self._cutter, CsvCutter) and self._about_totals is None:
            self._cutter.left_out, self._about_totals = find_totals(self._cutter, sample)
        return sample

    def _send_sample(self, stretches: list[FileStretch], missed: list[int]) -> Json:
        query = self._options | {"name": f"A sample of {self._name}"[:_NAME_LENGTH]}
        with self._cutter.packed(stretches) as file:
            send = partial(self._connection.create_from_form, "/v1/datasets", file, "rows", query)
            step = f"sample {missed} {self._options.get('decimal')} {bool(self._counts)}"
            fields = self._counts | {"line_numbers": line_numbers(stretches)}
            return self._once(step, partial(send, **fields))

    def _above(self, drawn: FileSample, sample: Json) -> list[FileStretch]:
        """Give what stands above the first row, which every part gets a copy of."""
        count = sample["detected"]["first_line"] - 1
        if self._cutter.format != "csv" or not count:
            return []
        lines = b"".join(one.content for one in drawn.head).splitlines(keepends=True)[:count]
        return [FileStretch(b"".join(lines), 1, len(lines), 0, 0)]

    def _requests(
        self, sample: Json, above: list[FileStretch]
    ) -> Iterator[Callable[[], tuple[Json, float]]]:
        layout = {name: sample["detected"].get(name) for name in _LAYOUT}
        options = {"like": sample["id"]} | self._options | layout
        for number, part in enumerate(self._cutter.parts(self._cutter.stretches()), 1):
            step = f"part {number} like {sample['id']}"
            query = options | {"name": f"Part {number} of {self._name}"[:_NAME_LENGTH]}
            yield partial(self._send_part, step, part if number == 1 else above + part, query)

    def _send_part(
        self, step: str, stretches: list[FileStretch], query: Json
    ) -> tuple[Json, float]:
        def send(key: str) -> Json:
            numbered = query | {"line_numbers": line_numbers(stretches)}
            with self._cutter.packed(stretches) as file:
                if self._counts:
                    return self._connection.create_from_form(
                        "/v1/datasets", file, "rows", numbered, key, **self._counts
                    )
                return self._connection.create_from_file("/v1/datasets", file, numbered, key=key)

        try:
            return self._once(step, send), stretches[-1].progress
        except RefusedError as error:
            if error.problem.get("lacks_decimal"):
                return {"warnings": [], "doubt": error}, stretches[-1].progress
            if "warning" not in error.problem:
                raise
            # All of its rows are left out, as they would be of the whole file.
            return {"warnings": [error.problem["warning"]]}, stretches[-1].progress

    def _once(self, step: str, create: Callable[[str], Json]) -> Json:
        if dataset := self._found(step):
            return dataset
        dataset = create(self._journal.begin(step)[0])
        self._journal.end(step, dataset["id"])
        return dataset

    def _found(self, step: str) -> Json | None:
        """Give what an earlier process has stored, unless that has been deleted since."""
        if dataset_id := self._journal.stored().get(step):
            with suppress(RefusedError):
                return self._connection.get(path_of("datasets", dataset_id))
            self._journal.forget(step)
        return None


class _Marks:
    """The decimal marks that the pieces of a file show, and whether some piece needed one."""

    def __init__(self, of_sample: Json) -> None:
        self._delimiter = of_sample.get("delimiter")
        self._shown = {of_sample["decimal"]} if of_sample["decimal_is_known"] else set()
        self._some_took_points = False
        self.doubt: RefusedError | None = None
        """The first refusal of a cell such as 1,500."""

    def add(self, part: Json) -> None:
        self.doubt = self.doubt or part.get("doubt")
        if detected := part.get("detected"):
            if detected["decimal_is_known"]:
                self._shown.add(detected["decimal"])
            else:
                self._some_took_points = True

    def missed(self) -> str | None:
        """Give the file's one mark, if some part may have been misread for not knowing it."""
        # Between commas, a bare 1.234 is too ordinary a number for other cells to overrule.
        if self._shown == {","} and self._delimiter != ",":
            return "," if self.doubt or self._some_took_points else None
        return "." if self._shown == {"."} and self.doubt else None


class _Warnings:
    """Those of the whole file. Of the parts' that are alike the first stays, with their total."""

    def __init__(self, of_sample: list[str]) -> None:
        self._first = {_kind(one): one for one in of_sample if not _COUNTING.match(one)}
        self._totals: dict[str, int] = {}

    def add(self, of_parts: list[str]) -> None:
        for warning in filter(_OF_A_PART.match, of_parts):
            self._first.setdefault(kind := _kind(warning), warning)
            if found := _COUNTING.match(warning):
                self._totals[kind] = self._totals.get(kind, 0) + int(found[2].replace(",", ""))

    def all(self) -> list[str]:
        return [_recounted(one, self._totals.get(kind, 0)) for kind, one in self._first.items()]


def _recounted(warning: str, total: int) -> str:
    """
    >>> _recounted("Dropped 1 row (line 7) for having no label.", 3)
    'Dropped 3 rows (lines 7 and 2 more) for having no label.'
    """

    def lines(found: re.Match[str]) -> str:
        more = total - len(found[2].split(","))
        return f"({found[1]}s {found[2]} and {more:,} more)" if more else found[0]

    if not (found := _COUNTING.match(warning)):
        return warning
    rest = _LINES.sub(lines, warning[found.end() :], count=1)
    return f"{found[1]} {counted(total, found[3])}{rest}"


def _kind(warning: str) -> str:
    """
    >>> _kind("Dropped 2 rows (lines 7, 9) for having no label. Some advice.")
    'Dropped row for having no label'
    """
    if not (found := _COUNTING.match(warning)):
        return _PARTICULARS.sub(r"\1", warning)
    reason = re.search(r" for having [a-z ]+", warning)
    return f"{found[1]} {found[3]}{reason[0] if reason else ''}"
