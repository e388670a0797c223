import bz2
import gzip
import io
import json
import lzma
import sys
import zipfile
from urllib.parse import quote

import pandas as pd
import polars as pl
import pytest

from residlab.errors import InputError
from residlab.reading import limits, read_table
from tests.reading.tables import PLAIN, SHOPS, assert_same_numbers, feature, lines, notes, texts

FRAME = pd.read_csv(io.StringIO(PLAIN))


def zipped(*names):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name in names:
            writer.writestr(name, PLAIN)
    return archive.getvalue()


def workbook():
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="openpyxl") as writer:
        pd.DataFrame({"About": ["A test set"]}).to_excel(writer, sheet_name="Notes")
        dated = FRAME.assign(day=pd.Timestamp("2024-03-01"), zip="01067")
        dated.to_excel(writer, sheet_name="Results", startrow=2, startcol=1, index=False)
    return book.getvalue()


FORMS = {
    "gzip": lambda: gzip.compress(PLAIN.encode()),
    "bzip2": lambda: bz2.compress(PLAIN.encode()),
    "xz": lambda: lzma.compress(PLAIN.encode("utf-16")),
    "zip": lambda: zipped("out/model.csv", "__MACOSX/._model.csv"),
    "utf-16 without a mark": lambda: PLAIN.encode("utf-16-le"),
    "json lines": lambda: FRAME.to_json(orient="records", lines=True),
    "json lines with gaps": lambda: (
        "\ufeff" + FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n\n")
    ),
    "json lines under a comment": lambda: "// test set\n" + FORMS["json lines"](),
    "json records": lambda: FRAME.to_json(orient="records", indent=2),
    "json columns": lambda: FRAME.to_json(),
    "json split": lambda: FRAME.to_json(orient="split"),
    "excel": workbook,
    "parquet": lambda: FRAME.to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_format_is_told_from_the_content(read, form):
    table = read(FORMS[form]())
    assert_same_numbers(table)
    assert texts(feature(table, "shop")) == SHOPS
    assert table.source == "model.csv"


def test_excel_keeps_dates_and_labels_and_names_its_sheet(read):
    table = read(workbook())
    assert [texts(feature(table, name))[0] for name in ("day", "zip")] == ["2024-03-01", "01067"]
    assert notes(table)["worksheet"] == {"name": "Results"}


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("cp1252", "Besançon"),
        ("cp1252", "Köln Süd"),
        ("cp1252", "São Paulo"),
        ("cp1252", "£12.50 or less"),
        ("cp1252", "Málaga"),
        ("cp1252", "A – B"),
        ("cp1252", "Genève"),
        ("cp1252", "Tromsø"),
        ("cp1252", "España"),
        ("cp1252", "£"),
        ("cp1251", "Москва"),
        ("cp1253", "Θεσσαλονίκη"),
        ("cp932", "東京都千代田区"),
        ("gbk", "北京市中心的商店"),
        ("cp949", "서울특별시"),
    ],
)
def test_code_pages(read, encoding, label):
    table = read(PLAIN.replace("north", label).encode(encoding))
    assert label in table.features[0].labels
    assert "encoding" in notes(table)


def test_a_currency_sign_alone_is_read_as_western(read):
    assert_same_numbers(read(lines(row="£{a},£{p},{s}").encode("cp1252")))


def test_json_columns_beside_settings(read):
    columns = pd.read_csv(io.StringIO(PLAIN)).to_dict("list")
    document = {"settings": {"depth": 3}, "inputs": ["shop"], "rmse": 90, **columns}
    assert_same_numbers(read(json.dumps(document)))
    with pytest.raises(InputError, match="one length"):
        read(json.dumps(document | {"predicted": [1, 2]}))


def test_json_keyed_by_row(read):
    assert_same_numbers(read(pd.read_csv(io.StringIO(PLAIN)).to_json(orient="index")))


def test_a_named_encoding_is_obeyed(read):
    content = PLAIN.replace("north", "Zürich").encode("mac_roman")
    assert "Zürich" in read(content, encoding="mac_roman").features[0].labels
    for encoding in ("utf-8", "ascii", "klingon", "hex"):
        with pytest.raises(InputError, match="--encoding"):
            read(content, encoding=encoding)


def test_an_accent_far_into_the_file_counts(read):
    content = lines() + "1,2,north\n" * 120_000 + "1,2,Besançon\n"
    assert "Besançon" in read(content.encode("cp1252")).features[0].labels


def test_standard_input_and_open_files(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(PLAIN.encode()))))
    assert_same_numbers(read_table("-"))
    assert_same_numbers(read_table(io.StringIO(PLAIN)))


def test_folders_of_parts(tmp_path):
    for kind in ("parquet", "csv"):
        folder = tmp_path / kind
        folder.mkdir()
        (folder / "_SUCCESS").touch()
        (folder / f".part-0.{kind}.crc").write_bytes(b"crc\0")
        for n, part in enumerate((FRAME[:25], FRAME[:0], FRAME[25:])):
            getattr(part, f"to_{kind}")(folder / f"part-{n}.{kind}", index=False)
        assert_same_numbers(read_table(folder))


