"""What a script, an experiment and a cluster together ask of Grid Engine."""

import pytest

from airflow_hpc.config.clusters import read_clusters
from airflow_hpc.schedulers import InputError, Resources, dialect_named


def request(lines="", resources=None, defaults=None, arguments="", **options):
    script = "#!/bin/bash\n#$ -cwd\n" + "".join(f"#$ {line}\n" for line in lines.splitlines())
    asked = (Resources(**(keys or {})) for keys in (resources, defaults))
    return dialect_named("gridengine", options).request(script, "job.sh", *asked, arguments.split())


def said(request):
    return " ".join(line.removeprefix("#$ ") for line in request.directives)


@pytest.mark.parametrize(
    ("resources", "options", "expected"),
    [
        ({"cpus": 1, "walltime": "26h"}, {}, "-l h_rt=26:00:00"),
        ({"cpus": 4, "memory": "8GB", "exclusive": True}, {}, "-pe smp 4 -l h_vmem=2048M -l exclusive=true"),
        ({"cpus": 4, "memory": "8GB"}, {"memory": "mem", "memory_per": "Job"}, "-pe smp 4 -l mem=8192M"),
        ({"cpus": 3, "gpus": 2}, {}, "-pe smp 3 -l gpu=0.666666"),
        ({"nodes": 3, "ranks": 8}, {"many_nodes_pe": "mpi-{cpus}"}, "-pe mpi-8 24"),
        ({"queue": "long.q", "account": "a"}, {"account_as": "account"}, "-q long.q -A a"),
    ],
)
def test_resources_are_written_and_read_back(resources, options, expected):
    made = request(resources=resources, **options)
    assert said(made) == expected
    kept = {key: value for key, value in Resources(**resources).model_dump().items() if value and value != 1}
    assert {key: getattr(made.resources, key) for key in kept} == kept


def test_the_strongest_of_the_four_stands():
    defaults = {"cpus": 2, "walltime": 60, "queue": "a", "account": "p", "memory": "1GB"}
    made = request("-pe shared 4 -q b\n-l h_rt=1::,mem_free=1g -soft -q c", {"cpus": 8}, defaults, "-q d")
    assert said(made) == "-l h_rt=1:: -l mem_free=1g -soft -q c -hard -pe shared 8 -P p -q d"
    assert (made.resources.walltime, made.resources.memory, made.resources.queue) == (3600, 8 * 10**9, "d")


def test_nodes_alone_spread_the_slots_that_the_script_asks_for():
    made = request("-pe mpi 16", {"nodes": 2})
    assert (said(made), made.resources.nodes, made.resources.cpus) == ("-pe mpi 16", 2, 8)


def test_a_retry_multiplies_what_the_script_asks_for():
    directives = request("-l h_rt=90,s_rt=0:1:0,h_vmem=1.5G,gpu=1").directives
    assert dialect_named("gridengine").scaled(directives, 2, 3) == [
        *("#$ -l h_rt=0:04:30", "#$ -l s_rt=0:03:00", "#$ -l h_vmem=3072M", "#$ -l gpu=1")
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("-sync Yes", "Airflow does the waiting"),
        ("-now y", "starts at once"),
        ("-w v", "submits no job"),
        ("-@ more", "cannot check"),
        ("-l h_rt=1:30", "like 5400 or 1:30:00"),
        ("-l h_vmem=4gb", "like 512M or 4G"),
        ("-l h_rt=5, h_vmem=1G", "'h_vmem=1G' is not an option"),
        ("–N relax", "is not an option"),
        ("-j oe", "takes y or n"),
        ("-pe smp", "takes 2 value"),
        ("-t 0-3", "from 1 up"),
        ("-t 1-999999", "limit of 100,000"),
        ("-tc 2", "there is no -t"),
        ("-N 2d", "starts with a digit"),
        ("-N " + "x" * 10_000, "limit of 10,000"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_work_is_refused_at_its_line(line, words):
    with pytest.raises(InputError, match=rf"^job\.sh:3: .*{words}"):
        request(line)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("#!/bin/sh\n#$ -N a\n", "it has no -cwd"),
        ("#!/bin/sh\n#$ -o log\ncd /work\n", "it has no -cwd"),
        ("#!/bin/sh\n#$ -wd /work\n", "-wd is overridden"),
        ("#$ -cwd\n", "runs under bash"),
        ("#!/bin/sh\n#$ -cwd -o n1:log\n", "a path for one host"),
        ("#!/bin/bash -e\n#$ -cwd -S /bin/bash\n", "we follow the #! line"),
        ("#!/usr/bin/env -S bash -e\n#$ -cwd -S /bin/bash\n", "we follow the #! line"),
        ("#!/bin/sh\n#$ -cwd -S /bin/bash\n", "we follow -S"),
    ],
)
def test_what_differs_is_warned_of(script, words):
    made = dialect_named("gridengine").request(script, "job.sh", Resources(), Resources(), [])
    assert [words in warning for warning in made.warnings] == [True]
    assert made.launch.ignores_shebang == ("follow -S" in words)


