"""Scripts for Grid Engine's qsub: its options, signals and variables."""

from dataclasses import replace

from tests.native import common_cases
from tests.native.comparing import Case
from tests.native.slurm_cases import MPI_PROGRAM

_VARIABLES = (
    "env | grep -E '^(SGE_|JOB_|N(SLOTS|HOSTS|QUEUES)|PE=|QUEUE|RE|ENVIRONMENT)'"
    " | grep -vE '^(SGE_(JOB_SPOOL_DIR|O_PATH)|JOB_SCRIPT)=' | sort"
)
_AS_SWEEP = "runs as a sweep"
MPIRUN = "mpirun --mca btl self,tcp --mca pml ob1 --mca mpi_yield_when_idle 1 --bind-to none"


def script(options, body, start="-cwd -S /bin/bash"):
    return "".join(["#!/bin/bash\n", *(f"#$ {line}\n" for line in [start, *options.splitlines()]), body, "\n"])


def _as_such_a_script(case):
    """For the queue that follows the shebang, and only -V hands a job the login's variables."""
    return replace(case, script=f"{case.script}#$ -cwd -V -l unix\n")


CASES = [
    # The limit also counts the login, beside all the other jobs. It comes first, so that they run while it waits.
    Case("soft walltime", script("-l s_rt=15", "trap 'echo warned >>got; exit 0' USR1; sleep 60 & wait"), "warned"),
    # qsub hands on no exported function, not even with -V.
    *(_as_such_a_script(case) for case in common_cases.CASES if case.name != "exported function"),
    Case("variables", script("-l h_rt=5:: -A some -P science", _VARIABLES), "JOB_NAME=job.sh"),
    Case("variables of a parallel job", script("-pe by2 4 -j y -o log", _VARIABLES), "NHOSTS=2"),
    Case("its name", script("-N relax", 'echo "$JOB_NAME"; qstat -j "$JOB_ID" | grep job_name'), " relax"),
    Case(
        "its request", script("-l h_rt=90,h_vmem=1G -soft -l hostname=n2", "qstat -j $JOB_ID | grep resource_l"), "soft"
    ),
    Case("its own copy", script("", 'cmp "$JOB_SCRIPT" job.sh && echo same'), "same"),
    Case("two logs", script("-o out.log\n-e logs/err", "echo out; echo err >&2"), "/logs/err", {"logs/a": ""}),
    Case("joined logs", script("-o all.log -j Yes", "echo one; echo two >&2; echo three"), "one\ntwo\nthree"),
    Case(
        "no log", script("-j y -o /dev/null", 'echo "$SGE_STDOUT_PATH $SGE_STDERR_PATH" >paths'), "/dev/null /dev/null"
    ),
    Case("one file for both", script("-o log -e log", "echo one; echo two >&2; echo three"), "one\ntwo\nthree"),
    Case("joined, unnamed", script("-j y", "echo one; echo two >&2"), "two"),
    Case("logs in a folder", script("-o logs -e logs", "echo out"), "/logs/job.sh.o<id>", {"logs/a": ""}),
    Case("patterns", script("-N a -j y -o $JOB_NAME-$JOB_ID-$USER-$TASK_ID", "echo x"), "a-<id>-bashuser-0"),
    Case("a log is added to", script("-j y -o old.log", "echo new"), "old\nnew", {"old.log": "old\n"}),
    Case("reads its own log", script("-j y", 'echo one; sleep 1; cp "$SGE_STDOUT_PATH" copy'), "/copy"),
    Case("input", script("-i deck", "cat"), "cards", {"deck": "cards\n"}),
    Case("login shell", script("", 'echo "$FROM_PROFILE"; mine; tool; greet you; umask'), "hello you"),
    Case("no variables", script("", 'echo "[$FROM_RC]"'), "[]"),
    Case("some variables", script('-v FROM_RC,A="b c"', 'echo "[$FROM_RC $A]"'), "[interactive b c]", warns="login"),
    Case("-S beats the shebang", "#!/bin/bash -e\n#$ -cwd -S /bin/zsh\nfalse; echo ${ZSH_VERSION:+zsh}\n", "zsh"),
    Case("-S beats its flags", "#!/bin/bash -e\n#$ -cwd -S /bin/bash\nfalse; echo went on\n", "went on"),
    Case(
        "a site that ignores -S",
        "#!/bin/bash -e\n#$ -cwd -l unix -S /bin/zsh\necho ${BASH_VERSION:+bash}; false; :\n",
        "bash",
        ends="failed",
    ),
    Case("-S of another language", "#$ -cwd -S /usr/bin/python3\nprint(6 * 7)\n", "42"),
    Case("-S tcsh", "#$ -cwd -S /bin/tcsh\necho $FROM_PROFILE; tool\n", "tool 1", user="tcshuser"),
    Case("directives anywhere", script("", 'echo "$JOB_NAME"\n#$-N late # why not\n #$ -N indented'), "late"),
    Case("clear", script("-N first\n-clear -cwd -S /bin/bash", 'echo "$JOB_NAME"'), "job.sh"),
    Case(
        "array", script("-t 2-8:3 -tc 2", "env | grep ^SGE_TASK_ | sort >task$SGE_TASK_ID"), "LAST=8", warns=_AS_SWEEP
    ),
    Case("logs of an array", script("-t 4-5 -j y -o $TASK_ID.log", "echo $SGE_TASK_ID"), "/5.log", warns=_AS_SWEEP),
    Case("array of one", script("-t 7", "echo task $SGE_TASK_ID $SGE_TASK_LAST"), "task 7 7", warns=_AS_SWEEP),
    Case(
        "a task on the other node",
        script("-pe by2 4", 'for h in $(cut -d " " -f 1 "$PE_HOSTFILE"); do qrsh -inherit $h hostname; done'),
        "n1\nn2",
    ),
    Case(
        "MPI",
        script("-pe by2 4", f"mpicc sum.c -o sum && {MPIRUN} ./sum; rm sum"),
        "4 ranks add up to 6",
        {"sum.c": MPI_PROGRAM},
    ),
    Case("requeues itself", script("", 'echo "start $RESTARTED" >>starts; [ $RESTARTED != 0 ] || exit 99'), "start 1"),
    Case("renames itself", script("-N first", 'qalter -N other "$JOB_ID" >/dev/null; sleep 3; echo on'), "on"),
    Case(
        "queues its successor",
        script("-o /dev/null -e /dev/null", "echo link >>chain; [ $(wc -l <chain) = 3 ] || qsub job.sh >/dev/null"),
        "link\nlink\nlink",
    ),
    Case(
        "waits for a job by its name",
        script("-N parent", "qsub -cwd -hold_jid parent -o /dev/null -j y next >/dev/null; sleep 3; echo 1 >>order"),
        "1\n2",
        {"next": "#!/bin/sh\necho 2 >>order\n"},
    ),
]
