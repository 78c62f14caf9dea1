"""`dead-letters`, and `tail` on every kind of output, on Apache Kafka."""

from newsieve.operations.dead_letters import DeadLetter
from tests.novelty.test_retraction import POST, RETRACT, WIRE
from tests.rig.basics import json_lines, newsieve


def test_dead_letters_are_listed_mended_and_published(deployment, tmp_path):
    def letters(*arguments):
        return newsieve("dead-letters", *arguments, **deployment.settings)

    assert "cannot see the Kafka topic" in letters().stderr
    deployment.start_worker().ready()
    assert (letters().returncode, letters().stderr) == (0, "0 dead letters.\n")
    producer = deployment.producer()
    broken = [
        b'{"text": "Rain fell.",\n "op": "scor"}',
        b'{"topic": null, "text": "Boats sank.", "op": "scor"}',
        b'{"text": "Roads flooded."',
        b'{"topic": "storm", "text": "\x1b[2J Caf\xe9s shut."}',
    ]
    for value in broken:
        producer.produce(deployment.names.sentences, value, b"storm")
    producer.flush()
    deployment.publish([{"text": "No topic."}], to=deployment.names.articles)
    deployment.drain(articles=True)

    listed = letters("--output", path := tmp_path / "refused.jsonl")
    assert listed.stderr == "5 dead letters: 3 invalid-event, 2 invalid-json.\n"
    assert "invalid-event: `op` must be one of" in listed.stdout
    assert "\x1b" not in listed.stdout
    assert "must name a new file" in letters("--output", path).stderr
    chosen = json_lines(letters("--json", "--reason", "invalid-json", "--since", "2020-01-01").stdout)
    assert [(each["key"], each["source_offset"]) for each in chosen] == [("storm", 2), ("storm", 3)]
    assert letters("--since", "2099-01-01").stdout == ""

    mended = path.read_bytes().replace(b'"scor"', b'"score"').replace(b'flooded."', b'flooded."}')
    mended = mended.replace(b"\x1b[2J Caf\xe9", b"Cafe").replace(
        b'{"text":"No', b'{"topic": "storm", "text": "No'
    )
    path.write_bytes(mended)
    assert newsieve("publish", path, **deployment.settings).returncode == 0
    deployment.drain()
    assert sorted((each["topic"], each["text"]) for each in deployment.outputs()) == [
        ("storm", text)
        for text in ("Boats sank.", "Cafes shut.", "No topic.", "Rain fell.", "Roads flooded.")
    ]
    pointed = newsieve("tail", "--no-follow", "--scores-topic", "novelty-dead-letters", **deployment.settings)
    assert (pointed.returncode, "newsieve dead-letters" in pointed.stderr) == (1, True)


def test_an_empty_value_is_a_line_that_still_has_to_be_mended():
    letter = DeadLetter("invalid-json", "", "sentences", 0, 0, "", False, b"storm", b" ")
    assert (letter.as_line(True), letter.as_line(False)) == (b'{"topic": "storm"}\n', b"{}\n")


def test_tail_shows_what_it_is_pointed_at(deployment):
    def shown(*arguments, **settings):
        tailed = newsieve("tail", "--no-follow", *arguments, **deployment.settings, **settings)
        assert tailed.returncode == 0
        return {(each.get("op"), each["type"]) for each in json_lines(tailed.stdout)}

    deployment.start_worker().ready()
    deployment.publish([WIRE, POST, POST | {"op": "probe"}, RETRACT, {"op": "forget", "topic": "ferry"}])
    deployment.drain()
    kinds = {
        "documents": {("score", "document")},
        "probes": {("probe", "sentence"), ("probe", "document")},
        "stories": {(None, "development"), (None, "retraction"), (None, "forgotten")},
    }
    for name, wanted in kinds.items():
        assert shown(f"--{name}") == shown("--scores-topic", f"novelty-{name}") == wanted
    assert shown("--documents", "--stories") == kinds["documents"] | kinds["stories"]
    assert shown(scores_topic="novelty-documents", documents_topic="novelty-documents") == set()
