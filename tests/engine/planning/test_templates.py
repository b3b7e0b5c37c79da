import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from airflow_hpc.backends.shell.layout import point_text
from airflow_hpc.engine.planning.templates import render_script, render_value
from airflow_hpc.model.errors import InputError
from airflow_hpc.model.job import Job
from airflow_hpc.model.params import Param

# Each prints the value, in brackets.
PLACES = [
    "printf [%s] {{ V }}",
    'printf [%s] "{{ params.V }}"',
    "printf %s '[{{ V }}]'",
    "printf %.0s%s 'a\nb' '[{{ V }}]'",
    'printf %.0s[%s] "it\'s" {{ V }}',
    "# it's {{ V }}\nprintf [%s] {{ V }}",
    "x='\n[{{ V }}]'; printf %s \"${x#?}\"",
    'x="\n\'[{{ V }}]"; printf %s "${x#??}"',
    "printf %s \"$(printf %s '[{{ V }}]')\"",
    'printf %s "`printf [%s] {{ V }}`"',
    'printf [%s] "${UNSET:-{{ V }}}"',
    'cat <<EOF >f\nit\'s "[{{ V }}]\nEOF\nx=$(cat f); printf %s "${x#??????}"',
    "cat <<-EOF >f\n\t$(printf %s '[{{ V }}]')\n\tEOF\nprintf %s \"$(cat f)\"",
    "cat <<'A' <<B >/dev/null\nit's\nA\n\"\nB\nprintf [%s] {{ V }}",
    ": $(( (1 << 2) + 1 )) ${#V} $#\nprintf [%s] {{ V }}",
    "{% for each in [V] %}printf [%s] {{ each }}{% endfor %}",
    "{% set text %}[{{ V }}]{% endset %}printf %s '{{ text }}'",
]
BASH_PLACES = ["printf %s $'[{{ V }}\\x5d'", 'read -r x <<< "it\'s"; ((x = 1 << 1))\nprintf [%s] {{ V }}']
# What an author may write by hand, and bash evaluates.
ARITHMETIC = ["echo $((V))", "echo $(( $V + 1 ))", '[[ "$V" -eq 1 ]]', 'declare -i n="$V"', "echo ${PWD:V}", 'let "$V"']
PIECES = [
    *"'\"\\`$;&|<>#*~!(){}[],= \n\r\té",
    "$(>ran)",
    "`>ran`",
    ";>ran;",
    "\n>ran\n",
    "\nEOF\n",
    "a[",
    "{{ 7 }}",
    "%s",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)


