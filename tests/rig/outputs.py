"""Sentence events made by hand, for tests that must not depend on what a model says."""

from newsieve.contract.outputs import Revised, SentenceScore


def scored(seq, text, **fields):
    name = f"id-{seq}"
    event = dict.fromkeys(SentenceScore.__annotations__)
    event |= {"type": "sentence", "op": "score", "score_id": name, "topic": "ferry", "seq": seq, "text": text}
    event |= {"score": 0.9, "novel": True, "kind": "new", "changes": [], "fact_id": name, "new_terms": []}
    return SentenceScore(event | {"model": "made@1"} | fields)


def revised(earlier):
    return Revised({name: earlier[name] for name in Revised.__annotations__})


def change(was, now, counts=None):
    return {"from": was, "to": now, "counts": counts}
