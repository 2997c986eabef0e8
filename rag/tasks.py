from rag import describe, files, reading
from rag.rows import upgrade


def sweep() -> None:
    reading.requeue_lost()
    upgrade.queue_due()
    describe.queue_due()
    files.delete_unowned()
    reading.remove_abandoned_folders()
