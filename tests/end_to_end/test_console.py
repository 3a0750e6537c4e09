"""The real program, from a terminal."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import PNG, ROOT, sojourn


def answers(process):
    return [json.loads(line) for line in process.stdout.splitlines()]


def test_one_command_prints_one_json_line_and_saves_its_chart(tmp_path):
    process = sojourn("--json", "/volley archers:45 need:12 roll:39", "--out", "charts", cwd=tmp_path)
    (answer,) = answers(process)
    assert (process.returncode, process.stderr) == (0, "")
    assert list(answer) == ["ok", "text", "private", "files", "data"]
    assert answer["data"]["hits"] == 19
    assert Path(answer["files"][0]).read_bytes().startswith(PNG)


def test_a_refusal_exits_2(tmp_path):
    process = sojourn("/volley", "archers:0", "need:12", cwd=tmp_path)
    assert process.returncode == 2
    assert "archers must be from 1 to 10,000" in process.stdout


def test_an_encounter_survives_a_restart_and_a_backup(tmp_path):
    (first,) = answers(sojourn("--json", "/encounter next rate:1/2", cwd=tmp_path))
    assert sojourn("backup", "copy.db", cwd=tmp_path).returncode == 0
    (again,) = answers(sojourn("--json", "/encounter next", "--db", "copy.db", cwd=tmp_path))
    assert again["data"] == first["data"]
    assert "File exists" in sojourn("backup", "copy.db", cwd=tmp_path).stderr
    assert sojourn("/encounter next", "--user", "player", cwd=tmp_path).returncode == 2


def test_a_saved_script_runs_a_line_at_a_time_with_repeatable_dice(tmp_path):
    script = "\ufeff/encounter next rate:½\r\n\r\n# a note\r\n1\r\n/nonsense\r\n/clock show"
    runs = [sojourn("--json", "--seed", 5, "--db", name, cwd=tmp_path, stdin=script) for name in "ab"]
    offer, _, _, clock = answers(runs[0])
    assert clock["data"]["now_minute"] == offer["data"]["due_minute"]
    assert runs[0].stdout == runs[1].stdout
    assert "DISCORD_TOKEN" in runs[0].stderr


def test_each_piped_line_is_answered_before_the_next_is_read(tmp_path):
    command = [sys.executable, "-m", "bot", "console", "--json", "--db", tmp_path / "sojourn.db"]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"/clock show\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["data"]["now_minute"] == 480


@pytest.mark.parametrize(
    ("arguments", "settings", "status", "cause"),
    [
        (["serve"], {}, 78, "DISCORD_TOKEN is not set"),
        pytest.param(
            *(["/clock show"], {"SOJOURN_DB": "~nobody-at-all/a.db"}, 78, "unknown user"),
            marks=pytest.mark.skipif(sys.platform == "win32", reason="Windows gives any name a home folder"),
        ),
        (["/clock show"], {"SOJOURN_DB": "."}, 1, "SOJOURN_DB must name a file"),
        (["/clock show", "--db", "."], {}, 1, "--db must name a file"),
        (["/clock show", "--db", f"{__file__}/a.db"], {}, 1, "its folder cannot be made"),
        (["/clock show"], {"SOJOURN_DATABASE": "a.db"}, 0, "Did you mean SOJOURN_DB?"),
        (["/clock show"], {"SOJOURN_LOG_LEVEL": "debug"}, 0, "so it is ignored.\n"),
        (["/clock show"], {"SOJOURN_WORKERS": "0"}, 78, "SOJOURN_WORKERS must be a whole number from 1"),
        (["/clock show"], {"DISCORD_TOKN": "x"}, 0, "Did you mean DISCORD_TOKEN?"),
    ],
)
def test_a_wrong_setting_gets_one_clear_line(tmp_path, arguments, settings, status, cause):
    process = sojourn(*arguments, cwd=tmp_path, **settings)
    assert (process.returncode, process.stderr.count("\n")) == (status, 1)
    assert cause in process.stderr


def test_serve_never_takes_a_seed(tmp_path):
    assert "never for serve" in sojourn("serve", "--seed", 1, cwd=tmp_path).stderr


def test_an_installed_wheel_runs_outside_the_checkout_and_finds_its_data(tmp_path):
    site = tmp_path / "site"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
    ]
    subprocess.run([*pip, "--target", site, ROOT], check=True)
    guide = site / "bot" / "data" / "guides" / "rates.md"
    guide.write_text("The installed copy.")
    process = sojourn("/help topic:rates", cwd=tmp_path, PYTHONPATH=str(site))
    assert process.stdout.startswith("The installed copy.")
