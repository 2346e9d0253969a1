import pytest
from hypothesis import given
from hypothesis import strategies as st

from knockon.storage.database import connect
from tests.support import make_home


@given(st.integers(-9999, 99999), st.sampled_from(["{}", "{}.00", "{},00", "{:,}", "{:,}.00", " {} ", "{}.0", "{:+}"]))
def test_whole_numbers_are_read_back_in_any_format(macros, number, format):
    assert macros.execute("select whole_number(?::varchar)", [format.format(number)]).fetchall() == [(number,)]


@pytest.mark.parametrize("text", ["1.5", "1e3", "0x10", "1_0", "12 min", "", "1,2,3"])
def test_other_text_is_not_a_whole_number(macros, text):
    assert macros.execute("select whole_number(?::varchar)", [text]).fetchall() == [(None,)]


@pytest.fixture(scope="module")
def macros(tmp_path_factory):
    with connect(make_home(tmp_path_factory.mktemp("macros"))) as db:
        yield db
