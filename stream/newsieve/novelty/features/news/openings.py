"""Two articles' first sentences. They name the firm or the place that a bare figure is about."""

from newsieve.compiled import Ints, inner, long
from newsieve.novelty.retrieval.comparison import Comparison
from newsieve.novelty.retrieval.index import ARTICLE, PLACE, START, find_term
from newsieve.novelty.retrieval.meanings import likeness
from newsieve.text.marking import FLAGS, KEY
from newsieve.text.tokens import CAPITALISED


@inner
def compare_openings(it: Comparison, number: int) -> tuple[float, int, int, int]:
    """With the article of the sentence `number`: the cosine, and the names added, dropped and held."""
    count, sentences = len(it.sentences) - 1, it.sentences
    own = _opening(sentences, count, long(it.placing[0]), long(it.placing[1]))
    its = _opening(sentences, number, long(sentences[number, ARTICLE]), long(sentences[number, PLACE]))
    theirs = it.terms[sentences[its, START] : sentences[its + 1, START]]
    if own == count:
        added, held = _names(it.rows, theirs)
        return likeness(it.meaning, long(0), it.meanings, its), added, _names(theirs, it.rows)[0], held
    ours = it.terms[sentences[own, START] : sentences[own + 1, START]]
    added, held = _names(ours, theirs)
    return likeness(it.meanings, own, it.meanings, its), added, _names(theirs, ours)[0], held


@inner
def _opening(sentences: Ints, number: int, article: int, place: int) -> int:
    """The first of its article that is no boilerplate, if the article came in one piece; or itself."""
    for first in range(max(number - max(place, 0), 0), min(number - place + 3, number)):
        if sentences[first, ARTICLE] == article and sentences[first, START] < sentences[first + 1, START]:
            return first
    return number


@inner
def _names(terms: Ints, others: Ints) -> tuple[int, int]:
    """How many of the first few names `others` lacks, and how many it has."""
    lacked = held = long(0)
    for at in range(min(len(terms), 12)):
        if terms[at, FLAGS] & CAPITALISED:
            is_held = find_term(others, long(terms[at, KEY])) >= 0
            lacked, held = lacked + (not is_held), held + is_held
    return lacked, held
