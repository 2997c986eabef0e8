"""Table rows as things of their own: stored with their numbers, found in sets, filtered and sorted."""
