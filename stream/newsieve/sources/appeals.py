"""The words with which a site asks its reader to pay, log in or consent."""

import re

_THIS = r"(?:the rest of )?(?:this|the(?: full| whole)?) (?:\w+ )?(?:article|story|post|content)"
_JOIN = (
    r"(?:subscribe|register|sign (?:in|up)|log ?in|upgrade|create an? (?:free )?account"
    r"|become an? (?:\w+ ){0,3}?(?:subscriber|member)|start (?:a|your) (?:free )?trial)"
)
_READ = r"(?:(?:continue|keep|carry on) reading|read (?:on\b|more|this|the (?:full|rest|whole))|unlock)"
_ACCESS = r"(?:unlimited|full) (?:\w+ )?access"
# Each is how a paragraph opens. A report of such a notice does not open so.
_PAYWALL = {
    "en": (
        rf"{_THIS} is (?:\w+ ){{0,3}}(?:for|to) [\w ’'+]{{0,40}}(?:subscribers|members)",
        rf"(?:please )?{_JOIN}\b[\w ,£$€.]{{0,40}} (?:to|and) {_READ}",
        rf"{_JOIN}\b[\w ,£$€.]{{0,30}} (?:for|to get|and get) {_ACCESS}",
        rf"(?:want )?(?:to )?{_READ}[\w ,?]{{0,40}} {_JOIN}",
        rf"{_READ}[\w ]{{0,30}} with an? [\w -]{{0,30}}(?:subscription|trial|membership)",
        rf"unlock {_THIS}|get {_ACCESS} (?:to|for|with)",
        r"already (?:an? (?:\w+ )?(?:subscriber|member)|have an? (?:account|subscription)|subscribed)\?",
        r"(?:it (?:looks like|seems)|we(?:['’]ve)? (?:noticed|detected)) [\w ’']{0,30} ad.?block",
        r"please (?:disable|turn off|pause) your ad.?block",
        r"you(?:['’]ve| have) [\w ]{0,40}(?:free (?:\w+ )?(?:article|stor)|(?:article|monthly) limit)",
    ),
    "de": (
        r"(?:(?:sie sind|sind sie|du bist) )?(?:bereits|schon) (?:\w+[ -])?(?:abonnent|kunde|mitglied)\w*\?",
        r"lesen sie (?:diesen|den ganzen|alle) [\w +-]{0,50}abo\b",
        r"(?:jetzt )?weiterlesen mit |dieser (?:artikel|inhalt) [\w ]{0,30}(?:abonnent|abo\b)",
    ),
    "es": (
        r"¿ya (?:eres|es) suscriptor|suscríbete para (?:seguir|leer)",
        r"(?:este )?(?:contenido|artículo) (?:es )?(?:exclusivo|solo) para suscriptores",
    ),
    "fr": (
        r"(?:la suite |le reste )?(?:(?:de )?cet |ce )?(?:article |contenu )?(?:est )?réservée? aux abonnés",
        r"(?:vous êtes )?déjà abonnée? ?\?|il vous reste [\d,. ]+% de cet article",
    ),
    "it": (
        r"sei già abbonat|abbonati per (?:continuare|leggere)",
        r"(?:questo )?(?:contenuto|articolo) (?:è )?riservato agli abbonati",
    ),
    "nl": (r"(?:bent u |ben je )?al abonnee\?|dit artikel is (?:alleen |exclusief )?voor abonnees",),
    "pt": (
        r"já é assinante\?|assine para (?:continuar|ler)",
        r"(?:este )?conteúdo (?:é )?exclusivo para assinantes",
    ),
}
_PARTNERS = r"[\w ,]{0,30}(?:partners?|vendors|partenaires|socios|parceiros)"
_CONSENT = {
    "en": (
        r"we (?:use|store) cookies (?:and (?:similar|other|data)|on (?:this|our|your)|to|for|that|so)\b",
        rf"we use cookies\W*$|we and our {_PARTNERS} .{{0,80}}\b(?:cookies|device|personal data)",
        r"(?:this (?:content is|article contains)|to (?:show|view|see) (?:you )?this) .{0,200}\bcookies",
        r"(?:this|our) (?:web)?site uses cookies|by (?:clicking|continuing|using)\b.{0,120}\bcookies",
        r"(?:we (?:value|care about|respect) your privacy|your privacy (?:choices|matters))[\w ]{0,8}\W*$",
        r"we (?:need|require|ask for) your (?:consent|permission) (?:to|before) (?:load|show|display)",
    ),
    "de": (
        r"(?:wir|diese (?:web)?(?:seite|site)) [\w ]{0,40}(?:verwende|nutz|setz)\w+ [\w ]{0,20}cookies",
        r"wir (?:benötigen|brauchen) (?:ihre|deine) (?:zustimmung|einwilligung),? (?:um|zum|für)",
        r"an dieser stelle [\w ]{0,40}(?:externen? inhalt|inhalte? (?:von|aus))",
    ),
    "es, pt": (
        rf"(?:nosotros y nuestros {_PARTNERS} |nós (?:e nossos {_PARTNERS} )?)?(?:utiliz|us)amos cookies",
        r"est[ea] (?:sitio|site|web)(?: web)? (?:utiliza|usa) cookies",
        r"para (?:ver|mostrar|exibir) este (?:contenido|conteúdo)\b.{0,200}\b(?:cookies|consentim)",
    ),
    "fr": (
        rf"(?:nous(?: et nos {_PARTNERS})?|ce site) utilis\w+ des cookies",
        r"pour (?:afficher|voir) ce contenu\b.{0,200}\b(?:cookies|consentement|traceurs)",
    ),
    "it": (
        r"(?:utilizziamo|usiamo|questo sito utilizza) (?:i )?cookie",
        r"per (?:visualizzare|vedere) questo contenuto\b.{0,200}\b(?:cookie|consenso)",
    ),
    "nl": (
        r"(?:wij|we|deze (?:web)?site) gebruik\w+ cookies",
        r"om deze (?:inhoud|content)\b.{0,200}\b(?:cookies|toestemming)",
    ),
}
LONGEST_APPEAL = 600  # characters


def _any_of(openings: dict[str, tuple[str, ...]]) -> re.Pattern[str]:
    """After a symbol, such as a padlock, but not after a quotation mark."""
    choices = "|".join(each for own in openings.values() for each in own)
    return re.compile(rf"""[^\w“"«„‘']{{0,3}}(?:{choices})""", re.IGNORECASE)


ASKS_TO_PAY, _ASKS_TO_CONSENT = _any_of(_PAYWALL), _any_of(_CONSENT)


def is_appeal(paragraph: str) -> bool:
    return len(paragraph) <= LONGEST_APPEAL and bool(
        ASKS_TO_PAY.match(paragraph) or _ASKS_TO_CONSENT.match(paragraph)
    )
