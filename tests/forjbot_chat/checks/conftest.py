import pytest


@pytest.fixture
def add(api):
    def add(question, *must, **fields):
        response = api.post("checks", {"question": question, "must": must, **fields})
        assert response.status_code == 201, response.text
        return response.json()["id"]

    return add


@pytest.fixture
def run_all(api, run_jobs):
    """Runs the saved checks to the end, and returns the run as the API shows it."""

    def run_all():
        run_id = api.post("check-runs").json()["id"]
        run_jobs()
        return api.get(f"check-runs/{run_id}").json()

    return run_all
