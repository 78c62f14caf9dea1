"""`revises` and `counts` in stored entries: what is served of them, and what a retraction leaves."""

from functools import partial

import orjson
import pytest
from msgspec.structs import replace

from newsieve import Scorer
from newsieve.contract.events import MAX_META_BYTES, MAX_NAME_CHARACTERS, MAX_SENTENCE_CHARACTERS
from newsieve.kafka.admin.topic_configs import SMALLEST_MESSAGE_LIMIT
from newsieve.queries.catch_up import catch_up
from newsieve.queries.outline import Outline
from newsieve.queries.sentences import explained
from newsieve.queries.steps import finish
from newsieve.queries.summaries import detail
from newsieve.runtime.layout import MARGIN
from newsieve.runtime.local import _History
from newsieve.state.entries import (
    ChangedFigure,
    Citation,
    Entry,
    Reading,
    RevisedSentence,
    ScoredRow,
    StoredDevelopment,
)
from newsieve.state.formats import decode, encode
from newsieve.state.outputs import sentence_scores
from newsieve.state.retraction import Mentions, erasure_of, redacted
from tests.novelty.test_retraction import RETRACT, held
from tests.rig.outputs import revised

TWELVE = "Twelve Quorzenfelders died."


def entry(seq, doc_id, text, **fields):
    row = {"score": 0.9, "novel": True, "new_terms": [], "kind": "new", "changes": ()}
    row |= dict.fromkeys(["closest", "doc_score", "related", "development"])
    head = dict.fromkeys(["id", "index", "doc_length", "time", "meta"])
    head |= {
        "op": "score",
        "is_article": False,
        "token": f"{seq}-",
        "digest": "",
        "lang": "en",
        "model": "m@1",
    }
    rows = [ScoredRow(text, **row | fields)]
    return Entry(**head, doc_id=doc_id, clock=0, seq=seq, floor=0, keep=0, rows=rows)


def story(counts, *between):
    """The last entry repeats the update, and fires it."""
    changes = [ChangedFigure("Twelve", "31", counts)]
    revises = RevisedSentence("0-0000", "wire", TWELVE, "Wire", "https://wire.example/quorzenfeld")
    seq, text = len(between) + 1, "31 are dead."
    readings = [Reading("toll", 1, "0-0000", "31", counts)]
    fired = StoredDevelopment(text, "post", kind="update", changes=changes, sources=["post", "times"])
    return [
        entry(0, "wire", TWELVE),
        *(entry(n, "radio", each) for n, each in enumerate(between, 1)),
        entry(
            seq,
            "post",
            text,
            kind="update",
            changes=changes,
            revises=revises,
            related="0-0000",
            readings=readings,
        ),
        entry(seq + 1, "times", text, kind="repeat", novel=False, related=f"{seq}-0000", development=fired),
    ]


def history_of(entries):
    history = _History()
    for offset, each in enumerate(entries):
        history.append(offset, encode(each), keep=0)
    return history


@pytest.mark.parametrize("is_cited", [True, False])
@pytest.mark.parametrize("between", [[], ["Twelve Quorzenfelders drowned."]])
def test_a_retraction_takes_revises_and_the_changes_of_its_figure(between, is_cited):
    """Before format 5, a row did not say which sentence gave the earlier figure."""
    entries = story("people killed", *between)
    entries[-2].rows[0].revises = entries[-2].rows[0].revises if is_cited else None
    stored = dict(enumerate(map(encode, entries)))
    erasure = erasure_of("wire", stored, Mentions().catch_up(stored))
    left = stored | dict(redacted(stored.items(), [replace(entries[0], erasure=erasure)]))
    update, repeat = (decode(value).rows[0] for value in list(left.values())[-2:])
    assert (update.revises, update.changes, repeat.fired) == (None, [], None)
    assert (b"uorzenfeld" in b"".join(left.values())) == bool(between)
    assert all(len(left[offset]) <= len(stored[offset]) for offset in stored)


def test_every_query_says_what_a_change_counts():
    outline = Outline(history_of(story("people killed")))
    wanted = {"from": "Twelve", "to": "31", "counts": "people killed"}
    described, why = finish(detail(outline, "t")), finish(explained(outline, "t", 1))
    assert described["latest_development"].changes == why.changes == [wanted]
    assert wanted.items() < described["figures"][0].items()
    assert why.why.startswith("It changes people killed from Twelve to 31.")
    for words in (None, 100):
        update = finish(catch_up(outline, "t", None, words)).sentences[-1]
        assert (update.changes, update.revises.text) == ([wanted], TWELVE)


def test_repeats_of_no_known_fact_are_not_tellings_of_each_other():
    unsure = partial(entry, text="It sank.", kind="repeat", novel=False)
    outline = Outline(history_of([*story(None), unsure(3, "a"), unsure(4, "b")]))
    repeat = finish(explained(outline, "t", 3))
    assert (repeat.fact_id, repeat.tellings, repeat.also_told, repeat.superseded_by) == (None, 0, [], None)


@pytest.mark.parametrize(
    ("earlier", "later", "kind"),
    [
        ("The death toll rose to 8,675.", "The death toll rose to 9,031.", "update"),
        ("The captain was arrested.", "The captain was not arrested.", "denial"),
    ],
)
def test_a_scorer_cites_what_is_revised_until_that_is_retracted(earlier, later, kind):
    wire = {"topic": "ferry", "doc_id": "wire-1", "source": "Wire", "url": "https://wire.example/1"}
    post, scorer = {"topic": "ferry", "doc_id": "post-1", "text": later}, Scorer()
    first, other, last = scorer.score_many(
        [wire | {"text": earlier}, {"topic": "ferry", "text": "Fog fell."}, post]
    )
    assert (first.revises, other.revises, last.kind, last.revises) == (None, None, kind, revised(first))
    assert scorer.score_many([RETRACT, post])[0].revises is None
    assert not any(text.encode() in held(scorer) for text in (earlier, "Wire", "wire.example"))


@pytest.mark.parametrize("share", [1, 0.29])
def test_the_largest_sentence_event_fits_any_kafka_topic(share):
    """A control character takes six bytes. The smaller `revises` is about the largest that is sent."""
    name, text = "\x01" * MAX_NAME_CHARACTERS, "\x01" * MAX_SENTENCE_CHARACTERS
    part, words = name[: int(share * len(name))], text[: int(share * len(text))]
    cited = {
        "closest": Citation("0" * 28, name, text, 0.5, name, name),
        "revises": RevisedSentence("0" * 28, part, words, part, part),
    }
    names = dict.fromkeys(["id", "time", "source", "outlet", "url"], name)
    largest = replace(entry(1, name, text, **cited), meta={"x": "y" * MAX_META_BYTES}, **names)
    (score,) = sentence_scores(name, largest)
    assert (score.revises is None) == (share == 1)
    assert len(orjson.dumps(score)) + len(name) + MARGIN < SMALLEST_MESSAGE_LIMIT
