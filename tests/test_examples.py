"""The programs in examples/, run as their users run them, against Apache Kafka."""

import hashlib
import signal
import socket
import subprocess
import sys

import orjson
import pytest

from tests.contract.test_schemas import INPUT
from tests.rig.basics import ROOT, json_lines, wait_for
from tests.rig.sources import articles, entry, rss

EXAMPLES = ROOT / "examples"
FEED = EXAMPLES / "coastal-wire.rss"
SANK, DIVERS, INQUIRY = (
    "A ferry sank near Varn.",
    "Divers found twelve bodies.",
    "Parliament opened an inquiry.",
)
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="de-AT"><id>urn:example:talpost</id>
<entry><id>urn:example:1</id><updated>2026-03-06T09:00:00+02:00</updated><title>Früh</title>
  <summary>Kurz.</summary><content type="html">&lt;p&gt;Der ganze Text.&lt;/p&gt;</content></entry>
<entry><id>urn:example:2</id><updated>2026-03-06T08:00:00Z</updated><title>Spät</title></entry></feed>"""


def command(example, *arguments):
    return [sys.executable, EXAMPLES / f"{example}.py", *map(str, arguments)]


def run(example, *arguments):
    return subprocess.run(command(example, *arguments), capture_output=True, text=True, timeout=120)


def at(deployment):
    return "--broker", deployment.settings["broker"], "--namespace", deployment.settings["namespace"]


def dry_run(folder, content, *options):
    (folder / "feed.xml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return run("ingest_feed", folder / "feed.xml", "--topic", "t", "--dry-run", *options)


def assert_fails_with(result, cause):
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr


@pytest.fixture
def closed_port():
    """A loopback address that this test holds and that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_a_re_poll_is_a_redelivery_an_edit_a_revision_and_another_source_a_repeat(deployment, tmp_path):
    worker = deployment.start_worker().ready()
    seen = []

    def ingest(text):
        (tmp_path / "feed.rss").write_text(text)
        result = run("ingest_feed", tmp_path / "feed.rss", "--topic", "landslide", *at(deployment))
        assert (result.returncode, result.stderr) == (0, "")
        deployment.drain()
        seen.extend(fresh := deployment.outputs()[len(seen) :])
        return fresh

    first = ingest(FEED.read_text())
    assert [o["doc_id"] for o in first] == [f"https://coastal-wire.example/ {101 + n // 3}" for n in range(9)]
    assert (first[5]["text"], first[5]["novel"]) == ("Rescue helicopters are grounded by fog.", False)
    assert ingest(FEED.read_text()) == first

    edited = ingest(FEED.read_text().replace("A café owner served them soup.", INQUIRY))
    assert edited[:6] == first[:6]
    assert [o["text"] for o in edited[6:] if o["novel"]] == [INQUIRY]

    copied = ingest(FEED.read_text().replace("coastal-wire.example", "valley-post.example"))
    assert not {o["doc_id"] for o in copied} & {o["doc_id"] for o in first}
    assert [(o["novel"], o["seq"]) for o in copied] == [(False, seq) for seq in range(12, 21)]

    for number in range(8):  # enough keys that another partitioner would misplace one
        run("ingest_feed", FEED, "--topic", f"story-{number}", *at(deployment))
    deployment.drain()
    assert len(deployment.outputs()) == len(seen) + 8 * 9
    assert worker.metric("newsieve_forwarded_events_total") == 0
    for record in deployment.records(deployment.names.sentences):
        INPUT.validate(orjson.loads(record.value()))


def test_atom_entries_go_out_by_date_with_their_full_text_and_language(tmp_path):
    events = json_lines(dry_run(tmp_path, ATOM).stdout)
    assert [(e["doc_id"], e["title"], e["body"], e["lang"]) for e in events] == [
        ("urn:example:talpost urn:example:1", "Früh", "<p>Der ganze Text.</p>", "de"),
        ("urn:example:talpost urn:example:2", "Spät", "", "de"),
    ]


def test_entries_with_no_name_or_the_same_one_stay_apart(tmp_path):
    items = [f"<item><title>Live</title><description>{text}</description></item>" for text in (SANK, DIVERS)]
    items += [item.replace("Live</title>", "Blog</title><guid>live</guid>") for item in items]
    feed = '<rss version="2.0"><channel>{}</channel></rss>'.format
    assert_fails_with(dry_run(tmp_path, feed("".join(items))), "--source")
    events = json_lines(dry_run(tmp_path, feed("".join(items)), "--source", "wire").stdout)
    assert len({event["doc_id"] for event in events}) == 4
    later = dry_run(tmp_path, feed("".join(["<item><title>New</title></item>", *items])), "--source", "wire")
    assert json_lines(later.stdout)[:4] == events


def test_an_event_has_the_fields_as_the_feed_wrote_them(tmp_path):
    item = entry(
        "101",
        "Ferry sinks",
        "<p>Twelve died.</p>",
        "Tue, 03 Mar 2026 10:00:00 +0100",
        "<link>https://coast.example/101</link><media:description>A lifeboat</media:description>",
    )
    assert json_lines(dry_run(tmp_path, rss(item, about="<language>en-GB</language>")).stdout) == [
        {
            "topic": "t",
            "doc_id": "https://coast.example/ 101",
            "title": "Ferry sinks",
            "body": "<p>Twelve died.</p>",
            "lang": "en",
            "time": "Tue, 03 Mar 2026 10:00:00 +0100",
            "source": "Coast News",
            "url": "https://coast.example/101",
            "meta": {"link": "https://coast.example/101"},
        }
    ]


