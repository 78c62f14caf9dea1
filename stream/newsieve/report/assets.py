"""The pages' files. Each page carries its style and script inline, and allows no others."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files


def asset(package: str, *names: str) -> str:
    """A page's files, joined in this order. Scripts share one scope."""
    return "\n".join(files(package).joinpath(name).read_text("utf-8") for name in names)


def style_of(package: str, *names: str) -> str:
    return f"{asset(__package__, 'base.css')}\n{asset(package, *names)}"


def script_of(package: str, *names: str) -> str:
    return f"{asset(__package__, 'common.js')}\n{asset(package, *names)}"


def policy(style: str, script: str) -> str:
    """A content security policy."""
    return (
        f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )


def _hash(content: str) -> str:
    return "sha256-" + b64encode(sha256(content.encode()).digest()).decode()
