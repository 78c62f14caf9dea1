"""Invented streams, in which nearly every score depends on what came before."""

import random
from collections import defaultdict
from itertools import pairwise

from tests.rig.basics import without_ids

_WHO = [
    "Police",
    "Mayor Orlan",
    "Tessick Rail",
    "The union",
    "Rescuers",
    "Judge Hale",
    "Farmers",
    "Bremmer Bank",
]
_DID = [
    "closed",
    "did not close",
    "inspected",
    "blamed",
    "repaired",
    "sold",
    "searched",
    "reopened",
    "flooded",
]
_WHAT = ["bridges", "schools", "boats", "warehouses", "clinics", "vineyards", "tunnels", "depots", "mills"]
_WHERE = [
    "in Varn",
    "near Ostrel",
    "on Monday",
    "overnight",
    "after the storm",
    "despite protests",
    "at dawn",
]


def sentence(rng):
    who, did, count = rng.choice(_WHO), rng.choice(_DID), rng.randint(2, 40)
    return f"{who} {did} {count} {rng.choice(_WHAT)} {rng.choice(_WHERE)}."


def mixed_stream(seed, count, topics=12, retractions=0.0):
    """Sentences, articles, probes, seeds, erasures, revisions and redeliveries, numbered in `meta.n`."""
    rng = random.Random(seed)
    events, identified, positions = [], [], defaultdict(int)
    for number in range(count):
        topic, kind = f"story-{rng.randrange(topics)}", rng.random()
        event = {"topic": topic, "meta": {"n": number}}
        if retractions and rng.random() < retractions and (named := _retraction(rng, identified)):
            events.append(named | {"meta": {"n": number}})
            continue
        if kind < 0.01:
            event["op"] = "forget"
        elif kind < 0.08 and identified:
            event = rng.choice(identified[-200:]) | {"meta": {"n": number}}
            if kind < 0.03 and "body" in event:
                event["body"] += " " + sentence(rng)
        elif kind < 0.2:
            body = " ".join(sentence(rng) for _ in range(rng.randrange(7)))
            event |= {"doc_id": f"article-{number}", "body": body}
        elif kind < 0.6:
            doc, index = divmod(positions[topic], 4)
            positions[topic] += 1
            event |= {"doc_id": f"doc-{doc}", "index": index, "doc_length": 4, "text": sentence(rng)}
        else:
            event |= {"text": sentence(rng)} | ({"id": f"id-{number}"} if kind < 0.9 else {})
        if event.get("op") is None:
            event["op"] = rng.choices(["score", "probe", "seed"], [8, 1, 1])[0]
        if "doc_id" in event and "source" not in event:
            event |= {"source": f"Outlet {number % 3}", "url": f"https://news.example/{number}"}
        if "id" in event or "doc_id" in event:
            identified.append(event)
        events.append(event)
    return events


_TOWNS = "Varn", "Ostrel", "Tarnby"


def _development(rng, town):
    count = rng.choice([3, 12, 12, 15, 31, 31, 60])
    return rng.choice(
        [
            f"Floods killed {count} people in {town}, officials said.",
            f"The death toll from the floods in {town} rose to {count}.",
            f"Police revised the death toll in {town} down to {count}.",
            f"The floods in {town} left {count} people dead and {count + 40} injured.",
            f"About {count},000 homes in {town} are without power, the utility said.",
            f"Tap water in {town} is {rng.choice(['not ', ''])}safe to drink, the council said.",
            f"The {town} bridge {rng.choice(['is closed', 'has reopened', 'is closed again'])}, police said.",
            f"Police arrested the dam's keeper, Jon {rng.choice(['Holm', 'Lund'])}, for negligence.",
            sentence(rng),
        ]
    )


def developing_stream(seed, count, topics=2, retractions=0.04):
    """News that changes: tolls and states, in and out of time order, and articles that are edited."""
    rng, events, articles = random.Random(seed), [], []
    for number in range(count):
        kind, town = rng.random(), rng.choice(_TOWNS[: 1 + seed % 3])
        event = {"topic": f"story-{rng.randrange(topics)}", "source": f"Outlet {rng.randrange(4)}"}
        event["time"] = rng.choice([None, *[1.7e9 + (number - rng.choice([0, 0, 0, 30])) * 3600] * 4])
        if kind < retractions and (named := _retraction(rng, events)):
            events.append(named | {"meta": {"n": number}})
            continue
        if kind < 0.45 and articles:
            earlier, lines = rng.choice(articles[-8:])
            lines = [line for line in lines if rng.random() < 0.8]
            lines.insert(rng.randint(0, len(lines)), _development(rng, town))
            event = earlier | {"time": rng.choice([earlier["time"], event["time"]]), "body": " ".join(lines)}
            articles.append((event, lines))
        elif kind < 0.55 and articles:
            event = rng.choice(articles[-8:])[0]
        elif kind < 0.8:
            lines = [_development(rng, town) for _ in range(rng.randint(1, 4))]
            event |= {
                "doc_id": f"article-{number}",
                "id": rng.choice([None, number % 9]),
                "body": " ".join(lines),
            }
            articles.append((event, lines))
        else:
            event |= {
                "doc_id": f"doc-{number // 20}",
                "index": rng.randrange(3),
                "text": _development(rng, town),
            }
        op = rng.choices(["score", "probe", "seed"], [18, 1, 1])[0]
        events.append(event | {"op": op, "meta": {"n": number}})
    return events


