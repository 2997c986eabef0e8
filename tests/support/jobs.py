from django.utils.module_loading import import_string
from django_q.signing import SignedPackage

from forjbot_core.broker import take_oldest
from forjbot_core.jobs import BACKGROUND


def run_queued_jobs(cluster=BACKGROUND):
    """Run the queue in this thread until it is empty, and return the names of the jobs."""
    names = []
    while payload := take_oldest(cluster):
        task = SignedPackage.loads(payload)
        names.append(task["func"])
        assert len(names) < 2000, f"{task['func']} keeps queueing itself"
        import_string(task["func"])(*task["args"], **task["kwargs"])
    return names
