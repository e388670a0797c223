import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from residlab.rendering import numbers

WORDS = {" million": "e6", " billion": "e9", " trillion": "e12", ",": "", "−": "-"}


def read_back(text):
    for word, replacement in WORDS.items():
        text = text.replace(word, replacement)
    return float(text)


@pytest.mark.parametrize(
    ("function", "arguments", "text"),
    [
        (numbers.number, (3.8612,), "3.86"),
        (numbers.number, (9.996,), "10.0"),
        (numbers.number, (-12449,), "−12,400"),
        (numbers.number, (999_999,), "1.00 million"),
        (numbers.number, (2.5e12,), "2.50 trillion"),
        (numbers.number, (4.2e-9,), "4.2e−9"),
        (numbers.number, (-0.0,), "0"),
        (numbers.number, (None,), "undefined"),
        (numbers.rough, (126.4,), "126"),
        (numbers.rough, (6.23,), "6.2"),
        (numbers.signed, (0.5,), "+0.500"),
        (numbers.position, (1e12 + 12.3456, 50), "1,000,000,000,012.3"),
        (numbers.position, (1898, 99), "1898"),
        (numbers.position, (75, 70), "75"),
        (numbers.position, (0.2, 1e4), "0.2"),
        (numbers.score, (0.99993,), "0.99993"),
        (numbers.score, (0.9, 0, 0.982), "0.900"),
        (numbers.score, (-0.001,), "0.00"),
        (numbers.score, (-12345.6,), "−12,300"),
        (numbers.percent, (0.07,), "7%"),
        (numbers.percent, (0.9999,), "over 99%"),
        (numbers.percent, (0.00012,), "0.012%"),
        (numbers.moment, (86400 * 31 + 3600,), "1970-02-01"),
        (numbers.moment, (86400 * 31 + 3600, 86400), "1970-02-01 01:00"),
        (numbers.times, (1.98,), "twice"),
        (numbers.times, (1.25,), "1.25 times"),
        (numbers.versus, (0.81,), "19% below"),
        (numbers.versus, (3.1,), "3.1 times"),
        (numbers.counted, (1, "row"), "1 row"),
        (numbers.listed, ("ABC",), "A, B and C"),
        (numbers.aligned, ([45, 30.1, 14.9], 14.9), ["45.0", "30.1", "14.9"]),
        (numbers.aligned, ([-9999, 7, 2], 2), ["−9,999", "7", "2"]),
    ],
)
def test_as_a_person_would_write_it(function, arguments, text):
    assert function(*arguments) == text


@settings(derandomize=True, database=None)
@given(st.floats(-1e300, 1e300, allow_subnormal=False))
def test_a_number_is_short_and_within_its_rounding(value):
    text = numbers.number(value)
    assert len(text) <= 14
    assert read_back(text) == pytest.approx(value, rel=0.0051, abs=0)


@settings(derandomize=True, database=None)
@given(st.floats(-1e3, 1e3), st.sampled_from([0, 1e3, -1e6, 1e10]), st.integers(-12, 12))
def test_a_position_is_right_to_a_hundredth_of_its_scale(value, offset, power):
    span = 10.0**power
    place = (value + offset) * span
    assert abs(read_back(numbers.position(place, span)) - place) <= span / 100
