"""From the trigger call to the exit code, under a deadline and with signals caught."""

import asyncio
from contextlib import aclosing, suppress

from airflow_hpc.benchmarks.reports.summary import faults
from airflow_hpc.cli.output import print_json
from airflow_hpc.cli.summary import print_summary, regressions_shown
from airflow_hpc.client import files
from airflow_hpc.client.api import Api, RefusedError, UnreachableError
from airflow_hpc.client.order import Code, Order, say
from airflow_hpc.client.run import Run
from airflow_hpc.embedded.signals import stop_signals
from airflow_hpc.model.errors import HpcError, InputError
from airflow_hpc.model.result import RunResult
from airflow_hpc.model.units import format_duration

_CANCEL_WITHIN_S = 30
_MOST_FAULTS = 20


class _Ending(Exception):
    """One for which the run's own JUnit file does not stand."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code


async def carry_out(order: Order) -> Code:
    # Should we be killed, the pipeline must find neither a passing report from earlier nor none.
    _report(order, Code.INTERRUPTED, "`airflow-hpc trigger` was killed before the run ended.")
    try:
        if order.download:
            files.check_writable(order.download)
        async with aclosing(Api(order.url, order.retry_for)) as api:
            return await _supervise(api, Run(api, order), order)
    except (_Ending, HpcError) as error:
        code = _code_of(error)
        say(str(error))
        _report(order, code, str(error))
        return code


def _code_of(error: Exception) -> Code:
    if isinstance(error, _Ending):
        return error.code
    if isinstance(error, UnreachableError):
        return Code.UNREACHABLE
    return Code.BAD_INPUT if isinstance(error, InputError) else Code.FAILED


def _report(order: Order, code: Code, message: str) -> None:
    if order.junit:
        files.write_failure(order.junit, order.experiment, code, message)


async def _supervise(api: Api, run: Run, order: Order) -> Code:
    work = asyncio.create_task(_work(api, run, order))
    # Runners send one signal after another. The later ones find the work over, and leave the cancel alone.
    for number in stop_signals():
        asyncio.get_running_loop().add_signal_handler(number, work.cancel)
    try:
        return await asyncio.wait_for(work, order.timeout)
    except asyncio.CancelledError:
        code, message = Code.INTERRUPTED, "Interrupted."
    except TimeoutError:
        code, message = Code.DEADLINE, f"The deadline of {format_duration(order.timeout)} has passed."
        if api.trouble:
            code, message = Code.UNREACHABLE, f"{message} {api.url} is out of reach: {api.trouble}."
    except HpcError as error:
        raise _Ending(_code_of(error), f"{error} {_left(run)}".strip()) from None
    raise _Ending(code, f"{message} {_left(run) if order.keep_running else await _cancel(run)}".strip())


def _left(run: Run) -> str:
    return f"The run may still be going: attach to it with --run-id {run.id}" if run.may_be_live else ""


async def _cancel(run: Run) -> str:
    if not run.may_be_live:
        return ""
    try:
        return await asyncio.wait_for(run.cancel(), _CANCEL_WITHIN_S)
    except (HpcError, TimeoutError) as error:
        return f"Run {run.id} could NOT be cancelled, so mark it failed in Airflow. {error}"


async def _work(api: Api, run: Run, order: Order) -> Code:
    await run.start()
    if not order.wait:
        print(run.id)
        return Code.SUCCEEDED
    await run.follow()
    set_id = next((each["id"] for each in run.sets if each["collected"]), None)
    path_of = files.joined_path if any(each.get("step") for each in run.sets) else files.files_path
    result = await _fetch_results(api, set_id, path_of(set_id, "result.json"), order) if set_id else None
    # Anyone can mark a run as a success, so its results have to agree.
    passed = run.state == "success" and all(each["state"] == "succeeded" for each in run.sets)
    passed = passed and result is not None and result.state == "succeeded"
    code, lines = (Code.SUCCEEDED, []) if passed else await _explain(run, result)
    if not (set_id and result and passed == (result.state == "succeeded")):
        raise _Ending(code, "\n".join(lines))
    if order.junit:
        await files.download(api, path_of(set_id, "junit.xml"), order.junit)
    in_summary = [] if order.as_json else regressions_shown(result)
    for line in "\n".join(lines).splitlines():
        if line not in in_summary:
            say(line)
    return code


async def _fetch_results(api: Api, set_id: str, path: str, order: Order) -> RunResult:
    content = await api.call("GET", path)
    result = RunResult.model_validate(content)
    if order.download:
        if result.steps:
            count = await files.download_steps(api, set_id, result, order.download)
        else:
            count = await files.download_all(api, set_id, order.download)
        say(f"Downloaded {count:,} files into {order.download}.")
    if order.as_json:
        print_json(content)
    else:
        print_summary(result)
    return result


async def _explain(run: Run, result: RunResult | None) -> tuple[Code, list[str]]:
    errors: list[str] = []
    bad_input = False
    with suppress(RefusedError):  # A role may see runs, and not their logs.
        errors, bad_input = await run.task_errors()
    ended = "was deleted" if run.state == "deleted" else "ended without a result"
    headline = "did not succeed" if result else ended
    found = faults(result)[:_MOST_FAULTS] if result else []
    return Code.BAD_INPUT if bad_input else Code.FAILED, [f"Run {run.id} {headline}.", *(errors or found)]
