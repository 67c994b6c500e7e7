"""Joins phenotypes to samples by id, and asks wherever the key is in doubt."""

from dataclasses import replace

import pandas as pd

from markerbook.errors import InputError, some_of
from markerbook.privacy import count_text
from markerbook.tables.cells import counts_rows
from markerbook.tables.columns import Table
from markerbook.tables.features import find_column, label_key, label_keys, match_columns
from markerbook.tables.names import ROW_NAMES, is_id_name

# What programs do to ids. A change is undone only if more ids then match and none merge.
_CHANGES = [
    (r"^.*[/\\]|\.(bam|sam|cram|raw|d|wiff|mzml|rcc|cel|fastq|fq|txt)(\.\w+)*$", ""),  # file names
    (r"^x(?=[\d_.])", ""),  # R's X100
    (r"\W", "."),  # R's S.1 for S-1
    (r"^0+(?=\d+$)", ""),  # a spreadsheet's 7 for 007
]
MOST_UNMATCHED = 0.1


def id_columns(frame: pd.DataFrame, sample_id: str | None) -> list[str]:
    """The columns that could identify samples, the likeliest first."""
    if sample_id and (named := match_columns([sample_id], frame.columns)):
        return [named[sample_id]]
    text = frame.select_dtypes(object)
    distinct = text.nunique()
    likely = [c for c in text if is_id_name(c) or distinct[c] > max(len(frame) / 2, 2)]
    return sorted(
        likely,
        key=lambda c: (not (is_id_name(c) and distinct[c] > 1), -distinct[c], c == ROW_NAMES),
    )


def shared_ids(table: Table, extra: Table, sample_id: str | None) -> dict[tuple[str, str], int]:
    """For each pair of id columns, how many ids they share. Bare row numbers count if named."""
    ours, theirs = (_key_columns(each, sample_id) for each in (table, extra))
    return {(a, b): _n_shared(*_keys(table.frame[a], extra.frame[b])) for a in ours for b in theirs}


def join(table: Table, extra: Table, sample_id: str | None) -> tuple[Table, str, list[str]]:
    """Add the phenotypes to each sample of ``table``; a sample without any gets gaps."""
    left, right = _join_columns(table, extra, sample_id)
    ours, theirs = _keys(table.frame[left], extra.frame[right])
    if theirs.duplicated().any():
        repeated = extra.frame[right][theirs.index[theirs.duplicated()]].unique()
        raise InputError(
            f"The phenotypes have several rows for {some_of(repeated)}. Keep one row for each id."
        )
    lone = [
        each.frame[column][own.index[~own.isin(other)]].unique()
        for each, column, own, other in ((table, left, ours, theirs), (extra, right, theirs, ours))
    ]
    # Where only one file has ids left over, the other is a subset, and nothing is in doubt.
    if not sample_id and min(map(len, lone)) > max(MOST_UNMATCHED * len(theirs), 3):
        raise InputError(
            f"Many ids do not match: {some_of(lone[0], 3)} in the data, and {some_of(lone[1], 3)} "
            f"in the phenotypes. Spell them alike or, to go on without them, set `sample_id` to "
            f"'{right}'."
        )
    rows = _partners(table.frame[left], extra.frame[right]).fillna(-1).to_numpy(int)
    added = extra.frame.drop(columns=right).reindex(rows).reset_index(drop=True)
    for column in added.columns.intersection(table.frame.columns):
        same = label_keys(added[column]).fillna("") == label_keys(table.frame[column]).fillna("")
        if column != ROW_NAMES and not same[rows >= 0].all():
            raise InputError(f"Both files have a column '{column}', and they differ. Rename one.")
        del added[column]
    notes = [
        *table.notes,
        *extra.notes,
        f"The phenotypes were joined on '{right}'. Samples without phenotypes: "
        f"{count_text((rows < 0).sum())}; without markers: "
        f"{count_text((~theirs.isin(ours)).sum())}.",
    ]
    marks = extra.take(rows)
    joined = replace(
        table,
        frame=pd.concat([table.frame, added], axis=1),
        notes=notes,
        below_limit=marks.below_limit | table.below_limit,
        above_limit=marks.above_limit | table.above_limit,
        stray_text=extra.stray_text | table.stray_text,
        averaged=table.averaged + extra.averaged,
    )
    return joined, left, added.columns.tolist()


def _join_columns(table: Table, extra: Table, sample_id: str | None) -> tuple[str, str]:
    """The pair of id columns with the most ids in common, unless another pair contradicts it."""
    left, right = table.frame, extra.frame
    if sample_id:
        find_column(sample_id, [*left.columns, *right.columns], "sample_id")
    shared = shared_ids(table, extra, sample_id)
    if not shared:
        lacking = "phenotypes have" if _key_columns(table, sample_id) else "data has"
        raise InputError(
            f"The {lacking} no column of sample ids, and files are never joined by position. "
            "Add one, or name it with `sample_id`."
        )
    best = max(shared, key=lambda pair: (shared[pair], label_key(pair[0]) == label_key(pair[1])))
    if shared[best] < min(left[best[0]].nunique(), right[best[1]].nunique()) / 2:
        raise InputError(
            f"The two files have {shared[best]} sample ids in common. The data has "
            f"{some_of(left[best[0]], 3)}; the phenotypes have {some_of(right[best[1]], 3)}. "
            "Spell them alike, or name their column with `sample_id`."
        )
    if label_key(best[0]) == label_key(best[1]) != ROW_NAMES:
        return best
    rivals = [pair for pair in shared if shared[pair] > shared[best] / 2]
    if not sample_id:  # Whole numbers without a repeat may be ids, whatever their column is called.
        rivals += [(best[0], c) for c in right.select_dtypes("integer") if right[c].is_unique]
    partners = _partners(left[best[0]], right[best[1]])
    for a, b in rivals:
        others = _partners(left[a], right[b])
        if others.count() > partners.count() / 2 and (others - partners).abs().max() > 0:
            raise InputError(
                f"The files could be joined on '{best[0]}' and '{best[1]}', or on '{a}' and '{b}', "
                "and these pair the samples differently. Name the right column with `sample_id`, "
                "or give it the same name in both files."
            )
    return best


def _key_columns(table: Table, sample_id: str | None) -> list[str]:
    """The id columns, less the count that pandas and R write. A header's 1, 2, 3 are ids."""
    starts = [0] if table.is_transposed else [0, 1]
    return [
        column
        for column in id_columns(table.frame, sample_id)
        if table.frame[column].notna().any()
        and not (sample_id != column == ROW_NAMES and counts_rows(table.frame[column], starts))
    ]


def _keys(ours: pd.Series, theirs: pd.Series) -> tuple[pd.Series, pd.Series]:
    a, b = label_keys(ours.dropna()), label_keys(theirs.dropna())
    best = a, b
    if _n_shared(a, b) == min(a.nunique(), b.nunique()):
        return best
    for pattern, replacement in _CHANGES:
        changed = [ids.str.replace(pattern, replacement, regex=True) for ids in (a, b)]
        if [ids.nunique() for ids in changed] == [a.nunique(), b.nunique()]:
            a, b = changed
            best = max(best, (a, b), key=lambda keys: _n_shared(*keys))
    return best


def _n_shared(ours: pd.Series, theirs: pd.Series) -> int:
    return len(set(ours) & set(theirs))


def _partners(ours: pd.Series, theirs: pd.Series) -> pd.Series:
    """For each of our rows, the first of theirs with its id."""
    a, b = _keys(ours, theirs)
    return a.map(dict(zip(b[::-1], b.index[::-1], strict=True))).reindex(ours.index).astype(float)
