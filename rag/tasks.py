from rag import describe, files, reading


def sweep() -> None:
    reading.requeue_lost()
    describe.queue_due()
    files.delete_unowned()
    reading.remove_abandoned_folders()
