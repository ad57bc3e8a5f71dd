"""Makes a training table of a file's columns."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from novikoff.errors import InvalidError, counted, listed, quoted
from novikoff.ingest.cell_text import distinct_names
from novikoff.ingest.columns import values
from novikoff.ingest.columns.codes import warn_of_zeros
from novikoff.ingest.columns.dates import resembles_days_of_a_sheet
from novikoff.ingest.columns.decimals import warn_of_points, with_decimal
from novikoff.ingest.columns.ids import resembles_ids
from novikoff.ingest.columns.missing import GAPS_ARE_FILLED, MARKS_ADVICE, absent, with_gaps
from novikoff.ingest.columns.optional import optional_cells, optional_columns, other_readings
from novikoff.ingest.columns.roles import ColumnRole, is_constant, is_empty, role_of
from novikoff.ingest.columns.special import SpecialColumns, check_weights, read_text, with_groups
from novikoff.ingest.columns.spellings import respelled, slips_of_words, usual_truths
from novikoff.ingest.grid import UNSTORABLE, Grid, Mask, SparseGrid, Texts
from novikoff.ingest.label.column import choose_label
from novikoff.ingest.label.spellings import is_categorical, with_marks_as_labels
from novikoff.ingest.label.values import has_number_labels, read_labels
from novikoff.ingest.layout.totals import without_totals
from novikoff.ingest.optional import OptionalColumn
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.sizes import check_size
from novikoff.ingest.table import Detected, Table
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import with_texts
from novikoff.learning.params import Label
from novikoff.limits import Limits

_ADVICE = (
    ", leave it empty or list it in `missing_values` if it is missing, or name the column in "
    "`categorical` or `drop`"
)

_CACHED_CELLS, _LEAST_ROWS = 50_000, 500

_WAYS_TO_USE = {
    ColumnRole.TEXT: "`keep` overrides this. To learn from the words, use `text`.",
    ColumnRole.REPEATED_ID: "`categorical` overrides this.",
    ColumnRole.CODES: "`categorical` overrides this.",
}
_OPTIONAL_KINDS = {
    "date": ("dates or times", "keep"),
    "text": ("free text", "text"),
    "category": ("many values that repeat", "categorical"),
}


@dataclass
class Settled:
    """What an earlier file has decided, beyond what options can say. Columns go by position."""

    roles: dict[int, ColumnRole] = field(default_factory=dict)
    optional: dict[int, OptionalColumn] = field(default_factory=dict)
    groups_are_detected: bool = False
    decimal: str | None = None


def dense_table(grid: Grid, options: ReadOptions, limits: Limits) -> Table:
    return settled_table(checked_grid(grid), options, limits, Settled())


def checked_grid(grid: Grid) -> Grid:
    """Refuse names that cannot be stored, and leave out a last row of totals."""
    if grid.names and UNSTORABLE.search("".join(grid.names)):
        raise InvalidError("A column's name holds a NUL or a broken character. Remove it.")
    # A piece of a file lacks the rows that totals would add up.
    is_whole = "first_line" not in grid.detected
    return without_totals(grid) if "skip_lines" in grid.detected and is_whole else grid


def settled_table(grid: Grid, options: ReadOptions, limits: Limits, settled: Settled) -> Table:
    dropped = grid.find_all(options.drop, "drop")
    special = SpecialColumns.find(grid, options)
    if settled.groups_are_detected and special.groups is not None:
        special = replace(special, found_groups=True)
    label = choose_label(grid, options, dropped, special.all)
    special.check_apart(grid, options, label)
    grid = with_marks_as_labels(grid, label, options)
    numeric = [label] if has_number_labels(grid, label, options) else []
    grid = with_gaps(grid, numeric, {label} - {*numeric}, options)
    labelled = _labelled_rows(grid, label, options)
    if not labelled.all():
        grid = grid.take(labelled)
    unused = dropped | special.beside_features
    known = settled.roles | dict.fromkeys(special.text, ColumnRole.WORDS)
    roles, unfit = _feature_roles(grid, label, unused, known, options)
    special = special.or_detected_groups(
        grid, unfit[ColumnRole.ID] + unfit[ColumnRole.REPEATED_ID], options
    )
    special = special.or_unnamed_groups(grid, list(roles), label, options)
    roles = {column: role for column, role in roles.items() if column != special.groups}
    special = special.or_detected_ids(grid, unfit[ColumnRole.ID])
    optional = optional_columns(grid, unfit, special.groups, options.date_order)
    grid.warnings.extend(_reasons(grid, unfit, label, {special.groups, *optional}))
    grid.warnings.extend(_offers(list(optional.values())))
    optional |= settled.optional
    _warn_of_doubtful_numbers(grid, roles, options, settled)
    check_size(len(grid.lines) * len(roles), len(roles), limits)
    numeric += [column for column, role in roles.items() if role is ColumnRole.NUMBERS]
    numeric += [special.weights] if special.weights is not None else []
    worded = [column for column, role in roles.items() if role is ColumnRole.CATEGORIES]
    grid = with_decimal(
        with_gaps(grid, numeric, worded, options), numeric, options, settled.decimal
    )
    warn_of_points(grid, numeric)
    measured = [column for column, role in roles.items() if role is not ColumnRole.WORDS]
    grid, missing_cells = _settle_missing(grid, measured, options)

    features: list[Floats] = []
    categories: dict[int, list[str]] = {}
    texts, merged = {}, {}
    for position, (column, role) in enumerate(roles.items()):
        if role is ColumnRole.WORDS:
            texts[position] = read_text(grid, column)
            features.append(np.zeros(len(grid.lines)))
        elif role is ColumnRole.NUMBERS:
            features.append(values.numbers(grid, column, options, _ADVICE))
            values.warn_of_merges(grid, column)
        else:
            words, merged[position] = _category_cells(grid, column, options)
            categories[position], codes = values.categories(words)
            features.append(codes)
            apart = {*categories[position], *grid.file_counts.get(column, ())} - {*merged[position]}
            if len(set(map(str.casefold, apart))) < len(apart):
                grid.warnings.append(
                    f"Some categories of {grid.title(column)} differ only by case. They are kept "
                    "apart."
                )
    labels, label_codes = _labels(grid, label, options, limits, not labelled.all())
    names = _feature_names(grid, list(roles))

    left_out = [c for c in range(len(grid.columns)) if c != label and c not in roles]
    decisions: Detected = {
        "decimal": grid.detected["decimal"] or ".",
        "decimal_is_known": grid.detected["decimal"] is not None,
        "label_column": (grid.names[label] or None) if grid.names else None,
        "label_index": label,
        "drop": [str(grid.key(column)) for column in left_out],
        "categorical": [str(grid.key(c)) for c in worded],
        "missing": options.missing or "mean",
        "missing_cells": missing_cells,
        "nan_is_missing": options.missing is not None,
        "n_columns": len(grid.columns),
        "drop_indices": left_out,
    }
    if by_name := {names[at] if names else f"x{at}": one for at, one in merged.items() if one}:
        decisions["respelled_categories"] = by_name
    if grid.seams and unfit[ColumnRole.EMPTY]:
        decisions["empty_indices"] = unfit[ColumnRole.EMPTY]
    if options.line_numbers:
        decisions["date_styles"] = {
            str(at): one["date_style"] for at, one in optional.items() if "date_style" in one
        }
    if options.date_order:
        decisions["date_order"] = options.date_order
    cells = with_texts(_side_by_side(features), texts)
    check_size(cells.size, 0, limits)
    special = replace(special, text=roles.keys() - measured)
    detected = grid.detected | decisions | special.decisions(grid)
    table = Table(
        cells, names, labels, label_codes, grid.lines, detected, grid.warnings, categories
    )
    table.optional.extend(optional_cells(grid, column) for column in optional.values())
    table.other_readings.extend(other_readings(names, categories))
    return special.added_to(table, grid, options)


def _side_by_side(columns: list[Floats]) -> Floats:
    """Like `np.column_stack`, which would pass over the whole matrix for each column."""
    matrix = np.empty((len(columns[0]), len(columns)))
    step = max(_CACHED_CELLS // len(columns), _LEAST_ROWS)
    for start in range(0, len(matrix), step):
        matrix[start : start + step] = np.array([one[start : start + step] for one in columns]).T
    return matrix


def sparse_table(sparse: SparseGrid, options: ReadOptions, limits: Limits) -> Table:
    grid, cells = sparse.labels, sparse.cells
    if cells.shape[1] == 0:
        raise InvalidError("No row of the file has a feature. Give at least one.")
    grid = with_marks_as_labels(grid, 0, options)
    if not has_number_labels(grid, 0, options):
        grid = with_gaps(grid, [], [0], options)
    labelled = _labelled_rows(grid, 0, options)
    if not labelled.all():
        grid, cells = grid.take(labelled), cells[labelled]
    labels, codes = _labels(grid, 0, options, limits, not labelled.all())
    table = Table(cells, sparse.names, labels, codes, grid.lines, grid.detected, grid.warnings)
    return check_weights(with_groups(replace(table, weights=grid.weights), grid.groups))


def _labelled_rows(grid: Grid, label: int, options: ReadOptions) -> Mask:
    unlabelled = absent(grid, label, options)
    warning = f"Dropped {_rows(grid, unlabelled)} for having no label. {MARKS_ADVICE}"
    if unlabelled.all():
        raise InvalidError(
            f"No row has a label in {grid.title(label)}. Fill it in, or name another column with "
            f"`label_column` or `label_index`. {MARKS_ADVICE}",
            column=grid.key(label),
            **_for_whole_file(warning, options),
        )
    if unlabelled.any():
        if options.missing == "reject":
            complaint = f"has no label, and missing=reject. Fill it in. {MARKS_ADVICE}"
            raise grid.fault(unlabelled, label, complaint)
        grid.warnings.append(warning)
    return ~unlabelled


def _labels(
    grid: Grid, label: int, options: ReadOptions, limits: Limits, some_were_gaps: bool
) -> tuple[list[Label], Integers]:
    try:
        return read_labels(grid, label, options, limits)
    except InvalidError as error:
        if not (some_were_gaps and "labels" in error.facts):
            raise
        detail = f"{error.detail} The other rows have a missing label. {MARKS_ADVICE}"
        raise InvalidError(detail, **error.facts) from None


def _for_whole_file(warning: str, options: ReadOptions) -> dict[str, str]:
    """A piece of a file that loses all its rows is refused, where the file would be warned."""
    return {"warning": warning} if options.line_numbers and options.missing != "reject" else {}


def _rows(grid: Grid, rows: Mask) -> str:
    lines = grid.lines[rows].tolist()
    unit = grid.unit.lower() + ("s" if len(lines) > 1 else "")
    return f"{counted(len(lines), 'row')} ({unit} {listed(lines, 5)})"


def _feature_roles(
    grid: Grid, label: int, dropped: set[int], known: dict[int, ColumnRole], options: ReadOptions
) -> tuple[dict[int, ColumnRole], dict[ColumnRole, list[int]]]:
    """Give the role of each feature, and the columns that are unfit to be one, by their role."""
    kept = grid.find_all(options.keep, "keep")
    categorical = grid.find_all(options.categorical, "categorical")
    if both := dropped & (kept | categorical):
        raise InvalidError(
            f"drop names {grid.title(min(both))}, and so does keep or categorical. Name it once.",
            field="drop",
        )
    roles: dict[int, ColumnRole] = {}
    unfit: dict[ColumnRole, list[int]] = defaultdict(list)
    for column, cells in enumerate(grid.columns):
        if column == label or column in dropped:
            continue
        if column in known:
            roles[column] = known[column]
            continue
        declared = column in categorical and (column in kept or not is_empty(cells))
        role = ColumnRole.CATEGORIES if declared else role_of(grid, column, column in kept)
        if role in (ColumnRole.NUMBERS, ColumnRole.CATEGORIES):
            roles[column] = role
        else:
            unfit[role].append(column)
    if unfit[ColumnRole.TEXT] and all(is_constant(grid.columns[column]) for column in roles):
        roles |= dict.fromkeys(unfit.pop(ColumnRole.TEXT), ColumnRole.WORDS)
        roles = {column: roles[column] for column in sorted(roles)}
    if not roles:
        advice = _reasons(grid, unfit, label, set()) or ["Check `delimiter` and `drop`."]
        raise InvalidError(" ".join(["The file has no feature column beside the label.", *advice]))
    return roles, unfit


def _reasons(
    grid: Grid, unfit: dict[ColumnRole, list[int]], label: int, kept: set[int | None]
) -> list[str]:
    """Say why columns were left out. The empty ones at a table's edges were never columns."""
    reasons = []
    for role, columns in unfit.items():
        keys = [
            grid.key(c)
            for c in columns
            if c not in kept and (role is not ColumnRole.EMPTY or grid.key(c) != c or 0 < c < label)
        ]
        if keys:
            reasons.append(
                f"Left out {'column' if len(keys) == 1 else 'columns'} {listed(keys)}: "
                f"{role.value}. {_WAYS_TO_USE.get(role, '`keep` overrides this.')}"
            )
    return reasons


