from memory.parts import divide_older_messages
from memory.work.plan import queue_due_tasks


def sweep() -> None:
    queue_due_tasks()
    divide_older_messages()
