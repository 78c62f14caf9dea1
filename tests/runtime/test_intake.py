"""Passing on another team's records, on the in-memory broker."""

import pytest

from newsieve.errors import ConfigurationError, JournalError, RegistryAwayError
from newsieve.runtime.broker import Commit
from tests.operations.test_moving import export, load
from tests.rig.simulation import NAMES, World


def lines(*numbers):
    return [{"topic": "ferry", "text": f"Report {number}."} for number in numbers]


def texts(world):
    return [int(output["text"][7:-1]) for output in world.scored()]


def test_only_the_events_fields_and_the_tracing_headers_go_on():
    world = World().for_intake(1, "title=story.heading", "doc_id=uuid")
    record = {"story": {"heading": "Ferry sinks"}, "content": "12 died.", "uuid": 7, "photo": "x" * 600_000}
    world.publish([record], headers=[("traceparent", b"00-1"), ("content-type", b"theirs")]).worker().run()
    (passed,) = world.stories.records(NAMES.articles)
    assert passed.value == b'{"topic":"","op":"score","doc_id":"7","title":"Ferry sinks","body":"12 died."}'
    assert [output["text"] for output in world.scored()] == ["Ferry sinks", "12 died."]
    assert [each.headers for each in world.scoring.records(NAMES.scores)] == [[("traceparent", b"00-1")]] * 2


@pytest.mark.parametrize(
    ("record", "reason", "said"),
    [
        (b"{not json", "invalid-json", "not valid JSON"),
        (b"[1]", "invalid-event", "must be a JSON object, not an array"),
        (b"\0\0\0\0\7abc", "undecodable", "set --schema-registry-url"),
        (
            {"parts": "private"},
            "invalid-event",
            "--field body cannot be applied: join() takes array-string, not string",
        ),
        ({"parts": []}, "invalid-event", "no `text`, `title` or `body`"),
        ({"parts": ["x" * 400_000] * 2}, "too-large", "`body` is over the limit"),
        ({"parts": ["é" * 400_000]}, "too-large", "the event is over the limit of 524,288 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_record_that_cannot_be_used_is_a_dead_letter_that_names_its_place(record, reason, said):
    world = World().for_intake(2, "body=join(' ', parts)")
    world.publish([None, record, {"parts": ["Report 1."]}], 1).worker().run()
    ((*place, error),) = world.dead_letters()
    assert (place, said in error) == (["raw", "1", "1", reason], True), error
    assert texts(world) == [1]


def test_a_forgotten_registry_stops_a_first_start_and_a_stray_producer_stops_nothing():
    avro = [b"\0\0\0\0\7abc"] * 3
    world = World().for_intake(1).publish([*lines(1), *avro])
    world.worker().stop()
    with pytest.raises(ConfigurationError, match="set --schema-registry-url"):
        world.worker().run()
    assert (texts(world), world.dead_letters()) == ([], [])

    world = World().for_intake(1).publish(lines(1))
    world.worker().run().stop()
    world.publish([*avro, *lines(2)]).worker().run()
    assert (texts(world), len(world.dead_letters())) == ([1, 2], 3)


def test_only_the_partition_that_needs_the_registry_waits_for_it():
    world, is_away = World().for_intake(2), True
    decode = world.decode

    def decode_but_2(value, headers):
        if is_away and b"Report 2" in value:
            raise RegistryAwayError("it is away")
        return decode(value, headers)

    world.decode = decode_but_2
    worker = world.publish(lines(1, 2, 3)).publish(lines(4), 1).worker().run().checkpoint()
    assert (texts(world), worker.runtime.waiting, world.dead_letters()) == ([1, 4], {0: "it is away"}, [])
    assert world.cluster.commits["raw", 0].offset == 1
    is_away, world.seconds = False, world.seconds + 1
    assert worker.run().runtime.waiting == {}
    assert texts(world) == [1, 4, 2, 3]


def test_it_begins_where_an_operator_has_set_the_group_and_tells_what_retention_took():
    world = World().for_intake(3)
    for partition in range(3):
        world.publish(lines(*(10 * partition + offset for offset in range(3))), partition)
    world.cluster.commits |= {("raw", 0): Commit(2, ""), ("raw", 1): Commit(1, "")}
    for partition in (1, 2):
        world.cluster.log("raw", partition).delete_before(2)
    worker = world.worker()
    worker.poll()
    assert worker.handle().lost == [(1, range(1, 2))]
    assert texts(world) == [2, 12, 22]


def test_offsets_that_mean_other_records_are_not_trusted():
    world = World().for_intake(1).publish(lines(1, 2))
    world.cluster.commits["raw", 0] = Commit(1, "intake of an-earlier-id .")
    world.worker().run().stop()
    assert texts(world) == [1, 2]
    world.cluster.log("raw", 0).end = 1
    with pytest.raises(JournalError, match="give a new --intake-group"):
        world.worker().run()


def test_a_lost_forward_does_not_take_the_rest_of_its_batch_along():
    world = World().for_intake(1).publish(lines(0))
    world.worker().run().stop()
    assert texts(world) == [0]
    world.publish(lines(1, 2, 3)).worker().run()
    world.cluster.log(NAMES.sentences, 0).delete_before(2)
    assert texts(world) == [0, 2, 3]


def test_what_has_counted_does_not_count_again_after_a_move_to_another_namespace(tmp_path):
    records = [*lines(1, 2), {"title": "Report 3."}]
    old = World(2).for_intake(1).publish(records)
    old.worker().run()
    assert sorted(texts(old)) == [1, 2, 3]
    scoring = World(3)
    scoring.layout = scoring.layout._replace(input_id="another")
    new = scoring.for_intake(1)
    load(export(tmp_path / "state.jsonl", old.scoring, old.stories), scoring, new.stories)
    new.publish([*records, *lines(4)]).worker().run()
    assert texts(new) == [4]
