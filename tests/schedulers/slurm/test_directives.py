import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers.base import Envelope
from airflow_hpc.schedulers.slurm.dialect import Slurm

SLURM = Slurm()


def ask(*lines, defaults=None, arguments=(), **resources):
    script = "\n".join(["#!/bin/bash", *(f"#SBATCH {line}" for line in lines), "./solver", ""])
    return read(script, Resources(**resources), Resources(**defaults or {}), arguments)


def read(script, resources=None, defaults=None, arguments=()):
    return SLURM.request(script, "job.sh", resources or Resources(), defaults or Resources(), arguments)


def options(request):
    return " ".join(line.removeprefix("#SBATCH ") for line in request.directives)


def test_unknown_options_pass_unchanged_and_in_order():
    lines = ["--qos  long # it's slow", "-Cgpu", "--comment='a b'", "--nice", "-L a -L b", "--site-option -5"]
    request = ask(*lines)
    assert request.directives == [f"#SBATCH {line}" for line in lines]
    assert request.warnings == []


def test_resources_become_options():
    resources = {"nodes": 2, "cpus": 8, "ranks": 4, "gpus": 1, "memory": "1.5GB", "walltime": "30h"}
    resources |= {"exclusive": True, "queue": "debug", "account": "abc"}
    request = ask(**resources)
    assert options(request) == (
        "--nodes=2 --ntasks-per-node=4 --cpus-per-task=2 --gpus-per-node=1 --mem=1536M --time=30:00:00 "
        "--partition=debug --account=abc --exclusive"
    )
    assert request.resources == Resources(**resources)


@pytest.mark.parametrize(
    ("lines", "resources", "expected"),
    [
        ([], {"cpus": 4}, "--ntasks-per-node=1 --cpus-per-task=4"),
        ([], {"cpus": 7, "ranks": 2}, "--ntasks-per-node=2 --cpus-per-task=3 --mincpus=7"),
        ([], {"memory": "1kb", "walltime": 0.2, "gpus": 0}, "--mem=1M --time=00:00:01"),
        (["--ntasks-per-node=4 -c 1"], {"cpus": 8}, "--ntasks-per-node=4 --cpus-per-task=2"),
        (["-N2 -n8"], {"cpus": 8}, "-N2 -n8 --cpus-per-task=2"),
        (["-n8 -c2"], {"cpus": 8}, "-n8 -c2 --mincpus=8"),
        (["-n8"], {"ranks": 2}, "--ntasks-per-node=2"),
        (["--mem-per-cpu=1G --qos=x"], {"memory": "2GB"}, "--qos=x --mem=2048M"),
        (["-G2 --ntasks-per-gpu=2"], {"cpus": 8}, "-G2 --ntasks-per-gpu=2 --mincpus=8"),
        (["--ntasks-per-gpu=2"], {"ranks": 4}, "--ntasks-per-node=4"),
        (["--tres-per-task=cpu=2"], {"ranks": 2, "cpus": 8}, "--ntasks-per-node=2 --cpus-per-task=4"),
        (["--tres-per-task=cpu=2,gres/gpu=1"], {"gpus": 4}, "--tres-per-task=cpu=2 --gpus-per-node=4"),
        (["--exclusive"], {"exclusive": False}, ""),
        (["--gres=gpu:a100:2,tmp:1G"], {"gpus": 4}, "--gres=tmp:1G --gpus-per-node=a100:4"),
        (["--gres=gpu:2"], {"gpus": 0}, ""),
        (["--part=old -vHt5"], {"queue": "new", "walltime": 60}, "-v -H --time=00:01:00 --partition=new"),
    ],
)
def test_resources_beat_the_script(lines, resources, expected):
    assert options(ask(*lines, **resources)) == expected


def test_each_source_beats_the_one_before():
    request = ask(
        "-p script -t 2 -N 2",
        defaults={"account": "default", "queue": "default", "walltime": 60, "nodes": 1},
        walltime=180,
        nodes=3,
        arguments=["--nodes", "4"],
    )
    assert request.resources == Resources(account="default", queue="script", walltime=180, nodes=4)


def test_arguments_replace_what_sbatch_would_refuse_beside_them():
    assert options(ask("--mem=1G", memory="2GB", arguments=["--mem-per-cpu=3G"])) == "--mem-per-cpu=3G"
    assert options(ask("-c 4", arguments=["--cpus-per-gpu=2"])) == "--cpus-per-gpu=2"


def test_defaults_do_not_reshape_a_job():
    defaults = {"nodes": 1, "cpus": 2, "memory": "1GB"}
    assert options(ask("-n 64 --mem-per-cpu=1G", defaults=defaults)) == "-n 64 --mem-per-cpu=1G"
    for line in ("--ntasks-per-gpu=2", "--tres-per-task=cpu=4"):
        assert options(ask(line, defaults={"cpus": 2})) == line
    assert options(ask(defaults={"cpus": 2}, ranks=4)) == "--ntasks-per-node=4"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-t 90", {"walltime": 5400}),
        ("-t10:30", {"walltime": 630}),
        ("--time 100:0:0", {"walltime": 360_000}),
        ("--time=1-2", {"walltime": 93_600}),
        ("--time=1-2:3", {"walltime": 93_780}),
        ("--time=1-2:3:4", {"walltime": 93_784}),
        ("--time=UNLIMITED --mem=0 -N 2-4 --time-min=5", {}),
        ("-t 0 -A 'a b' --exclusive=user", {}),
        ("--mem=500", {"memory": "500MB"}),
        ("--mem 4gb", {"memory": "4GB"}),
        ("-c 4", {"cpus": 4}),
        ("-N 2 -n 8 -c 3", {"nodes": 2, "ranks": 4, "cpus": 12}),
        ("--gres=gpu", {"gpus": 1}),
        ("--gres=gpu:v100:2,gpu:a100:1", {"gpus": 3}),
        ("-p a,b", {"queue": "a,b"}),
    ],
)
def test_what_a_script_asks_for(line, expected):
    assert ask(line).resources == Resources(**expected)


