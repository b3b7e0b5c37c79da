import re

from sqlalchemy import text

from tests.support.login_nodes import LoginNodes
from tests.support.programs import require


def test_the_page_shows_the_node_in_use_and_why_another_is_not(lab, client, monkeypatch):
    def shown():
        items = re.findall(r"<li>(.*?)</li>", client.get("/clusters").text, re.DOTALL)
        return [" ".join(re.sub("<.*?>", " ", item).split()) for item in items]

    require("sshd")
    with LoginNodes(lab, monkeypatch, "ssh_conn_id", ["one", "two", "three"]) as nodes:
        assert shown() == ["one not in use", "two not in use", "three not in use"]
        one, two, _ = nodes
        one.stop(), two.change_host_key(), nodes.run()
    first, second, third = shown()
    assert re.match("one passed over .* Cannot reach", first)
    assert re.match("two login failed .* The host key", second)
    assert third == "three in use"
    rows = {row["name"]: row["login_nodes"] for row in client.get("/api/clusters").json()["clusters"]}
    assert (rows["local"], [node["in_use"] for node in rows["test"]]) == ([], [False, False, True])

    with lab.ledger.database.writing() as connection:
        connection.execute(text("UPDATE hpc_clusters SET login_nodes = '{damaged'"))
    assert shown()[2] == "three not in use"
