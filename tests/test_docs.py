"""The docs' examples run, their links lead somewhere, and their references are the code's."""

import doctest
import os
import re
import shlex
import subprocess
import sys

import click
import pytest

from newsieve.api.settings import ApiClientSettings
from newsieve.cli.main import main
from newsieve.notify.settings import NotifySettings
from newsieve.serve.settings import ServeSettings
from newsieve.worker.settings import WorkerSettings
from scripts.reference import FOLDER, commands, pages
from tests.rig.basics import NEWSIEVE, ROOT

PAGES = sorted(path for glob in ("*.md", "docs/**/*.md", "models/*/README.md") for path in ROOT.glob(glob))
WITH_EXAMPLES = [str(page.relative_to(ROOT)) for page in PAGES if ">>> " in page.read_text()]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_python_examples_run(page):
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False)
    assert attempted
    assert not failed


@pytest.mark.slow
def test_the_tutorial_shows_what_its_commands_print(tmp_path):
    tutorial = ROOT / "docs/tutorial.md"
    (tmp_path / "ferry.jsonl").write_text(blocks(tutorial, "json")[0])
    programs = (
        f'newsieve() {{ {shlex.join(NEWSIEVE)} "$@"; }}; python() {{ {shlex.quote(sys.executable)} "$@"; }}'
    )
    sessions = blocks(tutorial, "console")
    assert sessions
    for session in sessions:
        command, _, shown = session.removeprefix("$ ").partition("\n")
        printed = subprocess.check_output(
            ["sh", "-c", f"{programs}; {command}"],
            cwd=tmp_path,
            env=os.environ | {"COLUMNS": "80"},
            text=True,
            timeout=600,
        )
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, printed, flags), printed


def test_every_local_link_leads_to_a_file_and_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert broken == []


def test_the_generated_pages_are_current():
    written = pages()
    committed = {name: (FOLDER / name).read_text() for name in written}
    assert committed == written, "run `python scripts/reference.py` and commit docs/reference/"


def test_the_settings_page_lists_exactly_the_settings_and_their_defaults():
    def written(default):
        if isinstance(default, bool):
            return str(default).lower()
        return f"{default:g}" if isinstance(default, int | float) else default or ""

    page = (FOLDER / "settings.md").read_text()
    listed = re.findall(r"^\| `NEWSIEVE_(\w+)`[^|]*\| (?:`(.*?)`)? \|", page, re.MULTILINE)
    kinds = ApiClientSettings, NotifySettings, ServeSettings, WorkerSettings
    fields = (each for kind in kinds for each in kind.model_fields.items())
    assert set(listed) == {(name.upper(), written(field.default)) for name, field in fields}


def test_the_references_name_every_flag():
    named = set(re.findall(r"--[a-z-]+", "".join(pages().values())))
    options = [option for context in commands(click.Context(main)) for option in context.command.params]
    assert {flag for option in options for flag in option.opts if flag.startswith("--")} <= named
