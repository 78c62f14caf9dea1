"""`duplicate_of`: an article that is nearly a copy of an earlier one."""

import pytest

from newsieve import Scorer
from tests.novelty.test_retraction import ALLEGATION, FLED, SANK, held

LINES = [SANK, FLED, ALLEGATION, "Helicopters searched the strait until dark, the coastguard said."]
REWORDED = [
    "With many passengers aboard, a ferry near Varn sank.",
    "Fishermen towed to Ostrel harbour the lifeboat in which the captain left the bridge.",
]


def originals(scorer, articles, as_sentences=False):
    events = [
        {"topic": "t", "doc_id": name, "source": name, **fields}
        for name, lines in articles
        for fields in (
            [{"text": line, "index": index, "doc_length": len(lines)} for index, line in enumerate(lines)]
            if as_sentences
            else [{"body": " ".join(lines)}]
        )
    ]
    return [
        each.duplicate_of for each in scorer.score_many(events, documents=True) if each.type == "document"
    ]


@pytest.mark.parametrize("as_sentences", [False, True])
def test_copies_name_the_first_article_and_a_rewording_is_none(as_sentences):
    articles = [("wire", LINES), ("post", [*LINES, "Fog fell."]), ("radio", LINES[:3]), ("own", REWORDED)]
    assert originals(Scorer(), articles, as_sentences) == [None, "wire", "wire", None]


def test_a_revision_is_no_copy_of_itself():
    assert originals(Scorer(), [("wire", LINES), ("wire", [*LINES, "Fog fell."])]) == [None, None]


def test_a_copy_confirms_and_loses_the_name_of_a_retracted_original():
    scorer = Scorer()
    events = [{"topic": "t", "doc_id": name, "body": " ".join(LINES)} for name in ("wire-1", "post-1")]
    assert any(each.type == "development" for each in scorer.score_many(events, stories=True))
    scorer.score_many([{"topic": "t", "op": "retract", "doc_id": "wire-1"}])
    assert originals(scorer, [("post-1", LINES)]) == [None]
    assert held(scorer).count(b"wire-1") == 1
