from tests.release.surface import commands, python_names, routes, sources, tools

SECTIONS = {
    "api": routes.json_api,
    "other routes": routes.other_routes,
    "url names": routes.url_names,
    "commands": commands.commands,
    "environment": sources.environment_variables,
    "mcp tools": tools.mcp_tools,
    "model tools": tools.model_tools,
    "prompt variables": tools.prompt_variables,
    "models": lambda: python_names.describe(python_names.model_paths()),
    "tasks": lambda: python_names.describe(sources.task_paths()),
    "python": lambda: python_names.describe(python_names.offered_paths()),
}
_IMPORTED = {"models", "tasks", "python"}


def read_again(section, pinned):
    """A dotted path has only to import still: its code may have moved, and nothing of ours need use it."""
    return python_names.describe(pinned) if section in _IMPORTED else SECTIONS[section]()
