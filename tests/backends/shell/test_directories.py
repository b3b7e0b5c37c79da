import os
import shutil

import pytest

from airflow_hpc.backends.base import ForeignDirectoryError
from airflow_hpc.backends.shell.directories import remove, resolve_work_root, stage
from airflow_hpc.backends.shell.layout import MARKER
from airflow_hpc.model.errors import ClusterError, InputError


@pytest.fixture
def directory(lab, shell):
    folder = lab.work_root / "set"
    lab.run(stage(shell, str(folder), "ours", {"start": "secret"}, {}))
    return folder


@pytest.fixture
def precious(tmp_path):
    (tmp_path / "precious").mkdir()
    (tmp_path / "precious" / "data").write_text("keep")
    (tmp_path / "precious").chmod(0o555)
    return tmp_path / "precious"


@pytest.fixture
def without_privileges(monkeypatch, tmp_path):
    """Root may write in a read-only folder, so as root these commands give that right up."""
    if os.geteuid() == 0:
        (tmp_path / "bin").mkdir()
        for name in ("rm", "find"):
            shim = tmp_path / "bin" / name
            rights = "--bounding-set=-dac_override,-dac_read_search"
            shim.write_text(f'#!/bin/sh\nexec setpriv {rights} {shutil.which(name)} "$@"\n')
            shim.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")


def test_what_may_hold_secrets_is_closed_to_others(directory):
    assert (directory / "start").stat().st_mode & 0o077 == 0


def test_inputs_arrive_as_real_files_with_their_modes(lab, shell):
    tool = lab.write("bin/tool", "#!/bin/sh\n", executable=True)
    tool.with_name("link").symlink_to("tool")
    lab.run(stage(shell, str(lab.work_root), "ours", {}, {"bin": tool.parent}))
    for name in ("tool", "link"):
        assert (lab.work_root / "inputs/bin" / name).lstat().st_mode == tool.stat().st_mode


def test_a_dangling_input_is_named(lab, shell):
    (lab.folder / "link").symlink_to("nowhere")
    with pytest.raises(InputError, match=r"Cannot read the input .*link"):
        lab.run(stage(shell, str(lab.work_root), "ours", {}, {"all": lab.folder}))


def test_a_directory_that_cannot_be_made_is_an_error(lab, shell):
    with pytest.raises(ClusterError, match="Cannot copy the inputs"):
        lab.run(stage(shell, f"{lab.write('file', '')}/set", "ours", {}, {"big": lab.write("big", b"x" * 2**22)}))


def test_a_missing_remote_input_is_named(lab, shell):
    with pytest.raises(InputError, match="there is no /no/such/mesh on the cluster"):
        lab.run(resolve_work_root(shell, str(lab.work_root), ["/no/such/mesh"]))


@pytest.mark.usefixtures("without_privileges")
def test_removal_opens_closed_folders_and_follows_no_link(lab, shell, directory, precious):
    (directory / "a" / "b").mkdir(parents=True)
    (directory / "a" / "b" / "-odd\nname").touch()
    (directory / "a" / "b" / "link").symlink_to(precious)
    (directory / "a" / "b").chmod(0o500)
    (directory / "a").chmod(0)
    for _ in range(2):
        lab.run(remove(shell, str(directory), "ours"))
    assert list(lab.work_root.iterdir()) == []
    assert ((precious / "data").read_text(), precious.stat().st_mode & 0o777) == ("keep", 0o555)


@pytest.mark.parametrize("how", ["another set's", "unmarked", "a link"])
def test_a_directory_that_is_not_ours_is_left_alone(lab, shell, directory, how):
    if how == "unmarked":
        (directory / MARKER).unlink()
    elif how == "a link":
        directory.symlink_to(directory.rename(directory.with_name("moved")))
    with pytest.raises(ForeignDirectoryError):
        lab.run(remove(shell, str(directory), "theirs" if how == "another set's" else "ours"))
    assert (directory / "start").exists()
