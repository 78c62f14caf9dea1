"""A `retraction` or a `forgotten` event in words."""

from collections.abc import Mapping
from typing import Any

from newsieve.report.tally import counted


def receipt_line(receipt: Mapping[str, Any]) -> str:
    if receipt["type"] == "forgotten":
        return f"Forgot {receipt['topic']}: {counted(receipt['sentences'], 'sentence')} erased"
    count = len(receipt["score_ids"])
    erased = f"{counted(count, 'sentence')} erased" if count else "it was not there, and is barred"
    return f"Retracted {receipt['doc_id']} from {receipt['topic']}: {erased}"
