import time
from email.utils import formatdate

import pytest

from cip.retries import Retries, retry_after_s


def test_waits_double_up_to_a_minute_until_no_retry_is_left():
    slept = []
    retries = Retries(8, 1, sleep=slept.append)
    while retries.wait(retries.delay_s()):
        pass
    assert retries.tries == 9
    for seconds, longest in zip(slept, [1, 2, 4, 8, 16, 32, 60, 60], strict=True):
        assert longest / 2 <= seconds <= longest


def test_a_named_wait_is_never_shortened_nor_started_past_the_deadline():
    slept = []
    retries = Retries(3, 1, deadline=time.monotonic() + 100, sleep=slept.append)
    assert retries.wait(retries.delay_s(90))
    assert not retries.wait(retries.delay_s(101))
    assert slept == [pytest.approx(90.125, abs=0.125)]


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("-1", 0), ("inf", None), ("nan", None), ("soon", None), ("", None)],
)
def test_retry_after_as_a_number(value, seconds):
    assert retry_after_s({"retry-after": value}) == seconds


@pytest.mark.parametrize("zone_is_named", [True, False])
def test_retry_after_as_a_date(zone_is_named):
    date = formatdate(time.time() + 600, usegmt=zone_is_named)
    assert retry_after_s({"retry-after": date}) == pytest.approx(600, abs=30)
