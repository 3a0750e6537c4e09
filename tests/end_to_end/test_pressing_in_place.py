"""A button on a public message rewrites it, by a command that is declared private."""

from tests.standin.rest import EPHEMERAL

TEXT = "The ferryman lies"


async def post_with_button(wire, note):
    await wire.slash("journal add", text=TEXT, public=True)
    (post,) = (await wire.slash("clock show")).messages
    # Written out, because messages of earlier releases hold ids of this form.
    button = {"type": 2, "style": 2, "label": "Take it back", "custom_id": f"u0::/journal remove note:{note}"}
    post["components"] = [{"type": 1, "components": [button]}]
    return post, button["custom_id"]


async def test_a_refusal_is_private_and_leaves_the_post_alone_and_a_success_replaces_it(wire):
    for age in (0, 1.5):  # answered at once, and deferred
        post, button = await post_with_button(wire, note=1)
        before = dict(post)

        refused = await wire.click(post, button, {"user": 7, "age": age})
        assert refused.deferred or not age
        assert (refused.ephemeral, "Only this campaign's GM" in refused.messages[-1]["content"]) == (
            True,
            True,
        )
        assert post == before

        taken_back = await wire.click(post, button, {"age": age})
        assert taken_back.messages == [post]
        assert post["content"].startswith("**Removed note 1**")
        assert (post["components"], post["flags"] & EPHEMERAL) == ([], 0)