def _offers(optional: list[OptionalColumn]) -> list[str]:
    offers = []
    for kind, (what, option) in _OPTIONAL_KINDS.items():
        if names := [one["name"] for one in optional if one["kind"] == kind]:
            offers.append(
                f"Kept {'column' if len(names) == 1 else 'columns'} {listed(names)} as optional: "
                f"{what}. A sweep tries such a column, and a run takes it if `use` names it. "
                f"`{option}` makes it a feature."
            )
    if names := [one["name"] for one in optional if one.get("date_style") == "unsettled"]:
        offers.append(
            f"The dates in {listed(names)} do not show whether the day or the month comes first, "
            "so no run can use them. `date_order` settles that."
        )
    return offers


def _warn_of_doubtful_numbers(
    grid: Grid, roles: dict[int, ColumnRole], options: ReadOptions, settled: Settled
) -> None:
    first, kept = min(roles), grid.find_all(options.keep, "keep") | settled.roles.keys()
    numeric = (c for c, role in roles.items() if role is ColumnRole.NUMBERS and c not in kept)
    if days := [grid.key(c) for c in numeric if resembles_days_of_a_sheet(grid.columns[c])]:
        grid.warnings.append(
            f"The numbers in {listed(days)} may be dates, as a spreadsheet counts days. If they "
            "are, use `drop`."
        )
    unnamed = roles.keys() - kept - grid.find_all(options.categorical, "categorical") - grid.nominal
    for column in sorted(unnamed):
        if roles[column] is not ColumnRole.WORDS:
            warn_of_zeros(grid, column, as_codes=roles[column] is ColumnRole.CATEGORIES)
    if (
        first not in kept
        and roles[first] is ColumnRole.NUMBERS
        and resembles_ids(grid.columns[first])
    ):
        grid.warnings.append(
            f"The feature in {grid.title(first)} counts the rows, or has another large whole "
            "number in nearly each. If it is an id, use `drop`."
        )


