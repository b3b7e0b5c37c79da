"""JUnit XML: a test case for each job, and one for each metric at each sweep point."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from airflow_hpc.benchmarks.reports.findings import findings, headline, job_name, outcome
from airflow_hpc.benchmarks.wording import printable
from airflow_hpc.model.result import RunResult
from airflow_hpc.model.states import State


def junit_xml(result: RunResult) -> str:
    """It holds a failure or an error exactly when the run did not succeed."""
    root = Element("testsuites", name=result.experiment)
    suite = SubElement(root, "testsuite", name=result.experiment)
    properties = SubElement(suite, "properties")
    for name, value in [("run_id", result.run_id), *result.labels.items()]:
        SubElement(properties, "property", name=name, value=value)

    def add_case(group: str, name: str, seconds: int = 0) -> Element:
        classname = f"{result.experiment}.{group}"
        return SubElement(suite, "testcase", classname=classname, name=name, time=str(seconds))

    def fail(case: Element, kind: str, message: str) -> None:
        if result.state == "succeeded":
            SubElement(case, "skipped", message=f"tolerated: {message}")
        else:
            SubElement(case, "failure", type=kind, message=message).text = message

    for job in result.jobs:
        case = add_case("jobs", job_name(job), job.usage.walltime_s or 0)
        if job.state is not State.SUCCEEDED:
            fail(
                case,
                job.reason or job.state,
                "; ".join([outcome(job), *(p for p in job.problems if p not in outcome(job))]),
            )
        facts = {"job": job.id, "batch id": job.batch_id, "stdout": job.stdout, "stderr": job.stderr}
        SubElement(case, "system-out").text = "\n".join(f"{k}: {v}" for k, v in facts.items() if v)
    found = findings(result)
    for finding in found:
        case = add_case("metrics", f"{finding.metric} on {finding.point}")
        if finding.judged.verdict.fails:
            fail(case, finding.judged.verdict, finding.sentence)
        SubElement(case, "system-out").text = finding.sentence
    if result.state != "succeeded" and suite.find("testcase/failure") is None:
        SubElement(add_case("run", "run"), "error", message=f"Run {result.state}. {headline(result, found)}")

    for total, path in [("tests", "."), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")]:
        suite.set(total, str(len(suite.findall(f"testcase/{path}"))))
    suite.set("time", str(sum(job.usage.walltime_s or 0 for job in result.jobs)))
    root.attrib |= {total: suite.attrib[total] for total in ("tests", "failures", "errors", "time")}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{printable(tostring(root, encoding="unicode"))}\n'