def _retraction(rng, events):
    """Of a recent article, which may have been retracted before, or only been probed."""
    if recent := [event for event in events[-40:] if "doc_id" in event]:
        chosen = rng.choice(recent)
        return {"op": "retract"} | {name: chosen[name] for name in ("topic", "doc_id") if name in chosen}
    return None


def invented_name(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4)).capitalize()


def report(rng, names):
    """An article that is about these names, and little else."""
    lines = [
        f"{a} {rng.choice(_DID)} {rng.randint(2, 40)} {rng.choice(_WHAT)} at {b}." for a, b in pairwise(names)
    ]
    return {"title": " and ".join(names[:4]), "body": " ".join(lines)}


def article_stream(seed, count, retractions=0.0):
    """Articles with no topic, numbered in `meta.n`. Each story starts from two sides, which later prove one.

    Among them are headlines, probes, seeds, revisions, redeliveries, wrong times, and events with a topic.
    """
    rng, events, stories = random.Random(seed), [], []
    for number in range(count):
        articles = [event for event in events[-40:] if event["op"] != "retract"]
        if retractions and rng.random() < retractions and (named := _retraction(rng, articles)):
            events.append(named | {"meta": {"n": number}})
            continue
        if not stories or rng.random() < 0.1:
            stories.append(([invented_name(rng) for _ in range(8)], [0]))
        names, told = rng.choice(stories[-5:])
        told[0] += 1
        side = names[:4] if told[0] % 2 else names[4:]
        event = report(rng, side if told[0] < 3 else rng.sample(names, 8))
        event |= {
            "doc_id": f"article-{number}",
            "time": 1.7e9 + number * 3600,
            "source": f"Outlet {number % 3}",
        }
        kind = rng.random()
        if kind < 0.1 and events:
            event = dict(rng.choice(events))
            if kind < 0.04 and "body" in event:
                event["body"] = event["body"].split(". ", kind < 0.02)[-1] + " " + sentence(rng)
            if event["op"] == "retract":
                events.append(event | {"meta": {"n": number}})
                continue
        elif kind < 0.14:
            event = {"topic": "own", "text": sentence(rng)}
        elif kind < 0.17:
            event["time"] = rng.choice([0, "soon", "2098-01-01", None])
        elif kind < 0.3:
            del event[rng.choice(["doc_id", "body"])]
        events.append(
            event | {"op": rng.choices(["score", "probe", "seed"], [18, 1, 1])[0], "meta": {"n": number}}
        )
    return events


def merges(outputs):
    """Each once, in any order. Duplicates must be identical."""
    first = {}
    for output in outputs:
        assert output["type"] != "merge" or first.setdefault(output["score_id"], output) == output
    return sorted((merge["topic"], merge["into"]) for merge in first.values())


def distinct(outputs):
    """Each output once, by topic and kind, in order of first delivery.

    Duplicates must be identical, but for what they no longer quote of a retracted article.
    """
    outputs, first, streams = list(outputs), {}, defaultdict(list)
    retracted = {(each["topic"], each["doc_id"]) for each in outputs if each["type"] == "retraction"}
    topics = {topic for topic, _ in retracted}
    for output in outputs:
        if output["score_id"] not in first:
            streams[output["topic"], output.get("op"), output["type"]].append(without_ids(output))
        wanted = first.setdefault(output["score_id"], output)
        if output["type"] == "sentence" and output["topic"] in topics and output != wanted:
            for name in ("closest", "revises"):
                if not output[name] and (output["topic"], (wanted[name] or {}).get("doc_id")) in retracted:
                    wanted = wanted | {name: None}
            wanted = wanted | {"changes": output["changes"] and wanted["changes"]}
        for kind, name in [("document", "duplicate_of"), ("development", "headline")]:
            if output["type"] == kind and output["topic"] in topics and not output[name]:
                wanted = wanted | {name: None}
        assert output == wanted, "a duplicate differs from its first delivery"
    return dict(streams)
