"""For the processes that tests start. Collecting garbage is a third of the time of a short one that imports Airflow."""

import atexit
import gc

gc.set_threshold(100_000)
atexit.register(gc.freeze)
