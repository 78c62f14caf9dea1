"""An evaluation as tables."""

import math
from collections.abc import Mapping
from statistics import median
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from newsieve.report.escaping import printable

_HEADINGS = {
    "f": "F",
    "precision": "precision",
    "recall": "recall",
    "auc": "AUC",
    "removed_at_90": "removed at 90%",
}
_AT_THE_THRESHOLD = {"served_f": "F", "served_precision": "precision", "served_recall": "recall"}
_SERVED = {
    "right": "sentences right",
    "auc": "AUC",
    "update_shown": "updates shown",
    "repeat_shown": "repeats shown",
    "importance_auc": "importance, AUC",
    "importance_brier": "importance, Brier score",
    "importance_calibration_error": "importance, calibration error",
    "standalone_auc": "standalone, AUC",
    "standalone_brier": "standalone, Brier score",
    "standalone_calibration_error": "standalone, calibration error",
    "score_calibration_error": "score, calibration error",
}


def show_results(summary: Mapping[str, Any], console: Console) -> None:
    results = summary["results"]
    console.print(printable(summary["protocol"]))
    tables = {name: {r["name"]: r["corpora"][name] for r in results} for name in results[0]["corpora"]}
    if len(tables) > 1:
        tables["mean of the corpora"] = {result["name"]: result for result in results}
    tuned = {result["name"]: f"{median(result['thresholds']):.3g}" for result in results}
    for title, rows in tables.items():
        if models := {name: row for name, row in rows.items() if not math.isnan(row["served_f"])}:
            served = dict.fromkeys(models, f"{summary['served_threshold']:g}")
            console.print(_measures(f"{title}, at the served threshold", models, served, _AT_THE_THRESHOLD))
        console.print(_measures(f"{title}, at a tuned threshold", rows, tuned, _HEADINGS))
    for name in ("readers", "claims", "alerts", "briefs", "facts"):
        if columns := {result["name"]: result[name] for result in results if name in result}:
            console.print(_served(name, columns))
    if summary["mcnemar"]:
        table = Table("McNemar", "against", "only first right", "only second right", "p", box=box.MARKDOWN)
        for test in summary["mcnemar"]:
            counts = str(test["only_first_right"]), str(test["only_second_right"])
            table.add_row(printable(test["first"]), printable(test["second"]), *counts, f"{test['p']:.2g}")
        console.print(table)


def show_story_results(summary: Mapping[str, Any], console: Console) -> None:
    results = summary["results"]
    corpora = list(results[0]["corpora"]) if results else []
    console.print(printable(summary["protocol"]))
    titles = {"assigned": "B-cubed F1 as assigned", "merged": "after merges", "polluted": "polluted"}
    for key, title in titles.items():
        if key != "polluted" or any(result[key] for result in results):
            table = Table(title, *map(printable, corpora), "mean", box=box.MARKDOWN)
            for result in results:
                figures = (each[key] for each in (*result["corpora"].values(), result))
                table.add_row(printable(result["name"]), *map(_figure, figures))
            console.print(table)


def _measures(
    title: str,
    rows: Mapping[str, Mapping[str, float]],
    thresholds: Mapping[str, str],
    headings: Mapping[str, str],
) -> Table:
    table = Table(printable(title), "threshold", *headings.values(), box=box.MARKDOWN)
    for name, row in rows.items():
        table.add_row(printable(name), thresholds[name], *(_figure(row[key]) for key in headings))
    return table


def _served(title: str, columns: Mapping[str, Mapping[str, float]]) -> Table:
    table = Table(f"{title}, as served", *map(printable, columns), box=box.MARKDOWN)
    for key in next(iter(columns.values())):
        figures = [column[key] for column in columns.values()]
        if not all(map(math.isnan, figures)):
            cells = (f"{each:,}" if isinstance(each, int) else _figure(each) for each in figures)
            table.add_row(_SERVED.get(key, key.replace("_", " ")), *cells)
    return table


def _figure(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}"
