"""The tables behind `forjbot_core.search`. Everything in them can be rebuilt from the searchable rows."""
