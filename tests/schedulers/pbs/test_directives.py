import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_hpc.model.errors import InputError
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers.base import Envelope
from tests.schedulers.pbs.replies import DIALECTS

both = pytest.mark.parametrize("dialect", DIALECTS)
EVERYTHING = {"nodes": 2, "cpus": 8, "ranks": 4, "gpus": 1, "memory": "1.5GB", "walltime": "30h"}
EVERYTHING |= {"exclusive": True, "queue": "debug", "account": "abc"}


def ask(dialect, *lines, defaults=None, arguments=(), newline="\n", **resources):
    script = newline.join(["#!/bin/bash", *(f"#PBS {line}" for line in lines), "cd $PBS_O_WORKDIR", ""])
    asked, fallback = Resources(**resources), Resources(**defaults or {})
    return DIALECTS[dialect].request(script, "job.sh", asked, fallback, arguments)


def options(request):
    return [line.removeprefix("#PBS ") for line in request.directives]


@both
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_unknown_options_pass_unchanged_and_in_order(dialect, newline):
    lines = ["-l wd", "-lwalltime=1:0:0", "-l  a=1 -l a=2", "-Vh", "-v 'A=x y'", "-Y 3", "--site=x"]
    lines += ["-vm img=a,ram=2", "-vm vcpus=4", "-W depend=afterok:1", "-M -I@example.org"]
    request = ask(dialect, *lines, newline=newline)
    assert (options(request), request.warnings) == (lines, [])
    assert request.resources == Resources(walltime=3600)


@both
def test_a_comment_after_a_directive_is_left_out(dialect):
    assert options(ask(dialect, "-q long # it's slow -I")) == ["-q long"]


def test_resources_become_select():
    request = ask("pbspro", **EVERYTHING)
    assert options(request) == [
        "-l select=2:ncpus=8:mpiprocs=4:ompthreads=2:ngpus=1:mem=1536mb",
        "-l place=scatter:excl",
        "-l walltime=30:00:00",
        "-q debug",
        "-A abc",
    ]
    assert request.resources == Resources(**EVERYTHING)
    assert options(ask("pbspro", ranks=4, gpus=0, exclusive=False)) == ["-l select=1:ncpus=4:mpiprocs=4:ompthreads=1"]


def test_resources_become_nodes():
    request = ask("torque", **EVERYTHING)
    assert options(request)[:3] == ["-l nodes=2:ppn=8:gpus=1", "-l mem=3gb", "-n"]
    assert request.resources == Resources(**EVERYTHING | {"ranks": None})


@both
def test_nothing_is_asked_for_unbidden(dialect):
    assert ask(dialect).directives == []


@both
@pytest.mark.parametrize("line", ["-l select=2:ncpus=4", "-l nodes=2:ppn=4", "-l ncpus=4"])
def test_the_scripts_own_nodes_stand(dialect, line):
    quiet = ask(dialect, line, defaults={"nodes": 9, "memory": "1gb", "exclusive": True}, cpus=4)
    assert (options(quiet), quiet.warnings) == ([line], [])
    conflict = ask(dialect, line, cpus=16)
    assert (options(conflict), conflict.resources.cpus) == ([line], 4)
    assert "not applied: cpus." in conflict.warnings[0]


@pytest.mark.parametrize("line", ["-l mem=4gb", "-l naccelerators=1", "-l vntype=big", "-l aoe=rhel"])
def test_pbs_refuses_select_or_place_beside_a_job_wide_resource(line):
    request = ask("pbspro", line, cpus=2, exclusive=True)
    assert options(request) == [line]
    assert "not applied: cpus, exclusive." in request.warnings[0]


def test_what_goes_with_the_scripts_nodes_is_added():
    assert options(ask("pbspro", "-l select=2", exclusive=True)) == ["-l select=2", "-l place=excl"]
    assert options(ask("pbspro", "-l place=free", nodes=2)) == ["-l place=free", "-l select=2"]
    assert options(ask("torque", "-l nodes=2,mem=1gb", memory="2gb")) == ["-l nodes=2", "-l mem=4gb"]


@both
def test_defaults_then_script_then_experiment_then_arguments(dialect):
    defaults = {"queue": "a", "account": "a", "walltime": 1}
    lines = ["-qb -V", "-A 'my group'", "-l WallTime=2,x=1"]
    assert options(ask(dialect, defaults=defaults)) == ["-l walltime=00:00:01", "-q a", "-A a"]
    assert options(ask(dialect, *lines, defaults=defaults)) == lines
    request = ask(dialect, *lines, defaults=defaults, queue="c", walltime=3, arguments=["-q", "d", "-ly=2"])
    assert options(request) == ["-V", "-A 'my group'", "-l x=1", "-l walltime=00:00:03", "-q d -ly=2"]
    assert request.resources == Resources(queue="d", walltime=3)


