"""Which commits a set shares with the sets before it and beside it."""

from collections.abc import Iterable, Iterator

from airflow_hpc.engine.results.steps import current_steps
from airflow_hpc.ledger.ledger import Ledger
from airflow_hpc.model.job_set import Owner, Provenance
from airflow_hpc.model.steps import StepOfRun


def sources_behind(ledger: Ledger, set_ids: Iterable[str]) -> Iterator[Provenance]:
    """Those of these sets, and of the steps that they have read from or go on from. The nearest come first."""
    waiting, seen = list(set_ids), set()
    while waiting:
        seen.update(waiting)
        for placement in sorted(ledger.sets.placements(waiting), key=lambda one: waiting.index(one.set_id)):
            yield from filter(None, [(placement.provenance or {}).get("source")])
        sets = ledger.sets.with_ids(waiting)
        steps = [step for set_id in waiting if set_id in sets and (step := sets[set_id].step)]
        behind = (set_id for step in steps for set_id in (step.continues, *step.needs.values()))
        waiting = list(dict.fromkeys(set_id for set_id in behind if set_id and set_id not in seen))


def pinned_sources(ledger: Ledger, owner: Owner, step: StepOfRun | None, repeated: object) -> Iterator[Provenance]:
    """Those whose commit a new set keeps: of the run's other steps, and of the run that it finishes."""
    set_ids = []
    if step:
        # A step that runs again outdates those after it, so they do not hold it to their commit.
        outdated = {step.name}
        for name, job_set in current_steps(ledger, owner).items():
            if name in outdated or outdated.intersection(step.graph.get(name, ())):
                outdated.add(name)
            else:
                set_ids.append(job_set.id)
    before = ledger.sets.of_run(str(repeated), owner.dag_id) if repeated else []
    return sources_behind(ledger, [*set_ids, *(job_set.id for job_set in before)])


def source_to_record(ledger: Ledger, own: Provenance | None, read_sets: Iterable[str]) -> Provenance | None:
    """A job that reads what another has built from a commit measures that commit, too."""
    if not (sources := [*filter(None, [own]), *sources_behind(ledger, read_sets)]):
        return None
    first = sources[0]
    others = {commit for one in sources for commit in (one["commit"], *one.get("other_commits", ()))} - {
        first["commit"]
    }
    params = list(dict.fromkeys(name for one in sources for name in one["params"]))
    return {**first, "params": params, **({"other_commits": sorted(others)} if others else {})}
