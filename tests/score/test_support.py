"""What supports a claim. The cases are model-written and model-labelled."""

import pytest

STACKED = (
    "Table of Contents\n41\nNORROWBY GLASS INC.\nSTATEMENTS OF OPERATIONS\n"
    "(In millions, except per share data)\n \nDecember 31,\n2023\nDecember 31,\n2022\n"
    "Total net sales\n$\n9,410 $\n8,250\nCost of sales\n(5,120)\n(4,790)\n"
    "Operating income\n1,577 \n1,302 \nNet income (loss)\n(214)\n688\n"
    "Diluted earnings per share\n(0.42)\n1.35\n"
)
SHOPS = (
    "| Shop | Staff | Orders | Refunds |\n|---|---|---|---|\n| Dunmore | 14 | 920 | 31 |\n"
    "| Eastlea | 9 | 480 | 57 |\n| Fenwick | 22 | 1,350 | 12 |"
)
PLANS = "| Plan | Audit log | Sharing |\n|---|---|---|\n| Solo | ✗ | ✓ |\n| Firm | ✓ | ✓ |"
CITIES = "Name | City | Team\nInes Roth | Graz | Design\nTom Vale | Cork | Finance"
HEATERS = (
    "# Ember heater\n\n## Power\n\nIt draws 900 watts.\n\n"
    "# Blaze heater\n\n## Power\n\nIt draws 2,000 watts."
)
AMENDED = (
    "7.1 Notice. Either party may end the lease on ninety (90) days' notice.\n\nAddendum\n\n"
    "Clause 7.1 is replaced by the following: Either party may end the lease on 45 days' notice."
)
VISITS = "The zoo had 240,000 visitors in 2021 and 300,000 visitors in 2022."

# Each source has claims that it supports, and claims that it does not.
CASES = [
    (
        STACKED,
        [
            "Operating income in 2023 was $1.6 billion.",
            "Operating income was $1,577,000,000 in FY23.",
            "Revenue in 2022 was $8,250 million.",
            "COGS for 2023 was $5,120 million.",
            "The company made a net loss of $214 million in 2023.",
            "Diluted EPS was $1.35 in 2022.",
            "Revenue grew by 14.1% in 2023.",
            "Operating income rose by $275 million from 2022 to 2023.",
            "The operating margin in 2023 was 16.8%.",
            "Operating income increased in 2023.",
            "Margin = ($1,577 / $9,410) * 100 = 16.76%. The operating margin was about 16.8%.",
            "Gross profit = $9,410 million - $5,120 million. Gross profit was $4,290 million.",
        ],
        [
            "Operating income in 2023 was $1,302 million.",
            "Operating income in 2021 was $1,302 million.",
            "Operating income in 2023 was $1,577 billion.",
            "Operating income in 2023 was $1,577.",
            "Operating income in 2023 was $1.5 billion.",
            "Net income in 2023 was $214 million.",
            "Net income in 2023 was $1,577 million.",
            "Advertising in 2023 was $1,577 million.",
            "Diluted EPS was $1.35 million in 2022.",
            "Revenue grew by 15.1% in 2023.",
            "Revenue fell by 14.1% in 2023.",
            "Operating income fell in 2023.",
            "The operating margin in 2023 was 15.8%.",
            "Margin = ($1,577 / $9,410) * 100 = 18.76%.",
            "Margin = ($1,677 / $9,410) * 100 = 17.82%.",
            "For 2023, the margin is $1,302 / $8,250 = 15.8%.",
            "Ratio = $1,577 / ($9,410 - $9,410) = 1.",
        ],
    ),
    (
        SHOPS,
        [
            "Eastlea had 57 refunds.",
            "Fenwick took 1,350 orders.",
            "Fenwick had the most orders.",
            "The shops had 45 staff in total.",
            "Dunmore had 440 more orders than Eastlea.",
            "Dunmore had more than 900 orders.",
        ],
        [
            "Eastlea had 31 refunds.",
            "Fenwick had 12 staff.",
            "Dunmore had the most refunds.",
            "The shops had 46 staff in total.",
            "Eastlea had more than 900 orders.",
        ],
    ),
    (
        PLANS,
        ["The Firm plan has an audit log.", "The Solo plan has no audit log."],
        ["The Solo plan has an audit log.", "The Firm plan does not include sharing."],
    ),
    (CITIES, ["Tom Vale is in Cork."], ["Tom Vale is in Graz.", "Ines Roth is in Finance."]),
    (HEATERS, ["The Blaze heater draws 2,000 watts."], ["The Ember heater draws 2,000 watts."]),
    (
        VISITS,
        [
            "The zoo had 300,000 visitors in 2022.",
            "Visitors rose by 25% from 2021 to 2022.",
            "The zoo had 60,000 more visitors in 2022 than in 2021.",
            "The zoo had over 250,000 visitors in 2022.",
        ],
        [
            "The zoo had 300,000 visitors in 2021.",
            "Visitors rose by 35% from 2021 to 2022.",
            "The zoo had over 250,000 visitors in 2021.",
            "Visitors fell from 240,000 to 300,000.",
        ],
    ),
    (
        "Bags may weigh up to 23 kg.",
        ["Bags may weigh at most 23 kg.", "Bags may weigh no more than 23 kg."],
        ["Bags must weigh at least 23 kg.", "Bags may weigh up to 32 kg."],
    ),
    (
        "The storm closed more than 200 schools.",
        ["The storm closed over 200 schools.", "The storm closed more than 150 schools."],
        ["The storm closed fewer than 200 schools.", "The storm closed more than 300 schools."],
    ),
    (
        "The lambs weighed 4 kg, 5 kg and 8 kg.",
        ["All the lambs weighed under 10 kg.", "The lambs weighed 17 kg in total."],
        ["All the lambs weighed between 3 kg and 6 kg."],
    ),
    (
        "The patent was granted on the 2nd of February 2016.",
        ["The patent was granted on 2016-02-02.", "The patent was granted in February 2016."],
        ["The patent was granted on Feb. 20, 2016.", "The patent was granted in 2017."],
    ),
    (
        "The drill costs €80 in Spain, whereas it costs €95 in Sweden.",
        ["In Sweden the drill costs €95."],
        ["In Spain the drill costs €95.", "The drill costs $80 in Spain."],
    ),
    (
        "The north and south wings have 40 and 65 beds, respectively.",
        ["The north wing has 40 beds."],
        ["The north wing has 65 beds.", "The south wing has 40 beds."],
    ),
    (
        "Sales were £3.1m in Q1 and £4.4m in Q2.",
        ["Second quarter sales were £4.4 million."],
        ["Sales in the first quarter were £4.4 million."],
    ),
    ("The low was −7 °C.", ["The low was minus 7 °C."], ["The low was 7 °C."]),
    (
        "Harnwell acquired Tessaly in 2019.",
        ["Tessaly was acquired by Harnwell."],
        ["Tessaly acquired Harnwell in 2019.", "Harnwell was acquired by Tessaly."],
    ),
    (
        "The supplier shall indemnify the buyer against all losses.",
        ["The supplier must indemnify the buyer."],
        ["The buyer shall indemnify the supplier against all losses."],
    ),
    (
        "The inspector asked whether the boiler was faulty.",
        ["The inspector asked whether the boiler was faulty."],
        ["The boiler was faulty."],
    ),
    ("Is the bridge safe? Engineers will report in May.", [], ["The bridge is safe."]),
    (
        AMENDED,
        ["Either party may end the lease on 45 days' notice."],
        ["Either party may end the lease on 90 days' notice."],
    ),
    (
        "The audit is on 3 May. Update: the audit has been moved to 17 May.",
        ["The audit is on 17 May."],
        ["The audit is on 3 May."],
    ),
    (
        "The toll was raised from $4 to $6.",
        ["The toll is $6.", "The toll was raised from $4."],
        ["The toll is $4."],
    ),
    (
        "The deposit is ~~£500~~ £750.",
        ["The deposit is £750."],
        ["The deposit is £500."],
    ),
    ("The leak came from a cracked ventila-\ntion duct.", ["A ventilation duct leaked."], []),
]
CLAIMS = [
    (context, claim, is_supported)
    for context, *lists in CASES
    for is_supported, claims in zip((True, False), lists, strict=True)
    for claim in claims
]
UNRELATED = (
    "The choir sold 57 tickets in 2023 and 900 programmes in 2022. Its fee is now $6.\n\n"
    "| Hymn | Verses |\n|---|---|\n| Evening | 14 |\n| Harvest | 31 |"
)


