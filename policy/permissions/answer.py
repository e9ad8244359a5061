"""The model's one question: would Claude Code's own list let this call run, unattended?"""

from collections.abc import Mapping

from ..errors import ShellError
from ..shell import tree
from ..shell.parser import parse
from .load import BYPASS, Permissions
from .verdict import OFF_LIST, REFUSED, RUNS, UNSURE, Answer

__all__ = ["REFUSED", "RUNS", "UNSURE", "Answer", "answer"]


def answer(
    permissions: Permissions, tool: str, tool_input: Mapping[str, object], cwd: str
) -> Answer:
    command = tool_input.get("command")
    text = command if tool == "Bash" and isinstance(command, str) else ""
    for rule in permissions.deny + permissions.ask:
        if rule.names_tool(tool) and rule.fits_command(text):
            return Answer(REFUSED, f"{rule} refuses it", OFF_LIST, rule=str(rule))
    if permissions.mode == BYPASS:
        return Answer(RUNS, f"the mode is {BYPASS}")
    try:
        plain = [type(each) for each in parse(text).commands] == [tree.Simple]
    except ShellError:
        plain = False
    for rule in permissions.allow:
        if rule.names_tool(tool) and (rule.content is None or (plain and rule.fits_command(text))):
            return Answer(RUNS, f"{rule} allows it")
    return Answer(UNSURE, "no rule settles it")
