import pytest

from cip.corpus.entries import UnreadableError
from cip.corpus.formats.html import html_text

SCRIPTS = {
    'Rain<sup><a href="#a">1</a></sup><sup><a href="#b">2</a></sup>.': "Rain [1] [2].",
    "2×10<sup>−3</sup> m<sup>2</sup>/s": "2×10^-3 m^2/s",
    "2<sup>1</sup><sup>0</sup> and 2<sup>n+1</sup>": "2^10 and 2^(n+1)",
    "the 21<sup>st</sup> Acme<sup>®</sup> Ca<sup>2+</sup>": "the 21st Acme® Ca^2+",
    "in 1887<sup>2</sup> it rose.<sup>3,4</sup>": "in 1887 [2] it rose. [3] [4]",
    "1,204<sup>(1)(2)</sup> and 45%<sup>a</sup>": "1,204 [1] [2] and 45% [a]",
    "<sup>1</sup>Unaudited.": "[1] Unaudited.",
    "<sup>$</sup>19<sup>.99</sup> or €1,299<sup>00</sup>": "$19.99 or €1,299^00",
    "5<sup>1</sup>/<sub>2</sub>% notes": "5 1/2% notes",
    "dated by <sup>14</sup>C": "dated by ^14C",
    "H<sub>2</sub>O, 101<sub>2</sub>, log<sub>2</sub>8": "H2O, 101_2, log2 8",
    '<style>.c1{vertical-align:super}</style>10<span class="c1">6</span>': "10^6",
    '45<span style="position:relative;top:-3.5pt;font-size:6pt">(1)</span>': "45 [1]",
    '<span style="vertical-align:top;font-size:9pt">12</span>': "12",
    "<math><msup><mn>10</mn><mn>3</mn></msup></math>": "10^3",
    '5 <font face="Symbol">m</font>g': "5 μg",
    '<p>It has 12<a href="#n"><sup>1</sup></a>.<ol><li id="n">Or so.</ol>': (
        "It has 12 [1].\n\n[1] Or so."
    ),
}
UNSEEN = [
    "<s>X</s>",
    "<strike><b>X</b></strike>",
    '<span style="TEXT-DECORATION: underline Line-Through red">X</span>',
    '<s><span style="text-decoration:none">X</span></s>',
    "<style>p > .old, .b {text-decoration-line: line-through}</style><i class=old>X</i>",
    "<style><!-- span.msoDel {text-decoration:line-through} --></style><span class=msoDel>X</span>",
    "<style>#a {display:none} .b {display:inline}</style><i id=a class=b>X</i>",
    "<style>i {display:none !important}</style><i style='display:inline'>X</i>",
    "<style>@media screen {i {display:none}} a::bad( {display:none}</style><i>X</i>",
    "<i hidden>X</i>",
    '<i style="visibility:hidden">X</i>',
    '<i style="font-size:0px">X</i>',
    '<i style="opacity:0">X</i>',
    '<i style="position:absolute;left:-9999px">X</i>',
    '<i style="mso-hide:all">X</i>',
    "<!-- X --><template>X</template><noscript>X</noscript><input type=hidden value=X>",
]
SEEN = [
    "<style>@media print {i {display:none}} i:hover {display:none}</style><i>X</i>",
    "<style>i {display:none} @media (min-width: 768px) {i {display:inline}}</style><i>X</i>",
    '<i style="visibility:hidden"><b style="visibility:visible">X</b></i>',
    '<i style="font-size:0"><b style="font-size:12px">X</b></i>',
    '<i style="opacity:0;transition:opacity 1s">X</i>',
    '<i aria-hidden="true">X</i>',
]
GOOGLE = """<style>ol.lst-kix_a-0,ol.lst-kix_a-1{list-style-type:none}
ol.lst-kix_a-0.start{counter-reset:n0 0} ol.lst-kix_a-1.start{counter-reset:n1 0}
.lst-kix_a-0>li{counter-increment:n0} .lst-kix_a-1>li{counter-increment:n1}
.lst-kix_a-0>li:before{content:"" counter(n0,decimal) ". "}
.lst-kix_a-1>li:before{content:"(" counter(n1,lower-latin) ") "}</style>
<ol class="lst-kix_a-0 start"><li>A</ol><ol class="lst-kix_a-1 start"><li>B</ol>
<ol class="lst-kix_a-0" start="2"><li>C</ol>"""
LEGAL = """<style>ol{counter-reset:item} li{display:block}
li::before{content:counters(item,".") " ";counter-increment:item}</style>
<ol><li>A<li>B<ol><li>C<li>D</ol><li>E</ol>"""
LISTS = {
    "<ol start=3><li>A<li value=9>B<li>C</ol>": "3. A\n9. B\n10. C",
    "<ol reversed><li>A<li>B</ol>": "2. A\n1. B",
    "<ol type=I start=4><li>A<ol type=a><li>B<ul><li>C</ul></ol><li><p>D</ol>": (
        "IV. A\n  a. B\n    - C\nV. D"
    ),
    '<ol style="list-style: upper-alpha inside" start=27><li>A</ol>': "AA. A",
    "<ol><li><s>A</s><li hidden>B<li>C</ol><p>D": "2. C\n\nD",
    "<ol><li>A</li><ol><li>B</ol><li>C</ol><ol><li>D</ol>": "1. A\n  1. B\n2. C\n1. D",
    GOOGLE: "1. A\n  (a) B\n2. C",
    LEGAL: "1 A\n2 B\n  2.1 C\n  2.2 D\n3 E",
    "<style>body{counter-reset:s} h2:before{counter-increment:s;content:'Article ' counter(s)}"
    "</style><h1>A</h1><h2>B</h2><h2>C</h2>": "# A\n\n## Article 1 B\n\n## Article 2 C",
    "<table><tr><td><td>•<td>Rain fell</table><table><tr><td>(b)<td>Snow fell</table>": (
        "- Rain fell\n(b) Snow fell"
    ),
}
FILING = """<table><tr><td><td><td colspan=7>Year ended
<tr><td>(in millions)<td><td colspan=2>2017<td><td>&#160;<td colspan=2>2016<td>
<tr><td colspan=9>Income
<tr><td>Sales<td><td>$<td>1,204<td><td><td>$<td>(90<td>)
<tr><td>Margin<td><td colspan=2>4.5<td>%<td><td colspan=2>—<td></table>"""
TABLES = {
    FILING: "|  | Year ended | Year ended |\n| (in millions) | 2017 | 2016 |\n| --- | --- | --- |\n"
    "| Income |  |  |\n| Sales | $1,204 | $(90) |\n| Margin | 4.5% | — |",
    "<table><caption>Fares</caption><tr><th>Zone<th>Day<th>Fare<tr><td rowspan=5>A<td>Mon<td>1"
    "<tr><td>Tue|Wed<td><del>3</del></table>": "Fares\n\n| Zone | Day | Fare |\n"
    "| --- | --- | --- |\n| A | Mon | 1 |\n| A | Tue\\|Wed |  |",
    "<table><tr><td>Item<td>Unit<td>Size<tr><td>Fee<td>$<td>5</table>": (
        "| Item | Unit | Size |\n| --- | --- | --- |\n| Fee | $ | 5 |"
    ),
    "<table><tr><td>Rent<td>500<tr hidden><td>Old<td>1<tr><td>Gas<td>20</table>": (
        "| Rent | 500 |\n| Gas | 20 |"
    ),
    "<table><tr><td>Menu<td><h2>Fees</h2><table><tr><td>Rent<td>5</table></table>": (
        "Menu\n\n## Fees\n\n| Rent | 5 |"
    ),
    "<table><tr><th>Plan<th>Fees<th>Help<tr><td>A<td><table><tr><td>day<td>1<tr><td>week<td>5"
    "</table><td><img alt=Yes></table>": "| Plan | Fees | Help |\n| --- | --- | --- |\n"
    "| A | day, 1; week, 5 | Yes |",
    "<div role=table><div role=row><i role=cell>Rent</i><i role=cell></i><i role=cell>5</i>": (
        "| Rent |  | 5 |"
    ),
}
OTHERS = {
    '<style>.y:before{content:"✔"}</style><table><tr><td>Help<td class=y><td>'
    '<i class="fa fa-times"></i></table>': "| Help | ✔ | ✗ |",
    '<p>12<a href="#s"><sup>1</sup></a><p><a name="s" href="#a">1</a>Or so.': (
        "12 [1]\n\n[1] Or so."
    ),
    '<h2><a href="#area">The area in m<sup>2</sup></a></h2>': "## The area in m^2",
    "<input type=checkbox checked>Yes <input type=radio>No, <input value=Ann>": "☒ Yes ☐ No, Ann",
    "Room:<select><option>A<option selected>B</select>": "Room: B",
    '<div style="display:flex"><span>12</span><span>5</span></div>': "12 5",
    "<p hidden>Old<p>New": "New",
    '<?xml version="1.0"?><html><head><title/></head><body>Rain<br/>fell</body>': "Rain\nfell",
    "<font>" * 3000 + "Deep": "Deep",
}
PAGES = SCRIPTS | LISTS | TABLES | OTHERS


@pytest.mark.parametrize("source", PAGES, ids=lambda source: source[-40:])
def test_a_page_reads_as_it_is_shown(source):
    assert html_text(source.encode()) == PAGES[source]


@pytest.mark.parametrize("source", UNSEEN)
def test_struck_and_hidden_text_is_left_out(source):
    assert html_text(f"<p>Pay {source} now".encode()) == "Pay now"


@pytest.mark.parametrize("source", SEEN)
def test_text_that_a_screen_shows_is_kept(source):
    assert html_text(f"<p>Pay {source} now".encode()) == "Pay X now"


@pytest.mark.parametrize("declared", ["utf-8", "iso-8859-1", "windows-1252", "nonsense"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_page_that_was_saved_again_in_another_encoding(declared, encoding):
    assert html_text(f'<meta charset="{declared}">Zoë’s café'.encode(encoding)) == "Zoë’s café"


def test_an_enormous_table_is_refused():
    with pytest.raises(UnreadableError, match="split it"):
        html_text(b"<table>" + b"<tr><td colspan=1000>ab<td colspan=1000>cd" * 2000)
