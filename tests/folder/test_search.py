import pytest

from cip.corpus.file_text import FileText

FILLER = "The group went on with its usual work, and nothing else needs to be said. " * 20


def paged(*pages):
    starts = [sum(len(page) + 2 for page in pages[:number]) for number in range(len(pages))]
    return FileText("\n\n".join(pages), starts)


def report(company, period, form="10-K"):
    cover = f"Filed with the registrar\n\nForm {form} for the period ended {period}\n\n{company}"
    return paged(cover, f"Revenue of {company} grew.", FILLER, "Risks include floods and strikes.")


def names(index, question):
    return list(dict.fromkeys(excerpt.name for excerpt in index.search(question, 60_000)))


REPORTS = {
    **{
        f"NORTHWIND_{y}_10K.pdf": report("North Wind", f"December 31, {y}")
        for y in range(2014, 2024)
    },
    "NORTHWIND_2023Q1_10Q.pdf": report("North Wind", "March 31, 2023", "10-Q"),
    "NORTHWIND_2023Q2_10Q.pdf": report("North Wind", "June 30, 2023", "10-Q"),
    "NORTHWIND_8K_2022-07-01.pdf": report("North Wind", "July 1, 2022", "8-K"),
    "NORTHWIND_8K_2022-08-19.pdf": report("North Wind", "August 19, 2022", "8-K"),
    "Globex/2017/annual.pdf": report("Globex", "December 31, 2017"),
    "Globex/2019/annual.pdf": report("Globex", "December 31, 2019"),
    "scan1.pdf": report("Initech", "December 31, 2017"),
    "scan2.pdf": report("Initech", "December 31, 2018"),
}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What was North Wind's FY17 revenue?", ["NORTHWIND_2017_10K.pdf"]),
        ("what was northwind revenue in 2015", ["NORTHWIND_2015_10K.pdf"]),
        ("North Wind's revenue in Q2 of FY2023?", ["NORTHWIND_2023Q2_10Q.pdf"]),
        ("North Wind's revenue in Q3 of FY2023?", ["NORTHWIND_2023_10K.pdf"]),
        ("North Wind's revenue in FY2023?", ["NORTHWIND_2023_10K.pdf"]),
        ("What is in North Wind's 8k of 1st July 2022?", ["NORTHWIND_8K_2022-07-01.pdf"]),
        ("What risks did Globex face in 2019?", ["Globex/2019/annual.pdf"]),
        ("What was Initech's revenue in fiscal 2018?", ["scan2.pdf"]),
        (
            "Compare Globex's risks in 2017 and 2019.",
            ["Globex/2017/annual.pdf", "Globex/2019/annual.pdf"],
        ),
        (
            "Did Globex or North Wind have more revenue in 2017?",
            ["Globex/2017/annual.pdf", "NORTHWIND_2017_10K.pdf"],
        ),
        (
            "Was Globex's revenue in 2019 above North Wind's in 2017?",
            ["Globex/2019/annual.pdf", "NORTHWIND_2017_10K.pdf"],
        ),
        (
            "Did Initech or North Wind have more revenue in 2018?",
            ["NORTHWIND_2018_10K.pdf", "scan2.pdf"],
        ),
    ],
)
def test_a_question_gets_the_files_that_it_singles_out(indexed, question, expected):
    assert sorted(names(indexed(REPORTS), question)) == expected


def test_a_report_that_sets_last_year_beside_its_own_answers_alone(indexed):
    index = indexed(
        {
            f"acme-{year}.pdf": paged("Acme", f"Revenue in {year} was above that of {year - 1}.")
            for year in (2016, 2017, 2020)
        }
    )
    assert names(index, "How did Acme's revenue change from FY2016 to FY2017?") == ["acme-2017.pdf"]
    assert names(index, "What was Acme's revenue in 2019?") == ["acme-2020.pdf"]


def test_minutes_are_found_by_date_or_by_what_they_say(indexed):
    topics = {"2021-03-04": "parking", "2021-04-03": "parking", "2022-03-09": "the roof"}
    index = indexed({f"minutes/{day}.md": f"The board voted on {t}." for day, t in topics.items()})
    assert names(index, "What was voted on in March 2021?") == ["minutes/2021-03-04.md"]
    assert names(index, "What was voted on 9 March?") == ["minutes/2022-03-09.md"]
    assert sorted(names(index, "What of parking?")) == [f"minutes/{d}.md" for d in topics][:2]


def test_a_short_contract_comes_without_those_of_other_parties(indexed):
    index = indexed(
        {
            "a.txt": "Supply Agreement with Acme, of Delaware. The notice period is 30 days.",
            "b.txt": "Lease Agreement. Globex, of Delaware, rents a shed; notice period: a year.",
            "c.txt": "Master Services Agreement\n\nInitech prints. Its notice period is short.",
        }
    )
    assert names(index, "What is the notice period in the Acme Agreement?") == ["a.txt"]
    assert names(index, "What is the notice period of the MSA?") == ["c.txt"]


def test_an_answer_is_followed_through_short_notes(indexed):
    chain = {
        "Harbour line.md": "The Harbour line stopped when pump KX-41 seized.",
        "n1.md": "KX-41 had been filled with oil bought from Veltrane.",
        "n2.md": "Veltrane shipped a watered batch last spring.",
    }
    others = {f"other{number}.md": f"The canteen served {number} lunches." for number in range(30)}
    assert names(indexed(chain | others), "Why did the Harbour line stop?") == list(chain)


def test_a_key_table_is_not_crowded_out_by_pages_with_more_of_the_words(indexed):
    figures = [f"{1234 + 37 * number:,}" for number in range(12)]
    table = "\n".join(f"| Line | {figure} |" for figure in figures)
    prose = [f"The margin profile, at {figure}, is improving. {FILLER}" for figure in figures]
    file = paged(*prose, table, *prose)
    found = indexed({"acme.pdf": file}).search("Is Acme's margin profile improving?", 6000)
    assert table in [file.text[excerpt.start : excerpt.end] for excerpt in found]
    assert sum(excerpt.end - excerpt.start for excerpt in found) <= 6000
    assert found == sorted(found, key=lambda excerpt: excerpt.start)


def test_an_everyday_word_in_a_name_adds_its_file_only_where_it_is_compared(indexed):
    pages = [FILLER, *["Earnings per share rose."] * 5]
    index = indexed({f"{name}.pdf": paged(name, *pages) for name in ("Acme", "Globex", "Share")})
    assert names(index, "What were the Earnings Per Share of Acme?") == ["Acme.pdf"]
    assert sorted(names(index, "Did Acme earn more than Share?")) == ["Acme.pdf", "Share.pdf"]
