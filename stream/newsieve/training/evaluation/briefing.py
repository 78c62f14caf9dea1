"""Whether a model's alerts are worth sending and its briefs worth reading, by labels of key facts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from newsieve.training.corpora.corpus import Example
from newsieve.training.corpora.tellings import origins_of
from newsieve.training.evaluation.measures import share
from newsieve.training.evaluation.readers import Topic


def can_judge(topic: Topic) -> bool:
    return any(example.facts for example, _ in topic) and any(example.alone for example, _ in topic)


def alerts_measures(topics: Sequence[Topic]) -> dict[str, float]:
    """A key fact is due if two outlets tell it. Junk is also whatever cannot be quoted alone."""
    worth, due, twice, junk = list[bool](), list[bool](), list[bool](), list[bool]()
    for topic in topics:
        examples, outlets = [example for example, _ in topic], [served.outlet for _, served in topic]
        places = [served.development for _, served in topic if served.development is not None]
        sent, origins = [examples[place] for place in places], origins_of(examples)
        worth += _tells_more(sent)
        junk += map(_is_junk, sent)
        twice += (
            any(
                outlets[other] != outlets[place]
                and (origins[other] == origins[place] or bool(_facts([examples[place]]) & _facts([example])))
                for other, example in enumerate(examples)
            )
            for place in places
        )
        told = {
            (fact, outlet)
            for each, outlet in zip(examples, outlets, strict=True)
            for fact in each.facts or ()
        }
        due += (
            fact in _facts(sent) for fact, count in Counter(fact for fact, _ in told).items() if count > 1
        )
    return {
        "worth_sending": share(worth),
        "due_facts_sent": share(due),
        "told_twice": share(twice),
        "junk": share(junk),
        "alerts_a_topic": len(worth) / len(topics),
    }


def briefs_measures(topics: Sequence[Topic]) -> dict[str, float]:
    """Of a brief of the whole topic, and of one for a reader who left half-way."""
    covered, useful, junk, later = list[float](), list[bool](), list[bool](), list[bool]()
    for topic in topics:
        ordered = sorted(
            (served.in_brief, n) for n, (_, served) in enumerate(topic) if served.in_brief is not None
        )
        whole = [topic[place][0] for _, place in ordered]
        since = [example for example, served in topic if served.in_catch_up]
        every = _facts([example for example, _ in topic])
        missed = every - _facts([example for example, served in topic if not served.is_missed])
        covered.append(len(_facts(whole)) / len(every))
        useful += _tells_more(whole)
        junk += map(_is_junk, whole + since)
        later += (fact in _facts(since) for fact in missed)
    return {
        "key_facts_told": sum(covered) / len(covered),
        "useful": share(useful),
        "junk": share(junk),
        "missed_facts_told": share(later),
    }


def _facts(examples: Sequence[Example]) -> set[str]:
    return {fact for example in examples for fact in example.facts or ()}


def _tells_more(chosen: Sequence[Example]) -> Iterator[bool]:
    """For each in turn: it stands alone, and tells a key fact that none before it did."""
    for count, example in enumerate(chosen):
        yield bool(example.alone and _facts([example]) - _facts(chosen[:count]))


def _is_junk(example: Example) -> bool:
    return example.label is not None and not example.alone
