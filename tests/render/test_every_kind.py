from bot.render.charts import Picture
from bot.render.drawing import draw
from tests.render import test_chart_geometry, test_month_geometry, test_printout_geometry


def test_every_kind_of_chart_has_a_geometry_test():
    """For a new kind, write one in any of these files and give it `@measures`."""
    files = (test_chart_geometry, test_month_geometry, test_printout_geometry)
    tests = [test for file in files for name, test in vars(file).items() if name.startswith("test_")]
    measured = {test.measured_kind for test in tests if hasattr(test, "measured_kind")}
    assert measured == {*draw.registry, *Picture.__subclasses__()} - {object}
