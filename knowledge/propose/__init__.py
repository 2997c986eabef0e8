"""What `finish_task` suggests keeping. Does not import Django."""
