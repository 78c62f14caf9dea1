"""Each compiled family again, as formulas over a `PlainComparison`. Each gives its columns by name."""

from itertools import combinations, groupby, pairwise, takewhile
from math import floor, log, log1p, log10, sqrt

import numpy as np

from newsieve.novelty.retrieval.figures import QUANTITY
from newsieve.text import tokens as t
from tests.novelty.features.plain_comparison import rounds


def having(terms, flags):
    return [term for term in terms if term.flags & flags]


def lacking(terms, flags):
    return [term for term in terms if not term.flags & flags]


def runs(items, test):
    """The places of each unbroken run of items that pass."""
    groups = groupby(range(len(items)), lambda i: bool(test(items[i])))
    return [list(places) for passes, places in groups if passes]


def clamp(value):
    return min(1.0, max(0.0, value))


def unseen(it):
    q, n = it.query, it.n
    new = [term for term in q if not it.seen(term)]
    soft, strays = sum(1 / (1 + it.seen(term)) for term in q), sum(it.company(x) < min(3, n) for x in q)
    return {
        "terms": log(n),
        "tag_share": len(having(q, t.TAG)) / n,
        "name_share": len(having(q, t.CAPITALISED)) / n,
        "number_share": len(having(q, t.NUMBER)) / n,
        "unlisted_share": sum(term.row < 0 for term in lacking(q, t.NUMBER)) / n,
        "unseen": log1p(len(new)),
        "unseen_share": len(new) / n,
        "unseen_weight": log1p(sum(term.weight for term in new)),
        "unseen_names": log1p(len(having(new, t.CAPITALISED))),
        "unseen_numbers": log1p(len(having(new, t.NUMBER))),
        "unseen_tags": log1p(len(having(new, t.TAG))),
        "soft_unseen": log1p(soft),
        "soft_unseen_share": soft / n,
        "common_share": sum(it.seen(term) > 4 for term in q) / n,
        "strays": log1p(strays),
        "stray_share": strays / n,
        "mean_company": sum(map(it.company, q)) / n / n,
    }


def links(it):
    q, n = it.query, it.n

    def met(pair, company=2):
        return any(all(term in c for term in pair) and it.shared(c) >= company for c in it.candidates)

    def has_moved(run):
        before = q[run[0] - 1 if run[0] else run[-1] + 1]
        after = q[run[-1] + 1 if run[-1] + 1 < n else run[0] - 1]
        anchors = [c for c in it.candidates if before in c or after in c or 3 * it.shared(c) >= 2 * n]
        names = [q[i] for i in run if it.seen(q[i]) and not q[i].marks & t.CUT]
        return it.seen(before) + it.seen(after) and any(all(x not in c for c in anchors) for x in names)

    pairs = [(q[i], q[j]) for i, j in combinations(range(n), 2) if j - i <= 6]
    new, known = [p for p in pairs if not met(p)], [p for p in pairs if all(map(it.seen, p))]
    seams = [p for p in pairwise(q) if p in known and not met(p, 3) and not p[1].marks & t.NEW_CLAUSE]
    moved = any(has_moved(run) for run in runs(q, lambda x: x.flags & t.CAPITALISED) if len(run) < n)
    return {
        "new_links": log1p(len(new)),
        "new_link_share": len(new) / max(len(pairs), 1),
        "known_term_link_share": sum(p in new for p in known) / max(len(known), 1),
        "new_neighbour_share": sum(p in new for p in pairwise(q)) / max(n - 1, 1),
        "seams": log1p(len(seams)),
        "new_name_links": log1p(sum(p in new and len(having(p, t.CAPITALISED)) == 2 for p in known)),
        "name_relinked": moved * sum(it.seen(term) > 0 for term in q) / n,
    }


