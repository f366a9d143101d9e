"""Sources with claims that they do and do not support. All are model-labelled."""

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
    (
        "# Leave\n\n## Full-time staff\n\nYou get 25 days of leave.\n\n"
        "## Contractors\n\nYou get no paid leave.",
        ["Full-time staff get 25 days of leave."],
        ["Contractors get 25 days of leave."],
    ),
    (
        "# Lyon office\n\nParking is free.\n\n# Turin office\n\nParking costs 5 euros a day.",
        ["Parking is free at the Lyon office."],
        ["Parking is free at the Turin office."],
    ),
    (
        "The Model S2 has a 12-hour battery. The Model S3 is waterproof and weighs 180 g.",
        ["The Model S3 weighs 180 g."],
        ["The S2 weighs 180 g.", "The Model S2 is waterproof."],
    ),
    (
        "The festival runs from 3 to 7 June 2024.",
        ["The festival runs June 3-7, 2024."],
        ["The festival runs from 3 to 9 June 2024."],
    ),
    (
        "Queen Adela reigned from 1816 to 1828.",
        ["Queen Adela reigned for 12 years."],
        ["Queen Adela reigned for 15 years.", "Queen Adela reigned from 1861 to 1882."],
    ),
    (
        "The abbey was founded by Ann Roe, Bo Lind and Cy Marsh.",
        ["The abbey had three founders."],
        ["The abbey had five founders."],
    ),
    ("The hall has 18 rows of 20 seats.", ["The hall has 360 seats."], ["The hall has 380 seats."]),
    (
        "Output was 400 cars in 2020 and 800 cars in 2021.",
        ["Output doubled in 2021.", "Output rose between 2020 and 2021."],
        ["Output tripled in 2021.", "Output declined between 2020 and 2021."],
    ),
    (
        "| Region | 2023 |\n|---|---|\n| North | 150 |\n| South | 180 |\n\n"
        "Figures are in thousands.",
        ["The South sold more than the North in 2023.", "The North had 150,000 in 2023."],
        ["The North sold more than the South in 2023."],
    ),
    (
        "Refunds are given within 30 days. The dose must not exceed 4 g.",
        ["The maximum dose is 4 g."],
        ["Refunds are given after 30 days.", "The minimum dose is 4 g."],
    ),
    ("The bridge was opened on May 24, 1883.", ["The bridge did not open until 1883."], []),
    (
        "The insurer provides no cover for floods.",
        ["The insurer does not provide flood cover."],
        [],
    ),
    ("Critics allege that the mayor took bribes.", [], ["The mayor took bribes."]),
    (
        "The limit was initially set at 50 users, but it was later increased to 80.",
        ["The limit is 80 users."],
        ["The limit is 50 users."],
    ),
    (
        "The meeting will be held in Room 4. Correction: the meeting will be held in Room 9.",
        ["The meeting is in Room 9."],
        ["The meeting is in Room 4."],
    ),
    (
        "Lab note: the sample is sterile.\n\nCorrected note: on review, the sample is mouldy.",
        ["The sample is mouldy."],
        ["The sample is sterile."],
    ),
    (
        "We expect a harvest of 900 tonnes.\n\nAfter hail, we now expect a harvest of 640 tonnes.",
        ["The farm expects a harvest of 640 tonnes."],
        ["The farm expects a harvest of 900 tonnes."],
    ),
    (
        "For a kitten, give the paste for 3 days; for a puppy, 5 days of the paste is enough.",
        ["For a kitten, give the paste for 3 days."],
        ["For a kitten, give the paste for 5 days."],
    ),
    (
        "Procedure: the boiler was replaced. Date: 09-FEB-2021.",
        ["The boiler was replaced on February 9th, 2021."],
        ["The boiler was replaced on February 19th, 2021."],
    ),
    (
        "The firm has offices only in Leeds and York.",
        ["The firm has two offices: Leeds and York."],
        ["The firm has three offices: Leeds and York."],
    ),
    (
        "Sales grew, driven by a 64% increase in Garden segment sales primarily due to new "
        "mowers. This growth was partly offset by a 10% decrease in Kitchen segment sales "
        "primarily due to a weak market.",
        ["Sales growth was primarily driven by a 64% increase in Garden segment sales."],
        ["Sales growth was primarily driven by a 10% increase in Garden segment sales."],
    ),
    (
        "The county has four major harbours: Aske harbour (cargo 3,854,000), and Brill harbour, "
        "the oldest (cargo 1,253,900).",
        ["The county has four harbours, and Brill is the oldest."],
        ["The county has six harbours, and Brill is the oldest."],
    ),
    (
        "Ivo was ordered to come to the court, without being told the exact time or room.",
        ["Ivo was told to come to the court."],
        ["Ivo was told the exact time and room."],
    ),
    (
        "The Recipient shall use the Samples only for the Study.\n\nThis is the entire agreement "
        "on the use of the Samples for the Study, and supersedes all prior Schedules.",
        ["The Recipient shall use the Samples only for the Study."],
        [],
    ),
    (
        "The Okoro hearing went ahead on Friday.\n\nRepairs to the roof were postponed.\n\n"
        "Every crate must be sealed before it is shipped.\n\nSealing mail is no longer needed.",
        ["The Okoro hearing took place on Friday."],
        ["The Okoro hearing was postponed.", "Sealing crates before shipping is no longer needed."],
    ),
    (
        "In thousands of pounds\n\n| | 2022 | 2023 |\n|---|---|---|\n| Revenue | 910 | 780 |\n"
        "| Profit | 120 | 45 |\n| Tax rate | 19 | 25 |\n\nThe bakery employs 42 people.",
        ["Revenue fell 14% in 2023.", "The tax rate in 2023 was 25%."],
        [
            "Revenue fell 45% in 2023.",
            "Profit fell 45% in 2023.",
            "Revenue in 2023 was 780,000, which is 45% lower than the 910,000 revenue in 2022.",
            "The bakery employs 42% of the people.",
        ],
    ),
    (
        "| | 2023 |\n|---|---|\n| Net sales | 100.0% |\n| Cost of sales | 55.2 |",
        ["Cost of sales was 55.2% in 2023."],
        ["Cost of sales was 52.5% in 2023."],
    ),
    (
        "The jury awarded $265,000 in damages.",
        ["The jury awarded upwards of $250,000 in damages."],
        ["The jury awarded upwards of $300,000 in damages."],
    ),
    ("The leak came from a cracked ventila-\ntion duct.", ["A ventilation duct leaked."], []),
    (
        "Any dispute is settled by arbi-\ntration in Geneva.",
        ["Disputes are settled by arbitration."],
        ["Disputes are settled by mediation in Geneva."],
    ),
    (
        "The permit was withdrawn because the fee was unpaid.",
        ["The permit was withdrawn because of an unpaid fee."],
        ["The permit was withdrawn because neighbours complained about loud music."],
    ),
]
CLAIMS = [
    (context, claim, is_supported)
    for context, *lists in CASES
    for is_supported, claims in zip((True, False), lists, strict=True)
    for claim in claims
]
