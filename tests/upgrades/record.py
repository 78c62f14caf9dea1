"""Store what this version writes, for every later one to open: `python -m tests.upgrades.record NAME`.

Run it when a release adds a record format, a feature family or a text pipeline. Never rewrite a folder.
"""

import gzip
import sys
from base64 import b64decode, b64encode
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson

from newsieve import Scorer
from newsieve.inference.folder import GRAPH, MANIFEST, VECTORS, shipped_folder
from newsieve.inference.vectors import Vectors, save_vectors
from newsieve.novelty.context import Context
from newsieve.novelty.features.recipe import FAMILIES, Recipe
from newsieve.novelty.judges import model
from newsieve.runtime.forwarding import ORIGIN
from newsieve.serve.following import key_of
from newsieve.state.store.local import FILE
from newsieve.stories.assigner import STORIES_GRAPH
from newsieve.stories.likeness import COLUMNS
from newsieve.text.terms import read_sentence
from newsieve.training.corpora.dataset import Rows
from newsieve.training.novelty.network import Shape, fit_network
from tests.operations.test_moving import export, ran
from tests.rig.basics import ROOT, json_lines, write_events
from tests.rig.serving import Machine
from tests.rig.simulation import NAMES, World
from tests.rig.standing import what_stands
from tests.rig.streams import article_stream, developing_stream, mixed_stream

SETTINGS = {"topic_sentences": 30, "idle_days": 5}
ABROAD = {
    "de": ["Das Feuer zerstörte zwölf Häuser.", "Das Feuer zerstörte keine 3.200 Häuser."],
    "ru": ["Паром затонул у берега.", "Паромы не затонули у берегов."],
    "ja": ["港は今日閉鎖された。", "港は閉鎖されなかった。"],
    "zh": ["港口今天关闭，12艘渡轮停航。", "港口今天没有关闭。"],
}


def save(path, value):
    path.write_bytes(gzip.compress(orjson.dumps(value), mtime=0))


def load(path):
    return orjson.loads(gzip.decompress(path.read_bytes()))


def load_changelog(stored):
    return {key.encode(): b64decode(value) for key, value in stored["changelog"].items()}


def record_changelog(path):
    """As a crash leaves it: the last 40 events are journalled and answered, but past the checkpoint."""
    long_article = " ".join(f"Pump {number} of {'the flooded mine ' * 60}failed." for number in range(120))
    events = [{"topic": "idle", "text": "Nothing follows this."}, *mixed_stream(0, 300, 4, retractions=0.03)]
    events[200:200] = [
        {"topic": "Zürich: 港", "doc_id": "long", "lang": "en-GB", "time": 1.5, "body": long_article},
        {"topic": "gone", "text": "This is forgotten."},
        {"topic": "gone", "op": "forget"},
    ]
    toll = {"topic": "ferry", "url": "https://news.example/"}
    events[-20:-20] = [
        toll | {"source": name, "text": f"The ferry disaster killed {count} people."}
        for count in (12, 31)
        for name in ("Wire", "Post")
    ]
    events[-60:-60] = [
        *(toll | {"doc_id": name, "text": "The captain was drunk."} for name in ("wrong", "quoting")),
        {"topic": "ferry", "op": "retract", "doc_id": "wrong"},
    ]
    days = [number / 40 for number in range(len(events))]
    world = World(**SETTINGS).publish(events[:-40], days[:-40])
    worker = world.worker().run().checkpoint()
    answered = world.outputs()
    world.discard_outputs()
    world.publish(events[-40:], days[-40:])
    worker.run()
    stored = {
        "settings": SETTINGS,
        "events": events,
        "days": days,
        "position": len(events) - 40,
        "outputs": [answered, world.outputs()],
        "developments": world.outputs(NAMES.stories),
        "changelog": {key.decode(): b64encode(value).decode() for key, value in world.changelog().items()},
    }
    save(path, stored)


def record_stories(path):
    """The stories changelog as a crash leaves it, and what that run and an unbroken one sent on."""
    events, scoring = article_stream(6, 200, retractions=0.03), World(2)
    world = scoring.for_stories().publish(events[:80])
    worker = world.worker().run().checkpoint()
    world.publish(events[80:100])
    worker.run()
    changelog = {key.decode(): b64encode(value).decode() for key, value in world.changelog().items()}
    world.publish(events[100:])
    worker.run()
    save(path, {"events": events, "position": 80, "changelog": changelog, "sent": sent_on(scoring)})


def record_export(path):
    """Of both stages, with the outputs that an unbroken run gave afterwards."""
    events, scoring = article_stream(1, 160, retractions=0.05), World(2)
    stories = scoring.for_stories()
    ran(stories, events[:100])
    export(path.with_suffix(""), ran(scoring, []), stories)
    scoring.discard_outputs()
    ran(stories, later := events[100:] + events[:100])
    text = path.with_suffix("").read_text()
    path.with_suffix("").unlink()
    save(path, {"export": text, "events": later, "outputs": ran(scoring, []).outputs(NAMES.scores)})


