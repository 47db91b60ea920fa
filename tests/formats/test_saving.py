import errno
import os
import stat

import pytest

import goap
from goap.formats.saving import ConflictError, TextFile, write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "farm.yaml"
    path.write_bytes(b"old\n")
    return path


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_encoding_and_line_endings_are_kept(path, mark, encoding, newline):
    path.write_bytes(f"{mark}né{newline}".encode(encoding))
    file = TextFile.read(path)
    assert file.text == "né\n"
    assert file.save("né\n斧\n").text == "né\n斧\n"
    assert path.read_bytes() == f"{mark}né{newline}斧{newline}".encode(encoding)


def test_mixed_line_endings_become_the_most_common_one(path):
    path.write_bytes(b"a\nb\r\nc\r\n")
    TextFile.read(path).save("a\nb\nnew\nc\n")
    assert path.read_bytes() == b"a\r\nb\r\nnew\r\nc\r\n"


@posix
def test_permissions_and_links_are_kept(path):
    path.chmod(0o640)
    link = path.with_name("link.yaml")
    link.symlink_to(path.name)
    TextFile.read(link).save("new\n")
    assert link.is_symlink()
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new\n", 0o640)


def test_outside_change_is_overwritten_only_by_force(path):
    file = TextFile.read(path)
    path.write_bytes(b"its\n")
    with pytest.raises(ConflictError, match="changed on disk"):
        file.save("mine\n")
    assert path.read_bytes() == b"its\n"
    file.save("mine\n", force=True).save("again\n")
    assert path.read_bytes() == b"again\n"


def test_removal_is_an_outside_change_but_touching_is_not(path):
    file = TextFile.read(path)
    os.utime(path, (0, 0))
    assert not file.changed_on_disk()
    path.unlink()
    assert file.changed_on_disk()


def test_full_disk_loses_nothing_and_leaves_nothing(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(goap.GoapError, match=r"farm\.yaml: cannot be saved: No space left"):
        TextFile.read(path).save("new\n")
    assert [(file.name, file.read_bytes()) for file in path.parent.iterdir()] == [
        ("farm.yaml", b"old\n")
    ]


@posix
@pytest.mark.parametrize("locked", ["farm.yaml", "."])
def test_read_only_file_or_folder_is_refused(path, locked):
    (path.parent / locked).chmod(0o555)
    if os.access(path.parent / locked, os.W_OK):
        pytest.skip("this user may write anywhere")
    with pytest.raises(goap.GoapError, match="cannot be saved"):
        TextFile.read(path).save("new\n")
    assert path.read_bytes() == b"old\n"


@pytest.mark.parametrize("name", [".", "missing/new.yaml", "farm.yaml/new.yaml"])
def test_place_that_cannot_hold_a_file_is_refused(path, name):
    with pytest.raises(goap.GoapError, match="cannot be saved"):
        write_atomically(path.parent / name, b"new")


def test_text_that_no_encoding_holds_is_refused_by_line(path):
    with pytest.raises(goap.GoapError, match="line 2 holds half of a character"):
        TextFile.read(path).save("a\n\ud83e")
