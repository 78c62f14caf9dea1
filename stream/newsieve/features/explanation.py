"""What every model says beside a score, whichever features it reads."""

from newsieve.compiled import inner, long
from newsieve.features.comparison import OCCURRENCES, Comparison
from newsieve.features.news.changes import number_changed, polarity_changed
from newsieve.text.marking import FLAGS, TOKEN, copy_written
from newsieve.text.tokens import NEGATION, NUMBER


@inner
def write_new_terms(it: Comparison, packed: bytes, out: bytearray) -> int:
    """A line for each term that the topic lacks, and each changed number or negation. Returns the bytes."""
    size = long(0)
    for i in range(len(it.query)):
        flags = it.query[i, FLAGS]
        if (
            not it.query[i, OCCURRENCES]
            or (flags & NUMBER and number_changed(it, i) > 0.5)
            or (flags & NEGATION and polarity_changed(it) > 0.5)
        ):
            size = copy_written(packed, long(it.query[i, TOKEN]), out, size)
    return size
