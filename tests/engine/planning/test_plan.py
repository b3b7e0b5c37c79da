import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from airflow_hpc.model.errors import InputError

TEXT = {"default": "a", "pattern": r"[\s\S]*"}


def directives(plan, variant=0):
    return plan.clusters[0].variants[variant].directives


def test_points_with_the_same_request_share_a_variant(lab):
    lab.configure(scheduler="slurm")
    plan = lab.plan("run {{ M }}", sweep={"N": [1, 2], "M": ["a", "b"]}, repeat=2, resources={"nodes": "{{ N * 2 }}"})
    assert plan.variant_of == [0, 0, 0, 0, 1, 1, 1, 1]
    assert [directives(plan, 0), directives(plan, 1)] == [["#SBATCH --nodes=2"], ["#SBATCH --nodes=4"]]


def test_a_cluster_overrides_the_experiment_which_overrides_the_script_and_the_defaults(lab):
    lab.configure(scheduler="pbspro", defaults={"queue": "default", "account": "default"})
    lab.write("a.sh", "#PBS -A script\n#PBS -l walltime=1:00\nls\n")
    there = {"resources": {"queue": "there"}, "scheduler_args": "-l x=1"}
    resources = {"queue": "own", "walltime": "1h"}
    plan = lab.plan(script="a.sh", resources=resources, scheduler_args=["-V"], clusters={"test": there})
    assert directives(plan) == ["#PBS -A script", "#PBS -l walltime=01:00:00", "#PBS -q there", "#PBS -l x=1"]


@pytest.mark.parametrize("scheduler", ["slurm", "pbspro", "torque"])
@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["queue", "account", "cpus", "memory", "walltime"]),
    st.lists(st.sampled_from([*"a1 \n\r'\"\\$`;,=-#", "GB", "\n>ran"]), max_size=4).map("".join),
)
def test_a_param_in_resources_is_refused_or_stays_one_plain_word(lab, scheduler, key, text):
    lab.configure(scheduler=scheduler)
    try:
        plan = lab.plan("run", params={"V": TEXT}, values={"V": text}, resources={key: "{{ V }}"})
    except InputError:
        return
    assert all(re.fullmatch(r"#(SBATCH --|PBS -[lqA] )[\w=:,-]+", line) for line in directives(plan))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"resources": {"memory": "{{ N }}"}}, "resources.memory: that is 2 bytes"),
        ({"resources": {"cpus": "{{ N / 4 }}"}}, "resources.cpus: it comes to '0.5'"),
        ({"clusters": {"test": {"resources": {"cpus": "{{ n }}"}}}}, "clusters.test.resources.cpus: .*mean 'N'"),
        ({"inputs": ["mesh"], "remote_inputs": ["/data/mesh"]}, "would both arrive as 'mesh'"),
    ],
)
def test_a_plan_that_cannot_work_names_the_key(lab, keys, words):
    lab.write("mesh", "")
    with pytest.raises(InputError, match=words):
        lab.plan("run", params={"N": 2}, **keys)


def test_a_script_that_is_no_template_is_left_alone_with_a_warning(lab):
    lab.write("a.sh", "echo {{ N }}\n")
    plan = lab.plan(script="a.sh", params={"N": 1})
    assert plan.scripts == ["echo {{ N }}\n"]
    assert "not named *.j2" in plan.warnings[0]


def test_an_empty_script_gets_a_warning(lab):
    lab.write("a.sh", "\n")
    assert lab.plan(script="a.sh").warnings == ["Experiment test: script: it is empty."]


@pytest.mark.parametrize("scheduler", ["pbspro", "torque"])
def test_qsub_gets_a_backslash_in_quotes(lab, scheduler):
    lab.configure(scheduler=scheduler)
    lab.write("a.sh", '#PBS -N x -M "a\\\\b" -v c\\\\d\nls\n')
    plan = lab.plan(script="a.sh", scheduler_args=["-W", "e\\f"])
    assert directives(plan) == ['#PBS -M "a\\\\b" -v "c\\d"', '#PBS -W "e\\f"']


def test_a_continued_pbs_directive_is_joined_and_later_lines_keep_their_numbers(lab):
    lab.configure(scheduler="pbspro")
    lab.write("a.sh", "#PBS -l select=1:\\\nncpus=4 \\ \n -q a\n#PBS -z\nls \\\n -l\n")
    plan = lab.plan(script="a.sh")
    assert directives(plan) == ["#PBS -l select=1:ncpus=4  -q a"]
    assert "a.sh:4: -z is overridden" in plan.warnings[0]
    assert plan.scripts[0].endswith("ls \\\n -l\n")


@pytest.mark.parametrize(
    ("script", "words"),
    [("#SBATCH -N 1 \\\n -n 2\n", "cannot go on in the next line"), ("#SBATCH" + " -v" * 100_000, "longer than")],
    ids=["continued", "long"],
)
def test_a_directive_that_slurm_cannot_take(lab, script, words):
    lab.configure(scheduler="slurm")
    lab.write("a.sh", script)
    with pytest.raises(InputError, match=rf"a\.sh:1: .*{words}"):
        lab.plan(script="a.sh")
