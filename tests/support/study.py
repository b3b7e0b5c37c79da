"""An experiment with steps in a lab, one step at a time, as its DAG's tasks would run them."""

import tempfile
from pathlib import Path

from airflow_hpc.config.experiments import definition_from
from airflow_hpc.engine.planning import recording
from airflow_hpc.engine.planning.checkout import Credentials, check_out
from airflow_hpc.engine.planning.plan import make_plan
from airflow_hpc.engine.planning.sources import pinned_sources, source_to_record
from airflow_hpc.engine.planning.steps import step_to_run
from airflow_hpc.engine.results.steps import joined_result
from airflow_hpc.model.params import choose_values


class Study:
    def __init__(self, lab, steps, run_id="study", rerun_failed=None, values=None, **keys):
        keys = {"name": "study", "cluster": "test", "env": {"RUNS": str(lab.runs_file)}, "steps": steps, **keys}
        self.lab, self.whole, self.sets, self.plans = lab, definition_from(keys, lab.folder), {}, {}
        self._run_id, self._rerun_failed, self.secret_values = run_id, rerun_failed, {}
        self._values = choose_values(self.whole.experiment.all_params, values or {})

    def _owner(self, name):
        return self.lab.owner(run_id=self._run_id, task_id=f"{name}.submit")

    def submit(self, name):
        lab, owner = self.lab, self._owner(name)
        definition, points, record = step_to_run(
            lab.ledger, self.whole, name, owner, self._values, self._rerun_failed, lab.root
        )
        checkout, pinned = None, pinned_sources(lab.ledger, owner, record, self._rerun_failed)
        if points and definition.experiment.source:
            checkout = check_out(
                definition, points[0].params, Credentials(), Path(tempfile.mkdtemp(dir=lab.root)), pinned
            )
        clusters = {one: lab.engine.cluster(one) for one in definition.experiment.cluster}
        plan = self.plans[name] = make_plan(definition, points, clusters, checkout and checkout.files)
        plan.step, plan.secrets = record, {name: self.secret_values[name] for name in definition.experiment.secrets}
        plan.source = source_to_record(lab.ledger, checkout and checkout.provenance, record.needs.values())
        job_set = self.sets[name] = lab.run(recording.record_set(lab.engine, plan, owner, {}))
        lab.sets.append(job_set)
        if recording.needs_staging(lab.engine, job_set):
            lab.run(recording.stage_set(lab.engine, job_set, plan))
        return job_set

    def run(self, *names, timeout=90):
        """By default all of them. Returns the joined result."""
        for name in names or self.whole.experiment.graph:
            self.lab.finish(job_set := self.submit(name), timeout)
            self.lab.clean_up(job_set)
        return self.result()

    def result(self):
        return joined_result(self.lab.ledger, self._owner("any"), self.lab.settings.results_url)
