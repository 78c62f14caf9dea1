import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from newsieve.text.splitting import split_article
from tests.rig.basics import ROOT, json_lines

CASES = [
    (case["body"], case["sentences"])
    for case in json_lines((ROOT / "tests/cases/splitting.jsonl").read_text())
]
CASES += [
    ("One\r\n \r\nTwo\r\nlines", ["One", "Two lines"]),
    ("One<br>line<br/> <br />Two", ["One line", "Two"]),
    ("Acme <ACM.N> rose. If x<y it fell.", ["Acme <ACM.N> rose.", "If x<y it fell."]),
    (
        '<a href="/?a>b">Sales</a> rose<!-- <p>hidden -->. R&D fell &amp;amp; rose.',
        ["Sales rose.", "R&D fell & rose."],
    ),
    ("<style>p{}</style><p>Open <b>tags<script>never closed", ["Open tags never closed"]),
    (
        "It costs approx. 5 euros. Talks end at 3 p.m. The vote follows.",
        ["It costs approx. 5 euros.", "Talks end at 3 p.m.", "The vote follows."],
    ),
    (
        "Talks resume in Jan. Sales fell. It opens Jan. 5 in Rome.",
        ["Talks resume in Jan.", "Sales fell.", "It opens Jan. 5 in Rome."],
    ),
    ('"It is over. We lost," he said. Fans left.', ['"It is over.', 'We lost," he said.', "Fans left."]),
]


@pytest.mark.parametrize(("body", "sentences"), CASES)
def test_splits(body, sentences):
    assert list(split_article(None, body, "en")) == sentences


# "¦" stands where a sentence ends.
MARKED = """
en The U.S. Senate voted. ¦He spoke to the U.S. Senate on Monday. ¦It angered U.S. President Obama.
en He was held by the U.S. Marshals Service. ¦A vote in the U.S. House failed.
en She grew up in the U.S. ¦Her son did not. ¦It sells well in the E.U. ¦Demand has doubled.
en He flew to Washington, D.C. ¦Aides met him. ¦It was read by the L.A. Times reporter.
en They named it for John F. Kennedy and J. K. Rowling. ¦Malcolm X. said no. ¦It is No. 5 in St. Louis.
en A book by A. Smith was cited. ¦They need a plan B. ¦Talks resume. ¦It lacks vitamin D. ¦Doctors agree.
en He ran down Elm St. ¦The dog followed. ¦They met at Mount St. Helens with Dr. He and Gov. May.
en It was sold to Corvane Inc. ¦Shares rose. ¦Corvane Inc. Chief Executive Ann Roy left.
en At 3 p.m. Corvane shut the plant. ¦It reopens at 9 a.m. ¦Workers were told.
en Sen. Al Fenn, D-W.Va., and Insp. Roy met Cllr. Lind and Shri. Rao. ¦It cost Rs. 500.
en The crew sat. ¦Nobody was ill. ¦Voters said no. ¦40 stayed home. ¦It was the sun. ¦Fans left.
en "Who pays?" Mayor Dunmore asked. ¦"Who knows?" ¦Nobody answered. ¦"Run!" he said.
en He won (again!) on Monday. ¦Yahoo! Finance said so. ¦Really? ¦Yes! ¦eBay agreed.
en It held.[1] ¦Crews left (it was late. Very late) at six. ¦He waited... and waited... ¦Then he left.
en It held.¦"We won," she said. ¦"It is over."¦Fans left. ¦Write to Ann.Roy@example.com or Example.Com now.
en the dam held. ¦crews left at 6 p.m. on monday.
en The 2 p.m. Mass was held.
en Man Flees U.S. After Trial
en 2.1. Leave now. ¦IV. Take water.
de »Sie bleibt zu. ¦Wir warten«, sagte er. ¦„Wer zahlt?“, fragte sie. ¦„Niemand.“ ¦Dann ging er.
de Die Zahl stieg auf 31. ¦Retter suchen bis 3. Mai im 2. Stock. ¦Es war 2019.
de Prof. Dr. Lind zahlte 5 Mio. Euro.
de Er wurde 75. ¦Die Feier ist am 4. 11. 2026 z. B. in St. Gallen.
fr « Qui paie ? » a demandé M. Roy. ¦« Personne. » ¦Il est parti.
es ¿Quién paga? ¦¡Nadie! ¦La Sra. Ruiz viajó a EE. UU. ¦El lunes volvió.
pt O Sr. Lima e a Dra. Reis saíram. ¦Ninguém ficou.
tr Dava 5. Ağır Ceza Mahkemesinde görüldü. ¦Doç. Dr. Kaya konuştu.
pl Zginęło ich 31. ¦Ratownicy z ul. Długiej wrócili w 2026 r. ¦Policja milczy.
cs Hraje 2. Ligu od 3. května. ¦Ing. Novák mlčí.
ru — Где лодки? — спросил А. С. Иванов из г. Тверь. ¦Никто не ответил.
el Ποιος πληρώνει; ¦Ο κ. Νικολάου δεν απάντησε.
hi प्रो. एम. के. राव ने कहा कि पुल बंद है. ¦मरम्मत कल होगी।
ar من يدفع؟ ¦لم يجب أ. سامي.
ja 市長は「橋は閉鎖した。¦修理する。」と述べた。¦「なぜ？」¦住民は怒った。
zh 桥关了。¦“谁来付钱？”她问道。¦"没有人。"¦他走了。
ko 다리가 2026. 4. 12. 폐쇄됐다. ¦"누가 내나?" 하고 물었다.¦답은 없었다.
th ประชุมวันที่ 5 ม.ค. ที่กรุงเทพ
"""


@pytest.mark.parametrize("line", MARKED.strip().splitlines())
def test_ends_are_where_a_reader_puts_them(line):
    language, marked = line.split(" ", 1)
    sentences = [sentence.strip() for sentence in marked.split("¦")]
    assert list(split_article(None, marked.replace("¦", ""), language)) == sentences


def test_each_line_of_a_numbered_list_is_a_sentence_but_a_wrapped_number_is_not():
    assert list(
        split_article(None, "Do this:\n1. Leave\n2. Take water\n\nIt rose to\n31. Few left.", "en")
    ) == [*("Do this:", "1. Leave", "2. Take water", "It rose to 31.", "Few left.")]


def test_the_title_is_one_sentence_without_markup():
    assert list(split_article("<b>Dam holds.</b> Town safe", "It held.", "en")) == [
        "Dam holds. Town safe",
        "It held.",
    ]


@given(
    st.text(
        st.characters(exclude_categories=["Cs"], exclude_characters="<&")
        | st.sampled_from(' .?。"“»(Aa1X東\n')
    ),
    st.sampled_from(["en", "de", "ja", ""]),
)
def test_plain_text_loses_nothing_that_can_be_seen(body, language):
    def seen(text):
        return regex.sub(r"[\p{Default_Ignorable_Code_Point}\u2800]", "", "".join(text.split()))

    assert seen("".join(split_article(None, body, language))) == seen(body)
