"""A data frame's rows are events."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from newsieve import EventError, Scorer

EVENTS = [
    {"topic": "ferry", "text": "Twelve died.", "doc_id": 7, "index": 0, "time": "2026-03-01T09:30:00+00:00"},
    {"topic": "ferry", "text": "The captain fled.", "source": "Wire", "lang": "en", "op": "score"},
    {"title": "Bank raises rates", "time": "2026-03-02T00:00:00+00:00", "meta": {"desk": "money"}},
]


@pytest.mark.parametrize("nullable", [False, True], ids=["NaN", "NA"])
@pytest.mark.parametrize(
    "rows",
    [
        lambda frame: frame,
        lambda frame: frame.to_dict("records"),
        lambda frame: frame.itertuples(),
        lambda frame: (row for _, row in frame.iterrows()),
    ],
    ids=["frame", "records", "tuples", "series"],
)
def test_empty_cells_are_absent_and_timestamps_are_times(rows, nullable):
    frame = pd.DataFrame(EVENTS).assign(time=lambda each: pd.to_datetime(each["time"]), starred=np.False_)
    assert Scorer().score_many(rows(frame.convert_dtypes() if nullable else frame)) == Scorer().score_many(
        EVENTS
    )


def test_one_sentence_takes_such_cells_too():
    score = Scorer().score("ferry", "Rain.", doc_id=np.float32("nan"), time=np.datetime64("2026-03-01T09:30"))
    assert (score.doc_id, score.time) == (None, "2026-03-01T09:30")


def test_a_row_with_nothing_to_score_is_named():
    with pytest.raises(EventError, match="event 1: no `text`"):
        Scorer().score_many(pd.DataFrame({"topic": ["a", "b"], "text": ["Rain.", None]}))


def test_pandas_is_not_imported():
    code = "import sys, newsieve; newsieve.Scorer().score('t', 'Rain.'); sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