def _category_cells(grid: Grid, column: int, options: ReadOptions) -> tuple[Texts, dict[str, str]]:
    """Give the cells, and each spelling that was read as another."""
    cells = values.texts(grid, column, options)
    is_kept = column in grid.find_all(options.keep, "keep")
    if is_kept or column in grid.nominal or is_categorical(grid, column, options):
        return cells, {}
    counts = Counter(grid.file_counts.get(column) or cells.counts())
    if slips := slips_of_words(counts):
        slip, usual = next(iter(slips.items()))
        grid.warnings.append(
            f"In {grid.title(column)}, a stray spelling such as {quoted(slip)} is taken as the "
            f"usual one, {quoted(usual)}. To keep them apart, name the column in `categorical`."
        )
        cells = respelled(cells, slips)
        for slip, usual in slips.items():
            counts[usual] += counts.pop(slip)
    if truths := usual_truths(counts):
        grid.warnings.append(
            f"In {grid.title(column)}, {listed(list(truths))} are taken as two categories. To "
            "keep them apart, name the column in `categorical`."
        )
        cells = respelled(cells, truths)
    read_as = truths | {slip: truths.get(usual, usual) for slip, usual in slips.items()}
    return cells, {written: read for written, read in read_as.items() if written != read}


def _settle_missing(grid: Grid, features: list[int], options: ReadOptions) -> tuple[Grid, int]:
    """The rows that stay, and how many of their cells are missing."""
    incomplete = np.zeros(len(grid.lines), np.bool_)
    counts: dict[int, int] = {}
    for column in features:
        if (gaps := absent(grid, column, options)).any():
            if options.missing == "reject":
                complaint = "is missing, and missing=reject. Fill it in, or use mean or drop."
                raise grid.fault(gaps, column, f"{complaint} {MARKS_ADVICE}")
            counts[column] = int(gaps.sum())
            incomplete |= gaps
    if not counts:
        return grid, 0
    columns = listed([grid.key(column) for column in counts])
    has_words = any(isinstance(grid.columns[column], Texts) for column in counts)
    advice = f" {MARKS_ADVICE}" if has_words else ""
    if options.missing != "drop":
        grid.warnings.append(
            f"Found {counted(sum(counts.values()), 'missing cell')} in "
            f"{counted(len(counts), 'column')} ({columns}). {GAPS_ARE_FILLED} "
            f"`missing` overrides this.{advice}"
        )
        return grid, sum(counts.values())
    warning = f"Dropped {_rows(grid, incomplete)} for having missing cells.{advice}"
    if incomplete.all():
        raise InvalidError(
            f"Every row has a missing cell (in {columns}), so missing=drop leaves none. "
            f"Use missing=mean, or name the emptiest columns in `drop`.{advice}",
            field="missing",
            **_for_whole_file(warning, options),
        )
    grid.warnings.append(warning)
    return grid.take(~incomplete), 0


def _feature_names(grid: Grid, features: list[int]) -> list[str] | None:
    if grid.names is None:
        return None
    names = distinct_names(grid.names)
    if renamed := [column for column in features if names[column] != grid.names[column]]:
        grid.warnings.append(
            f"Named {counted(len(renamed), 'column')} whose name was empty or repeated, such as "
            f"column {renamed[0]}: {quoted(names[renamed[0]])}."
        )
    return [names[column] for column in features]
