"""Whether the shouted words before a sentence name a place, as "TARNBY" does and "NOT GUILTY" does not.

No list holds every place, so the test runs the other way: one everyday word, and the prefix is news.
"""

import re

import Stemmer

from newsieve.text import english
from newsieve.text.languages import negations
from newsieve.text.memo import Memo

# These say nothing either way, so a long name needs one of them.
_IN_PLACES = frozenset(
    """
    air al base bay beach cape city county da de del des do du east el emirates falls fort ft grand great
    grove harbor harbour heights hill hills island islands kingdom la lake las le little long los mount mt
    nations new north of park point port rapids rio river rock saint salt san santa sao south spring springs
    st states the town township united upon valley village west abu addis buenos costa dar hong kuala phnom
    porto puerto sri tel
    """.split()
)
# One form of each word will do: they are compared by stem.
_EVERYDAY = """
    abandon abduct abort abroad absent abuse accident accurate accuse acquittal act action activist admit
    adrift advance advice afloat aftermath age agreement aground ahead aid aim airborne airport airstrike
    alarm alive allege ambush amnesty anger announce answer apology appeal appoint approval arm army arraign
    arrest arson ashore ask assassinate assault asylum attack attempt audit avalanche avert await award away
    awful baby back backlash bail bailout bankrupt baseless battle beat believe betray beware bid big bill
    billion bizarre blackout blame blast blaze blizzard blockade blood blow boat body bogus bomb bomber
    bombshell boom border born bottom boy boycott breach break breakthrough bribe bridge bring brutal budget
    burglary burn bury bus bust call calm campaign cancer captive capture capsize car care carnage case
    casualty catastrophe catch caution cease ceasefire celebrate censor challenge champion champs change
    chaos charge chase cheat check chief child claim clarify clash clean clear clinch closure cold collapse
    collide coma come comeback complete concede concern condemn confess conflict conscious contain
    contaminate continue cop correct corrupt cost count coup court cover crack crackdown crash crew crime
    crisis critical crowd crush cure curfew damage danger day dead deadline deadlock deadly deal death
    debate debt debunk decide deepfake default defeat defect defend defy delay demand denial deport derail
    destroy detain devastate disappear disaster discover disease disgrace dismiss dispute divorce doctor dog
    done doom doubt draw dream driver drone drought drown drug drunk duty early earthquake elect eliminate
    emergency empty enemy epidemic error erupt escape evacuate evict execute exit exonerate expel expert
    expire explode explosion expose extend extinct extradite face fact failure fair faint fake family famine
    fatal fatality father fault fear ferry fiction fight figure final find fine finish fire fix flee flight
    flood fool force forecast forgery forgive fraud free freedom freeze fresh fugitive full funeral fury
    game gas get girl give go goal gold government grief ground guilt gun gunfire gunman gunmen hack hail
    happy harm hate hazard head health heartbreak heat heatwave heavy help hero hide hijack hike hit hoax
    hold home homicide hope horror hospital hostage hot hour house huge hundred hunger hunt hurricane hurt
    ice identify ill illegal impeach impostor indict infect inferno inflation injure injury inquest inquiry
    intruder invade investigate jail job join judge jury justice keep kid kidnap kill killer knife know land
    landslide last late launch law lawsuit layoff lead leader leak leave legal lethal liable liar libel lie
    life lift limit lock lockdown look loot loser luck mad major make man manhunt manslaughter market marry
    massacre massive mayday mayor meltdown migrant million minister minute miracle mislead miss mistake
    mistaken mistrial money month mother mourn move mudslide murder mutiny mystery myth name need next night
    nightmare nonsense nuclear offer officer offline oil old order oust outage outbreak outlaw outrage
    overdose overdue overrule overturn pandemic panic pardon parole parody part partly passenger pause pay
    peace penalty pending people pilot plan plane plea plead plot poison police poll poor possible postpone
    power president pressure price prison probe problem promise propaganda prosecute protest prove pull
    quake quarantine quash question quiet quit race raid rain rampage rape rate reach ready real rebel
    rebound rebut recall recant recess record recount recover refugee refund refute release relief remain
    remand remove repeal reprieve rescind rescue resign resolve restore result retire retreat return reunite
    reveal revenge reverse revise revoke revolt right riot risk road rob robbery ruin rule rumor rumour run
    runaway sabotage sack sad safe safety sale sanction satire save scam scandal scare school scrap search
    secret secure see seize sentence serious settle severe sex shake shame shelter ship shipwreck shock
    shoot shooter shootout shortage shutdown sick siege silence slain slam slash slay slow smash smoke snow
    soldier solve son sorry speak spill split spoof spread spy stab stable stalemate stall stampede stand
    standoff stay steal step stock storm strand strike student stun success sue suicide surprise surrender
    survivor suspect suspension take talk target tax teacher teen tell terminate terror terrorist test theft
    thief think thousand threat tie time toll tornado toxic traffic tragedy tragic train trap treason trial
    triumph troop trouble truce true trust truth try tsunami turmoil turn twist typhoon underway unfounded
    unrest unscathed upset vaccine valid vandal vanish verdict verify victim victory vindicate violence
    virus void volcano vote wait walk walkout want war warn warrant water weapon wed week wife wildfire wind
    winner withdraw withdrawal witness woman work worker wound wreck wrong year yes young
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety dozen half first
    second third double triple many several few multiple most
"""
# The words of verdicts and casualties in other languages that shout in Latin letters.
_FOREIGN = """
    abgesagt achtung dementi entwarnung falsch falschmeldung freispruch gefasst gerettet gesperrt schuldig
    tot tote toter unschuldig unwahr urteil verletzt verletzte vermisst vermisste verurteilt warnung
    widerruf
    acquitté annulé blessé blessés condamné coupable disparu disparus démenti faux fausse intox mort morts
    relaxé
    absuelto bulo cancelado condenado culpable desaparecido desaparecidos desmentido detenido falsa falso
    herido heridos incorrecto inocente mentira muerto muertos suspendido
    absolvido boato culpado enganoso ferido feridos incorreto morto mortos preso
    annullato arrestato assolto bufala colpevole condannato dispersi feriti morti smentita
    afgelast dood doden gewond gewonden nep onjuist onwaar vermist vrijspraak
    avlyst aflyst död döda død døde falsk falskt feil frikjent frifundet savnet skyldig fałsz nieprawda
    asılsız yalan yanlış hoaks salah
"""
_ENDING = re.compile(r"..(?:ed|[st]ions?|ments?|[ai]ble|less|ous|ful|ive|ity|ical|ism|ally|[ae]ncy|ship)$")
_PREFIX = re.compile(r"^(?:un|in|im|dis|mis|non|re|over)(?=....)")
_WORD = re.compile(r"[^\W\d_]+")
_stem = Stemmer.Stemmer("english", 0).stemWord
_STEMS = frozenset(map(_stem, [*_EVERYDAY.split(), *english.RISING, *english.FALLING, *english.WORD_FLAGS]))
_WORDS = english.STOP_WORDS.union(_FOREIGN.split(), *map(negations, "de en es fr it nl pt".split()))


def _is_everyday(word: str) -> bool:
    if word in _IN_PLACES or len(word) == 1:
        return False
    stems = (_stem(english.base_form(form)) for form in (word, _PREFIX.sub("", word)))
    return word in _WORDS or bool(_ENDING.search(word)) or not _STEMS.isdisjoint(stems)


def _carries_news(name: str) -> bool:
    return any(map(_is_everyday, _WORD.findall(name.lower()))) or "N'T" in name.upper().replace("’", "'")


CARRIES_NEWS = Memo(_carries_news, len, 10_000)


def is_place(shouted: str, has_colon: bool) -> bool:
    """A colon follows speakers and headings too, so before one a second word raises doubt."""
    words = shouted.lower().replace(".", "").split()
    return not CARRIES_NEWS[shouted] and (len(words) <= 2 - has_colon or not _IN_PLACES.isdisjoint(words))