def test_the_commands_give_an_entry_the_doc_id_that_the_example_does(tmp_path):
    feed = rss(entry("1", "Named"), entry(None, "Live", SANK), entry("2", "Blog", SANK), entry("2", "Blog"))
    names = [event["doc_id"].split()[1] for event in json_lines(dry_run(tmp_path, feed).stdout)]
    contents = "Blog\n", f"Blog\n{SANK}", f"Live\n{SANK}"
    assert names == [*(hashlib.sha256(content.encode()).hexdigest()[:16] for content in contents), "1"]
    assert [a["doc_id"] for a in articles(tmp_path, feed)] == [f"https://coast.example/ {n}" for n in names]


@pytest.mark.parametrize(
    ("declared", "encoding"), [("UTF-16", "UTF-16"), ("windows-1252", "cp1252"), ("UTF-8", "cp1252")]
)
def test_a_feed_is_read_in_other_encodings(tmp_path, declared, encoding):
    content = FEED.read_text().replace("UTF-8", declared).replace("\n", "\r\n").encode(encoding)
    assert json_lines(dry_run(tmp_path, content).stdout)[-1]["body"].startswith("A café owner")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not an RSS or Atom feed"),
        (b"<html><body>Not found</body></html>", "not an RSS or Atom feed"),
        (FEED.read_bytes()[:-300], "is damaged: line"),
    ],
    ids=["empty", "web page", "cut short"],
)
def test_an_unreadable_feed_publishes_nothing(tmp_path, content, cause):
    assert_fails_with(dry_run(tmp_path, content), cause)


def test_an_address_is_never_fetched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/feed.rss"
        assert_fails_with(run("ingest_feed", url, "--topic", "t", "--dry-run"), "cannot read")
        assert_fails_with(dry_run(tmp_path, url), "not an RSS or Atom feed")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_articles_that_are_not_delivered_fail_the_run(deployment, tmp_path, closed_port):
    result = run("ingest_feed", FEED, "--topic", "t", "--broker", closed_port, "--timeout", 1)
    assert_fails_with(result, f"3 of 3 articles were not delivered to sentences at {closed_port}")
    deployment.create_topics()
    (tmp_path / "huge.rss").write_text(FEED.read_text().replace("soup", "soup " * 250_000))
    assert_fails_with(run("ingest_feed", tmp_path / "huge.rss", "--topic", "t", *at(deployment)), "1 of 3")
    assert len(deployment.records(deployment.names.sentences)) == 2


def test_each_reader_is_shown_only_what_is_new_to_them(deployment):
    worker = deployment.start_worker().ready()
    story = [
        {"topic": "story-4", "id": n, "text": text} for n, text in enumerate([SANK, SANK, DIVERS, INQUIRY])
    ]
    deployment.publish(
        [
            {"topic": "story-4", "op": "seed", "text": INQUIRY},  # old to the story, yet new to its readers
            {"topic": "reader-18/story-4", "op": "seed", "text": DIVERS},
            {"topic": "story-5", "text": "Nobody follows this."},
            *story,
            story[2],  # a redelivery
        ]
    )
    deployment.drain()
    readers = "reader-17/story-4", "reader-18/story-4"

    result = run("personal_feed", *readers, *at(deployment))
    assert (result.returncode, result.stderr) == (0, "")
    assert [tuple(line.split("\t")) for line in result.stdout.splitlines()] == [
        (readers[0], SANK),
        (readers[1], SANK),
        (readers[0], DIVERS),
        (readers[0], INQUIRY),
        (readers[1], INQUIRY),
    ]
    assert len(deployment.outputs(deployment.names.probes)) == len(readers) * len(story)

    again = run("personal_feed", *readers, "reader-19/story-4", *at(deployment))
    assert again.stdout.splitlines() == [f"reader-19/story-4\t{text}" for text in (SANK, DIVERS, INQUIRY)]
    assert worker.metric("newsieve_forwarded_events_total") == 0
    assert {output["topic"] for output in deployment.outputs()} == {"story-4", "story-5"}


def test_a_followed_feed_shows_sentences_as_they_come(deployment, tmp_path):
    deployment.start_worker().ready()
    shown = tmp_path / "shown"
    with shown.open("w") as output:
        feed = subprocess.Popen(
            command("personal_feed", "r/ferry", "--follow", *at(deployment)), stdout=output
        )
    try:
        for count, text in enumerate([SANK, f"{DIVERS}\n\x1b"], 1):
            deployment.publish([{"topic": "ferry", "text": text}] * 2)
            wait_for(lambda count=count: shown.read_text().count("\n") >= count, "the feed", 60)
        feed.send_signal(signal.SIGINT)
        assert feed.wait(30) == -signal.SIGINT
    finally:
        feed.kill()
    assert shown.read_text() == f"r/ferry\t{SANK}\nr/ferry\t{DIVERS}  \n"


def test_the_feed_builder_says_what_is_missing(deployment, closed_port):
    def build(*options):
        return run("personal_feed", "r/ferry", "--timeout", 3, *options)

    assert_fails_with(build("--broker", closed_port), f"Kafka at {closed_port}")
    assert_fails_with(build(*at(deployment)), "there is no Kafka topic")
    worker = deployment.start_worker().ready()
    deployment.publish([{"topic": "ferry", "text": SANK}])
    deployment.drain()
    worker.kill()
    assert_fails_with(build(*at(deployment)), "is a worker running")
