from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from knockon.sources.dates import read_days


@given(
    st.dates(date(1987, 10, 1), date(2040, 1, 1)),
    st.integers(2, 40),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%m/%d/%Y", "%d/%m/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y/%m/%d"]),
)
def test_a_run_of_days_is_read_back_in_any_format(first, count, format):
    days = [date.fromordinal(first.toordinal() + step) for step in range(count)]
    assert read_days([f"{day:{format}}" for day in days], "file") == {f"{day:{format}}": day for day in days}


def test_a_month_column_settles_the_order():
    assert read_days(["2/1/2021"], "file", months={"2/1/2021": 1}) == {"2/1/2021": date(2021, 1, 2)}
