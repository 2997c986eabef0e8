"""Files in, passages out. Nothing here imports Django: it runs in a capped child process (see `sandbox`)."""
