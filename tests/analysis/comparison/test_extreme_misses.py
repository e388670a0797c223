from tests.comparisons import compare, world


def with_wild_rows(table):
    table.loc[[17, 400], "predicted"] += [150, 300]
    return table


def test_two_wild_predictions_are_named_though_the_means_cannot_tell():
    old, new = world().retrained()
    change = compare(old[::-1], with_wild_rows(new))
    assert change.metric("rmse").verdict == "same"
    assert (change.verdict, change.reasons, change.wild.rows) == ("worse", ("wild",), (401, 18))


def test_rows_that_both_miss_wildly_are_no_change():
    change = compare(*map(with_wild_rows, world().retrained()))
    assert (change.verdict, change.wild) == ("same", None)
