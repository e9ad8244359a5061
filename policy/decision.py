"""The one function that answers a call. The hook and `hedgerow check` both use it."""

from __future__ import annotations

from .fs.paths import last_name, star_match
from .judge import OWN, judge
from .tools.call import effects_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .accepted import Policy
    from .access import Effects
    from .judge import Ruling
    from .scope.scope import Scope
    from .tools.call import Call

DENY, SILENT, OBSERVE = "deny", "silent", "observe"
# Bash runs the lines before one that does not parse, so in observe mode we go by these names.
_OWN_NAMES = (".claude", "hedgerow", "scope.json", "settings.json", "settings.local.json")


class Refusal:
    """Why a call is refused: a ruling on one of its accesses, or `what` it is as a whole."""

    __slots__ = ("instead", "rule", "ruling", "scope", "what")

    def __init__(
        self,
        scope: Scope,
        rule: str,
        *,
        ruling: Ruling | None = None,
        what: str = "",
        instead: str | None = None,
    ) -> None:
        self.scope = scope
        self.rule = rule
        self.ruling = ruling
        self.what = what
        self.instead = instead


class Decision:
    """`answer` is never approval: SILENT leaves the call to Claude Code's own checks."""

    __slots__ = ("answer", "effects", "refusal")

    def __init__(self, answer: str, effects: Effects, refusal: Refusal | None) -> None:
        self.answer = answer
        self.effects = effects
        self.refusal = refusal


def decide(policy: Policy, call: Call) -> Decision:
    effects = effects_of(call, policy.scopes[0].project)
    observed = None
    for scope in policy.scopes:
        refusal = next(_refusals(scope, call, effects), None)
        if refusal and scope.observing:
            observed = observed or refusal
            found = _refusals(scope.guard_only(), call, effects)
            refusal = next((each for each in found if each.rule == OWN), None)
            if effects.unread and any(
                name in str(call.input.get("command")) for name in _OWN_NAMES
            ):
                what = f"{effects.unread}, and it names the guard's own files"
                refusal = refusal or Refusal(scope, effects.unread.rule, what=what)
        if refusal:
            return Decision(DENY, effects, refusal)
    return Decision(OBSERVE if observed else SILENT, effects, observed)


def rulings(scope: Scope, call: Call, effects: Effects) -> Iterator[Ruling]:
    """The ruling on each distinct access."""
    allowance = None
    done: set[object] = set()
    for access in effects.accesses:
        same = (access.kind, access.path, access.cwd, access.disk, access.follow, access.guessed)
        if (same, access.walk) in done:
            continue
        done.add((same, access.walk))
        ruling = judge(scope, access, call.payload)
        if access.walk and not ruling.objection:
            from .fs.walk import Allowance
            from .judge_recursive import judge_below

            allowance = allowance or Allowance()
            before = allowance.left
            ruling = judge_below(scope, ruling, call.payload, allowance) or ruling
            if allowance.spent and allowance.left != before:
                effects.unresolved.append(f"all that is in {access.path}")
        yield ruling


def _refusals(scope: Scope, call: Call, effects: Effects) -> Iterator[Refusal]:
    for command in effects.meddling:
        yield Refusal(scope, OWN, what=f"`{command}` changes the guard itself")
    for entry in scope.refuse:
        if "tool" in entry:
            what = f"the tool {call.tool}" if _is_tool(entry["tool"], call.tool) else ""
        else:
            spellings = (each for words in effects.commands for each in (words, _plain(words)))
            matches = any(_is_command(entry["words"], words) for words in spellings)
            what = f"`{entry['command']}`" if matches else ""
        if what:
            instead = entry.get("instead")
            yield Refusal(scope, entry["name"], what=f"{what} is refused here", instead=instead)
    for ruling in rulings(scope, call, effects):
        if ruling.objection:
            yield Refusal(scope, ruling.rule.name, ruling=ruling)
    if effects.unread:
        yield Refusal(scope, effects.unread.rule, what=str(effects.unread))
    if scope.strict and effects.unresolved:
        yield Refusal(
            scope, "unresolved", what=f"{effects.unresolved[0]} cannot be told in advance"
        )


def _is_tool(pattern: str, tool: str) -> bool:
    """As in Claude Code's rules, a server's name stands for all its tools, and Task for Agent."""
    return (
        star_match(pattern, tool)
        or (pattern.startswith("mcp__") and tool.startswith(pattern + "__"))
        or (pattern, tool) in (("Task", "Agent"), ("Bash", "Monitor"))
    )


def _plain(words: list[str]) -> list[str]:
    """Without the options before the first operand, so `apply` is seen in `tool -dir=x apply`."""
    first = next((n for n in range(1, len(words)) if not words[n].startswith("-")), 1)
    return words if first == 1 else [words[0], *words[first:]]


def _is_command(pattern: list[str], words: list[str]) -> bool:
    """Match word by word, so that quoted text is never taken for several words."""
    reached = {0}
    for piece in pattern:
        if piece == "*":
            reached = set(range(min(reached), len(words) + 1))
            continue
        reached = {
            n + 1
            for n in reached
            if n < len(words)
            and (star_match(piece, words[n]) or (n == 0 and _is_program(piece, words[0])))
        }
        if not reached:
            return False
    return len(words) in reached


def _is_program(pattern: str, word: str) -> bool:
    return star_match(last_name(pattern), last_name(word))