def run(shell, script, **values):
    """As a job does: the variables come from its point file. Returns the output, and whether a value has run."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "point").write_bytes(point_text(Job("j", "s", 0, "c", params=values)).encode())
        Path(folder, "script").write_bytes(script.encode())
        done = subprocess.run(["sh", "-c", f". ./point; exec {shell} script"], cwd=folder, capture_output=True)
        return done.stdout.decode(), Path(folder, "ran").exists()


@pytest.mark.parametrize(("shell", "places"), [("dash", PLACES), ("bash", PLACES + BASH_PLACES)], ids=["dash", "bash"])
@settings(max_examples=40)
@given(TEXTS)
@example("")
@example("'; >ran; '\"; >ran; \"$(>ran)\nEOF\n>ran\n")
def test_any_text_arrives_whole_and_runs_nothing(shell, places, text):
    script = render_script("\n".join(places), {"V": text})
    assert run(shell, script, V=text) == (f"[{text}]" * len(places), False)


@settings(max_examples=60)
@given(st.tuples(st.sampled_from(["", "a[", "a[0]+b[", '"a"[', "V["]), TEXTS, st.sampled_from(["", "]"])).map("".join))
@example("a[0]+$(>ran)")
def test_no_value_that_a_pattern_lets_in_runs_in_arithmetic(text):
    try:
        Param(default="", pattern=r"[\s\S]*").accept(text)
    except ValueError:
        assume(False)
    assert not run("bash", "\n".join(f"({line})" for line in ARITHMETIC), V=text)[1]


@pytest.mark.parametrize("line", ARITHMETIC)
def test_bash_would_run_the_values_that_params_refuse(line):
    assert run("bash", line, V="a[$(>ran)]")[1]


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_numbers_work_everywhere(shell):
    template = "echo $(( 2 - {{ N }} )) {{ N * 2 }} {{ X }} {{ B }}\ncat <<'EOF'\n{{ N }} $N\nEOF\n"
    values = {"N": -3, "X": 0.5, "B": True}
    assert run(shell, render_script(template, values), **values)[0] == "5 -6 0.5 true\n-3 $N\n"


def test_the_points_of_a_sweep_share_one_script():
    assert len({render_script("run {{ N }} {{ V }}", {"N": n, "V": f"v{n}"}) for n in range(3)}) == 1


def test_text_can_be_compared():
    template = "{% if V == 'a' %}1{% endif %}{% if V in ['a', 'b'] %}2{% endif %}{{ {'a': 3}[V] }}"
    assert render_script(template, {"V": "a"}) == "123"


@pytest.mark.parametrize(
    ("template", "words"),
    [
        *(
            (f"{{{{ {e} }}}}", "placed whole")
            for e in ("V | upper", "V ~ 'x'", "[V]", "'%s' % V", "V | int", "V | float")
        ),
        ("{{ V._value }}", "unsafe"),
        ("{% filter upper %}{{ V }}{% endfilter %}", "Place the param whole"),
        *((text, "arithmetic") for text in ("echo $(( (1) + {{ V }} ))", "(( {{ V }} ))", 'echo "$[ {{ V }} ]"')),
        ("cat <<'EOF'\n{{ V }}\nEOF", "here-document"),
        ("echo ${{ V }}", "remove the"),
        ("echo \\{{ V }}", "remove the"),
        ("#!/usr/bin/env python3\nprint('{{ V }}')", "Read it from the environment"),
        ("#!/home/sh/bin/tcsh\necho {{ V }}", "Read it from the environment"),
        ("#PBS -S /bin/tcsh\necho {{ V }}", "Read it from the environment"),
        ("{{ SIZ }}", "Did you mean 'SIZE'"),
        ("a\n{{.ID}}", "line 2 of the template.*raw"),
        ("{{ 2 ** SIZE }}", "too large"),
        ("{{ 'x' * SIZE }}", "too large"),
        ("{{ '{a}'.format() }}", "'a'"),
    ],
)
def test_what_a_script_cannot_do(template, words):
    with pytest.raises(InputError, match=words):
        render_script(template, {"V": "a", "SIZE": 10**12})


def test_another_language_gets_numbers_as_they_are():
    assert render_script("#!/usr/bin/python3\nn = {{ N }}", {"N": 4}) == "#!/usr/bin/python3\nn = 4"


def test_a_directive_gets_the_value_also_where_it_is_continued():
    script = render_script("#PBS -q {{ Q }} \\\n -l select={{ N }}:{{ S }}\nls", {"Q": "a", "N": 2, "S": "ncpus=4"})
    assert script == "#PBS -q a  -l select=2:ncpus=4\n\nls"
    assert render_script("#PBS-q {{ Q }}\nls", {"Q": "a"}) == "#PBS-q a\nls"


@pytest.mark.parametrize("text", ["", "a b", "a\n>ran", "-I", "$(id)", "1:00,prologue=/tmp/x", "a,BASH_ENV=x", "a\\"])
def test_a_value_cannot_add_to_a_directive(text):
    with pytest.raises(InputError, match="cannot go into a directive"):
        render_script("#PBS -l walltime={{ V }}", {"V": text})


def test_a_value_is_not_itself_a_template():
    assert render_value("{{ V }}", {"V": "{{ 7 * 7 }}"}) == "{{ 7 * 7 }}"
