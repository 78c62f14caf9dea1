"""Lee's words: Porter stems."""

import Stemmer

from newsieve.text.memo import Memo
from newsieve.text.terms import Sentence

PORTER = Memo[str, str](Stemmer.Stemmer("porter", 0).stemWord, len)


def stems(sentence: Sentence) -> list[str]:
    """Porter's stemmer is for English; other languages keep the pipeline's own stems."""
    if sentence.language == "en":
        return [PORTER[term.word] for term in sentence.terms]
    return [term.stem for term in sentence.terms]
