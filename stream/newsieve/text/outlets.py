"""An outlet's name after a headline, in any script."""

import re

_ENGLISH = re.compile(
    r"\b(?:ABC|AFP|AP|Axios|BBC|Bloomberg|Bulletin|CBC|CBS|Channel|Chronicle|CNBC|CNN|Courier|Daily|Dispatch|"
    r"DW|Euronews|Examiner|Express|Forbes|Gazette|Globe|Guardian|Herald|Independent|Inquirer|Insider|Jazeera|"
    r"Journal|Ledger|Magazine|Mail|Media|Mirror|Monitor|MSN|NBC|News\w*|NPR|Observer|Online|Politico|Post|"
    r"Press|Radio|Reuters|Sentinel|Standard|Star|Sun|Telegraph|Times|Today|Tribune|TV|UPI|Weekly|Wire|WSJ|"
    r"Xinhua|Yahoo|Advertiser|Echo|Enquirer|Reporter|NHK|FM)\d{0,2}\b"
)
# Words for a newspaper or a broadcaster: those that also end compounds, then the others.
_ENDINGS = tuple(
    """
    zeitung blatt anzeiger nachrichten kurier rundschau rundfunk spiegel bote presse blad bladet courant
    krant nieuws avis avisa avisen posten tidende tidning tidningen nyheter nyheder nytt sanomat lehti news
    haber
    """.split()
)
_FOREIGN = frozenset(
    """
    actu actualité actualités courrier dépêche écho éclair info infos matin quotidien républicain soir télé
    correo crónica diari diario heraldo noticias periódico prensa vanguardia voz correio diário folha gazeta
    jornal notícias rádio tribuna corriere gazzetta gazzettino giornale messaggero notizie quotidiano stampa
    allgemeine omroep uutiset dziennik wiadomości deník noviny zprávy hírlap hírek napló gazetesi haberleri
    ajansı postası ziarul știri novine novosti vesti vijesti berita harian tribun новости вести вестник
    газета известия ведомости правда радио тасс риа рбк интерфакс тв онлайн новини вісник вісті νέα ειδήσεις
    εφημερίδα
    """.split()
)
_CASELESS = re.compile(
    r"(?:新[聞闻]|[日晚早时時周週商快晨邮郵][報报]|都市[報报]|通[信讯訊]|新[報华華]|ニュース|新聞デジタル|オンライン|タイムス|タイムズ|放送|テレビ|"
    r"[电電][视視]?[台臺]|在[线線]|(?<![落电電断斷联聯上入破法渔漁])[网網]|뉴스|일보|신문|방송|타임스|데일리|통신|"
    r"समाचार|न्यूज़|न्यूज|टाइम्स|पत्रिका|সংবাদ|নিউজ|செய்திகள்|نيوز|نیوز|الإخبارية|ניוז|นิวส์)[社网網]?$"
    r"|^(?:(?:صحيفة|جريدة|قناة|وكالة|أخبار|خبرگزاری|روزنامه|חדשות|עיתון|दैनिक|দৈনিক) |テレビ|ข่าว)"
)
# Words that make a capitalised ending a report: "| Two Dead".
_REPORTS = re.compile(
    r"not?|never|dead|die[sd]?|hurt|missing|guilty|false|fake|hoax|untrue|says?|is|are|was|were|has|will|"
    r"(?!united|associated|limited|illustrated|wired)[a-z]{3,}[a-df-z]ed"
)
_DOMAIN = re.compile(r"[\w-]{2,40}(?:\.[\w-]{2,30}){0,2}\.(?:[a-z]{2}|com|org|net|info|news|media|рф)")
_PARTICLES = frozenset(
    "& al am and da de degli dei del della der des di do du el en et for la le of the van y".split()
)

_LETTER = r"[\w.'’&!·・\u0900-\u0eff-]"  # with the vowel signs of South and South-East Asia
_NAME = (
    rf"(?P<name>(?![a-z]++[ ,)])\w{_LETTER}{{0,40}}+(?: [\w&]{_LETTER}{{0,30}}+){{0,5}}+)"
    r"[)\]）】]?[\s.]{0,3}$"
)
# It starts with a set of characters, which the engine finds far faster than it tries alternatives.
_TAG = re.compile(
    r"[-–—―－_|｜(\[（【:](?:(?<=[|｜]) ?|(?<= [-–—―])-? ?|(?<=[(\[（【])|(?<=\bSource:) "
    rf"|(?<=[\u3040-\u9fff][-_－—])[-—]?){_NAME}"
)
_VIA = re.compile(rf"via (?<!\wvia ){_NAME}")
_LONGEST = 60


def closing_outlet(text: str) -> int:
    """Where an outlet's tag starts, or 0."""
    start = len(text) - _LONGEST
    tag = _TAG.search(text, start) or ("via" in text and _VIA.search(text, start))
    if not tag:
        return 0
    start = tag.start() - len("Source") * (tag[0][0] == ":")
    name = tag["name"].rstrip(".")
    words = [word for word in name.split() if word not in _PARTICLES]
    if not words or any(map(_REPORTS.fullmatch, name.lower().split())):
        return 0
    if _DOMAIN.fullmatch(name) or (not name.isascii() and len(words) <= 3 and _CASELESS.search(name)):
        return start
    if not name[0].isupper():
        return 0
    if not all(word[0].isupper() or (word.isdecimal() and len(word) < 3) for word in words):
        is_outlet = len(words) <= 3 and _is_foreign(words[-1]) and not words[-1].endswith("news")
        return start if is_outlet else 0  # "Волжские новости"
    if _ENGLISH.search(name) or _DOMAIN.fullmatch(words[-1]) or any(map(_is_foreign, words)):
        return start
    is_set_off = tag[0][0] in "|｜" or text[:start].rstrip().endswith(".")
    return start if is_set_off and not any(map(str.isdecimal, words)) else 0


def _is_foreign(word: str) -> bool:
    word = word.lower().rstrip("0123456789").rpartition("-")[2]
    return word in _FOREIGN or word.endswith(_ENDINGS)
