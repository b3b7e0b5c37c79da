"""The commands of `airflow-hpc`."""

from collections.abc import Iterator

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption
from typer.main import get_command

from airflow_hpc.cli.main import app
from tools.reference.markdown import described, table


def page() -> Iterator[str]:
    yield "# Commands"
    yield "Each command also takes `--help`. Bad input ends a command with exit code 2, and other errors with 1."
    yield from _sections(get_command(app), "airflow-hpc")


def _sections(command: TyperCommand | TyperGroup, words: str) -> Iterator[str]:
    shown = [parameter for parameter in command.params if not parameter.hidden]
    arguments = [_name(one) if one.required else f"[{_name(one)}]" for one in shown if isinstance(one, TyperArgument)]
    yield f"## {words.removeprefix('airflow-hpc ')}"
    yield described(f"The command {words}", command.help)
    if arguments or not isinstance(command, TyperGroup):
        yield f"```text\n{' '.join([words, *arguments, *['[OPTIONS]'] * (len(shown) > len(arguments))])}\n```"
    if shown:
        yield table("Argument", ((f"`{_name(one)}`", _meaning(one, words)) for one in shown))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _sections(inner, f"{words} {name}")


def _name(parameter: TyperArgument | TyperOption) -> str:
    if isinstance(parameter, TyperArgument):
        return parameter.metavar or parameter.name.upper() + "..." * (parameter.nargs < 0)
    value = [] if parameter.is_flag else [parameter.metavar or parameter.name.upper()]
    return " ".join([", ".join(parameter.opts + parameter.secondary_opts), *value])


def _meaning(parameter: TyperArgument | TyperOption, words: str) -> str:
    sentences = [described(f"{_name(parameter)} of {words}", parameter.help)]
    if parameter.multiple:
        sentences.append("It may be given several times.")
    if parameter.envvar:
        sentences.append(f"It can also be set as `{parameter.envvar}`.")
    if parameter.default is not None and parameter.default is not False:
        sentences.append(f"Default: `{parameter.opts[0] if parameter.default is True else parameter.default}`.")
    return " ".join(sentences)
