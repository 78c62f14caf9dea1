"""Draw the pictures in docs/images from the demo's feeds. Needs the `dev` extra and Chromium."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from newsieve.cli.demo import FEEDS

IMAGES = Path(__file__).parents[1] / "docs" / "images"
_NEWSIEVE = sys.executable, "-m", "newsieve"
_WIDTH = 920


def draw(browser: Browser, address: str, ready: str, end: str, output: Path) -> None:
    """Once the selector `ready` is there, down to the top of `end`."""
    page = browser.new_page(
        viewport={"width": _WIDTH, "height": 1400}, device_scale_factor=2, locale="en-GB", timezone_id="UTC"
    )
    page.goto(address)
    page.wait_for_selector(ready)
    height = page.locator(end).evaluate("element => element.offsetTop")
    page.screenshot(path=output, clip={"x": 0, "y": 0, "width": _WIDTH, "height": height - 1})
    print(f"wrote {output}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=IMAGES, help="a folder")
    output = parser.parse_args().output
    chromium = shutil.which("chromium") or sys.exit(
        "needs `chromium` on PATH (Debian: apt-get install chromium)"
    )
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        html = Path(folder) / "today.html"
        subprocess.run([*_NEWSIEVE, "score", *FEEDS, "--html", html], check=True, stdout=subprocess.DEVNULL)
        draw(browser, html.as_uri(), "figure", "#t2", output / "reading-view.png")
        ports = "--api-port", "0", "--metrics-port", "0"
        command = [*_NEWSIEVE, "serve", *map(str, FEEDS), "--state-dir", folder, *ports]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as serve:
            try:
                address = next(iter(serve.stdout or ())).split()[-1]
                draw(browser, address, ".stories li:nth-child(3)", "footer", output / "front-page.png")
            finally:
                serve.terminate()


if __name__ == "__main__":
    main()
