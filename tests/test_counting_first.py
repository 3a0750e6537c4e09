"""A file that a plain count shows to be past a limit is refused before it is read."""

import pytest

from benchmarks.worst_files import worst_files

CAUSES = {
    "bars.md": ("/table import name:t", "over 200,000 parts"),
    "words.txt": ("/fairness log die:d6", "over 112 MB to read"),
    "full-span.xlsx": ("/fairness log die:d6", "over 112 MB to read"),
    "many-sheets.xlsx": ("/fairness log die:d6", "spans over 2,000,000 cells"),
    "many-strings.xlsx": ("/fairness log die:d6", "over 112 MB to read"),
}


@pytest.mark.slow
async def test_the_refusal_names_the_limit(table, saved):
    causes = dict(CAUSES)
    for _, name, content in worst_files():
        if name in causes:
            line, cause = causes.pop(name)
            assert cause in await table.refusal(f"{line} file:{saved(name, content)}"), name
        if not causes:
            break
    assert not causes
