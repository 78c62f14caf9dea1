"""The front page. It holds no news: its script reads the API, and puts text in the page only as text."""

from string import Template

from newsieve.report.assets import asset, policy, script_of, style_of

_SCRIPTS = (
    "api.js",
    "memory.js",
    "parts.js",
    "stories.js",
    "reading.js",
    "articles.js",
    "story.js",
    "feeds.js",
    "main.js",
)
_ALSO = "connect-src 'self'; img-src data:; frame-ancestors 'none'; require-trusted-types-for 'script'"


def front_page() -> tuple[str, str]:
    """The page, and its content security policy."""
    style, script = style_of(__package__, "front.css"), script_of(__package__, *_SCRIPTS)
    page = Template(asset(__package__, "front.html")).substitute(style=style, script=script)
    return page, f"{policy(style, script)}; {_ALSO}"
