"""Scripts for sbatch: its options, signals and variables."""

from tests.native.comparing import Case

_VARIABLES = "env | grep -E '^(SLURM|SRUN|SBATCH)' | grep -vE '^[A-Z_]*(NODELIST|NODENAME|TASK_PID|ADDR)=' | sort"
_UNTIL_CAUGHT = "for i in $(seq 600); do [ -e caught ] && break; sleep 0.2; done; sleep 2"
# Slurm may send a signal that is due before the script has set its trap. So the script makes it due.
_NEAR_THE_END = "scontrol update JobId=$SLURM_JOB_ID TimeLimit=2\n"
MPI_PROGRAM = """\
#include <mpi.h>
#include <stdio.h>
int main(int count, char **words) {
    int size, rank, sum;
    MPI_Init(&count, &words);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (!rank) printf("%d ranks add up to %d\\n", size, sum);
    return MPI_Finalize();
}
"""
_ARRAY = "env | grep ^SLURM_ARRAY_TASK | sort >task$SLURM_ARRAY_TASK_ID"
_AS_SWEEP = "runs as a sweep"


def script(options, body):
    return "".join(["#!/bin/bash\n", *(f"#SBATCH {line}\n" for line in options.splitlines()), body, "\n"])


def trapping(signal):
    return f"trap 'echo got {signal} >>caught' {signal}\n"


