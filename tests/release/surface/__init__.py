"""What a tree offers to programs, as `{section: {item: words}}`.

A word is something that a caller may rely on: a field, a flag, a parameter's place. One that starts with `!` is
something that a caller must give.
"""
