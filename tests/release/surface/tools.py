import asyncio
import re

from forjbot_chat.answer.template import fill
from forjbot_chat.tools import TOOLS
from knowledge.mcp_server import build_server
from tests.release.checkout import ROOT
from tests.release.surface.schemas import accepted, returned


def mcp_tools():
    tools = asyncio.run(build_server(opener=None).list_tools())
    return {tool.name: accepted(tool.input_schema, "in") | returned(tool.output_schema, "out") for tool in tools}


def model_tools():
    return {tool.name: accepted(tool.specification()["function"]["parameters"], "in") for tool in TOOLS}


def prompt_variables():
    """Those that are documented, and that a prompt has filled in."""
    documented = re.findall(r"`{(\w+)}`", (ROOT / "docs/bots.md").read_text())
    return {name: set() for name in documented if fill(f"{{{name}}}", {name: "filled"}) == "filled"}