def coverage(it):
    q, n = it.query, it.n
    covers, left = [it.closest], [[term for term in q if not it.closest or term not in it.closest]]
    for _ in range(2):
        useful = [c for c in it.candidates if it.shared(c) > 1 and any(term in c for term in left[-1])]
        covers.append(max(useful, key=lambda c: (sum(x in c for x in left[-1]), c.number), default=None))
        left.append([term for term in left[-1] if not covers[-1] or term not in covers[-1]])

    def direction(term):
        vector = it.vectors.table[term.row].astype(float)
        return vector / np.linalg.norm(vector)

    def explained(term):
        opposite = t.FALLING if term.flags & t.RISING else t.RISING if term.flags & t.FALLING else 0
        others = [x for c in covers[:2] if c for x in lacking(it.dropped(c), opposite) if x.row >= 0]
        if term.row < 0 or term.flags & t.CAPITALISED or not others:
            return 0.0
        return clamp((max(direction(term) @ direction(other) for other in others) - 0.2) / 0.35)

    def rarity(terms):
        return sum(term.weight / sqrt(1 + it.seen(term)) for term in terms)

    shared, length = n - len(left[0]), len(it.closest.terms) if it.closest else 0
    unexplained = sum(term.weight * (1 - explained(term)) for term in left[1])
    return {
        "covered_share": shared / n,
        "covered_rare_share": 1 - rarity(left[0]) / rarity(q),
        "closest_covered_share": shared / max(length, 1),
        "closest_dropped": log1p(length - shared),
        "shared": log1p(shared),
        "near_copies": log1p(sum(2 * it.shared(c) > n for c in it.candidates)),
        "left": log1p(len(left[0])),
        "left_after_two": log1p(len(left[1])),
        "left_after_three": log1p(len(left[2])),
        "left_share_after_two": len(left[1]) / n,
        "longest_stretch_left": log1p(max(map(len, runs(q, left[1].__contains__)), default=0)),
        "names_left": log1p(len(having(left[1], t.CAPITALISED))),
        "numbers_left": log1p(len(having(left[1], t.NUMBER))),
        "unexplained": log1p(unexplained),
        "unexplained_share": unexplained / n,
        "reworded": log1p(sum(map(explained, left[1]))),
        "least_explained": min(map(explained, left[1]), default=1),
    }


def numbers(it):
    q = it.query

    def counts_something_else(c, i):
        clause_of = np.cumsum([bool(term.marks & t.NEW_CLAUSE) for term in q])
        clause = {term.key for term, number in zip(q, clause_of, strict=True) if number == clause_of[i]}
        counted = []
        for at, term in enumerate(c.terms):
            after = takewhile(lambda x: not (x.flags & t.NUMBER or x.marks & t.NEW_CLAUSE), c.terms[at + 1 :])
            if term.flags & t.NUMBER and (words := {word.key for word in list(after)[:2]}) <= clause:
                counted.append((term.key, words))
        return all(key != q[i].key for key, _ in counted) and any(w and k not in clause for k, w in counted)

    def change(i):
        near = {
            j: 1 / abs(i - j) for j, x in enumerate(q) if not x.flags & (t.NUMBER | t.NEGATION) and i != j
        }
        near = {j: weight for j, weight in near.items() if abs(i - j) <= 8}
        is_first_count = not it.seen(q[i]) and i + 1 < it.n and not q[i + 1].marks & t.NEW_CLAUSE
        best = {True: 0.0, False: 0.0}  # by whether they agree
        for c in (c for c in it.candidates if it.shared(c) > (q[i] in c)):
            if q[i] in c:
                agrees = 2 * it.shared(c) < it.n or not counts_something_else(c, i)
            elif having(c.terms, t.NUMBER) or (is_first_count and it.shared(c) == it.n - 1):
                agrees = any(rounds(q[i], other) for other in having(c.terms, t.NUMBER))
            else:
                continue
            match = sum(weight for j, weight in near.items() if q[j] in c) / (sum(near.values()) or 1)
            best[agrees] = max(best[agrees], match)
        return best[False] if best[False] > best[True] + 0.1 else 0.0

    changes = [change(i) for i, term in enumerate(q) if term.flags & t.NUMBER and not it.is_repeat]
    return {"number_changed": max(changes, default=0.0)}


