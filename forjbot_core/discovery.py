"""Finding what apps offer by convention, as Django finds their `admin` modules.

`api.router`, `tasks.sweep`, `rebuild.rebuild`, `status.pending`, `status.waiting`, `activity.before_activity`,
`naming.given_name` and `naming.ids_matching`: see docs/architecture.md.
"""

from functools import cache
from importlib import import_module
from types import ModuleType

from django.apps import apps
from django.utils.module_loading import module_has_submodule

_OUR_PACKAGES = {"forjbot_core", "memory", "rag", "crm", "knowledge", "forjbot_chat"}


@cache
def modules_offering(module_name: str, attribute: str) -> list[ModuleType]:
    modules = [
        import_module(f"{app.name}.{module_name}")
        for app in apps.get_app_configs()
        if app.name.partition(".")[0] in _OUR_PACKAGES and app.module and module_has_submodule(app.module, module_name)
    ]
    return [module for module in modules if hasattr(module, attribute)]
