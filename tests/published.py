"""Figures from the published sources, with their misprints corrected (docs/methods.md)."""

# (rate, period): the wait on each face of a d10
CLASSIC_WAITS = {
    ("1/8", "day"): "12h, 1d 9h, 2d 10h, 3d 14h, 4d 22h, 6d 14h, 8d 15h, 11d 10h, 15d 17h, 25d 18h",
    ("1/6", "day"): "9h, 1d 1h, 1d 19h, 2d 16h, 3d 17h, 4d 22h, 6d 11h, 8d 14h, 11d 19h, 19d 8h",
    ("1/4", "day"): "6h, 17h, 1d 5h, 1d 19h, 2d 11h, 3d 7h, 4d 8h, 5d 17h, 7d 21h, 12d 21h",
    ("1/2", "day"): "3h, 8h, 14h, 21h, 1d 6h, 1d 15h, 2d 4h, 2d 21h, 3d 22h, 6d 11h",
    ("1", "day"): "1h, 4h, 7h, 11h, 15h, 20h, 1d 2h, 1d 10h, 1d 23h, 3d 5h",
    ("1 1/2", "day"): "1h, 3h, 5h, 7h, 10h, 13h, 17h, 23h, 1d 7h, 2d 4h",
    ("3", "day"): "0h, 1h, 2h, 4h, 5h, 7h, 9h, 11h, 16h, 1d 2h",
    ("5", "day"): "0h, 1h, 1h, 2h, 3h, 4h, 5h, 7h, 9h, 15h",
    ("1/8", "turn"): "5m, 14m, 24m, 36m, 49m, 1h 6m, 1h 26m, 1h 54m, 2h 37m, 4h 18m",
    ("1/6", "turn"): "4m, 10m, 18m, 27m, 37m, 49m, 1h 5m, 1h 26m, 1h 58m, 3h 13m",
    ("1/4", "turn"): "2m, 7m, 12m, 18m, 25m, 33m, 43m, 57m, 1h 19m, 2h 9m",
    ("1/2", "turn"): "1m, 3m, 6m, 9m, 12m, 16m, 22m, 29m, 39m, 1h 4m",
}
