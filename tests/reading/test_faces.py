from bot.reading.faces import read_faces


def test_roll_lists_take_any_ordinary_separator():
    assert read_faces("[3, 17;20]\n1|12/12\t08 and 19.0", 20) == [3, 17, 20, 1, 12, 12, 8, 19]
    assert read_faces("0 10 1", 10) == [10, 10, 1]
    assert read_faces("00 01 100", 100) == [100, 1, 100]
