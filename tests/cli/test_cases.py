"""Small files given to one `score` command. tests/cases/README.md describes them."""

from base64 import b64decode

import pytest
from click.testing import CliRunner

from newsieve.cli.main import main
from tests.rig.basics import ROOT, json_lines


@pytest.mark.parametrize(
    "case", json_lines((ROOT / "tests/cases/files.jsonl").read_text()), ids=lambda case: case["kind"]
)
def test_small_files_given_to_score(case, tmp_path):
    files = {name: text.encode() for name, text in case.get("files", {}).items()}
    files |= {name: b64decode(text) for name, text in case.get("files_b64", {}).items()}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    paths = [str(tmp_path / name) for name in files]
    done = CliRunner().invoke(main, ["score", *paths, "--stories"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    want, outputs = case["want"], json_lines(done.stdout)
    sentences = [output for output in outputs if output["type"] == "sentence"]
    changes = [[change["from"], change["to"]] for output in sentences for change in output["changes"]]
    told, shown = ("\n".join(o["text"] for o in sentences if o["novel"] or every) for every in (True, False))
    got = {
        "last_novel": sentences[-1]["novel"],
        "last_kind": sentences[-1]["kind"],
        "changes": changes,
        "no_change": want.get("no_change") not in changes and want.get("no_change"),
        "confirmed": any(output["type"] == "development" for output in outputs),
        "stories": len({output["topic"] for output in sentences}),
        "urls": list(dict.fromkeys(output["url"] for output in sentences)),
        "contains": want.get("contains", "") in told and want.get("contains"),
        "absent": want.get("absent", "") not in shown and want.get("absent"),
    }
    assert {key: got[key] for key in want} == want
