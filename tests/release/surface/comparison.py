def breaks(pinned, current):
    """What would stop a program that was written against one pinned section."""
    found = []
    for item, text in pinned.items():
        if item not in current:
            found.append(f"{item} is gone")
            continue
        before, now = set(text.split()), set(current[item])
        found += [f"{item} lost {word}" for word in sorted(before - now) if not word.startswith("!")]
        found += [f"{item} now requires {word[1:]}" for word in sorted(now - before) if _is_demanded(word, before)]
    return found


def _is_demanded(word, before):
    # What is required inside a new, optional object is asked of no old caller.
    parent = word[1:].rpartition(".")[0]
    return word.startswith("!") and (not parent or any(old.partition(":")[0] == parent for old in before))
