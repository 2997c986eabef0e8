"""Facts about a person (L3): how they are recorded, changed, linked and found."""