@both
@pytest.mark.parametrize(
    ("text", "seconds"),
    [("1:0:0", 3600), ("10:30", 630), ("90", 90), ("48:00:00", 172800), ("1:2:0:0", 93600)],
)
def test_walltimes(dialect, text, seconds):
    assert ask(dialect, f"-l walltime={text}").resources.walltime == seconds


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-l select=2:ncpus=4:mem=2GB+1:ncpus=4:mem=1gb", {"nodes": 3, "cpus": 4}),
        ("-l select=ncpus=2:mem=1024", {"nodes": 1, "cpus": 2, "memory": 1024}),
        ("-l nodes=n01:ppn=4+n02:ppn=4,mem=2Gb", {"nodes": 2, "cpus": 4, "memory": "1gb"}),
        ("-l select=0:ncpus=many", {}),
    ],
)
def test_what_a_script_amounts_to(line, expected):
    assert ask("pbspro", line).resources == Resources(**expected)


@both
def test_names_and_logs_are_carried_out_and_what_is_overridden_is_said_to_be(dialect):
    request = ask(dialect, "-N mine -q a", "-oout", "-e err", "-Vj oe", "-k oe", "-z")
    assert (options(request), request.name) == (["-q a", "-V"], "mine")
    assert (request.launch.stdout[:3], request.launch.stderr, request.launch.joined) == ("out", None, True)
    assert [warning.split(" is overridden")[0] for warning in request.warnings] == ["job.sh:6: -k", "job.sh:7: -z"]


@both
def test_a_script_that_would_start_at_home_is_told_where_it_starts(dialect):
    request = DIALECTS[dialect].request("#!/bin/sh\n#PBS -V\n./solver\n", "job.sh", Resources(), Resources(), [])
    assert ["start it at home" in warning for warning in request.warnings] == [True]


@pytest.mark.parametrize(
    ("dialect", "lines", "variable"),
    [
        ("pbspro", ["-J 1-7:3%2"], "PBS_ARRAY_INDEX"),
        ("pbspro", ["-J 1-7:3", "-W max_run_subjobs=2"], "PBS_ARRAY_INDEX"),
        ("torque", ["-t1,4,7%2"], "PBS_ARRAYID"),
    ],
)
def test_an_array(dialect, lines, variable):
    request = ask(dialect, *lines)
    assert (request.array.variable, request.array.indices, request.array.throttle) == (variable, [1, 4, 7], 2)
    assert request.directives == []


@pytest.mark.parametrize(
    ("dialect", "line", "passed_on", "warning"),
    [
        ("pbspro", "-j both", False, "'both' has no effect"),
        ("pbspro", "-X", False, "-X is overridden"),
        ("pbspro", "-W max_run_subjobs=2", False, "asks for no array"),
        ("pbspro", "-J 1-2 -r n", True, "every array rerunnable"),
        ("pbspro", "-W Keep_Files=oe", False, "-k is overridden"),
        ("pbspro", "-o head:log", False, "in the job's directory"),
        ("pbspro", "-e desk:/logs/err", False, "copied to no other host"),
        ("pbspro", "-v A=1,N,PATH", True, "-v takes N from your login"),
        ("pbspro", "-P project", True, None),
        ("torque", "-P user", True, "another user"),
        ("torque", "-t 1-9 -i 2", False, "-i is overridden"),
        ("torque", "-v PBS_O_WORKDIR=/a", True, "PBS_O_WORKDIR is overridden"),
        ("torque", "\u2013l walltime=60", True, "is not an option"),
        ("torque", "-l epilogue=after.sh", True, "its whole path"),
        ("torque", "-l epilogue=/site/after.sh", True, None),
        ("torque", "-o localhost:${PBS_O_WORKDIR}/log", False, None),
    ],
)
def test_what_differs_is_warned_of(dialect, line, passed_on, warning):
    request = ask(dialect, line)
    said = [each for each in request.warnings if "runs as a sweep" not in each]
    assert [each.startswith("job.sh:2: ") and warning in each for each in said] == [True] * bool(warning)
    assert bool(request.directives) == passed_on


@both
def test_an_attribute_counts_as_its_option(dialect):
    attributes = ask(dialect, "-W Job_Name=a,umask=22,Output_Path=log", "-W Join_Path=oe -W Rerunable=False")
    assert attributes == ask(dialect, "-N a -W umask=22 -o log", "-j oe -r n")


def test_an_attribute_is_not_taken_for_a_flag():
    assert options(ask("pbspro", "-W a=1,-r")) == ["-W a=1,-r"]


def test_torques_working_directory_is_overridden():
    request = ask("torque", "-d /a -w /b")
    assert (request.directives, len(request.warnings)) == ([], 2)