def record_standing(path):
    """A changelog of tolls, states, revisions and a merge, with what stood in each topic."""
    events = developing_stream(2, 160)
    absorbed, survivor = (f"story-{number:020x}" for number in (1, 2))
    article = {"doc_id": "wire-1", "source": "Wire", "body": "The mine blast killed 12 people."}
    events += [
        article | {"topic": absorbed},
        article | {"topic": survivor, "op": "seed", "merged_from": absorbed},
        {"topic": absorbed, "op": "seed", "body": "", "merged_into": survivor},
    ]
    worker = World().publish(events).worker().run().checkpoint()
    changelog = {key.decode(): b64encode(value).decode() for key, value in worker.world.changelog().items()}
    save(path, {"events": events, "changelog": changelog, "standing": standing(worker, events)})


def record_folder(path):
    """The state folder of `serve`, with what it answered and the outputs that it gave afterwards."""
    events = article_stream(4, 70, retractions=0.03)
    with TemporaryDirectory() as folder, closing(Machine(Path(folder))) as machine:
        serve = machine.start(source := write_events(Path(folder, "news.jsonl"), events[:50])).settled()
        stored = {
            "events": events,
            "developments": serve.developments()[0],
            "cursor": serve.get_json("/v1/developments", limit=1)["next"],
            "found": {
                q: [each["topic"] for each in serve.topics(q=q)] for q in ("flooding", "bridge", "mills")
            },
            "feed": [key_of(source).hex(), serve.feeds()[0]["sentences"]],
        }
        assert serve.stop() == 0
        stored["file"] = b64encode((machine.state / FILE).read_bytes()).decode()
        with Scorer(state_dir=machine.state) as scorer:
            stored["outputs"] = scorer.score_many(events[50:] + events[:20])
    save(path, stored)


def standing(worker, events):
    """All but the headline and the brief, which a later release may choose better."""
    return {
        topic: {
            "counts": [story[name] for name in ("sentences", "withdrawn", "developments", "merged_into")],
            "figures": [[each["to"], each["sentence"]["score_id"]] for each in story["figures"]],
            "latest": (story["latest_development"] or {}).get("fact_id"),
            "page": [each.score_id for each in page.sentences],
        }
        for topic, (story, page, _) in what_stands(worker, events).items()
    }


def sent_on(world):
    """Each event on `sentences`, by the mark that makes it count once."""
    records = world.records(NAMES.sentences)
    return {
        dict(each.headers)[ORIGIN].decode().rpartition(" ")[0]: orjson.loads(each.value) for each in records
    }


def judge_all(recipe, events):
    context = Context(recipe)
    sentences = (read_sentence(e["text"], e["lang"], e["index"], e["doc_length"]) for e in events)
    return [context.measure(sentence, remember=True) for sentence in sentences]


def record_model(folder):
    """A small model that reads every feature. Its labels are arbitrary."""
    cases = json_lines((ROOT / "tests/cases/more-behaviour.jsonl").read_text())
    filler = [event["text"] for event in mixed_stream(1, 650) if "text" in event]  # makes the context long
    english = [case["text"] for case in cases]
    texts = [("en", text) for text in [*english[::2], *filler, *english[1::2]]]
    texts += [(lang, text) for lang, sentences in ABROAD.items() for text in sentences]
    events = [
        {"topic": "t", "text": text, "lang": lang, "index": number % 5, "doc_length": 5}
        for number, (lang, text) in enumerate(texts)
    ]
    shipped = model.load_model("default").recipe.vectors
    vectors = Vectors(shipped.words[:1500], np.ascontiguousarray(shipped.table[:1500, :12]), shipped.scale)
    recipe = Recipe(tuple(FAMILIES), {}, 0.5, vectors)
    judged = judge_all(recipe, events)
    rows = Rows.of([(one, bool(one.new_terms), 0, 0) for one in judged], len(recipe.columns))

    folder.mkdir()
    screen = (shipped_folder("default") / model.BOILERPLATE_GRAPH).read_bytes()
    graphs = model.Graphs(fit_network(rows, Shape((), steps=100, decay=1.0), 0), screen)
    (folder / GRAPH).write_bytes(graphs.novelty)
    (folder / model.BOILERPLATE_GRAPH).write_bytes(screen)
    manifest = model.describe("stored", 1, recipe, graphs) | {"stories": {"features": COLUMNS}}
    (folder / MANIFEST).write_bytes(orjson.dumps(manifest))
    (folder / STORIES_GRAPH).write_bytes((shipped_folder("default") / STORIES_GRAPH).read_bytes())
    save_vectors(folder / VECTORS, vectors)
    stored = {
        "events": events,
        "feature_totals": dict(zip(recipe.columns, np.abs(rows.features).sum(axis=0).tolist(), strict=True)),
        "scores": [output.score for output in Scorer(folder).score_many(events)],
    }
    save(folder.with_suffix(".json.gz"), stored)


if __name__ == "__main__":
    release = Path(__file__).parent / sys.argv[1]
    release.mkdir()
    record_changelog(release / "changelog.json.gz")
    record_stories(release / "stories.json.gz")
    record_export(release / "export.json.gz")
    record_standing(release / "standing.json.gz")
    record_model(release / "model")
    record_folder(release / "folder.json.gz")
