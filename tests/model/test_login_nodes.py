from airflow_hpc.model.errors import ClusterError, LoginError
from airflow_hpc.model.login_nodes import NodeHealth

NODES = ["a", "b", "c"]
DOWN, REFUSED = ClusterError("down"), LoginError("refused")


def test_the_node_in_use_comes_first_and_the_latest_to_fail_last():
    health = NodeHealth().after_use("b")
    assert health.to_try(NODES, 0) == ["b", "a", "c"]
    health = health.after_failure("b", DOWN, 1).after_failure("a", DOWN, 2)
    assert (health.in_use, health.to_try(NODES, 3)) == (None, ["c", "b", "a"])


def test_a_late_answer_does_not_take_the_place_of_the_node_in_use():
    health = NodeHealth().after_use("a").after_failure("a", DOWN, 1).after_use("b").after_use("a")
    assert (health.in_use, health.failures) == ("b", {})


def test_a_node_that_keeps_refusing_is_tried_less_often_while_the_others_are_down():
    health = NodeHealth().after_failure("a", REFUSED, 0).after_failure("b", DOWN, 0)
    assert health.to_try(["a", "b"], 0) == ["a", "b"]
    health = health.after_failure("a", REFUSED, 400)
    assert [health.to_try(["a", "b"], now) for now in (499, 500)] == [["b"], ["b", "a"]]
    health = health.after_failure("a", REFUSED, 9000)
    assert [health.to_try(["a", "b"], now) for now in (9299, 9300)] == [["b"], ["b", "a"]]
    assert health.after_failure("b", REFUSED, 9001).to_try(["a", "b"], 9001) == ["a", "b"]


def test_a_node_that_is_taken_off_the_list_is_forgotten():
    assert NodeHealth().after_use("a").after_failure("b", DOWN, 0).of(["c"]) == NodeHealth()
