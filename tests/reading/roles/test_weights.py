import numpy as np
import pytest

from residlab.errors import InputError
from residlab.options import Options
from residlab.reading import read_tables
from tests.reading.tables import ACTUAL, PREDICTED, frame, names, notes
from tests.tables import read_table


@pytest.mark.parametrize("name", ["sample_weight", "Sample Weight", "case_wts", "caseWeight"])
def test_a_usual_name_weights_the_rows_and_says_so(name):
    table = read_table(frame(**{name: [1, 2, 0]}))
    assert table.roles.weight.values.dtype == np.float64
    assert table.roles.weight.values[:3].tolist() == [1, 2, 0]
    assert (table.features, notes(table)["weights"]) == ((), {"column": name})


@pytest.mark.parametrize("name", ["weight", "exposure", "sample_weight_kg"])
def test_another_name_is_a_feature_unless_chosen(name):
    data = frame(**{name: [1.5, 2.5]})
    assert (read_table(data).roles.weight, names(read_table(data).features)) == (None, [name])
    assert read_table(data, sample_weight=name).roles.weight.name == name


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, "heavy"])
def test_a_bad_weight_is_refused_with_its_row(bad):
    with pytest.raises(InputError, match="row 17 has"):
        read_table(frame(sample_weight=[1] * 16 + [bad]))


def test_weights_that_are_all_zero_are_refused():
    with pytest.raises(InputError, match="Every weight"):
        read_table(frame(sample_weight=[0]))


def test_a_row_that_is_left_out_anyway_needs_no_weight():
    data = frame(sample_weight=[2.0])
    data.loc[5, ["actual", "sample_weight"]] = np.nan
    assert read_table(data).roles.weight.values[4:7].tolist() == [2, 0, 2]


def test_an_array_of_weights_serves_a_baseline_of_bare_values():
    options = Options.of(actual=ACTUAL, predicted=PREDICTED, sample_weight=list(range(60)))
    for table in read_tables(None, PREDICTED + 1, options):
        assert table.roles.weight.values.tolist() == list(range(60))
    with pytest.raises(InputError, match="3 in sample_weight"):
        read_table(frame(), sample_weight=[1, 2, 3])
