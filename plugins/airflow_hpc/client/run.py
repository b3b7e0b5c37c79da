"""One run of an experiment's DAG, seen through the API."""

import asyncio
import re
import secrets
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import httpx

from airflow_hpc.client.api import Api, RefusedError
from airflow_hpc.client.conf import Form, conf_for, differences
from airflow_hpc.client.order import Order, say
from airflow_hpc.model.errors import InputError, did_you_mean
from airflow_hpc.model.units import format_duration

_ENDED = ("success", "failed")
_LONGEST_POLL_S = 10
_LONGEST_SILENCE_S = 60
_LATE_TRIGGER_S = 5


class Run:
    def __init__(self, api: Api, order: Order) -> None:
        self._api, self._order = api, order
        self.dag_id = f"hpc_{order.experiment}"
        # The id is chosen here, so that a trigger call can be sent again when its reply is lost.
        fresh = f"ci-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{secrets.token_hex(4)}"
        self.id = fresh if order.run_id is None else order.run_id
        if not re.fullmatch(r"[\w.-]+", order.experiment):
            raise InputError(f"{order.experiment!r} is not an experiment's name. Give the `name` from its file.")
        if not re.fullmatch(r"[\w.~:+-]{1,250}", self.id, re.ASCII) or not self.id.strip("."):
            raise InputError(f"--run-id takes up to 250 letters, digits and _.~:+-, not {self.id!r}.")
        self._dag = f"/api/v2/dags/{self.dag_id}"
        self._path = f"{self._dag}/dagRuns/{quote(self.id, safe='')}"
        self.may_be_live = False
        self.state: str | None = None
        self.sets: list[dict[str, Any]] = []

    async def start(self) -> None:
        dag = await self._api.find(f"{self._dag}/details")
        if dag is None or dag["is_stale"]:
            raise await self._unknown_experiment()
        form = dag["params"] or {}
        conf = conf_for(self._order, form)
        run = await self._api.find(self._path) if self._order.run_id else None
        if dag["is_paused"] and not (run and run["state"] in _ENDED):
            raise InputError(f"{self.dag_id} is paused, so nothing would run. Unpause it in Airflow.")
        if self._order.wait:
            await self._read_sets()  # Start nothing that cannot be followed.
        verb = "Attached to" if run else "Started"
        self._adopt(run or await self._trigger(conf), conf, form)
        say(f"{verb} run {self.id}: {self._api.url}/dags/{self.dag_id}/runs/{quote(self.id, safe='')}")

    async def _trigger(self, conf: Mapping[str, object]) -> Any:
        self.may_be_live = True
        body = {"dag_run_id": self.id, "logical_date": None, "conf": conf}
        try:
            return await self._api.call("POST", f"{self._dag}/dagRuns", body)
        except RefusedError as error:
            if error.status == httpx.codes.CONFLICT:
                return await self._api.call("GET", self._path)
            self.may_be_live = False
            raise

    def _adopt(self, run: Mapping[str, Any], conf: Mapping[str, object], form: Form) -> None:
        if other := differences(run["conf"] or {}, conf, form):
            self.may_be_live = False
            raise InputError(f"Run {self.id} exists, and its {'; '.join(other)}. Choose another --run-id.")
        self._note(run)

    def _note(self, run: Mapping[str, Any]) -> None:
        self.state, self.may_be_live = run["state"], run["state"] not in _ENDED

    async def _unknown_experiment(self) -> InputError:
        dags = (await self._api.call("GET", "/api/v2/dags?tags=hpc&limit=100"))["dags"]
        names = [dag["dag_id"].removeprefix("hpc_") for dag in dags if dag["dag_id"].startswith("hpc_")]
        hint = did_you_mean(self._order.experiment, names) or " If its file is there, see Airflow's import errors."
        return InputError(f"Airflow has no experiment {self._order.experiment!r}.{hint}")

    async def follow(self) -> None:
        began, said, said_at = time.monotonic(), "", 0.0
        while True:
            # In this order, the sets of a run that has ended are final.
            if (run := await self._api.find(self._path)) is None:
                self.state, self.may_be_live = "deleted", False
                return
            self._note(run)
            await self._read_sets()
            progress, now = await self._progress(), time.monotonic()
            if progress != said or now - said_at > _LONGEST_SILENCE_S:
                say(f"[{format_duration(now - began)}] {progress}")
                said, said_at = progress, now
            if not self.may_be_live:
                return
            await asyncio.sleep(min(1 + (now - began) / 20, _LONGEST_POLL_S))

    async def _read_sets(self) -> None:
        if (found := await self._api.find(f"/hpc/api/runs/{self.dag_id}/{quote(self.id, safe='')}")) is None:
            raise InputError(f"{self._api.url} has no /hpc/api. Install airflow-provider-hpc on the API server.")
        self.sets = found["sets"]

    async def _progress(self) -> str:
        counts = sum((Counter(each["counts"]) for each in self.sets), Counter[str]())
        jobs = ", ".join(f"{count} {state}" for state, count in counts.items()) or "none"
        dag = await self._api.find(self._dag) if self.may_be_live else None
        paused = f" {self.dag_id} is paused: no task starts until it is unpaused." if dag and dag["is_paused"] else ""
        return f"Run: {self.state if self.may_be_live else 'ended'}. Jobs: {jobs}.{paused}"

    async def cancel(self) -> str:
        """Returns what became of the run. Marking it failed is what cancels its jobs."""
        # A trigger call that was cut short may still be on its way.
        until = time.monotonic() + (0 if self.state else _LATE_TRIGGER_S)
        while (run := await self._api.find(self._path)) is None and time.monotonic() < until:
            await asyncio.sleep(0.5)
        if run is None:
            return f"There is no run {self.id}."
        if run["state"] in _ENDED:
            return f"Run {self.id} has ended already."
        await self._api.call("PATCH", self._path, {"state": "failed"})
        return f"Run {self.id} is cancelled."

    async def task_errors(self) -> tuple[list[str], bool]:
        """What the failed tasks raised, and whether `submit` put it down to its input."""
        lines, bad_input = [], False
        tasks = await self._api.find(f"{self._path}/taskInstances?state=failed")
        for task in tasks["task_instances"] if tasks else ():
            name = task["task_id"]
            log = await self._api.find(f"{self._path}/taskInstances/{name}/logs/{task['try_number']}")
            records = [each for each in (log["content"] if log else ()) if isinstance(each, dict)]
            raised = [each["error_detail"][0] for each in records if each.get("error_detail")]
            lines.append(f"Task {name} failed: {raised[-1]['exc_value'] if raised else 'see its log in Airflow.'}")
            # Airflow logs an error's type by name, and drops the fields that we add to a log record.
            bad_input |= name.rpartition(".")[2] == "submit" and any(
                error["exc_type"] == "BadInputError" for error in raised
            )
        return lines, bad_input
