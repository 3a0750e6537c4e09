import os

# Before numpy loads, as in the program itself: the tests already fill every core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