def spark_csv(frame, folder):
    for code, part in frame.groupby(frame.zip.fillna("__HIVE_DEFAULT_PARTITION__")):
        (place := folder / f"zip={quote(code)}").mkdir()
        part.drop(columns="zip").to_csv(place / "part-00000-c000.csv", index=False)


@pytest.mark.parametrize(
    "write",
    [
        lambda frame, folder: frame.to_parquet(folder, partition_cols=["zip"]),
        lambda frame, folder: pl.from_pandas(frame).write_parquet(folder, partition_by="zip"),
        spark_csv,
    ],
    ids=["pandas", "polars", "spark"],
)
def test_partitions_become_columns_as_written(tmp_path, write):
    codes = ["01067", "N1 9GU", None] * 20
    write(FRAME.assign(zip=codes), tmp_path)
    table = read_table(tmp_path)
    read = zip(table.models[0].actual, texts(feature(table, "zip")), strict=True)
    assert sorted(read) == sorted(zip(FRAME.actual, [code or "" for code in codes], strict=True))


def test_parts_are_taken_in_the_order_of_their_numbers(tmp_path):
    for n in range(12):
        FRAME[5 * n : 5 * n + 5].to_parquet(tmp_path / f"part.{n}.parquet")
    assert_same_numbers(read_table(tmp_path))


@pytest.mark.parametrize(
    ("kind", "sign"), [("Delta", "_delta_log/0.json"), ("Iceberg", "metadata/v1.metadata.json")]
)
def test_a_versioned_table_is_refused_by_name(tmp_path, kind, sign):
    for file in (tmp_path / sign, tmp_path / "data" / "part-0.parquet"):
        file.parent.mkdir()
        FRAME.to_parquet(file)
    for folder in (tmp_path, tmp_path / "data"):
        with pytest.raises(InputError, match=kind):
            read_table(folder)


def test_numbers_typed_as_text_in_a_workbook_are_read_by_their_neighbours(read):
    book = io.BytesIO()
    pd.DataFrame({"actual": ["1.234", "987"], "predicted": [1.234, 2]}).to_excel(book, index=False)
    (model,) = read(book.getvalue()).models
    assert (model.actual.tolist(), model.predicted.tolist()) == ([1234, 987], [1.234, 2])


def test_text_in_a_workbook_that_could_be_either_number_is_refused(read):
    book = io.BytesIO()
    pd.DataFrame({"actual": ["1.234", "2.470"], "predicted": 1}).to_excel(book, index=False)
    with pytest.raises(InputError, match="decimal mark or a thousands mark"):
        read(book.getvalue())


def test_a_hidden_sheet_is_skipped_and_cells_keep_their_types(read):
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="openpyxl") as writer:
        FRAME[:9].to_excel(writer, sheet_name="Old", index=False)
        FRAME.assign(code=[7, "A,\n7"] * 30).to_excel(writer, sheet_name="New", index=False)
        writer.sheets["Old"].sheet_state, writer.book.active = "hidden", 1
    table = read(book.getvalue())
    assert_same_numbers(table)
    assert feature(table, "code").labels == ["7", "A,\n7"]


@pytest.mark.parametrize(("form", "module"), [("excel", "python_calamine"), ("parquet", "pyarrow")])
def test_an_absent_extra_gives_the_install_command(read, monkeypatch, form, module):
    content = FORMS[form]()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "residlab\[{form}\]"'):
        read(content)


BAD = {
    "binary": lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9,
    "binary, ": lambda: b"\x01\x04\x95" + bytes(900),
    "a pickle": lambda: b"\x80\x04\x95" + bytes(900),
    "git lfs pull": lambda: "version https://git-lfs.github.com/spec/v1\nsize 12\n",
    "a web page": lambda: "\n<!DOCTYPE html>\n<p>Sign in, please</p>\n",
    "Zstandard": lambda: b"\x28\xb5\x2f\xfd" + bytes(90),
    "damaged or cut short": lambda: FORMS["gzip"]()[:-30],
    "damaged or cut": lambda: FORMS["zip"]()[:-30],
    "Parquet data is damaged": lambda: FORMS["parquet"]()[:-30],
    "workbook is damaged": lambda: zipped("xl/workbook.xml"),
    "2 files": lambda: zipped("a.csv", "b.csv"),
    "Line 61 is not valid JSON": lambda: FORMS["json lines"]() + '{"actual": 1,',
    "limit is 10,000": lambda: (
        ",".join(f"x{n}" for n in range(10_001)) + "\n" + "1," * 10_000 + "1"
    ),
    "longer than the limit": lambda: PLAIN * 9 + "1,2," + "x" * (limits.MAX_CELL + 1),
    "A cell is longer": lambda: "actual,predicted,x\n1,2," + "x" * (limits.MAX_CELL + 1),
    "unpacks to more": lambda: gzip.compress(b"actual,predicted\n" + b"1,2\n" * 2_000_000),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_files_get_one_line_without_a_path(read, tmp_path, monkeypatch, message):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 1 << 20)
    with pytest.raises(InputError, match=message) as refusal:
        read(BAD[message]())
    assert "\n" not in str(refusal.value)
    assert str(tmp_path) not in str(refusal.value)


def test_absent_files_and_empty_folders(tmp_path):
    with pytest.raises(InputError, match=r"There is no file 'gone\.csv'"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_table(tmp_path)
