"""Values as a spreadsheet keeps them."""

import re

# What a spreadsheet would run, or turn into a number, a date or a truth value.
_NEEDS_GUARD = re.compile(
    r"""[\s\x00-\x1f]*[=+\-@＝＋－＠] | [\t\r]
      | (?!(?:0|[1-9][0-9]{0,10})\Z) \s* [$€£(.]? [0-9] (?:[-0-9\s.,:/%)]|e[-+]?[0-9]|[ap]m)* \Z
      | \s* (?:true|false) \s* \Z
      | \s* (?:[0-9]{1,2}[-\s])? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}
        (?:[-\s,]+[0-9]{1,4}){0,2} (?<=[0-9]) \s* \Z""",
    re.IGNORECASE | re.VERBOSE,
)
_TRUTHS = {
    **dict.fromkeys(["true", "1", "1.0", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero"], True),
    **dict.fromkeys(["false", "0", "0.0", "no", "falsch", "faux", "falso"], False),
}


def guarded(text: str) -> str:
    """With an apostrophe in front if it would not stay text."""
    return f"'{text}" if _NEEDS_GUARD.match(text.lstrip("'")) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guarded(cell) != cell else cell


def read_truth(value: object) -> bool | None:
    return _TRUTHS.get(str(value).strip().lower())


def read_number(value: object) -> float | None:
    """One that is not negative, with either decimal mark."""
    text = str(value).strip().replace(",", ".")
    return float(text) if re.fullmatch(r"[0-9]{1,15}(?:\.[0-9]*)?(?:[eE][-+]?[0-9]{1,2})?", text) else None
