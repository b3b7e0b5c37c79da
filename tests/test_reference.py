"""The manual's reference is what the source says, and leaves nothing undescribed."""

import dataclasses
import json

import pytest
import typer
from fastapi import FastAPI

import airflow_hpc
from airflow_hpc.config.schemas import schema_files
from airflow_hpc.model.base import Spec
from tools.reference import FOLDER, NOTICE, commands, keys, names, pages, routes
from tools.reference.markdown import UndescribedError

pytestmark = pytest.mark.fast


def test_the_committed_pages_are_current():
    committed = {file.name: text for file in FOLDER.iterdir() if NOTICE in (text := file.read_text())}
    assert committed == pages(), "Run: make reference"


@pytest.mark.parametrize("kind", ["experiment", "clusters"])
def test_each_key_of_a_schema_is_on_its_page_with_the_same_description(kind):
    schema, page = json.loads(schema_files()[f"{kind}.schema.json"]), (FOLDER / f"{kind}-yaml.md").read_text()
    for model in [*schema["$defs"].values(), *([schema] if kind == "experiment" else [])]:
        for key, value in model.get("properties", {}).items():
            assert any(f"`{key}`" in line and value["description"] in line for line in page.splitlines()), key


class Inner(Spec):
    bare: int = 0


class Outer(Spec):
    inner: dict[str, Inner] | None = None
    """It has a description."""


@dataclasses.dataclass
class Bare:
    size: int = 0


def test_a_key_needs_a_description(monkeypatch):
    monkeypatch.setattr(keys, "Cluster", Outer)
    with pytest.raises(UndescribedError, match=r"The key inner\.bare"):
        pages()


@pytest.mark.parametrize(("text", "what"), [(None, "The command airflow-hpc"), ("It has one.", "--size SIZE")])
def test_a_command_and_its_options_need_one(monkeypatch, text, what):
    def bare(size: int = 0): ...

    monkeypatch.setattr(commands, "app", typer.Typer(add_completion=False))
    commands.app.command(help=text)(bare)
    with pytest.raises(UndescribedError, match=what):
        pages()


def test_a_name_needs_one_and_that_of_a_dataclass_is_not_enough(monkeypatch):
    monkeypatch.setattr(airflow_hpc, "Bare", Bare, raising=False)
    monkeypatch.setattr(airflow_hpc, "__all__", ["Bare"])
    with pytest.raises(UndescribedError, match="The name Bare"):
        pages()


def test_a_constant_needs_one(monkeypatch):
    monkeypatch.setattr(names, "PUBLIC_MODULES", [names.__name__])
    monkeypatch.setattr(names, "__all__", ["PUBLIC_MODULES"], raising=False)
    with pytest.raises(UndescribedError, match="The name PUBLIC_MODULES"):
        pages()


def test_a_route_needs_one(monkeypatch):
    app = FastAPI()
    app.get("/api/bare")(lambda: None)
    monkeypatch.setattr(routes, "create_app", lambda: app)
    with pytest.raises(UndescribedError, match="The route /api/bare"):
        pages()