@pytest.mark.parametrize("option", ["-J x", "--job=x", "-ox", "--out x", "-e x", "--error=x", "-i x", "--arr=1-3"])
def test_what_we_carry_out_is_neither_passed_on_nor_warned_of(option):
    request, plain = ask(f"--qos=long {option}"), ask("--qos=long")
    assert (options(request), request.warnings) == ("--qos=long", [])
    assert request != plain


@pytest.mark.parametrize(
    ("text", "indices", "throttle"),
    [("1-7:3,20%2", [1, 4, 7, 20], 2), ("5", [5], None), ("3,1,1-2%0", [1, 2, 3], None), ("[0-1]", [0, 1], None)],
)
def test_an_array(text, indices, throttle):
    array = ask(f"-a {text}").array
    assert (array.variable, array.indices, array.throttle) == ("SLURM_ARRAY_TASK_ID", indices, throttle)


@pytest.mark.parametrize("option", ["-D /x", "--chdir /x", "-Q"])
def test_what_is_ours_is_overridden_with_a_warning(option):
    request = ask(f"--qos=long {option}")
    assert options(request) == "--qos=long"
    [warning] = request.warnings
    assert warning.startswith("job.sh:2: ") and "overridden" in warning


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--wait", "--wait"),
        ("-vW", "--wait"),
        ("-a 3-1", "not an array"),
        ("--arr=1-3%x", "not an array"),
        ("-a 0-999999999", "past the limit"),
        ("--wrap=true", "--wrap"),
        ("--test-only", "--test-only"),
        ("-M other", "--clusters"),
        ("--cluster=other", "--clusters"),
        ("hetjob", "component"),
        ("-n1 : -n2", "component"),
        ("-t 1h", "not a Slurm time"),
        ("--mem=1.5G", "not a Slurm size"),
        ("-p", "needs a value"),
        ("-J my job", "'job' is not an option"),
    ],
)
def test_what_cannot_work_is_refused_with_its_place(line, cause):
    with pytest.raises(InputError, match=f"^job.sh:3: .*{cause}"):
        ask("--wait-all-nodes=1", line)
    with pytest.raises(InputError, match=f"^scheduler_args: .*{cause}"):
        ask(arguments=line.split())


def test_more_ranks_than_cpus_is_refused():
    with pytest.raises(InputError, match="4 ranks per node need at least 4 cpus"):
        ask(ranks=4, cpus=2)


def test_an_argument_cannot_add_a_line():
    with pytest.raises(InputError):
        ask(arguments=["--comment=a\ntouch x"])


def test_windows_line_ends_change_nothing():
    script = "#!/bin/sh\n\n# note\n##SBATCH -N9\n#SBATCH -t 5\n#SBATCH -p debug\ntrue\n"
    assert read(script.replace("\n", "\r\n")) == read(script)
    assert options(read(script)) == "-t 5 -p debug"


@pytest.mark.parametrize(
    "script", ["true\n#SBATCH -N2", "true\n#SBATCH-N2", " #SBATCH -N2", " #SBATCH-N2", "#sbatch -N2", "#PBS -l nodes=2"]
)
def test_a_directive_without_effect_is_pointed_out(script):
    request = read(script)
    assert request.directives == []
    assert "no effect" in request.warnings[0]


@pytest.mark.parametrize(
    ("lines", "rerunnable", "expected"),
    [
        ([], False, "--no-requeue"),
        ([], True, "--requeue"),
        (["--requeue"], False, "--requeue"),
        (["--no-requeue"], True, "--requeue"),
    ],
)
def test_requeueing(lines, rerunnable, expected):
    header = SLURM.header(Envelope("n", "/d", rerunnable=rerunnable), ask(*lines).directives)
    assert [line for line in header if "requeue" in line][-1] == f"#SBATCH {expected}"


WORDS = [
    "-t",
    "-n",
    "-N",
    "-c",
    "--mem",
    "--gres",
    "-p",
    "-v",
    "-J",
    "--x",
    "=",
    " ",
    " ",
    "0",
    "12",
    "gpu",
    ":",
]


@given(st.lists(st.sampled_from([*WORDS, "-", "'", '"', "\\", "#", "²", "\t"])).map("".join))
def test_any_directive_is_read_or_refused(line):
    try:
        header = SLURM.header(Envelope("n", "/d"), ask(line, cpus=4, gpus=1).directives)
    except InputError:
        return
    assert all(line.startswith("#SBATCH") and "\n" not in line for line in header)
