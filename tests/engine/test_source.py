"""`source`, with the real git."""

import base64
import functools
import json
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from airflow_hpc.config.experiments import definition_from
from airflow_hpc.engine.planning.checkout import Credentials, FetchError, check_out
from airflow_hpc.model.errors import InputError
from tests.support.repository import Repository

PASSWORD = "it's a $ecret"


@pytest.fixture
def repository(lab):
    return Repository(lab.root / "repository")


def fetched(lab, git, ref="main", credentials=None, earlier=(), into=".", **keys):
    source = {"git": str(git), "ref": "{{ REF }}", "into": into}
    definition = definition_from(
        {"name": "a", "command": "true", "params": {"REF": ""}, "source": source, **keys}, lab.folder
    )
    scratch = Path(tempfile.mkdtemp(dir=lab.root))
    return check_out(definition, {"REF": ref}, credentials or Credentials(), scratch, earlier)


def test_a_branch_a_tag_and_a_commit_whole_or_short(lab, repository):
    first = repository.commit(a="1")
    repository.git("tag", "--annotate", "--message=A release", "v1")
    second, _ = repository.commit(a="2"), repository.commit(a="3", b="")
    for ref, commit, text in [("v1", first, "1"), (second, second, "2"), (second[:8], second, "2"), ("main", _, "3")]:
        checkout = fetched(lab, repository.path, ref)
        assert (checkout.provenance["commit"], checkout.files["a"].read_text()) == (commit, text)
    assert sorted(checkout.files) == ["a", "b"]
    pinned = fetched(
        lab, "../../../repository", earlier=[{"git": "../../../repository", "ref": "main", "commit": first}]
    )
    assert pinned.provenance == {"git": "../../../repository", "ref": "main", "commit": first, "params": ["REF"]}


@pytest.mark.parametrize(
    ("ref", "words"),
    [
        ("mian", "has no branch, tag or commit 'mian'. Did you mean 'main'?"),
        ("0123abcd", "has no branch, tag or commit"),
        *((ref, "cannot name a branch") for ref in ("--upload-pack=touch", "main:x", "+main", "main~1", "a b", "")),
    ],
)
def test_a_ref_is_only_a_name(lab, repository, ref, words):
    repository.commit(a="1")
    with pytest.raises(InputError) as refusal:
        fetched(lab, repository.path, ref)
    assert words in str(refusal.value)


def test_it_may_not_cover_an_input(lab, repository):
    repository.commit(deck="theirs")
    lab.write("deck", "ours")
    with pytest.raises(InputError, match="its 'deck' is in the way of 'deck'"):
        fetched(lab, repository.path, inputs=["deck"])
    assert list(fetched(lab, repository.path, into="src/", inputs=["deck"]).files) == ["src"]


class _Guarded(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] == f"Basic {base64.b64encode(f'ci:{PASSWORD}'.encode()).decode()}":
            return super().do_GET()
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        return self.end_headers()

    def log_message(self, *_):
        pass


def test_over_ssh_with_the_connections_key(lab, repository, sshd):
    commit, url = repository.commit(a="1"), f"ssh://{sshd.user}@127.0.0.1:{sshd.port}{repository.path}"
    extra = {"private_key": sshd.key_file.read_text(), "known_hosts_file": str(sshd.known_hosts)}
    assert fetched(lab, url, credentials=Credentials(extra=extra)).provenance["commit"] == commit
    with pytest.raises(FetchError, match="Host key verification failed"):
        fetched(lab, url, credentials=Credentials(extra=extra | {"known_hosts_file": "/dev/null"}))


@pytest.mark.thorough
def test_ci_benchmarks_two_commits_over_http_and_compares_them(lab, repository):
    """A link of the repository stays a link, so it cannot bring a file from Airflow's machine."""
    (repository.path / "link").symlink_to("/no/such/file")
    good, bad = repository.commit(speed="speed 100\n"), repository.commit(speed="speed 80\n")
    handler = functools.partial(_Guarded, directory=repository.path / ".git")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with pytest.raises(FetchError, match="Authentication failed") as refusal:
            fetched(lab, url, credentials=Credentials("ci", "wrong password"))
        assert "wrong password" not in str(refusal.value)
        keys = {"name": "bench", "cluster": "test", "command": "cat speed; [ -L link ]", "params": {"COMMIT": "main"}}
        keys["source"] = {"git": url, "ref": "{{ COMMIT }}", "connection": "forge"}
        keys["metrics"] = {"speed": {"pattern": r"speed (\d+)", "better": "higher", "reference": 100}}
        file = lab.write("experiment.yaml", json.dumps(keys))
        env = {"AIRFLOW_CONN_FORGE": json.dumps({"conn_type": "git", "login": "ci", "password": PASSWORD})}
        first, second = (lab.cli("run", file, "--json", "-p", f"COMMIT={ref}", **env) for ref in (good, "main"))
        server.shutdown()
    assert (first.returncode, second.returncode) == (0, 1), first.stderr
    a, b = (json.loads(done.stdout) for done in (first, second))
    assert f"the last good run, {a['run_id']}: source.commit from {good[:12]} to {bad[:12]}" in second.stderr
    assert not [path for path in lab.root.rglob("*") if path.is_file() and b"$ecret" in path.read_bytes()]

    found = json.loads(lab.cli("compare", "bench", a["run_id"], f" {b['run_id']} ", "--json").stdout)
    [speed] = found["metrics"]
    assert (speed["a"], speed["b"], speed["change_percent"], speed["exceeds_noise"]) == (100, 80, -20, True)
    assert found["changed"] == [
        {"what": "source.commit", "a": good, "b": bad},
        {"what": "source.ref", "a": good, "b": "main"},
        {"what": "params.COMMIT", "a": good, "b": "main"},
    ]
    assert "-20.0%  worse, beyond the noise of 5.0%" in lab.cli("compare", "bench", a["run_id"], b["run_id"]).stdout
    assert lab.cli("compare", "bench", a["run_id"], "other").returncode == 2


@pytest.mark.fast
@pytest.mark.parametrize(
    ("source", "words"),
    [
        ({"git": "{{ URL }}"}, "Only the ref can come from a param"),
        ({"git": "--upload-pack=a"}, "write it as https"),
        ({"git": "ext::sh -c a"}, "write it as https"),
        ({"git": "https://token@example.org/a"}, "cannot hold a login or a token"),
        ({"git": "/a", "ref": "-x"}, "cannot name a branch"),
        ({"git": "/a", "ref": "v{{ N }}"}, "the swept N cannot choose it"),
        ({"git": "/a", "into": "../b"}, "not a path inside"),
    ],
)
def test_what_is_refused(lab, source, words):
    with pytest.raises(InputError, match=words):
        lab.plan("true", source=source, sweep={"N": [1]})
