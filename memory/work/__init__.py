"""Getting model work done in the background: planning it, queueing it, and running it once."""
