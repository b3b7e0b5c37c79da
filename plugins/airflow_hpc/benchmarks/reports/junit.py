"""JUnit XML: a test case for each job, and one for each metric at each sweep point."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from airflow_hpc.benchmarks.reports.items import item_counts
from airflow_hpc.benchmarks.reports.summary import headline, job_name, outcome, point_metrics
from airflow_hpc.benchmarks.wording import printable
from airflow_hpc.model.result import RunResult
from airflow_hpc.model.states import State


def junit_xml(result: RunResult) -> str:
    return "".join(junit_parts(result))


def junit_parts(result: RunResult) -> Iterator[str]:
    """It holds a failure or an error exactly when the run did not succeed."""
    # The totals come first. Making the cases twice spares holding them all.
    kinds, errors = Counter(element.tag for case in _cases(result) for element in case.iter()), []
    if result.state != "succeeded" and not kinds["failure"]:
        errors.append(case := _case(result, "run", "run"))
        SubElement(case, "error", message=f"Run {result.state}. {headline(result, point_metrics(result))}")

    tests = kinds["testcase"] + len(errors)
    totals = {"tests": str(tests), "failures": str(kinds["failure"]), "errors": str(len(errors))}
    time = str(sum(job.usage.walltime_s or 0 for job in result.jobs))
    root = Element("testsuites", {"name": result.experiment, **totals}, time=time)
    suite = SubElement(
        root, "testsuite", {"name": result.experiment, **totals}, skipped=str(kinds["skipped"]), time=time
    )
    properties = SubElement(suite, "properties")
    for name, value in [("run_id", result.run_id), *result.labels.items()]:
        SubElement(properties, "property", name=name, value=value)
    if result.ranges:
        for name, count in zip(("items_done", "items_not_done"), item_counts(result.ranges), strict=True):
            SubElement(properties, "property", name=name, value=str(count))
    head, end, tail = _text(root, level=0).partition("</properties>")
    yield f'<?xml version="1.0" encoding="UTF-8"?>{head}{end}'
    yield from (_text(case, level=2) for case in chain(_cases(result), errors))
    yield f"{tail}\n"


def _text(element: Element, level: int) -> str:
    indent(element, level=level)
    return "\n" + "  " * level + printable(tostring(element, encoding="unicode"))


def _case(result: RunResult, group: str, name: str, seconds: int = 0) -> Element:
    return Element("testcase", classname=f"{result.experiment}.{group}", name=name, time=str(seconds))


def _cases(result: RunResult) -> Iterator[Element]:
    def fail(case: Element, kind: str, message: str, step: str | None = None) -> None:
        if result.steps.get(step or "", result).state == "succeeded":
            SubElement(case, "skipped", message=f"tolerated: {message}")
        else:
            SubElement(case, "failure", type=kind, message=message).text = message

    for job in result.jobs:
        case = _case(result, f"{job.step}.jobs" if job.step else "jobs", job_name(job), job.usage.walltime_s or 0)
        if job.state is not State.SUCCEEDED:
            problems = (problem for problem in job.problems if problem not in outcome(job))
            fail(case, job.reason or job.state, "; ".join([outcome(job), *problems]), job.step)
        facts = {"job": job.id, "batch id": job.batch_id, "stdout": job.stdout, "stderr": job.stderr}
        SubElement(case, "system-out").text = "\n".join(f"{k}: {v}" for k, v in facts.items() if v)
        yield case
    for name, step in result.steps.items():
        if step.state in ("not_run", "not_collected"):
            case = _case(result, f"{name}.jobs", name)
            SubElement(case, "skipped", message=f"the step was {step.state.replace('_', ' ')}")
            yield case
    for metric in point_metrics(result):
        case = _case(result, "metrics", f"{metric.metric} on {metric.point}")
        if metric.judged.verdict.fails:
            fail(case, metric.judged.verdict, metric.sentence)
        SubElement(case, "system-out").text = metric.sentence
        yield case
