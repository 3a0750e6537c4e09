import pytest

from bot.frontends.console.output import for_terminal
from bot.markdown import escaped


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("see https://example.org/a_b~c_(d.", "see <https://example.org/a_b~c_(d>."),
        ("https://example.org/**@everyone", r"<https://example.org/>\*\*\@everyone"),
        ("a :skull: at 14:00", r"a \:skull: at 14:00"),
        ("2. Wolves", r"2\. Wolves"),
        ("2.5 wolves, or 3. Bears", "2.5 wolves, or 3. Bears"),
        ("# <@1> _a_", r"\# \<@1> \_a\_"),
    ],
)
def test_a_users_text_stays_text_and_a_link_still_works(typed, sent):
    assert escaped(typed) == sent
    assert for_terminal(sent) == typed
