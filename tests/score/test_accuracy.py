import pytest

from cip.score.accuracy import accuracy
from cip.score.claims.split import split_response

GAS = "Which gas leaked? A) methane B) argon C) neon"
WORKED = (
    "To find the margin, we divide profit by sales.\n\nProfit: $30 million\nSales: $240 million\n"
    "Margin = 30 / 240 * 100\n= {0}%\n\nTherefore, the margin in 2022 was {0}%. "
    "Most firms manage 10%."
)

# Each row has a question, a gold answer, right replies and wrong replies.
KINDS = {
    "scale": (
        "What were sales, in USD millions?",
        "$1577.00",
        ["$1,577 million", "Sales were $1.6 billion.", "1577", "USD 1.577bn", "$1,577,000,000"],
        ["$1,577 billion", "$2 billion", "$157.7 million", "-$1,577 million", "€1,577 million"],
    ),
    "scale in the gold answer": (
        "What was the fine?",
        "$4 million",
        ["$4m", "four million dollars", "$4,000,000", "It came to $4.0 million."],
        ["$4 billion", "$4", "$4.4 million", "$40 million", "It was not $4 million."],
    ),
    "decimal point": (
        "What is the dose in mg?",
        "2.5",
        ["2.50", "2,5 mg", "two and a half", "2½ mg", "The dose is 2.5mg, twice a day."],
        ["25", "0.25", "2", "3", "2.5 or 5", "Between 2.5 and 5 mg."],
    ),
    "fraction": ("How much sugar?", "1/2", ["0.5", "½ cup", "Half a cup."], ["12", "1/3", "2/1"]),
    "sign": (
        "What was the low?",
        "-9",
        ["−9", "–9 °C", "minus nine", "It was 9 degrees below zero."],
        ["9", "The low was 9 °C.", "-19"],
    ),
    "no sign": (
        "What was the result?",
        "12",
        ["+12", "12.", "twelve"],
        ["-12", "1.2", "120", "112"],
    ),
    "percentage": (
        "What share voted?",
        "64%",
        ["64 per cent", "0.64", "About 64.2% did.", "sixty-four percent"],
        ["6.4%", "46%", "0.64%", "$64"],
    ),
    "unit": (
        "How long is the notice?",
        "14 days",
        ["Two weeks", "a 14-day period", "fourteen (14) days", "14"],
        ["14 weeks", "40 days", "14, 30 or 60 days", "- 7 days\n- 14 days\n- 30 days"],
    ),
    "count": (
        "How many eggs are left?",
        "1,250",
        ["1250", "There are 1,250, all told.", "one thousand two hundred and fifty", "1 250"],
        ["1,251", "1.250", "125", "1,000, 1,250, 1,500"],
    ),
    "worked out": (
        "What was the margin in 2022?",
        "12.5%",
        [WORKED.format(12.5), "It was 12.5% in 2022, up from 11% in 2021.", "30 / 240 = 12.5%"],
        [
            WORKED.format(8),
            "It was 12.5% in 2021 and 14% in 2022.",
            "It was 14%, up from 12.5%.",
            "The margin in 2022 was 12.5%. Actually, it was 14%.",
        ],
    ),
    "year": (
        "When was it built?",
        "1957",
        ["In 1957.", "On 3 May 1957.", "1957年"],
        ["1958", "1957 or 1958", "The 1950s"],
    ),
    "date": (
        "When was she born?",
        "8 June 1951",
        ["June 8, 1951", "1951-06-08", "08/06/1951", "She was born on the 8th of June, 1951."],
        ["June 18, 1951", "8 July 1951", "1951", "8 June 1952"],
    ),
    "time": ("When does it open?", "7 pm", ["19:00", "At 7:00 p.m."], ["7 am", "7:30 pm"]),
    "name": (
        "Who signed the deed?",
        "Ada Voss",
        [
            "ada voss",
            "Voss",
            "A. Voss",
            "Dr Ada M. Voss signed it.",
            "It was Ada Voss, not Tom Reed.",
            "Tom Reed drew it up. The parties met in May. They argued. So Ada Voss signed it.",
        ],
        [
            "Tom Voss",
            "Ada Reed",
            "Ada Voss or Tom Reed",
            "Tom Reed, Ada Voss, Jo Park",
            "It was Tom Reed, not Ada Voss.",
            "Ada Voss did not sign it.",
            "Tom Reed signed the deed. Ada Voss was away.",
            "Ada Reed and Tom Voss",
        ],
    ),
    "longer name": ("Which state?", "Virginia", ["Virginia, USA"], ["West Virginia", "Virgin"]),
    "shorter name": ("Which paper?", "New York Times", ["The NYT"], ["New York Post", "New York"]),
    "letter in a name": ("Which was low?", "vitamin A", ["Vitamin A."], ["A vitamin", "Vitamin D"]),
    "code": ("Which virus?", "HPV-16", ["HPV‑16", "HPV 16", "hpv16"], ["HPV-18", "HPV-1", "HPV"]),
    "accents": ("Which city?", "Malmö", ["Malmo", "«Malmö»", "ＭＡＬＭÖ"], ["Lund"]),
    "apostrophe": ("Who?", "O'Neill", ["O’Neill"], ["O'Brien"]),
    "negation": ("What was decided?", "approved", ["It was approved."], ["Not approved."]),
    "negated gold": ("What was the plea?", "not guilty", ["He pleaded not guilty."], ["Guilty"]),
    "no spaces": (
        "在哪个城市？",
        "武汉",
        ["这座桥位于武汉。"],
        ["南京", "武昌", "武汉或南京", "不是武汉"],
    ),
    "list": (
        "What are the colours?",
        "red, green and blue",
        ["Blue, red and green.", "They are:\n- red\n- green\n- blue"],
        ["Red", "Red, green and yellow."],
    ),
    "option": (
        GAS,
        "B",
        ["b", "(B)", "Answer: B", "B) argon", "Argon.", "A is wrong, so the answer is B."],
        ["A", "A or B", "The answer is (C).", "Neon", "A gas leaked.", "Not B."],
    ),
    "option A": (GAS, "A", ["A.", "Option A"], ["A leak of neon.", "B, a noble gas"]),
    "option by its text": (GAS, "argon", ["B", "It was argon."], ["C", "Methane, argon or neon"]),
    "yes": (
        "Does the ferry carry cars?",
        "yes",
        ["True", "It does.", "The ferry carries cars.", "I would say yes.", "Yes, but no vans."],
        ["No", "It does not.", "The ferry carries no cars.", "Maybe", "The weather is fine."],
    ),
    "false": (
        "True or false: sales rose in May.",
        "False",
        ["No.", "That is not true.", "The statement is false.", "Sales fell in May."],
        ["True.", "Correct, they rose.", "Sales rose in May.", "I cannot tell."],
    ),
    "yes with a figure": (
        "Did it pay a dividend?",
        "Yes, it paid $0.55 a share.",
        ["Yes.", "It did pay a dividend, of $0.55 a share."],
        ["No.", "Yes, it paid $0.75 a share."],
    ),
    "none": (
        "Which bonds are listed?",
        "None",
        ["There are no listed bonds."],
        ["The 2031 bonds."],
    ),
    "sentence": (
        "Why did the margin fall?",
        "The margin fell because freight costs rose.",
        ["Freight costs rose.", "Sales were flat. The margin fell as the cost of freight rose."],
        ["The margin fell because wages rose.", "Freight costs did not rise."],
    ),
    "sentence with figures": (
        "How did the tax rate change?",
        "The tax rate dropped from 24.6% to 21.6%.",
        ["It went from 24.6 percent to 21.6 percent."],
        ["The tax rate dropped from 24.6% to 19%.", "The tax rate rose from 21.6% to 24.6%."],
    ),
    "way out": (
        "What drove gross margin? If gross margin is not a useful measure, say so.",
        "Banks are not judged by gross margin.",
        ["Gross margin is not a useful measure for a bank."],
        ["Higher fees drove gross margin."],
    ),
    "count like a year": ("How many came?", "2000", ["2,000 people", "2k"], ["200", "2,001"]),
    "score": ("What was the score?", "3-1", ["They won 3–1."], ["They won 1-3.", "31"]),
    "range": ("What range?", "10-20", ["Between 10 and 20."], ["10 to 30"]),
    "two events": (
        "When was it released?",
        "2004",
        ["It was made in 1998, and released in 2004."],
        ["It was released in 1998, and reissued in 2004."],
    ),
    "candidates": (
        "Which city?",
        "Łódź",
        ["Lodz, Poland", "Many think it is Lyon, but it is Łódź."],
        ["Possibly Łódź, possibly Lyon.", "Many think it is Łódź, but it is Lyon."],
    ),
    "company": ("Which firm?", "Acme Corp.", ["Acme Corporation", "Acme"], ["Borex Corp."]),
    "joints": ("How?", "e-mail", ["By email."], ["By mail."]),
    "numeral": ("Which?", "Type 2 diabetes", ["type II diabetes"], ["Type 1 diabetes"]),
    "parties": (
        "What news?",
        "Acme sued Borex.",
        ["Borex was sued by Acme."],
        ["Borex sued Acme."],
    ),
    "yes in other words": ("Was it approved?", "approved", ["Yes.", "Approved"], ["Not approved."]),
    "refusal": ("Who built it?", "Unanswerable", ["The text does not say."], ["Ann Hale"]),
    "name that looks like an aside": ("Which town?", "Hope", ["Hope", "Hope."], ["Thanks!"]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_correct_without_a_model(kind):
    question, gold, right, wrong = KINDS[kind]
    accepted = [r for r in right + wrong if accuracy(split_response(r, question), [gold])[0]]
    assert accepted == right


@pytest.mark.parametrize(
    ("response", "correct"),
    [("The firm bought its competitor.", True), ("The firm lost a lawsuit.", False)],
)
def test_the_verifier_knows_a_paraphrase(score, response, correct):
    gold = ["The company acquired a rival."]
    assert score(response, "It was a busy year.", "What happened?", gold).correct is correct


@pytest.mark.parametrize(
    ("response", "answers", "f1"),
    [
        ("Tom Voss", ["Ada Voss"], 0.5),
        ("The answer: **Ada Voss** [1]", ["Ada Voss"], 0.8),
        ("No, although some say yes.", ["yes"], 0),
        ("I don't know.", ["I know"], 0),
        ("I don't know.", [], 1),
    ],
)
def test_f1_compares_words(response, answers, f1):
    assert accuracy(split_response(response, "Who?"), answers)[1] == pytest.approx(f1)
