"""A request for every route of the page. A route with a new parameter or method fails here until it is added."""

from airflow_hpc.web.app import create_app


def every_request(job, job_set):
    """(route, method, path, body). The job is on the cluster `local` or `test`, and is collected.

    That cluster has the pilot `small`.
    """
    values = {
        "job_id": job.id,
        "set_id": job_set.id,
        "dag_id": job_set.owner.dag_id,
        "run_id": job_set.owner.run_id,
        "action": "hold",
        "pilot": "small",
    }
    names = {
        "/static/{name}": "page.css",
        "/api/jobs/{job_id}/logs/{name}": "stdout",
        "/api/sets/{set_id}/files/{name}": "result.json",
        "/api/sets/{set_id}/all-steps/{name}": "result.json",
        "/api/clusters/{name}/drain": job.cluster,
        "/api/clusters/{name}/pilots/{pilot}/resize": job.cluster,
    }
    bodies = {"/api/actions/{action}": {"jobs": [job.id]}, "/api/clusters/{name}/drain": {"drained": False}}
    bodies["/api/selection"] = {"jobs": [job.id]}
    bodies["/api/clusters/{name}/pilots/{pilot}/resize"] = {"reset": True}
    for route in create_app().routes:
        form = route.path_format
        path = form.format(**values, **({"name": names[form]} if form in names else {}))
        for method in route.methods:
            yield form, method, path, None if method == "GET" else bodies[form]


def expected_status(user, route, method):
    if user is None:
        return 401
    if method == "GET":
        return 200
    if user == "viewer":
        return 403
    return 409 if route == "/api/actions/{action}" else 200  # The job has ended, so it cannot be held.