@pytest.mark.parametrize(("context", "claim", "is_supported"), CLAIMS, ids=[c[1] for c in CLAIMS])
def test_verdict_with_and_without_unrelated_text(score, context, claim, is_supported):
    for source in (context, f"{UNRELATED}\n\n{context}"):
        result = score(claim, source)
        assert (result.ar == 1) is is_supported, [judged.reason for judged in result.judged]
        assert result.judged
        assert all(judged.reason.endswith(".") for judged in result.judged)


@pytest.mark.parametrize(
    ("context", "claim", "decided_by", "reason"),
    [
        (
            STACKED,
            "Operating income in 2023 was $1,302 million.",
            "scope",
            "It says $1,302 million, but the table gives 1,577 (in millions) for "
            "“Operating income” under “December 31, 2023”.",
        ),
        (
            STACKED,
            "Growth = (9,410 - 8,250) / 8,250 = 0.24.",
            "arithmetic",
            "(9,410 - 8,250) / 8,250 is 0.1406, not 0.24.",
        ),
        (
            "Harnwell sued Tessaly.",
            "Tessaly sued Harnwell.",
            "parties",
            "The source has “Tessaly” and “Harnwell” the other way round: “Harnwell sued Tessaly”.",
        ),
    ],
)
def test_a_reason_names_what_to_look_at(score_by_graph, context, claim, decided_by, reason):
    (judged,) = score_by_graph(claim, context).judged
    assert (judged.verdict, judged.decided_by, judged.reason) == (
        "contradicted",
        decided_by,
        reason,
    )


def test_a_result_is_not_supported_by_a_wrong_input(score_by_graph):
    response = "Operating income in 2023 was $1,302 million. Margin = $1,302 / $9,410 = 13.8%."
    assert score_by_graph(response, STACKED).ac == 0


def test_the_search_for_inputs_lets_few_numbers_pass(score_by_graph):
    passed = [
        tenths
        for tenths in range(50, 400, 7)
        if score_by_graph(f"The operating margin in 2023 was {tenths / 10}%.", STACKED).ar == 1
    ]
    assert passed == []


@pytest.mark.parametrize("piece", ["(", "1 + ", "9", "9 ** ", "$1, ", "between 1 and ", "1\n", "-"])
def test_degenerate_figures_are_scored(score_by_graph, piece):
    text = f"Total = {piece * 300}9."
    assert score_by_graph(text, f"{STACKED}\n{text}").status in ("ok", "no_claims")
