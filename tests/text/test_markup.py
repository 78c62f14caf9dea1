import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.text.splitting import split_article


def read(body):
    return "¦".join(split_article(None, body, "en"))


@pytest.mark.parametrize(
    "unread",
    [
        "<nav><ul><li>Home<li>World</ul></nav>",
        "<div role=navigation>Home</div>",
        "<footer><p>About us</p></footer>",
        "<div hidden><p>Wait</p></div>",
        "<span aria-hidden='true'>Icon</span>",
        '<DIV STYLE="color:red; DISPLAY : None">Wait</DIV>',
        '<p style="visibility:hidden">Wait</p>',
        "<script>if (a<b) write('<p>Ad</p>')</script>",
        "<noscript><p>Turn scripts on</p></noscript>",
        "<form><label>To</label><input name=a><select><option>A<option>B</select><button>Go</button></form>",
        "<textarea>Your <b>view</b></textarea>",
        "<video src=a.mp4>Your browser is old</video>",
        "<svg><path d='M0'/><text>Logo</text></svg>",
        "<dialog>Subscribe</dialog>",
        "<p>&#8203;&nbsp;\u2060</p>",
        "<my-advert slot='2'></my-advert><iframe src='a'/>",
        "<img alt='a > b' title=\"<b>c</b>\">",
    ],
)
def test_what_a_reader_does_not_read_is_left_out(unread):
    assert read(f"<p>It held.</p>{unread}<p>Crews left.</p>") == "It held.¦Crews left."


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<p aria-hidden="false" class="hidden-xs" title="hidden" style="overflow:hidden">It held</p>',
            "It held",
        ),
        ("<html><head><title>Site</title><body style='display:none'><form><p>It held</form>", "It held"),
        (
            "<p>40 m<sup>2</sup> on the 21<sup>st</sup>, 10<sup>6</sup> in all</p>",
            "40 m2 on the 21st, 10^6 in all",
        ),
        (
            "<p>It held<sup>[a]</sup>, said Roy<sup>3,4</sup>.<sup>*</sup> 31<sup>2</sup> left",
            "It held, said Roy.¦31 left",
        ),
        ("<ruby>橋<rp>(<rt>はし<rp>)</ruby>です", "橋です"),
        ("<div>It\n\nheld</div><li>Crews\n\nleft<pre>One\n\nTwo</pre>", "It held¦Crews left¦One¦Two"),
        ("Dam <b>holds</b>\n\nCrews left<br>\nat six", "Dam holds¦Crews left at six"),
        ("<tr><td>Dead</td><td>12</td></tr>", "Dead 12"),
        ("<p>R&notes fell; use the &lt;b&gt; tag</p>", "R&notes fell; use the <b> tag"),
        ("&amp;lt;p&amp;gt;It held&amp;lt;/p&amp;gt;Crews left", "It held¦Crews left"),
        ("<![CDATA[<p>It held</p>]]>", "It held"),
        ("<p>Acme <ACM.N> and <Data Corp> rose as x<y</p>", "Acme <ACM.N> and <Data Corp> rose as x<y"),
        ("It held <button>and crews left", "It held and crews left"),
        pytest.param(
            "<div>" * 2000 + "It held" + "</div>" * 2000 + "Crews left", "It held¦Crews left", id="deep"
        ),
    ],
)
def test_what_a_reader_reads_is_kept(body, expected):
    assert read(body) == expected


@pytest.mark.parametrize(
    "plain",
    ["Dupont <DD> and <S> rose", "<Main Street Corp> rose", "If a<b and c>d", "Ask <ann@example.com>"],
)
def test_angle_brackets_in_plain_news_are_text(plain):
    assert read(plain) == plain


TAGS = "p div b a sup table td select option svg frameset plaintext template br body title x-y".split()
PIECES = [
    *(f"<{end}{tag}>" for tag in TAGS for end in ("", "/")),
    "<!--",
    "-->",
    "<a b='",
    "&",
    "1",
    "\0",
    " ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_broken_markup_never_costs_the_text_before_it(broken):
    assert read(f"<p>It held.</p>{broken}").startswith("It held.")
