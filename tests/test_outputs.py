import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from residlab import InputError, outputs

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and named pipes")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("input.txt").write_text("data")
    Path("old.html").write_text("old")
    return tmp_path


def places(*names, inputs=("input.txt",)):
    return outputs.destinations(names, outputs.identities(inputs))


def contents():
    return {path.name: path.read_text() for path in Path().iterdir() if path.is_file()}


@posix
@pytest.mark.parametrize("name", ["input.txt", "./sub/../input.txt", "soft", "hard"])
def test_an_input_is_refused_under_any_name(name):
    os.mkdir("sub")
    os.symlink("input.txt", "soft")
    os.link("input.txt", "hard")
    with pytest.raises(InputError, match="overwrite an input"):
        places(name)


def test_the_parts_of_a_folder_are_inputs_but_its_reports_are_not():
    with pytest.raises(InputError, match="overwrite an input"):
        places("input.txt", inputs=["."])
    assert places("old.html", inputs=["."])


@pytest.mark.parametrize("name", ["other.csv", "other.CSV.gz"])
def test_a_data_file_named_by_a_slip_is_refused(name):
    Path(name).touch()
    with pytest.raises(InputError, match="overwrite a data file"):
        places(name)


@posix
@pytest.mark.parametrize("names", [("a", "./a"), ("a", "link"), ("-", "-"), ("-", "/dev/stdout")])
def test_two_outputs_cannot_share_a_place(names):
    os.symlink("a", "link")
    with pytest.raises(InputError, match="Two outputs"):
        places(*names)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nowhere/a.html", "does not exist"),
        ("input.txt/a.html", "does not exist"),
        (".", "is a folder"),
        ("new/", "is a folder"),
        ("x" * 300, "Cannot write"),
    ],
)
def test_unwritable_places(name, message):
    with pytest.raises(InputError, match=message):
        places(name)


def test_one_failure_leaves_every_file_as_it_was():
    before = contents()
    os.mkdir("gone")
    first, second = places("old.html", "gone/new.json")
    os.rmdir("gone")
    with pytest.raises(InputError, match="Cannot write gone/new"):
        outputs.write({first: "new", second: "{}"})
    assert contents() == before


@posix
def test_a_link_is_written_through_and_the_mode_is_kept():
    os.chmod("old.html", 0o600)
    os.symlink("old.html", "link.html")
    outputs.write(dict.fromkeys(places("link.html", "new.html"), "é"))
    assert Path("link.html").is_symlink()
    assert Path("old.html").read_bytes() == "é".encode()
    assert os.stat("old.html").st_mode & 0o777 == 0o600
    assert os.stat("new.html").st_mode == os.stat("input.txt").st_mode


@posix
def test_a_named_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(Path("pipe").read_text)
        outputs.write(dict.fromkeys(places("pipe"), "text"))
    assert received.result() == "text"
    assert Path("pipe").is_fifo()


def test_files_without_inodes_are_told_apart_by_their_paths(tmp_path, monkeypatch):
    def without_inode(stat):
        def changed(*args, **options):
            mode, _, _, *rest = stat(*args, **options)
            return os.stat_result((mode, 0, 0, *rest))

        return changed

    source, page = tmp_path / "model.txt", tmp_path / "report.html"
    source.touch(), page.touch()
    for name in ("stat", "fstat"):
        monkeypatch.setattr(os, name, without_inode(getattr(os, name)))
    inputs = outputs.identities([source])
    assert outputs.destinations([str(page)], inputs)[0].file == page
    with pytest.raises(InputError, match="overwrite an input"):
        outputs.destinations([str(tmp_path / "." / source.name)], inputs)
