import re

import pytest

from residlab.errors import InputError
from tests.reading.tables import HEADER, PLAIN, SHOPS, assert_same_numbers, feature, lines, texts

BODY = PLAIN.removeprefix(HEADER + "\n")
FORMS = {
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "pipes": PLAIN.replace(",", "|"),
    "spaces": lines("actual  predicted shop", '  {a}   {p} "{s}" '),
    "padded": PLAIN.replace(",", " , "),
    "sep line": "sep=;\r\n" + PLAIN.replace(",", ";"),
    "sep line with an odd separator": "sep=^\n" + PLAIN.replace(",", "^"),
    "windows line ends": PLAIN.replace("\n", "\r\n"),
    "doubled returns": PLAIN.replace("\n", "\r\r\n"),
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "all quoted": lines('"actual","predicted","shop"', '"{a}","{p}","{s}"'),
    "blank lines first": "\n \n" + PLAIN,
    "title": "Actual against predicted, by shop, March\n\n" + PLAIN,
    "padded title": "Sales model,,\n,,\n" + PLAIN,
    "details above": "Model,forest,\nRows,60,\nTarget,actual,\n,,\n" + PLAIN,
    "comments": "# actual, predicted, shop\n# seed=1\n" + PLAIN + "# done, 60 rows\n",
    "comment inside": PLAIN.replace("town\n", "town\n# second run, same data, same seed\n", 1),
    "many comments": "# setting: 1\n" * 500 + PLAIN,
    "numpy header": "# " + PLAIN,
    "group names above": "Values,,Where\n" + PLAIN,
    "units below": HEADER + "\nEUR,EUR,\n" + BODY,
    "empty rows": PLAIN.replace("town\n", 'town\n\n,,\n   \n"","",""\n', 2),
    "header again": PLAIN.replace("town\n", f"town\n{HEADER}\n", 2),
    "header again with a mark": PLAIN.replace("town\n", f"town\n\ufeff{HEADER}\n", 1),
    "title and header again": "Run\n" + PLAIN.replace("town\n", f"town\nRun\n{HEADER}\n", 1),
    "separator ends all lines": PLAIN.replace("\n", ",,\n"),
    "separator ends the header": HEADER + ",\n" + BODY,
    "separator ends some rows": PLAIN.replace("north\n", "north,\n"),
    "empty first column": lines("," + HEADER, ",{a},{p},{s}"),
    "row names as R writes them": lines(HEADER, lambda a, p, s, i: f'"{i + 1}",{a},{p},{s}'),
    "footer": PLAIN + "\n(60 rows affected)\n",
    "psql": lines(" actual | predicted | shop\n---+---+---", " {a} | {p} | {s}") + "(60 rows)\n",
    "sqlplus": lines("actual predicted shop\n--- --- ---", '{a} {p} "{s}"') + "60 rows selected.",
    "printed frame": lines("  actual predicted shop", '{i} {a} {p} "{s}"'),
    "each line in one cell": lines(f'"{HEADER}"', '"{a},{p},""{s}"""'),
    "padded footer": PLAIN + "Source: the sales database,,\n",
    "code fence": "```csv\n" + PLAIN + "```\n",
    "end of file mark": PLAIN + "\x1a",
    "nul padding": PLAIN.replace("north", "north\0\0"),
    "markdown": lines("| actual | predicted | shop |\n|---|--:|:--|", "| {a} | {p} | {s} |"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_reads_as_the_plain_one(read, form):
    table = read(FORMS[form])
    assert_same_numbers(table)
    assert [column.name for column in table.features] == ["shop"]
    assert texts(table.features[0]) == SHOPS


@pytest.mark.parametrize("form", ["header again", "empty rows", "footer", "comment inside"])
def test_forms_read_the_same_in_blocks(read, small_blocks, form):
    assert_same_numbers(read(FORMS[form]))


def test_numpy_savetxt_with_spaces(read):
    assert_same_numbers(read(lines("# actual predicted", "{a:.10e} {p:.10e}")))


def test_other_separators_inside_cells_do_not_mislead(read):
    table = read(lines("actual (kg, net);predicted (kg, net);shop", "{a};{p};a, b|c"))
    assert_same_numbers(table)
    assert table.features[0].labels == ["a, b|c"]


def test_two_header_rows_are_joined_where_names_repeat(read):
    table = read(lines("Actual,,Predicted,\nin,out,in,out", "{a},{p},{p},{a}"))
    pairs = [(model.actual_name, model.predicted_name) for model in table.models]
    assert pairs == [("Actual in", "Predicted in"), ("Actual out", "Predicted out")]


def test_numbered_columns_can_be_named(read):
    assert_same_numbers(read(lines("0,1", "{a},{p}"), actual="0", predicted="1"))


def test_quotes_and_line_breaks_in_cells(read):
    table = read(lines(HEADER + ",size", '{a},{p},"two\nlines, ""quoted""",5" pipe'))
    assert_same_numbers(table)
    assert list(feature(table, "shop").labels) == ['two\nlines, "quoted"']
    assert list(feature(table, "size").labels) == ['5" pipe']


def test_quotes_escaped_as_spark_does(read):
    table = read(lines(HEADER, '{a},{p},"the \\"big, old\\" one"'))
    assert list(table.features[0].labels) == ['the "big, old" one']


@pytest.mark.parametrize("noted", [range(0, 60, 9), range(8, 60)])
def test_rows_may_leave_out_the_empty_text_that_ends_them(read, noted):
    content = lines(HEADER + ",note", lambda a, p, s, i: f"{a},{p},{s}" + ",late" * (i in noted))
    table = read(content)
    assert_same_numbers(table)
    assert texts(feature(table, "note")) == ["late" * (i in noted) for i in range(60)]
    with pytest.raises(InputError, match="Line 62 has 3 fields"):
        read(content + "700,north,late\n")


def test_rows_may_not_leave_out_numbers(read):
    content = lines("age,actual,predicted,size", lambda a, p, s, i: "7," * (i % 2) + f"{a},{p},3")
    with pytest.raises(InputError, match="fields"):
        read(content)


def test_rows_of_missing_numbers_are_data(read):
    assert len(read("actual,predicted\n1,2\nNaN,NaN\n,\n3,4\n")) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        (HEADER + "\n\n,,\n", "no rows"),
        (lines("1.5,2.5", "{a},{p}"), "Add a header"),
        (lines("predicted", "{p}"), "--actuals"),
        (PLAIN + "1,2,north,4\n", "Line 62 has 4 fields, but the header has 3"),
        (HEADER + "\n1,2,north,4\n" + BODY, "Line 2 has 4 fields"),
        (PLAIN + "1,2\n3,4,north\n", "Line 62 has 2 fields"),
        (PLAIN + "predicted,actual,shop\n" + BODY, "Line 62 repeats the header in another order"),
        (lines("price,price", "{a},{p}"), "More than one column is called 'price'"),
        (PLAIN + "1234.", "Line 62 has 1 field,"),
        (PLAIN.replace(".", ","), "Line 2 has 5 fields"),
        (lines(HEADER, "{a:,.2f},{p},{s}"), "fields"),
        (
            lines("actual,predicted", lambda a, p, s, i: f"{a:.2f},{p:.0f}".replace(".", ",")),
            "fields",
        ),
        (PLAIN.replace("south", '"south', 1), "Line 3 opens a quote"),
        (PLAIN.replace("south", '"south', 2), "Line 3 opens a quote"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_broken_table_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(content)
