"""What English news says has befallen those that a figure counts, or what a figure measures.

Word vectors put "killed" nearer to "injured" than to "toll", so they cannot tell these apart.
"""

from newsieve.text.lang.english import base_form, stem
from newsieve.text.tokens import FATE_SHIFT

# A released model knows a fate by its place here. A word stands for all that share its stem, unless it ends
# in "!".
_BEFALLEN = {
    "dead": "dead death die fatality kill toll bodies! corpse lives! perish slain drown massacred! murdered! "
    "deceased",
    "injured": "injure injury wound hurt maim",
    "missing": "missing! unaccounted disappear vanish",
    "trapped": "trapped! stranded! stuck!",
    "rescued": "rescued! rescuing! saved! survivor survived! freed!",
    "displaced": "displace homeless flee refugee uproot",
    "evacuated": "evacuate evacuee",
    "arrested": "arrest detain detainee custody apprehend",
    "charged": "charged! indict prosecuted!",
    "abducted": "abduct kidnap hostage captive",
    "infected": "infect sicken ill! sick! diagnose",
    "destroyed": "destroy flatten raze demolish gutted! wrecked! leveled! levelled!",
    "damaged": "damaged! damaging!",
    "cancelled": "cancel grounded! scrapped!",
    "delayed": "delay postpone",
    "laid off": "layoff redundancy redundant sacked! dismissed!",
    "aboard": "aboard onboard",
    "stolen": "steal theft loot",
    "recalled": "recalled! recalling! recalls!",
}
_MEASURED = {
    "magnitude": "magnitude richter",
    "depth": "depth deep",
    "wind speed": "winds! wind! gust",
    "sentence": "sentenced! sentence! jailed! imprison",
    "fine": "fined! penalty!",
    "cost": "cost",
    "price": "price",
    "turnout": "turnout",
    "profit": "profit earnings!",
    "loss": "loss! losses!",
    "revenue": "revenue turnover",
    "sales": "sales!",
}
NAMES = ("", *_BEFALLEN, *_MEASURED)  # by a fate's number
LAST_BEFALLEN = len(_BEFALLEN)
DEAD, INJURED = NAMES.index("dead"), NAMES.index("injured")

_WORDS = {
    word: number << FATE_SHIFT
    for number, words in enumerate([*_BEFALLEN.values(), *_MEASURED.values()], 1)
    for word in words.split()
}
_BY_WORD = {word[:-1]: flags for word, flags in _WORDS.items() if word[-1] == "!"}
_BY_STEM = {stem(base_form(word)): flags for word, flags in _WORDS.items() if word[-1] != "!"}


def fate_flags(word: str, its_stem: str) -> int:
    return _BY_WORD.get(word) or _BY_STEM.get(its_stem, 0)