def polarity(it):
    if not it.closest or it.is_repeat:
        return {"polarity_changed": 0.0}
    plain, turning = lacking(it.query, t.NEGATION), t.RISING | t.FALLING
    words = sum(term in it.closest or not term.flags & (t.DENIAL | t.BALKS | t.PASSES) for term in plain)
    agreeing, opposing = [0.0], [(0.0, words)]
    for c in (c for c in it.candidates if it.shared(c) + 2 >= it.shared(it.closest)):
        both, added, dropped = (
            [x for x in plain if x in c],
            [x for x in it.query if x not in c],
            it.dropped(c),
        )
        turns = (
            len(turn := having(added, t.RISING) + having(added, t.FALLING)) == 1
            and bool(having(dropped, ~turn[0].flags & turning))
            and not having(dropped, turn[0].flags & turning)
            and len(having(dropped, t.NEGATION)) == len(having(added, t.NEGATION))
        )
        match = len(both) + turns + (len(both) + turns) / (len(c.terms) + 1)
        if turns + sum((term.marks & t.NEGATED) - (c.its(term).marks & t.NEGATED) for term in both):
            opposing.append((match, min(words, max(len(c.terms) - len(having(dropped, t.NEGATION)), 2))))
        else:
            agreeing.append(match)
    match, compared = max(opposing, key=lambda found: found[0])
    return {"polarity_changed": clamp(floor(match) / max(compared, 1)) * (match > max(agreeing))}


def swaps(it):
    q, n, c = it.query, it.n, it.closest
    if not c or it.is_repeat:
        return dict.fromkeys(
            ["name_swapped", "word_swapped", "roles_reversed", "detail_added", "same_order"], 0
        )
    added, dropped, named = [term for term in q if term not in c], it.dropped(c), t.CAPITALISED | t.NUMBER
    gone = [
        at
        for at, term in enumerate(c.terms)
        if term in dropped and term.flags & t.CAPITALISED and not (term.flags & t.TAG or term.marks & t.CUT)
    ]

    def is_swapped_name(run):
        before, after = q[: run[0]][-1:], q[run[-1] + 1 :][:1]
        is_credit = before and not after and q[run[0]].marks & t.NEW_CLAUSE and lacking(before, t.CAPITALISED)
        return (
            len(run) <= min(4, n - 1)
            and not (is_credit or q[run[-1]].marks & t.CUT)
            and all(term in c and c.place(term) + 1 in gone for term in before)
            and all(term in c and c.place(term) - 1 in gone for term in after)
        )

    def is_swapped_word(now, was):
        before = q[: q.index(now)][-1:]
        return (
            c.place(was) == sum(c.place(term) + 1 for term in before)
            and (now.marks, now.row < 0) == (was.marks, was.row < 0)
            and not now.marks & t.CUT
            and not having([now, was], t.NUMBER | t.NEGATION | t.TAG)
            and not now.flags & was.flags & (t.RISING | t.FALLING)
        )

    def changed_places(i, j):
        a, b, role = q[i], q[j], t.BY | t.FROM | t.TO
        return (
            (a.flags | c.its(a).flags) & b.flags & named
            and c.place(a) > c.place(b)
            and (a.marks & role, b.marks & role) == (c.its(b).marks & role, c.its(a).marks & role)
            and (
                a.marks & role != b.marks & role
                or (
                    any(c.place(b) < c.place(x) < c.place(a) for x in lacking(q[i + 1 : j], named))
                    and not (b.marks | c.its(a).marks) & t.NEW_CLAUSE
                )
            )
        )

    def is_reversed():
        plain = [c.place(term) for term in q if not having([term, c.its(term)], named)]
        return (
            plain == sorted(plain)
            and sum(term.marks & t.BY for term in q) == sum(c.its(term).marks & t.BY for term in q)
            and any(changed_places(i, j) for i, j in combinations(range(n), 2) if j - i < 12)
        )

    names = sum(map(len, filter(is_swapped_name, runs(q, having(added, t.CAPITALISED).__contains__))))
    details = sum(it.company(term) < 3 for term in lacking(added, t.CAPITALISED))
    is_whole = not any(term.flags & t.TAG or term.marks & t.CUT for term in q)
    return {
        "name_swapped": names and it.shared(c) / (n - names),
        "word_swapped": len(added) == len(dropped) == 1 and is_swapped_word(*added, *dropped),
        "roles_reversed": not added and is_reversed(),
        "detail_added": (is_whole and min(details, it.shared(c)) >= 2) * it.shared(c) / len(c.terms),
        "same_order": sum(a in c and b in c and c.place(b) == c.place(a) + 1 for a, b in pairwise(q))
        / max(n - 1, 1),
    }


