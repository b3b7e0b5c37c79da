"""The manual gives each limit as the code has it. The refusals that no other file tests are here too."""

import pytest

from airflow_hpc.backends.shell import listing
from airflow_hpc.backends.shell import session as shell
from airflow_hpc.backends.shell.transport import ThisMachine
from airflow_hpc.benchmarks import reading, text
from airflow_hpc.benchmarks.parsers import size_tables
from airflow_hpc.config import experiments, sweep_table, yaml_file
from airflow_hpc.engine.planning.plan import check_plans
from airflow_hpc.model import experiment, params, resources
from airflow_hpc.model.cluster import Cluster
from airflow_hpc.model.errors import HpcError, InputError
from airflow_hpc.schedulers import directives
from tests.support.deployment import REPOSITORY

START = "name: a\ncommand: run\n"


def mib(size):
    return f"{size / 2**20:g} MiB"


def test_the_manual_has_the_codes_values():
    manual = (REPOSITORY / "docs/reference/limits.md").read_text()
    for words in (
        f"YAML file | {mib(yaml_file.MAX_BYTES)}, {yaml_file.MAX_DEPTH} levels, and {yaml_file.MAX_VALUES:,} values",
        f"script | {mib(experiments.MAX_SCRIPT_BYTES)}, and {directives.MAX_LENGTH:,} characters",
        f"CSV file | {mib(sweep_table.MAX_BYTES)} and {sweep_table.MAX_COLUMNS} columns",
        f"repeats included | {experiment.MAX_JOBS:,} |",
        f"sweep value | {params.MAX_VALUE_LENGTH:,} characters",
        f"`gpus` | {resources.MAX_COUNT:,} each",
        f"in a run | {listing.MAX_FILES:,} |",
        f"those files | {mib(shell.MAX_REPLY_BYTES)} |",
        f"span up to {text.MAX_SPAN // 1024} KiB",
        f"JSON is limited to {mib(reading.MAX_JSON_BYTES)}",
        f"output to {size_tables.MAX_FIGURES:,} figures",
    ):
        assert manual.count(words) == 1, words


def test_repeats_count_as_jobs(load, refusal):
    assert load(START + "sweep: {N: [1, 2]}\nrepeat: 50000").experiment.repeat == 50_000
    assert "100,002 jobs. The limit is 100,000" in refusal(START + "sweep: {N: [1, 2]}\nrepeat: 50001")


@pytest.mark.parametrize(("head", "item", "end"), [(" {N: [", "1,", "]}"), ("", "\n- {N: 1}", "")])
def test_a_long_list_is_refused_before_it_is_parsed(load, monkeypatch, head, item, end):
    monkeypatch.setattr(yaml_file.YamlFile, "_compose", lambda *_: None)
    with pytest.raises(InputError, match=r"yaml:[34]: this list has 100,001 items. The limit is 100,000"):
        load(f"{START}sweep:{head}{item * 100_001}{end}")
    with pytest.raises(InputError, match="expected keys"):  # It got as far as the parser.
        load(f"{START}sweep:{head}{item * 100_000}{end}")


def test_a_large_sweep_table(refusal, tmp_path):
    with (tmp_path / "points.csv").open("wb") as file:
        file.truncate(sweep_table.MAX_BYTES + 1)
    assert refusal(START + "sweep: points.csv") == "points.csv: the file is larger than the limit of 16 MiB."


@pytest.mark.parametrize(("scheduler", "prefix"), [("slurm", "#SBATCH"), ("pbspro", "#PBS"), ("torque", "#PBS")])
def test_a_long_directive(load, tmp_path, scheduler, prefix):
    (tmp_path / "a.sh").write_text(f"#!/bin/sh\n{prefix} -A {'x' * directives.MAX_LENGTH}\nrun\n")
    with pytest.raises(InputError, match=r"a\.sh:2: .* limit of 10,000 characters"):
        check_plans(load("name: a\nscript: a.sh"), {"local": Cluster(scheduler=scheduler, work_root="/w")})


def test_labels():
    most = {f"{number:02}": "x" * 497 for number in range(50)}
    assert params.check_labels(most) == most
    for more, words in [({"a": ""}, "at most 50 entries"), ({"00": "x" * 498}, "at most 500 characters")]:
        with pytest.raises(InputError, match=words):
            params.check_labels(most | more)


def test_too_many_outputs(lab, monkeypatch):
    work = lab.root / "set" / "attempts" / "t" / "work"
    work.mkdir(parents=True)
    for name in "abc":
        (work / name).touch()

    def listed(limit):
        monkeypatch.setattr(listing, "MAX_FILES", limit)
        return lab.run(listing.list_files(shell.Shell(ThisMachine(), 60), str(lab.root / "set"), ["t"], [], ["*"]))

    assert len(listed(3)["t"].files) == 3
    with pytest.raises(HpcError, match="limit of 2 files"):
        listed(2)


def test_a_long_reply(lab, monkeypatch):
    monkeypatch.setattr(shell, "MAX_REPLY_BYTES", 2**20)
    with pytest.raises(HpcError, match="limit of 1 MiB"):
        lab.run(shell.Shell(ThisMachine(), 60).run("head -c 2000000 /dev/zero", "say too much"))
