"""`sojourn restore`, on the frozen databases."""

import shutil

import pytest

from tests.helpers import FROZEN, query, sojourn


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


def test_a_restore_forgets_again_those_who_asked_since_and_nobody_else(tmp_path):
    def typed(user, *lines):
        assert sojourn("console", "--user", user, stdin="\n".join(lines), cwd=tmp_path).returncode == 0

    def dice_after_restoring(backup):
        assert sojourn("restore", tmp_path / backup, cwd=tmp_path).returncode == 0
        assert b"zebedee" not in (tmp_path / "sojourn.db").read_bytes().lower()
        return query(tmp_path / "sojourn.db", "SELECT name FROM fairness_dice ORDER BY name")

    forget = "/privacy forget confirm:true"
    typed(
        "Zebedee", "/fairness log die:z d6 rolls:1", "/zone enter name:road", "/saved add name:luck expr:d6"
    )
    typed("Bo", "/fairness log die:old d6 rolls:1", forget, "/fairness log die:new d6 rolls:1")
    typed("Cy", "/fairness log die:cy d6 rolls:1")
    sojourn("backup", tmp_path / "backup.db", cwd=tmp_path)
    typed("Zebedee", forget)
    typed("Cy", "/fairness delete die:cy d6 confirm:true", "/undelete erase:true confirm:true", forget)
    assert dice_after_restoring("backup.db") == dice_after_restoring("backup.db") == [("new d6",)]


def test_someone_is_forgotten_in_a_backup_of_an_older_format_too(tmp_path):
    sojourn("restore", FROZEN / "database-2.sqlite", cwd=tmp_path)
    sojourn("--user", "assistant", "/privacy forget confirm:true", cwd=tmp_path)
    assert sojourn("restore", FROZEN / "database-2.sqlite", cwd=tmp_path).stderr.count("\n") == 0
    assert query(tmp_path / "sojourn.db", "SELECT user_name FROM campaign_gms") == [("gm",)]
    assert list(tmp_path.glob("*restoring*")) == []
