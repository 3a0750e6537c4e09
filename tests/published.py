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

# (dice, difficulty): the chance of a botch in classic and in revised, and the published approximation
BOTCHES = {
    (1, 2): (0.1, 0.1, 0.1),
    (1, 6): (0.1, 0.1, 0.1),
    (1, 8): (0.1, 0.1, 0.1),
    (1, 10): (0.1, 0.1, 0.1),
    (3, 2): (0.028, 0.001, 0.003),
    (3, 6): (0.076, 0.061, 0.075),
    (3, 8): (0.136, 0.127, 0.147),
    (3, 10): (0.22, 0.217, 0.243),
    (5, 2): (0.00856, 1e-05, 5e-05),
    (5, 6): (0.05176, 0.02101, 0.03125),
    (5, 8): (0.12736, 0.09031, 0.12005),
    (5, 10): (0.28376, 0.26281, 0.32805),
    (10, 2): (0.0001469026, 1e-10, 1e-09),
    (10, 6): (0.0195376274, 0.0008717049, 0.001953125),
    (10, 8): (0.0922930858, 0.0222009073, 0.040353607),
    (10, 10): (0.3534301122, 0.2413042577, 0.387420489),
}

# degrees of freedom: the chi-square that is passed 5% of the time
CHI_SQUARE_AT_5_PERCENT = {1: 3.841, 5: 11.070, 11: 19.675, 19: 30.144, 99: 123.225}

# the chance of any pair in 1 to 11 d10s
PAIRS = (0, 0.1, 0.28, 0.496, 0.6976, 0.8488, 0.93952, 0.981856, 0.9963712, 0.99963712, 1)
