"""Text tables and charts that know no feature."""

from bot.reply import Chart


def render(chart: Chart) -> bytes:
    """The job that a worker is given. The import waits, so that the gateway never loads matplotlib."""
    from bot.render.drawing import draw

    return draw(chart)