CASES = [
    Case("variables", script("-N2 -n4 -c2 --mem=100 -t5 -A science", _VARIABLES), "SLURM_NTASKS=4"),
    Case("variables of a plain job", script("", _VARIABLES), "SLURM_JOB_NAME=job.sh"),
    *(
        Case(f"umask, limits and rc of {user}", script("", "umask; ulimit -s; echo $FROM_RC"), "12345", user=user)
        for user in ("bashuser", "zshuser", "tcshuser")
    ),
    Case(
        "its record",
        script(
            "-J 'my job' --comment=note --nice=5 --time-min=10 -t 10 --no-kill\n--begin=now --no-requeue",
            'squeue -hj $SLURM_JOB_ID -O Name:20,Comment:9,Nice:9,TimeLimit:9,Requeue:9; echo "$SLURM_JOB_NAME"',
        ),
        "my job",
    ),
    Case(
        "reads its own log",
        script("--job-name=relax\n--output=relax-%j.log", "echo one; echo two >&2; echo three; cp relax-*.log copy"),
        "one\ntwo\nthree",
    ),
    Case("two logs", script("-J x -o logs/%x-%j.txt -e logs/%u.err", "echo out; echo err >&2"), "err", {"logs/a": ""}),
    Case("patterns", script("-o %%_%s_%t_%n_%a_%z-%8j-%A-%J -e none", "echo out"), "%_batch_0_0_4294967294_%z"),
    Case("backslash", script("-o 'a\\\\%j b'", "echo out"), "a%j b"),
    Case("appends", script("-o log --open-mode=append", "echo new"), "old\nnew", {"log": "old\n"}),
    Case("truncates", script("-o log", "echo new; echo more >>log; echo last"), "new\nmore\nlast", {"log": "old\n"}),
    *(
        Case(f"one log as {options}", script(options, "echo a; echo b >&2; echo c"), "a\nb\nc")
        for options in ("-J x -o x.log -e %x.log", "-o log -e ./log", "-o log-%j -e log-%J")
    ),
    Case("default log", script("", "echo out; echo err >&2; cat slurm-$SLURM_JOB_ID.out >copy"), "out\nerr"),
    Case(
        "input", script("--input=deck.txt", 'read -r first; echo "read $first"; cat'), "read 1", {"deck.txt": "1\n2\n"}
    ),
    Case("node file", script("--nodefile=hosts", "hostname"), "n2", {"hosts": "n2\n"}),
    Case("chdir to here", script("--chdir=./", 'ls "$SLURM_SUBMIT_DIR"/job.sh'), "<folder>/job.sh"),
    Case("renames itself", script("", "scontrol update JobId=$SLURM_JOB_ID JobName=other; sleep 5; echo on"), "on"),
    Case("srun on two nodes", script("-N2 --ntasks-per-node=2", "srun hostname | sort"), "n2"),
    Case(
        "mpirun on two nodes",
        script(
            "-N2 -n4",
            "mpicc sum.c -o sum && mpirun --mca oob_tcp_if_include lo --mca btl self,tcp --mca btl_tcp_if_include lo "
            "--mca pml ob1 --mca mpi_yield_when_idle 1 --bind-to none ./sum; rm sum",
        ),
        "4 ranks add up to 6",
        {"sum.c": MPI_PROGRAM},
    ),
    Case("export none", script("--export=NONE", 'echo "[$FROM_RC]"; srun /bin/sh -c \'echo "[$FROM_PROFILE]"\''), "[]"),
    Case(
        "export none, and params",
        script("--export=NONE", "srun /bin/sh -c 'echo \"$N $E [$FROM_PROFILE]\"'"),
        "5 e []",
        keys={"params": {"N": 5}, "env": {"E": "e"}},
        options="--export=N=5,E=e",
    ),
    Case("export a list", script("--export=FROM_RC,A=1", "srun /bin/sh -c 'echo $FROM_RC $A'"), "interactive 1"),
    Case(
        "cpus for srun",
        script("", "srun printenv SLURM_CPUS_PER_TASK"),
        "3",
        keys={"resources": {"ranks": 2, "cpus": 6}},
        typed="SRUN_CPUS_PER_TASK=3 ",
        options="--ntasks-per-node=2 -c3",
    ),
    *(
        Case(
            f"early {name}",
            script(f"-t10 --signal=B:{name}@120", trapping(name) + _NEAR_THE_END + _UNTIL_CAUGHT),
            f"got {name}",
        )
        for name in ("URG", "INT", "TERM", "USR1", "40")
    ),
    *(
        Case(
            f"{name} to {whom}",
            script(
                "",
                f"{trapping(name)}(trap '' {name}; scancel --{whom} -s {name} $SLURM_JOB_ID; sleep 4)\n"
                f"until [ -e caught ] || ((SECONDS > 120)); do (trap '' {name}; sleep 1); done",
            ),
            f"got {name}",
        )
        for name, whom in [("QUIT", "batch"), ("ALRM", "batch"), ("USR2", "full"), ("URG", "full")]
    ),
    Case(
        "a real-time signal",
        script("", f"{trapping('RTMIN+1')}scancel --batch -s 35 $SLURM_JOB_ID; {_UNTIL_CAUGHT}"),
        "got RTMIN+1",
    ),
    *(
        Case(
            f"{ending} under {shell}",
            f"#!/bin/{shell}\n(trap 'echo stopped >helper; exit' TERM; touch up; while :; do sleep 0.1; done) 2>&- &\n"
            f"until [ -e up ]; do sleep 0.1; done; trap : TERM; {ending}; until [ -s helper ]; do sleep 0.1; done\n",
            "stopped",
        )
        for shell, ending in [("bash", "kill 0"), ("bash", "kill -- -$$"), ("sh", "kill -TERM -$$"), ("zsh", "kill 0")]
    ),
    Case("takes its helpers with it", script("", "trap exit TERM; trap 'kill 0' EXIT; sleep 50 & echo fine"), "fine"),
    Case(
        "kill 0 with another IFS", script("", "IFS=,; sleep 50 & trap : TERM; sleep 1; kill 0; wait $!; echo $?"), "143"
    ),
    Case(
        "kills a group that it made", script("", "exec 2>&-; set -m; sleep 50 & kill -- -$!; wait $!; echo $?"), "143"
    ),
    Case("dies of its own kill 0", script("", "echo going; kill 0; echo unreached"), "going", ends="failed"),
    Case(
        "cancels itself",
        script("", f"{trapping('TERM')}(trap '' TERM; exec scancel $SLURM_JOB_ID); exec 2>&-; {_UNTIL_CAUGHT}"),
        "got TERM",
        ends="cancelled",
    ),
    *(
        Case(
            f"requeues itself {options}",
            script(
                f"-o log {options}",
                'echo "start ${SLURM_RESTART_COUNT:-0}" | tee -a state\n'
                '[ "$SLURM_RESTART_COUNT" ] || { exec 2>&-; scontrol requeue $SLURM_JOB_ID; sleep 30; }',
            ),
            "input\nstart 0\nstart 1",
            {"state": "input\n"},
        )
        for options in ("", "--requeue --open-mode=append")
    ),
    Case(
        "queues its successor",
        script(
            "-o /dev/null",
            'echo "link $1" >>chain; [ "$1" = 2 ] || sbatch -Q -d afterok:$SLURM_JOB_ID job.sh $(($1 + 1))',
        ),
        "link 2",
    ),
    Case("burst buffer", '#!/bin/bash\n#SBATCH -n1\n#BB_LUA kind=fast\necho "$BUFFER"\n', "kind=fast"),
    Case(
        "heterogeneous",
        script(
            "-n1\nhetjob\n-n2 -c2", "echo $SLURM_HET_SIZE $SLURM_NTASKS_HET_GROUP_1; srun --het-group=0,1 echo task"
        ),
        "2 2",
    ),
    Case("array", script("--array=1-7:3,20%2 -o out-%A_%a", f"{_ARRAY}; echo hi"), "TASK_ID=20", warns=_AS_SWEEP),
    Case("array of one", script("-a 5", _ARRAY), "TASK_ID=5", warns=_AS_SWEEP),
    *(
        Case(f"array as {way} jobs", script("-a 0,3-4", _ARRAY), "TASK_ID=3", keys={"submit_as": way}, warns=_AS_SWEEP)
        for way in ("separate", "packed")
    ),
    Case(
        "packed, with a name and logs",
        script("-J relax -o %x.log -i deck", 'cat; echo "$SLURM_JOB_NAME" >&2; cp relax.log copy; tool'),
        "card\nrelax",
        {"deck": "card\n"},
        keys={"submit_as": "packed"},
    ),
]
