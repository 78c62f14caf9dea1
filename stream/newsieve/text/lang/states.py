"""Pairs of opposite states, which news reports one after the other with no word of negation.

Word vectors put "closed" next to "reopened", so a model takes one for a retelling of the other. Entries store
a pair's place in this list, so add only at the end.
"""

import re
from typing import NamedTuple

from newsieve.text.marking import KEY
from newsieve.text.memo import Memo
from newsieve.text.terms import read_sentence

# Each side is a list of phrases, by language. The first side is the one that a story usually opens with.
_PAIRS: list[dict[str, tuple[str, str]]] = [
    {
        "en": (
            "closed, closes, shut, shuts, blocked, sealed off",
            "is open, are open, remains open, remain open, now open, reopen, reopens, reopened, re-opened",
        ),
        "de": ("gesperrt, geschlossen", "geöffnet, freigegeben, wiedereröffnet, befahrbar"),
        "es": (
            "cerrado, cerrada, cerrados, cerradas, cierra",
            "abierto, abierta, abiertos, reabierto, reabre",
        ),
        "fr": ("fermé, fermée, fermés, fermées", "ouvert, ouverte, ouverts, rouvert, rouverte, rouvre"),
        "it": ("chiuso, chiusa, chiusi, chiuse", "aperto, aperta, riaperto, riaperta, riapre"),
        "pt": ("fechado, fechada, interditado, interditada", "aberto, aberta, reaberto, reaberta, reabre"),
    },
    {
        "en": ("unsafe, undrinkable, unfit", "is safe, are safe, now safe, declared safe, drinkable"),
        "de": ("ungenießbar", "genießbar"),
    },
    {
        "en": (
            "is missing, are missing, still missing, reported missing, went missing, goes missing",
            "found alive, found dead, found safe, been found, was found, were found, been located",
        ),
        "de": ("vermisst", "gefunden, aufgetaucht"),
        "es": ("desaparecido, desaparecida", "hallado, hallada, localizado, localizada"),
        "fr": ("disparu, disparue", "retrouvé, retrouvée"),
    },
    {
        "en": (
            "in effect, in force, in place, imposed, imposes, issued, reimposed, reinstated",
            "lifted, lifts, rescinded, revoked, withdrawn, expired",
        ),
        "de": ("verhängt, in Kraft", "aufgehoben"),
        "es": ("en vigor, decretado, decretada", "levantado, levantada"),
        "fr": ("en vigueur", "levé, levée"),
    },
    {
        "en": (
            "suspended, suspends, halted, halts, grounded, paused",
            "resumed, resumes, restarted, restarts, restored",
        ),
        "de": ("eingestellt, unterbrochen, ausgesetzt", "wiederaufgenommen, wiederhergestellt"),
        "es": ("suspendido, suspendida, interrumpido", "reanudado, reanudada, restablecido"),
        "fr": ("suspendu, suspendue, interrompu, interrompue", "repris, rétabli, rétablie"),
    },
    {"en": ("at large, on the run, on the loose", "arrested, captured, recaptured, caught, in custody")},
    {"en": ("being held, remains in custody, detained, held hostage", "released, freed")},
    {"en": ("convicted, convicts, found guilty", "acquitted, acquits, cleared of, found not guilty")},
    {"en": ("rejected, rejects, voted down, vetoed, vetoes", "passed, passes, approved, approves")},
    {"en": ("out of control, still burning", "under control, extinguished, put out")},
    {"en": ("cancelled, canceled, called off, postponed", "going ahead, go ahead, goes ahead, went ahead")},
]
# Before a phrase, these make it a plan, a condition or a denial. After one, a price.
_UNREAL = (
    r"(?:n't|\b(?:not|never|nicht|no|pas|to|will|would|may|might|could|should|must|until|if|be)) (?:\w+ )?"
)
UNREAL = re.compile(rf"{_UNREAL}$", re.IGNORECASE)
BACKGROUND = re.compile(r"\b(?:was|were|had been|still|remains?) $", re.IGNORECASE)
PRICED = re.compile(r" (?:at \W?\d+\.|up|down \d|higher|lower|flat|mixed|steady|unchanged|away)")


class Lexicon(NamedTuple):
    sides: dict[str, tuple[int, int]]  # each phrase's pair, from 1, and its side
    phrases: dict[int, list[str]]  # by the key of their last term, which spares most sentences the pattern
    pattern: re.Pattern[str]


def _lexicon(lang: str) -> Lexicon:
    sides = {
        phrase.strip().casefold(): (number, side)
        for number, pair in enumerate(_PAIRS, 1)
        for side, phrases in enumerate(pair.get(lang, ()))
        for phrase in phrases.split(",")
    }
    by_key: dict[int, list[str]] = {}
    for phrase in sides:
        for key in read_sentence(phrase, lang).rows[-1:, KEY].tolist():
            by_key.setdefault(key, []).append(phrase)
    return Lexicon(sides, by_key, re.compile(rf"\b(?:{'|'.join(sorted(sides, key=len, reverse=True))})\b"))


LEXICONS = Memo(_lexicon, len)
