import gzip

import pytest

from newsieve.errors import EventError, InputError
from newsieve.sources.files import read_lines

JSONL = (
    '{"topic": "café", "text": "He said \\"no\\"; 3,200 left.", "index": 0}\n'
    '{"topic": "café", "text": "Two.", "index": 1}\n'
)
CSV = 'topic,text,index\ncafé,"He said ""no""; 3,200 left.",0\ncafé,Two.,1\n'


def read(tmp_path, content):
    path = tmp_path / "events"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    results = []
    for line in read_lines(path):
        try:
            results.append(line.event())
        except EventError as error:
            results.append(f"{line.number}: {error}")
    return results


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
        "\n  \n" + JSONL.rstrip(),
        JSONL.replace('"index": 1', '"index": "1"'),
        gzip.compress(JSONL.encode(), mtime=0),
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        gzip.compress(("\ufeff" + CSV).encode(), mtime=0),
        'sep=;\nTopic; TEXT ;Index\ncafé;"He said ""no""; 3,200 left.";0\n;;\n\ncafé;Two.;1.0\n',
        'index\ttext\ttopic\n0\tHe said "no"; 3,200 left.\tcafé\n1\tTwo.\tcafé\n',
        "Export of today,,\n\n" + CSV.replace("café,Two", "topic,text,index\ncafé,Two"),
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, content):
    clean = read(tmp_path, JSONL)
    assert [event.sentences for event in clean] == [['He said "no"; 3,200 left.'], ["Two."]]
    assert read(tmp_path, content) == clean


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b'{"topic": "t", "text": "caf\xe9"}\n{"topic": "t", "text": "Two."}', "1: not valid UTF-8"),
        ('\nnot json\n{"topic": "t", "text": "Two."}', "2: not valid JSON"),
        ('[1, 2]\n{"topic": "t", "text": "Two."}', "1: an event must be a JSON object"),
        (
            '{"text": "' + "x" * 2_000_000 + '"}\n{"topic": "t", "text": "Two."}',
            "1: the event is over the limit",
        ),
        (b"topic,text\nt,caf\xe9\nt,Two.", "2: not valid UTF-8"),
        ("topic,a,b,c,body\nt,1,2,3," + "x" * 600_000 + "\nt,1,2,3,Two.", "2: the event is over the limit"),
        ("topic,text\nt,One, two\nt,Two.", "2: 3 cells under 2 columns"),
        ('topic,text\nt,"Never closed\nt,Two.', "2: not valid CSV"),
        ("topic,text,meta\nt,One,{oops}\nt,Two.", "2: `meta` is not valid JSON"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_line_is_named_and_costs_only_itself(tmp_path, content, said):
    problem, event = read(tmp_path, content)
    assert problem.startswith(said)
    assert event.sentences == ["Two."]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CSV.encode("utf-16"), "UTF-16"),
        (b"PK\x03\x04 a workbook", "export it as CSV"),
        ("topic,text,Text\n", "two columns are named `text`"),
        ("story,sentence\na,b\n", "line 1: expected JSON Lines, or a CSV header"),
        ('[\n  {"topic": "t", "text": "One."}\n]', "on each line"),
        ('{\n  "topic": "t"\n}', "on each line"),
        (gzip.compress(JSONL.encode(), mtime=0)[:-12], "ended before"),
    ],
)
def test_an_unusable_file_says_why(tmp_path, content, said):
    with pytest.raises(InputError, match=said):
        read(tmp_path, content)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "filler", "line"),
    [("", b"\n", 1), (JSONL, b" \r\n", 3), (CSV, b",,\n", 4), (JSONL, b" ", 3)],
    ids=["blank lines", "after events", "empty rows", "one line"],
)
def test_a_gzip_of_endless_nothing_is_refused(tmp_path, start, filler, line):
    endless = gzip.compress(filler * 1_000_000) * 10_000
    with pytest.raises(InputError, match=f"line {line}: no event follows within 1,100,000 lines"):
        read(tmp_path, gzip.compress(start.encode()) + endless)
