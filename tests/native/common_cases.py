"""Scripts for every scheduler: habits that do not depend on directives."""

from tests.native.comparing import Case
from tests.support.accounts import USERS

_CD = 'cd "${PBS_O_WORKDIR:-.}"\n'
_LOGIN = 'echo "$FROM_PROFILE"; mine; tool; echo "$LOADEDMODULES"\n'
_TOOL_2 = {"modules": ["tool/2"]}


def script(body, first_line="#!/bin/bash"):
    return f"{first_line}\n{_CD}{body}\n"


CASES = [
    *(Case(f"login of {user}", script(_LOGIN), "tool 1", user=user) for user in USERS),
    *(
        Case(
            f"module in a file that {user} sources",
            script(". ./setup.sh; tool"),
            "tool 2",
            {"setup.sh": "module load tool/2\n"},
            user,
        )
        for user in ("bashuser", "tcshuser", "execsh")
    ),
    Case(
        "module in a program that Python starts",
        "#!/usr/bin/python3\nimport os, subprocess\nos.chdir(os.environ.get('PBS_O_WORKDIR', '.'))\n"
        "subprocess.run(['./step'], check=True)\n",
        "tool 2",
        {"step": "#!/bin/bash\nmodule load tool/2 && tool\n"},
    ),
    Case("module without a stderr", script("exec 2>&-\nmodule load tool/2; tool"), "tool 2"),
    Case("exported function", script("greet you; bash -c 'greet again'"), "hello again"),
    Case("login shebang", script(f"shopt -q login_shell && {_LOGIN}", "#!/bin/bash -l"), "tool 1"),
    Case("env shebang", script("echo ${BASH_VERSION:+bash}", "#!/usr/bin/env bash"), "bash"),
    Case("flags in the shebang", script("echo $-; false; echo unreached", "#!/bin/bash -eu"), "e", ends="failed"),
    Case("sh", script(_LOGIN, "#!/bin/sh"), "my own program"),
    Case("zsh", script(f"echo $LINENO ${{ZSH_VERSION:+zsh}}; {_LOGIN}", "#!/bin/zsh"), "3 zsh", user="zshuser"),
    Case("zsh login", script(_LOGIN, "#!/bin/zsh -l"), "tool 1", user="zshuser"),
    Case(
        "tcsh",
        "#!/bin/tcsh\nif ($?PBS_O_WORKDIR) then\ncd $PBS_O_WORKDIR\nendif\nmodule load tool/2\ntool\ngoto last\n"
        "echo skipped\nlast:\nexit 4\n",
        "tool 2",
        user="tcshuser",
        ends="failed",
    ),
    Case("perl", "#!/usr/bin/perl -w\nprint qq{$ENV{FROM_PROFILE}\\n}; exit 0;\n", "it's a, b"),
    Case("exit code", script("echo out; echo err >&2; exit 3"), "err", ends="failed"),
    Case("exit trap", script("trap 'echo bye >left' EXIT\nexit 0"), "bye"),
    Case("ends by exec", script("exec sh -c 'echo replaced'"), "replaced"),
    Case("is not sourced", script('(return 0 2>/dev/null) || echo "run $LINENO ${#BASH_SOURCE[@]} $#"'), "run 3 1 0"),
    Case("keeps a copy of itself", script('cat "$0" >used.sh; cmp used.sh job.sh && echo same'), "same"),
    Case("runs itself again", script('[ "$1" ] && echo "as $1" || { "$0" helper; ./job.sh second; }'), "as second"),
    Case("waits for its children only", script("sleep 1 & sleep 1 & wait; echo done"), "done"),
    Case("stdin is empty", script("read -r line; echo \"read $? '$line'\""), "read 1"),
    Case("no variable of ours", script('! set | grep -q ^hpc_ && echo "clean $BASH_ENV"'), "clean"),
    Case(
        "no signal is ignored",
        script("for s in INT QUIT HUP TERM USR1; do sh -c \"trap 'echo got $s' $s; kill -$s \\$\\$\"; done"),
        "got INT",
    ),
    Case("killed by its own hand", script("echo going; kill -KILL $$"), "going", ends="failed"),
]

# The scheduler has no `modules`, so the user loads them before submitting, with an environment that the job inherits.
WITH_MODULES = [
    Case(
        f"modules under {first_line}", f"{first_line}\ntool\nprintenv TOOL_VERSION\n", "tool 2", user=user, keys=_TOOL_2
    )
    for first_line, user in [
        ("#!/bin/bash -l", "bashuser"),
        ("#!/usr/bin/env -S bash --login", "execsh"),
        ("#!/bin/bash", "tcshuser"),
        ("#!/bin/sh", "zshuser"),
        ("#!/bin/zsh -l", "zshuser"),
        ("#!/bin/tcsh", "tcshuser"),
    ]
]