@pytest.mark.parametrize(
    ("dialect", "line", "cause"),
    [
        ("pbspro", "-I", "interactive"),
        ("torque", "-VI", "interactive"),
        ("pbspro", "-W umask=22,block=True", "wait for the job"),
        ("pbspro", "-W executable=/bin/true", "experiment's `command`"),
        ("pbspro", "-W pwd", "password"),
        ("torque", "-x", "interactive"),
        ("pbspro", "-J 4-1", "not an array"),
        ("torque", "-t1-x", "not an array"),
        ("pbspro", "-W array_indices_submitted=1-4", "Ask with -J"),
        ("torque", "-W job_array_request=1-4", "Ask with -t"),
        ("pbspro", "-l walltime=1h,walltime=60", "not a walltime"),
        ("torque", "-F 'a b'", "would not reach"),
        ("pbspro", "-l walltime=1h", "not a walltime"),
        ("pbspro", "-q", "needs a value"),
        ("torque", "-r maybe", "y or n"),
    ],
)
def test_refusals_name_the_line(dialect, line, cause):
    with pytest.raises(InputError, match=f"^job.sh:3: .*{cause}"):
        ask(dialect, "-V", line)


@both
@pytest.mark.parametrize("arguments", [["-I"], ["-q", "a\nrm -rf x"], ["-v", "A=" + "x" * 10_000]])
def test_arguments_are_checked_too(dialect, arguments):
    with pytest.raises(InputError, match=r"^scheduler_args: "):
        ask(dialect, arguments=arguments)


@both
def test_a_late_directive_only_warns(dialect):
    request = DIALECTS[dialect].request("##PBS -I\ndate\n#PBS -I\n", "job.sh", Resources(), Resources(), [])
    assert (request.directives, request.warnings[0][:9]) == ([], "job.sh:3:")


@both
@pytest.mark.parametrize(
    ("script", "queue"),
    [
        (": a comment of old\n#PBS -q \\\nlong\n", "long"),
        (" : a command\n#PBS -q long\n", None),
        ("#PBS-q \\\nlong\n", "long"),
        ("#PBS-----\n#PBS_QUEUE is set\n  #PBS -q long\n", "long"),
    ],
)
def test_which_lines_qsub_takes_for_directives(dialect, script, queue):
    assert DIALECTS[dialect].request(script, "job.sh", Resources(), Resources(), []).resources.queue == queue


@pytest.mark.parametrize(("dialect", "walltime"), [("pbspro", 60), ("torque", 120)])
@pytest.mark.parametrize("lines", [["-l walltime=60", "-l walltime=120"], ["-l walltime=60,walltime=120"]])
def test_which_of_two_settings_stands(dialect, walltime, lines):
    assert ask(dialect, "-q a", *lines, "-q b").resources == Resources(walltime=walltime, queue="b")


@both
@pytest.mark.parametrize(
    ("count", "value", "lines"), [(63, "x", 1), (64, "x", 64), (4, "x" * 9000, 4)], ids=["fits", "words", "length"]
)
def test_no_line_is_more_than_qsub_can_read(dialect, count, value, lines):
    arguments = [word for number in range(count) for word in ("-l", f"r{number}={value}")]
    written = options(ask(dialect, arguments=arguments))
    assert (len(written), " ".join(written).split()) == (lines, arguments)


@pytest.mark.parametrize("line", ["-n", "-E"])
def test_torque_has_two_flags_for_a_whole_node(line):
    assert ask("torque", line).resources.exclusive is True


@both
def test_the_shell(dialect):
    shell, python = ask(dialect, "-S /bin/zsh@big,/bin/tcsh"), ask(dialect, "-S /usr/bin/python3")
    assert (shell.launch.shell, options(shell)) == ("/bin/tcsh", ["-S /bin/zsh@big,/bin/tcsh"])
    assert (python.launch.shell, options(python)) == ("/usr/bin/python3", [])


@both
@pytest.mark.parametrize(
    ("line", "rerunnable", "answer"), [("-V", False, "n"), ("-ry", False, "y"), ("-r n", True, "y")]
)
def test_rerunnable_is_said_once(dialect, line, rerunnable, answer):
    header = DIALECTS[dialect].header(Envelope("a", "/w", (), rerunnable), ask(dialect, line).directives)
    assert [each for each in header if " -r" in each] == [f"#PBS -r {answer}"]


PIECES = [
    "-l",
    "-N",
    "-q",
    "-S",
    "-vm",
    "-",
    " ",
    " ",
    ",",
    "=",
    ":",
    "+",
    "'",
    '"',
    "#",
    "\r",
    "0",
    "2",
    "²",
]
PIECES += ["select", "nodes", "walltime", "mem", "ncpus", "place"]


@given(st.sampled_from(list(DIALECTS)), st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_directive_is_refused_clearly_or_stays_one_directive(dialect, line):
    try:
        request = ask(dialect, line, cpus=2, walltime=5, memory=1)
    except InputError as error:
        assert str(error).startswith("job.sh:2: ")
    else:
        assert all(each.startswith("#PBS") and "\n" not in each for each in request.directives)
        assert request.resources.walltime == 5
