"""Cancelling the jobs of a DAG that runs in this process, on a signal."""

import os
import signal
import threading
import time

from airflow_hpc.embedded.progress import Narrator
from airflow_hpc.embedded.signals import INTERRUPTED, stop_signals
from airflow_hpc.engine.context import Engine
from airflow_hpc.engine.control import request
from airflow_hpc.model.states import LIVE_STATES, Action


class Interruption:
    """The first signal cancels the jobs, and the DAG then collects and cleans up. A second leaves at once."""

    def __init__(self, engine: Engine, process: str, narrator: Narrator) -> None:
        self.happened = threading.Event()
        self._cancelled: set[str] = set()
        self._engine, self._process, self._narrator = engine, process, narrator
        # Airflow's task runner puts in its own handler for SIGTERM, but a signal always wakes this pipe.
        self._signals, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake)
        self._stopping = stop_signals()
        for number in self._stopping:
            signal.signal(number, lambda *_: None)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        while number := os.read(self._signals, 1)[0]:
            if number not in self._stopping:
                continue
            if not self.happened.is_set():
                self.happened.set()
                threading.Thread(target=self._keep_cancelling, daemon=True).start()
                self._narrator.say("Cancelling. Press Ctrl-C again to leave without waiting for that.", "yellow")
            elif number == signal.SIGINT:
                self._cancel()
                self._narrator.live.stop()
                self._narrator.say("The cancel stays requested. `airflow-hpc reap` sees it through.", "yellow")
                os._exit(INTERRUPTED)

    def _keep_cancelling(self) -> None:
        """The jobs may not be recorded yet, and another step may follow."""
        while True:
            self._cancel()
            time.sleep(0.1)

    def _cancel(self) -> None:
        ledger = self._engine.ledger
        for job_set in ledger.sets.of_process(self._process):
            if job_set.id not in self._cancelled:
                live = ledger.tracked.of_set(job_set.id, LIVE_STATES)
                request(ledger, live, Action.CANCEL, self._engine.actor, why="the command was interrupted")
                self._cancelled.add(job_set.id)
