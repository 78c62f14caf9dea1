"""A `retraction` or a `forgotten` event in words."""

from collections.abc import Mapping
from typing import Any

from newsieve.report.tally import counted


def receipt_line(receipt: Mapping[str, Any]) -> str:
    if receipt["type"] == "forgotten":
        return f"Forgot {receipt['topic']}: {counted(receipt['sentences'], 'sentence')} erased"
    doc_id, topic, count = receipt["doc_id"], receipt["topic"], len(receipt["score_ids"])
    if not count:
        return f"Found nothing of {doc_id} in {topic}, which will drop it if it comes"
    return f"Retracted {doc_id} from {topic}: {counted(count, 'sentence')} erased"
