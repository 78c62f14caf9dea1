"""Labelled files as an analyst leaves them: scores with a column added, perhaps sorted or filtered."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from newsieve.errors import InputError
from newsieve.sources.cells import read_number, read_truth
from newsieve.sources.files import read_lines
from newsieve.sources.source import Line
from newsieve.sources.tables import column_name

READERS_LABELS = {"new": True, "update": True, "repeat": False, "junk": False}  # and whether each is novel
UNJUDGED = ("", "none", "null")
_KINDS = {"novel": "new", "denial": "update", "boilerplate": "junk"}  # as labels
_OF_A_SCORE = "score_id", "score", "model"
_FURTHER_LABELS = "tells", "facts", "alone", "key", "change"


class Labelling(NamedTuple):
    column: str | None = None  # in place of `novel` and `label`
    warn: Callable[[str], None] = lambda _: None


def labelled_lines(path: Path, labelling: Labelling) -> list[Line]:
    """In the order that they were scored, with the labels as `novel` or `label`. Bad lines come first."""
    column = labelling.column and column_name(labelling.column)
    lines = list(read_lines(path, ["seq", *_OF_A_SCORE, *filter(None, [column])]))
    if bad := [line for line in lines if not isinstance(line.fields, dict)]:
        return [line for line in lines if line.number <= bad[0].number]

    def warn(message: str) -> None:
        labelling.warn(f"{path}: {message}")

    if column:
        lines = [_relabelled(line, column, path) for line in lines]
        if all(_verdict(line.fields) is None for line in lines):
            raise InputError(f"{path}: no sentence has a label in `{labelling.column}`; check --label-column")
    if column in (None, "novel", "kind") and _are_the_models_own([line.fields for line in lines]):
        warn(
            f"the labels in `{column or 'novel'}` are a model's own verdicts, so agreeing with them proves "
            "nothing; name the column of yours with --label-column"
        )
    elif not column and (count := sum(_is_overruled(line.fields) for line in lines)):
        warn(f"`novel` overrules `label` in {count:,} rows; to judge by `label`, give --label-column label")
    return _in_order(_each_once(lines), warn)


def _relabelled(line: Line, column: str, path: Path) -> Line:
    given = next((value for name, value in line.fields.items() if column_name(name) == column), None)
    fields = {name: value for name, value in line.fields.items() if name not in ("novel", "label")}
    word = str(given).strip().lower()
    if (label := _KINDS.get(word, word)) in READERS_LABELS:
        return line._replace(fields=fields | {"label": label})
    if (novel := read_truth(word)) is None and word not in UNJUDGED:
        raise InputError(
            f"{path}: line {line.number}: `{column}` is {word[:40]!r}; it must be true or false, "
            f"{', '.join(READERS_LABELS)}, a `kind`, or empty"
        )
    return line._replace(fields=fields | {"novel": novel})


def _verdict(fields: dict[str, Any]) -> bool | None:
    if "novel" in fields:
        return read_truth(fields["novel"])
    return READERS_LABELS.get(str(fields.get("label")).strip().lower())


def _is_overruled(fields: dict[str, Any]) -> bool:
    label = str(fields.get("label")).strip().lower()
    novel = read_truth(fields.get("novel"))
    return novel is not None and READERS_LABELS.get(label, read_truth(label)) == (not novel)


def _are_the_models_own(rows: list[dict[str, Any]]) -> bool:
    """They come with scores, and one threshold gives them all."""
    if not any(name in row for row in rows for name in _OF_A_SCORE):
        return False
    scores = defaultdict[bool | None, list[float]](list)
    for row in rows:
        if (score := read_number(row.get("score"))) is not None:
            scores[_verdict(row)].append(score)
    return max(scores[False], default=-1) < min(scores[True], default=2)


def _each_once(lines: list[Line]) -> list[Line]:
    """A redelivery repeats a row, of which only one may have been labelled."""
    kept: dict[object, Line] = {}
    for line in lines:
        fields = line.fields
        key = line.number if "score_id" not in fields else repr([fields["score_id"], fields.get("text")])
        if key not in kept or _labels_given(fields) > _labels_given(kept[key].fields):
            kept[key] = line
    return list(kept.values())


def _labels_given(fields: dict[str, Any]) -> tuple[bool, int]:
    return _verdict(fields) is not None, sum(name in fields for name in _FURTHER_LABELS)


def _in_order(lines: list[Line], warn: Callable[[str], None]) -> list[Line]:
    """Topics go by name, since their order deals the folds."""
    topics = defaultdict[str, list[tuple[float | None, Line]]](list)
    for line in lines:
        topics[str(line.fields.get("topic"))].append((read_number(line.fields.get("seq")), line))
    if all(seq is None for rows in topics.values() for seq, _ in rows):
        if any("score_id" in line.fields for line in lines):
            warn("there is no `seq`, so sentences are judged in the file's order, which sorting changes")
        return lines
    ordered, unordered, missing = list[Line](), list[str](), 0
    for name, rows in sorted(topics.items()):
        by_seq = {seq: line for seq, line in rows if seq is not None}
        if len(by_seq) < len(rows):
            unordered.append(name)
            ordered += [line for _, line in rows]
        else:
            ordered += [by_seq[seq] for seq in sorted(by_seq)]
            missing += (int(max(by_seq)) + 1 - len(rows)) * ("score_id" in rows[0][1].fields)
    if unordered:
        warn(
            f"`seq` is missing or repeats, as after a `forget`, in {len(unordered):,} of the topics, such as "
            f"{unordered[0][:80]!r}; those keep the file's order"
        )
    if missing:
        warn(
            f"`seq` skips {missing:,} that were filtered out, seeded or retracted, so the rest may score "
            "otherwise than they were served; keep every row, and leave its label empty"
        )
    return ordered
