import pytest

from tests.standin import rules

OPTION = {"name": "n", "type": 4, "description": "A number"}
COMMAND = {"name": "a", "type": 1, "description": "A command"}


@pytest.mark.parametrize(
    ("commands", "problem"),
    [
        ([{**COMMAND, "name": "Capital"}], "bad name"),
        ([{**COMMAND, "description": "x" * 101}], "description"),
        ([{**COMMAND, "options": [OPTION] * 26}], "over 25"),
        ([{**COMMAND, "options": [OPTION, {**OPTION, "required": True}]}], "required"),
        ([{**COMMAND, "options": [{**OPTION, "max_value": 2**53}]}], "range"),
        ([{**COMMAND, "options": [{**OPTION, "choices": [{"name": "x" * 101, "value": 1}]}]}], "choice"),
        ([COMMAND] * 101, "over 100"),
    ],
)
def test_the_stand_in_refuses_commands_that_break_a_limit(commands, problem):
    (found,) = rules.command_problems(commands)
    assert problem in found