@pytest.fixture
def planner(lab):
    lab.configure(scheduler="gridengine")
    return lab


def test_a_param_is_a_value_in_a_directive_and_never_code(planner):
    planner.write("job.sh.j2", "#!/bin/sh\n#$ -cwd -q {{ Q }}\necho {{ Q }}\n")
    keys = {"script": "job.sh.j2", "params": {"Q": "long.q"}}
    assert planner.plan(**keys).clusters[0].variants[0].directives == ["#$ -q long.q"]
    planner.write("job.sh.j2", "#!/bin/sh\n#$ -cwd -S /usr/bin/python3\nprint({{ Q }})\n")
    with pytest.raises(InputError, match="this is no sh script"):
        planner.plan(**keys)


@pytest.mark.parametrize(
    ("scheduler", "line", "value"),
    [
        *(("gridengine", "#$ -o {{ X }}/log", value) for value in (":/home/me", ":..", ":", "h:,/home/me/.bashrc,x")),
        ("gridengine", "#$ -v CASE={{ X }}", "a,MY_TOKEN"),
        ("torque", "#PBS -o {{ X }}/log", "h:.."),
    ],
)
def test_whoever_triggers_a_run_can_neither_move_its_log_nor_show_a_variable(planner, scheduler, line, value):
    planner.configure(scheduler=scheduler)
    planner.write("job.sh.j2", f"#!/bin/sh\n{line}\n")
    keys = {"script": "job.sh.j2", "params": {"X": "a"}}
    assert planner.plan(**keys, values={"X": "b"}).points
    with pytest.raises(InputError, match=r"part of a log's path|a setting of its own"):
        planner.plan(**keys, values={"X": value})


def test_a_name_that_grid_engine_sets_is_no_param_there_and_stays_one_elsewhere(planner):
    keys = {"command": "true", "sweep": {"SGE_TASK_ID": [1, 2]}}
    with pytest.raises(InputError, match="the scheduler sets SGE_TASK_ID itself"):
        planner.plan(**keys)
    planner.configure(scheduler="slurm")
    points = planner.plan(**keys | {"command": "#SBATCH --array=7\ntrue"}).points
    assert [point.params for point in points] == [{"SGE_TASK_ID": n, "SLURM_ARRAY_TASK_ID": 7} for n in (1, 2)]


@pytest.mark.parametrize(("scheduler", "line"), [("gridengine", "#SBATCH"), ("slurm", "#$"), ("torque", "#$")])
def test_another_schedulers_directives_are_warned_of(planner, scheduler, line):
    planner.configure(scheduler=scheduler)
    assert [f"its {line} lines have no effect" in text for text in planner.plan(f"{line} -N a\ntrue").warnings] == [
        True
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("scheduler: gridengin", r":3: .*gridengine"),
        ("scheduler: GridEngine\n  scheduler_options: {memry: x}", r":4: .*no option 'memry'.*memory"),
        ("scheduler: gridengine\n  scheduler_options:\n    gpus_per: node", r":5: .*slot or job"),
        ("scheduler: gridengine\n  scheduler_options: {memory: 'a b'}", r":4: .*not a name"),
        ("scheduler: slurm\n  scheduler_options: {memory: x}", r":4: .*It has: none"),
    ],
)
def test_a_bad_scheduler_or_option_is_named_with_its_line(tmp_path, text, words):
    (tmp_path / "clusters.yaml").write_text(f"a:\n  work_root: /scratch/me\n  {text}\n")
    with pytest.raises(InputError, match=words):
        read_clusters(tmp_path / "clusters.yaml", tmp_path)
