"""The two indexes over a project's records: `memory` and `semantic`."""
