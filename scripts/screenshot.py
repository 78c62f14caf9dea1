"""Render docs/images/reading-view.png from the demo's first story. Needs the `dev` extra and Chromium."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from newsieve.cli.demo import FEEDS

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "reading-view.png"
_WIDTH = 920


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=IMAGE)
    output = parser.parse_args().output
    chromium = shutil.which("chromium") or sys.exit(
        "needs `chromium` on PATH (Debian: apt-get install chromium)"
    )
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        html = Path(folder) / "today.html"
        command = [sys.executable, "-m", "newsieve", "score", *map(str, FEEDS), "--html", str(html)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": _WIDTH, "height": 1400}, device_scale_factor=2)
        page.goto(html.as_uri())
        page.wait_for_selector("figure")
        height = page.locator("#t2").evaluate("story => story.offsetTop")
        page.screenshot(path=output, clip={"x": 0, "y": 0, "width": _WIDTH, "height": height - 1})
    print(f"wrote {output}")


if __name__ == "__main__":
    main()
