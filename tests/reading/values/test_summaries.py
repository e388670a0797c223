import pytest

from tests.reading.tables import (
    ACTUAL,
    HEADER,
    PLAIN,
    PREDICTED,
    assert_same_numbers,
    feature,
    lines,
    notes,
)

SUMS = f"{ACTUAL.sum():.2f},{PREDICTED.sum():.2f}"
MEANS = f"{ACTUAL.mean():.2f},{PREDICTED.mean():.2f}"
NUMBERED = lines("id,actual,predicted", "{i},{a},{p}")


def with_subtotals():
    rows = PLAIN.splitlines(True)
    for end in (60, 40, 20):
        part = slice(end - 20, end)
        rows.insert(
            end + 1, f"{ACTUAL[part].sum():.2f},{PREDICTED[part].sum():.2f},Week {end} total\n"
        )
    return "".join(rows) + f"{SUMS},Grand Total\n"


FORMS = {
    "total": PLAIN + f"{SUMS},TOTAL:\n",
    "total after a group called Total": PLAIN.replace("old town", "Total") + f"{SUMS},Total\n",
    "total without a label": PLAIN + f"{SUMS},\n",
    "total in a bare table": lines("actual,predicted", "{a},{p}") + SUMS,
    "total first": PLAIN.replace(HEADER, f"{HEADER}\n{SUMS},Total"),
    "average": PLAIN + f"{MEANS},Average\n",
    "average without a label": PLAIN + f"{MEANS},\n",
    "several": NUMBERED + f"\nSumme,{SUMS}\nMittelwert,{MEANS}\nMAE,71.3,\n",
    "label in the actual column": PLAIN + "RMSE,91.5,\n",
    "metrics": PLAIN + "MAE,71.3,\nR²,0.98,\nR-squared,0.98,\n",
    "units of other columns": lines(HEADER + ",size\n-,-,,km", "{a},{p},{s},{i}"),
    "name of the index": lines(",actual,predicted\norder,,", "{i},{a},{p}"),
    "spreads": NUMBERED + f"Std Dev,{ACTUAL.std(ddof=1)},{PREDICTED.std(ddof=1)}\n"
    f"Variance,{ACTUAL.var(ddof=1)},{PREDICTED.var(ddof=1)}\n",
    "table of metrics": lines("actual,predicted", "{a},{p}") + "\nMetric,Value\nCorrelation,0.9\n",
    "subtotals": with_subtotals(),
    "subtotals and a total in chinese": PLAIN + f"{SUMS},合计\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_summaries_are_not_data(read, form):
    table = read(FORMS[form])
    assert_same_numbers(table)
    assert "summary_rows" in notes(table)


def test_a_total_leaves_no_trace_in_other_columns(read):
    assert read(FORMS["several"]).ids.kind == "number"
    assert len(feature(read(FORMS["total"]), "shop").labels) == 3


@pytest.mark.parametrize("label", ["Total", "Average", "Max"])
def test_a_group_with_such_a_name_is_data(read, label):
    assert_same_numbers(read(PLAIN.replace("old town", label)))


@pytest.mark.parametrize(
    "row",
    [
        "700,800,Total Recall",
        "700,800,Max",
        "700,800,Total",
        "999999,999999,Total",
        "99999,800,north",
        ",,north",
        "7,failed,north",
        "error,error,north",
    ],
)
def test_an_odd_last_row_is_data(read, row):
    assert len(read(PLAIN + row)) == 61


def test_a_row_with_a_gap_is_not_an_average_just_for_being_far_from_zero(read):
    content = lines(HEADER, lambda a, p, s, i: f"{a + 1e12},{p + 1e12},{s if i < 59 else ''}")
    assert len(read(content)) == 60


def test_a_name_that_is_also_a_statistic_is_data(read):
    assert len(read(lines(HEADER + ",age", "{a},{p},{s},30") + "700,800,Max,")) == 61
