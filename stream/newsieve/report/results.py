"""An evaluation as tables."""

import math
from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from newsieve.report.terminal import printable

_HEADINGS = {
    "f": "F",
    "precision": "precision",
    "recall": "recall",
    "auc": "AUC",
    "removed_at_90": "removed at 90%",
    "f_at_default": "F at 0.5",
}
_SERVED = {
    "right": "sentences right",
    "auc": "AUC",
    "update_shown": "updates shown",
    "developments_f": "developments, F",
    "facts_in_a_catch_up": "facts in a catch-up",
    "repeat_shown": "repeats shown",
}


def show_results(summary: Mapping[str, Any], console: Console) -> None:
    results = summary["results"]
    console.print(printable(summary["protocol"]))
    corpora = list(results[0]["corpora"])
    for corpus in corpora:
        console.print(_measures(corpus, {result["name"]: result["corpora"][corpus] for result in results}))
    if len(corpora) > 1:
        console.print(_measures("mean of the corpora", {result["name"]: result for result in results}))
    for name in ("readers", "facts"):
        if name in results[0]:
            console.print(_served(name, {result["name"]: result[name] for result in results}))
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


def _measures(title: str, rows: Mapping[str, Mapping[str, float]]) -> Table:
    table = Table(printable(title), *_HEADINGS.values(), box=box.MARKDOWN)
    for name, row in rows.items():
        table.add_row(printable(name), *(_figure(row[key]) for key in _HEADINGS))
    return table


def _served(title: str, columns: Mapping[str, Mapping[str, float]]) -> Table:
    table = Table(f"{title}, as served", *map(printable, columns), box=box.MARKDOWN)
    for key in next(iter(columns.values())):
        table.add_row(_SERVED.get(key, key.replace("_", " ")), *(_figure(c[key]) for c in columns.values()))
    return table


def _figure(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}"
