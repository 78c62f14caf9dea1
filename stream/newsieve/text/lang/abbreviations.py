"""Words that a dot may follow without ending the sentence, by language.

Case counts, since "Art. 5" and "Ill." are short forms and "art" and "ill" are words. An entry also
stands for its capitalised and its shouted form. Single letters and dotted forms ("U.S.") need no entry.
"""

from enum import Enum, auto
from functools import cache


class Kind(Enum):
    LEADING = auto()  # never ends a sentence: "Mr."
    NUMBERING = auto()  # ends one unless a number follows: "No."
    TRAILING = auto()  # ends one if what follows reads as a new sentence: "Inc."


_EVERYWHERE = {
    Kind.LEADING: """
        Mr Mrs Ms Mme Mlle Prof Sra Srta Sgt Lt Capt vs
        акад ген гл губ доц зам им ім инж напр обл пер пл пос просп проф св см ср тов ул вул бул оз пр т.е
        т.к т.н и.о δρ καθ αγ π.χ κ κα κκ أ.د ا.د פרופ
        डॉ डा प्रो श्री स्व पं सौ कु मो ले लेफ्टि रु ए बी सी डी ई एफ जी एच आई जे के एल एम एन ओ पी क्यू आर एस
        टी यू वी व्ही डब्ल्यू एक्स वाई जेड ড ডা মো মোসা মি এ কে এম এস ડૉ ડો પ્રો રૂ ਡਾ ਪ੍ਰੋ திரு திருமதி ரூ
        எம் எஸ் ஆர் என் கே பி ஜி டி வி மு డా రూ ಡಾ ಪ್ರೊ ഡോ പ്രൊഫ
    """,
    Kind.NUMBERING: "No Nr Nº Vol Fig Art Tel pp ca стр ст тел кв ок рис корп αρ σελ",
    Kind.TRAILING: """
        Dr St Jr Sr Inc Ltd Corp Co Bros etc гг вв др млн млрд трлн тыс тис руб грн коп долл лв εκατ δισ
    """,
}
_LEADING = {
    "ca": "av Dra Excm Excma Hble Il·lm Mn pl Sr Dr St Sta",
    "cs": "Bc doc gen Ing JUDr kpt mj Mgr mjr MUDr MVDr např npor nám PhDr plk por pplk prof resp RNDr sv "
    "tj tzn tzv ul",
    "da": "adm bl.a dr dvs ekskl f.eks fhv frk hhv hr ifm iflg inkl jf pga prof Skt vedr",
    "de": """
        Abg allg bspw bzgl bzw ca d.h Dipl Dr dt ehem einschl engl evtl exkl Fa Fr franz geb gegr gem gest
        ggf Hr Hrn hl Ing inkl insb jur Kfm lt Mag med nat Pfr phil rer sog St stellv u.a v.a vgl z.B zzgl
    """,
    "en": """
        Adm Adv Ald Amb Assoc Asst Atty Attys Brig Capts Cdr Cllr Cmdr Cmdt Col Comdr Comm Commr Cong Const
        Coun Cpl Cpt Cst Dep Det Dir Dist Drs Engr Ens Exec Flt Fmr Fr Frmr Ft Gen Gens Gov Govs Hon Insp
        Ldr Lieut Lts Maj Messrs Mgr Mmes Mohd Msgr Mt Mts Mx Ofc Offr Pfc Ph Pres Profs Pt Pte Pvt Rep Reps
        Ret Rev Revd Rt Sec Secy Sen Sens Sgts Sh Shri Smt Spc Spec Sqn Sri Ste Supt Tpr Treas Trp Ven Wg cf
        e.g i.e incl v viz
    """,
    "es": "Arq Av avda Cnel Dña Dr Dra Dres Excma Excmo Gral Ilmo Ing Lic Lcda Lcdo Mons Mtro Pdte prof Sr "
    "Sres Sta Sto Tte ej",
    "et": "dr hr nn nt pr prof sh",
    "fi": "esim ks mm ns prof tri ts vt",
    "fr": "av bd boul cf Dr ex Me Mgr MM Mmes Pr St Ste",
    "hu": "dr id ifj ill kb özv pl prof ún",
    "id": "Bpk dr Dra Drs Hj Ir Jend Jl Jln Kab Kec Kel KH Kol Letjen Mayjen Moh Muh PT Sdr Tn Ny",
    "it": "arch avv card cav comm dott dott.ssa dr egr gen geom ing magg mons on prof prof.ssa rag sen sig "
    "sig.ra sigg ten",
    "lt": "doc dr gen prof pvz šv",
    "nl": "bijv burg dhr dr drs ds ing ir jhr m.b.t mevr mgr mr mw o.a o.l.v prof resp St t.o.v zgn",
    "no": "adm bl.a dr dvs ekskl f.eks fhv hhv hr ifm iht inkl jf pga prof St",
    "pl": """
        abp al bp dr dyr gen hab im inż kard kom kpt ks m.in marsz mec mgr mjr mł nadkom np os pl płk
        podinsp podkom por pow ppłk prof red sierż asp st św tj tzn tzw ul woj ws ds
    """,
    "pt": "Av Cel Dep Des Dr Dra Eng Exma Exmo Gen Gov Min Pe Pres prof profa Sen Sr Srs Sta Sto Ten",
    "ro": "bd col dl dna dr gen ing jud prof Sf str",
    "sr": "dr gđa gosp mr npr prof sv tj tzv ul др",
    "sv": "bl.a d.v.s dr dvs exkl f.d fr.o.m inkl pga prof resp s.k t.ex",
    "tr": "Alb Av Bkz Cad Doç Dr Gen Hz Mah Op Org Öğr Sn Sok Tuğg Uzm Üy Yrd Yzb",
}
_NUMBERING = {
    "cs": "čl odst str",
    "da": "kl nr pkt stk tlf jan feb apr aug sep sept okt nov dec",
    "de": "Abb Abs Az Bd Kap max min rd Ziff Jan Feb Febr Apr Aug Sep Sept Okt Nov Dez Mo Di Mi Do Sa So",
    "en": """
        Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec approx Apt Ch Chap est ext Figs Hwy max min no Nos
        Para Pct Prop Ref Rm Rs Rte Tk vol
    """,
    "es": "aprox art núm pág págs tel ene feb abr ago sept oct nov dic",
    "fr": "art env tél janv févr avr juil sept oct nov déc",
    "id": "hlm Rp",
    "it": "art artt pag tel",
    "nl": "art blz nr ong jan feb aug sept okt nov dec",
    "no": "kl nr pkt tlf jan feb apr aug sep sept okt nov des",
    "pl": "art godz nr ok poz str ust",
    "pt": "aprox art nº pág tel fev abr jun jul ago nov",
    "ro": "alin art nr",
    "sr": "br čl str",
    "sv": "kl nr jan feb apr aug sep sept okt nov dec",
}
_TRAILING = {
    "cs": "apod atd mil mld tis",
    "da": "kr mia mio mv osv",
    "de": "Bhf Jh jun Mill Mio Mrd sen Std Str Tsd usw",
    "en": """
        Assn Av Ave Bhd Bldg Blvd Cir Cos Ct NE NW SE SW dept Esq ft govt Intl Jnr lb lbs Ln Mfg Natl oz
        Pkwy Pl Plc Pty Pvt Rd Snr sq Sts Terr Twp Univ al Md Mon Tue Tues Wed Thu Thur Thurs Fri Sat
        Ala Alta Ariz Ark Calif Colo Conn Del Fla Ga Ill Ind Kan Kans Ky La Mass Mich Minn Miss Mo Mont Neb
        Nebr Nev Okla Ont Ore Pa Penn Que Sask Tenn Tex Va Vt Wash Wis Wisc Wyo
    """,
    "es": "Cía EE EEUU UU Ud Uds Vd CC AA RR HH FF JJ OO",
    "fi": "jne milj mrd ym",
    "fr": "Cie",
    "hu": "Bt Kft Nyrt stb Zrt",
    "id": "dkk dll dsb Tbk",
    "it": "ecc",
    "nl": "enz jl",
    "no": "kr mill mrd osv",
    "pl": "itd itp mld mln proc tys",
    "pt": "Cia Ltda",
    "sv": "osv",
    "tr": "Şti vb vd",
}


@cache
def abbreviations(language: str) -> dict[str, Kind]:
    own = {Kind.TRAILING: _TRAILING, Kind.NUMBERING: _NUMBERING, Kind.LEADING: _LEADING}
    lists = [*_EVERYWHERE.items(), *((kind, words.get(language, "")) for kind, words in own.items())]
    return {
        form: kind
        for kind, words in lists
        for word in words.split()
        for form in (word, word[0].upper() + word[1:], word.upper())
        if len(form) > 1 or form == word
    }
