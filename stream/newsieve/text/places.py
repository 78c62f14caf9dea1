"""Whether the shouted words before a sentence name a place, as "TARNBY" does and "NOT GUILTY" does not.

No list holds every place, so the test runs the other way: one everyday word, and the prefix is news.
"""

import re

from newsieve.text.lang import english
from newsieve.text.lang.languages import negations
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
    adrift advance advice afloat after aftermath age agreement aground ahead aid aim airborne airport
    airstrike alarm alive allege alone ambush amnesty anger angry announce answer apart apology appeal
    appoint approval arm army arraign arrest arson ashore ask assassinate assault asylum attack attempt
    audit autopsy avalanche avert avoid await award away awful baby back backlash bail bailout bankrupt
    bankruptcy baseless battle beat believe betray beware bid big bill billion bizarre blackout blame blast
    blaze bleed blizzard blockade blood blow boat body bogus bomb bomber bombshell boom border born bottom
    boy boycott breach break breakthrough bribe bridge bring brutal budget bullet burglary burn bury bus
    bust call calm campaign cancer capsize captive capture car care carnage case casualty catastrophe catch
    cause caution cease ceasefire celebrate censor certain challenge champion champs change chaos charge
    chase cheat check chief child choice claim clarify clash clean clear clinch closed closure cold collapse
    collide collision coma come comeback company complete concede concern condemn confess conflict conscious
    conspiracy contain contaminate continue contract cop correct corrupt cost count coup court cover crack
    crackdown crash crazy crew crime criminal crisis critical crowd crush cure curfew custody damage danger
    daughter day dead deadline deadlock deadly deal death debate debt debunk decide deep deepfake default
    defeat defect defend deficit defy delay deliver demand denial deport derail desperate destroy destruct
    detain devastate difficult disappear disaster discover disease disgrace dismiss dispute divorce doctor
    dog done doom doubt draw dream driver drone drought drown drug drunk duty early earthquake economy edit
    elect eliminate emergency empty end enemy enough epidemic error erupt escape evacuate evict evidence
    excuse execute exile exit exonerate expel expert expire explode explosion expose extend extinct extra
    extradite fabricate face fact failure faint fair fake fall family famine fatal fatality father fault
    fear felony ferry fiasco fiction fight figure final find fine finish fire fix flaw flee flight flood fly
    fool footage force forecast forgery forgive fraud free freedom freeze fresh fugitive full funeral fury
    game gas get girl give go goal gold gone government grief ground guilt gun gunfire gunman gunmen gunshot
    hack hail happy harm hate haunt hazard head health heart heartbreak heat heatwave heavy help hero hide
    hijack hike hit hoax hold home homicide hope horrific horror hospital hostage hot hour house huge
    hundred hung hunger hunt hurricane hurt husband ice identify idle ill illegal impact impeach impostor
    inaccurate incident indict infect inferno inflation injure injury inquest inquiry insane interview
    intruder invade invent investigate irony issue jail job join joke judge jury justice keep kid kidnap
    kill killer knife know lack land landslide last late launch law lawsuit lawyer layoff lead leader leak
    leave legal lethal liable liar libel liberate lie life lift limit live lock lockdown look loot loser
    love luck mad major make man manhunt manslaughter market marry massacre massive mayday mayor mean
    meltdown mercy mess migrant million minister minute miracle misinformation mislead misquote miss mistake
    mistaken mistrial mistrust money month mother mourn move mudslide murder mutiny mystery myth name need
    next night nightmare nonsense normal note notice nuclear offer officer offline oil old order oust outage
    outbreak outcry outlaw outrage overdose overdue overnight overrule overturn pain pandemic panic pardon
    parody parole part partly passenger pause pay peace penalty pending people peril photoshop pilot plague
    plan plane plea plead plot plunge poison police poll poor possible postpone power prank pregnant
    president pressure price prison probe problem proceed profit promise propaganda prosecute protect
    protest prove pull push quake quarantine quash question quiet quit race raid rain rampage ransom rant
    rape rate reach ready real reason rebel rebound rebut recall recant recess record recount recover reform
    refugee refund refute release relief remain remand remove repair repeal reply report reprieve request
    rescind rescue resign resolve respond restore result retire retreat return reunite reveal revenge
    reverse review revise revoke revolt reward rift rig right riot risk road rob robbery ruin rule rumor
    rumour run runaway rupture sabotage sack sad safe safety sale sanction satire save scam scandal scare
    school scrap scrub search secret secure see seize sentence serious settle sever severe sex shake shaken
    shambles shame shelter sheriff shift ship shipwreck shock shoot shooter shootout shortage shutdown sick
    siege sight silence slain slam slash slay slow smash smear smoke snow snub soldier solve son sorry spark
    speak spill split spoof spread spy stab stable stalemate stall stampede stand standoff stay steal step
    stock storm strand stray strike struggle student stun submerge success sue suicide sure surgery surprise
    surrender survivor suspect suspension swindle take talk tamper target tax teacher teen tell tension
    terminate terror terrorist test theft thief think thousand threat thwart tie time today toll tomorrow
    tonight topple tornado torture total toxic traffic tragedy tragic train trap travel treason trial
    triumph troop trouble truce true trust truth try tsunami turmoil turn twist typhoon ultimatum unclear
    underway unfounded unknown unrest unscathed upset urge vacate vaccine valid vandal vanish verdict verify
    victim victory vindicate violence violent virus visit void volcano vote wait walk walkout want war warn
    warrant water weapon weather wed week welcome wife wild wildfire wind winner withdraw withdrawal witness
    woman work worker worry wound wreck wrong year yes yesterday young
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
_ENDING = re.compile(  # Chinese cities end in "-jing" and "-qing"
    r"..(?:ed|[^jq]ing|[st]ions?|ments?|[ai]ble|less|ous|ful|ive|ity|ical|ism|[ae]ncy|ship|"
    r"(?:al|[ai]b|ed|[cn]t|[rstv]e|us)ly)$"
)
_PREFIX = re.compile(r"^(?:un|in|im|dis|mis|non|re|over)(?=....)")
_WORD = re.compile(r"[^\W\d_]+")
_STEMS = frozenset(
    map(english.stem, [*_EVERYDAY.split(), *english.RISING, *english.FALLING, *english.WORD_FLAGS])
)
_WORDS = english.STOP_WORDS.union(_FOREIGN.split(), *map(negations, "de en es fr it nl pt".split()))


def is_everyday(word: str) -> bool:
    if word in _IN_PLACES or len(word) == 1:
        return False
    stems = (english.stem(english.base_form(form)) for form in (word, _PREFIX.sub("", word)))
    return word in _WORDS or bool(_ENDING.search(word)) or not _STEMS.isdisjoint(stems)


def _carries_news(name: str) -> bool:
    return any(map(is_everyday, _WORD.findall(name.lower()))) or "N'T" in name.upper().replace("’", "'")


CARRIES_NEWS = Memo(_carries_news, len, 10_000)


def is_place(shouted: str, has_colon: bool) -> bool:
    """A colon follows speakers and headings too, so before one a second word raises doubt."""
    words = shouted.lower().replace(".", "").split()
    return not CARRIES_NEWS[shouted] and (len(words) <= 2 - has_colon or not _IN_PLACES.isdisjoint(words))
