"""`sojourn restore`, on the frozen databases."""

import shutil

import pytest

from tests.helpers import FROZEN, sojourn


def test_an_old_backup_is_restored_and_then_upgraded(tmp_path):
    assert sojourn("restore", FROZEN / "database-1.sqlite", cwd=tmp_path).returncode == 0
    assert sojourn("/clock show", cwd=tmp_path).stdout.startswith("Day 4, 10:00")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"my notes\n" * 100, "not a database"),
        ((FROZEN / "database-1.sqlite").read_bytes()[:50_000], "damaged"),
    ],
    ids=["empty", "text", "cut short"],
)
def test_a_bad_backup_is_refused_and_the_database_stays(tmp_path, saved, content, cause):
    database = shutil.copy(FROZEN / "database-2.sqlite", tmp_path / "sojourn.db")
    process = sojourn("restore", saved("bad.db", content), cwd=tmp_path)
    assert (process.returncode, cause in process.stderr) == (1, True)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["bad.db", "sojourn.db"]
    assert database.read_bytes() == (FROZEN / "database-2.sqlite").read_bytes()
