from memory.work.plan import queue_due_tasks


def sweep() -> None:
    queue_due_tasks()
