"""The docs' examples run, their links lead somewhere, and their settings are the code's."""

import doctest
import re

import pytest

from newsieve.worker.settings import WorkerSettings
from tests.rig.basics import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/*/README.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", ["README.md", "docs/events.md", "docs/api.md", "docs/erasing.md", "docs/trying-a-model.md"]
)
def test_the_python_examples_run(page):
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False)
    assert attempted
    assert not failed


def test_every_local_link_leads_to_a_file_and_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert broken == []


def test_the_configuration_page_lists_exactly_the_settings_and_their_defaults():
    def written(default):
        if isinstance(default, bool):
            return str(default).lower()
        return f"{default:g}" if isinstance(default, int | float) else default or ""

    page = (ROOT / "docs/configuration.md").read_text()
    listed = re.findall(r"^\| `NEWSIEVE_(\w+)` \| (?:`(.*?)` )?\|", page, re.MULTILINE)
    fields = WorkerSettings.model_fields
    assert dict(listed) == {name.upper(): written(field.default) for name, field in fields.items()}