def setting(it):
    seen = [0, *sorted(map(it.seen, it.query))]
    return {
        "words": log(it.sentence.words),
        "terms_per_word": len(it.own.terms) / it.sentence.words,
        "cut_short": bool(it.own.terms[-1].marks & t.CUT),
        "most_seen": log1p(seen[-1]),
        "second_most_seen": log1p(seen[-2]),
        "mean_seen": sum(map(log1p, seen)) / it.n,
        "related_sentences": log1p(sum(it.shared(c) > 1 for c in it.candidates)),
    }


def counts(it):
    def newness(tie):
        return clamp((0.45 - max(tie.given, tie.rounded)) / 0.3)

    def highest(values):
        return max([0.0, *values])

    tied = list(zip(it.own.figures, it.ties, strict=True))
    quantities = [(figure.term, tie) for figure, tie in tied if figure.kind[0] == QUANTITY]
    dates = [tie for figure, tie in tied if figure.kind[0] != QUANTITY]
    small = [(term, tie) for term, tie in quantities if term.value <= 3 and term.flags & t.SPELLED]
    large = [pair for pair in quantities if pair not in small]
    words = lacking(it.query, t.NUMBER)
    retold = (sum(term in it.closest for term in words) / len(words)) ** 4 if it.closest and words else 0
    new = sorted([0, 0, *(newness(tie) for _, tie in large)])
    changed = highest(tie.change for _, tie in quantities)
    changed_date = highest(tie.change for tie in dates) * retold
    return {
        "new_figure": new[-1],
        "second_new_figure": new[-2],
        "new_figure_size": highest(newness(tie) * min(log10(1 + term.value), 3) for term, tie in large),
        "new_small_figure": highest(newness(tie) for _, tie in small),
        "unseen_figure": any(tie.given < 0 for _, tie in large),
        "changed_figure": changed,
        "changed_new_figure": highest(tie.match * newness(tie) for _, tie in quantities),
        "given_figure": highest(tie.given for _, tie in quantities),
        "rounded_figure": highest(tie.rounded for _, tie in quantities),
        "new_date": highest(map(newness, dates)),
        "changed_date": changed_date,
        "changed_in_retelling": sqrt(max(changed, changed_date)) * retold,
    }


def article(it):
    _, place, length = it.sentence.placing
    is_placed, chance = 0 <= place < length > 1, min(max(it.sentence.boilerplate, 0.002), 0.998)
    others = [c for c in it.candidates if not it.is_own(c)]
    firsts = [
        it.topic.uses[key][0] == (told, at)
        for told in filter(it.is_own, it.topic.told[-3:])
        for at, key in enumerate(told.keys)
    ]
    return {
        "boilerplate_odds": log(chance / (1 - chance)),
        "is_english": it.sentence.language == "en",
        "is_whole": length == 1,
        "is_placed": is_placed,
        "is_first": is_placed and place == 0,
        "is_lead": is_placed and place in (1, 2),
        "position": place / max(length, 12) if is_placed else 0.5,
        "nearness_to_end": 1 / (max(length, 12) - place) if is_placed else 0.15,
        "closest_is_own": bool(it.closest) and it.is_own(it.closest),
        "own_cover": max(map(it.shared, filter(it.is_own, it.candidates)), default=0) / it.n,
        "others_cover": max(map(it.shared, others), default=0) / it.n,
        "unseen_by_others": sum(all(term not in c for c in others) for term in it.query) / it.n,
        "unseen_before": (0.45 * 5 + sum(firsts)) / (5 + len(firsts)),
    }


def heading(it):
    end = next((i for i, term in enumerate(it.query) if i and term.marks & t.NEW_CLAUSE), it.n)
    shouted, rest = lacking(having(it.query, t.SHOUTED), t.TAG), it.query[end:]
    if not it.closest or not rest or end > 4 or any(term in rest for term in shouted):
        return {"heading_added": 0.0}
    is_added = any(term not in it.closest for term in shouted)
    return {"heading_added": is_added * sum(term in it.closest for term in rest) / len(rest)}


PLAIN = {
    f"news-{family.__name__}@1": family
    for family in (unseen, links, coverage, numbers, polarity, swaps, setting, counts, article, heading)
}
