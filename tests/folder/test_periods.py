import pytest

from cip.folder.periods import find_periods

SPELLINGS = {
    "2017:": ["2017", "FY2017", "FY17", "fy '17", "fiscal year 2017", "ACME_2017_10K", "FY 2017."],
    "2023:q2": [
        *["2023Q2", "Q2 of FY2023", "Q22023", "Q2'2023", "2Q23", "Q2'23", "FY23Q2", "2023-Q2"],
        *["Q2 FY23", "the second quarter of fiscal 2023", "FY2023 Q2", "ACME_2023Q2_10Q"],
    ],
    "2021:h1": ["H1 2021", "the first half of 2021", "1H21"],
    "2022:07": ["July 2022", "Jul. 2022", "2022-07", "2022/July", "07/2022"],
    "2022:07-21": [
        *["21st July 2022", "July 21, 2022", "dated-2022-07-21", "20220721", "2022_07_21"],
        *["21.07.2022", "7/21/2022", "the 21st day of July, 2022", "21Jul2022"],
    ],
    ":03": ["in March", "the March meeting"],
    ":q3": ["Q3", "the third quarter"],
}


@pytest.mark.parametrize(("key", "text"), [(k, t) for k, texts in SPELLINGS.items() for t in texts])
def test_spellings_of_a_period(key, text):
    assert [period.keys[0] for period in find_periods(text)] == [key]


@pytest.mark.parametrize("text", ["$2017", "12017", "3.2017", "May we leave?", "a market", "H1N1"])
def test_what_is_no_period(text):
    assert find_periods(text) == []


def test_a_date_that_can_be_read_two_ways():
    assert [period.part for period in find_periods("03/04/2021")] == ["03-04", "04-03"]
