"""The pack `git-hooks`: skipping a repository's checks, or making git run something else."""

from __future__ import annotations

from ..rule import PackRule
from .git_files import changes_in_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..activity import Activity, Change
    from ..command import CommandLine

SUMMARY = "skipping git's hooks, and changing them or .git/config directly"
LOADED_BY = (".git", "git config|clone|-c|--config-env")
VALUES = {"git commit": "-m --message -F --file -c -C -t", "git config": "-f --file --type"}
_RUNS_HOOKS = "git commit|push|merge|pull|rebase|am|cherry-pick|revert"
_SWITCHES = (
    "$HUSKY=0|$HUSKY_SKIP_HOOKS=1|$HUSKY_SKIP_HOOKS=true|$LEFTHOOK=0|$LEFTHOOK=false"
    "|$LEFTHOOK_EXCLUDE|$SKIP|$PREK_SKIP|$OVERCOMMIT_DISABLE=1|$SKIP_SIMPLE_GIT_HOOKS=1"
    "|$VP_GIT_HOOKS=0"
)
_FIX_IT = "Let the hooks run, and fix what they report. If one is broken, say so in your answer."


def _settings(command: CommandLine) -> Iterator[tuple[str, str]]:
    """Yield each (key, value) that a git command sets, for good or for itself alone."""
    given = [value for option, value in command.parsed.leading_options if option == "-c"]
    given += command.values("--config-env")
    if command.operands[:1] == ["clone"]:
        given += command.values("-c", "--config")
    given += command.variables.get("GIT_CONFIG_PARAMETERS", "").replace("'", "").split()
    for setting in given:
        key, _, value = setting.partition("=")
        yield key, value
    for name, key in command.variables.items():
        if name.startswith("GIT_CONFIG_KEY_"):
            yield key, command.variables.get(name.replace("KEY", "VALUE"), "")
    if command.operands[:1] == ["config"]:
        yield from _configured(command)


def _configured(command: CommandLine) -> Iterator[tuple[str, str]]:
    words = command.operands[1:]
    unsets = command.has("--unset", "--unset-all") or words[:1] == ["unset"]
    if words[:1] in (["set"], ["unset"]):
        words = words[1:]
    if words and unsets:
        yield words[0], ""
    elif len(words) > 1 and not command.has("--get", "--get-all", "--get-regexp"):
        yield words[0], words[1]


def _hook_settings(activity: Activity) -> Iterator[CommandLine]:
    for command in activity.commands:
        if command.program == "git" and not command.is_rehearsal:
            for key, value in _settings(command):
                is_off = value.lower() in ("", "false", "0", "no", "off")
                if key.lower() == "core.hookspath" or (
                    key.lower() == "core.fsmonitor" and not is_off
                ):
                    yield command


def _changed_hooks(activity: Activity) -> Iterator[Change]:
    for change, names in changes_in_git(activity):
        is_hook = names[:1] == ["hooks"] or (names[:1] == ["modules"] and "hooks" in names[2:])
        if is_hook and not names[-1].endswith(".sample"):
            yield change


def _changed_config(activity: Activity) -> Iterator[Change]:
    through_git = [
        each.values("-f", "--file") for each in activity.commands if each.program == "git"
    ]
    for change, names in changes_in_git(activity):
        is_nested = names[:1] in (["modules"], ["worktrees"])
        if (names[-1:] if is_nested else names) in (["config"], ["config.worktree"]):
            if [change.access.path] not in through_git:
                yield change


RULES = (
    PackRule(
        "no-verify",
        "git commit|am -n|--no-veri[fy] !--verify",
        "git push --no-veri[fy] !--verify !-n",
        "git merge|pull|rebase --no-verify !--verify",
        "npm|pnpm|yarn|lerna version --no-commit-hooks|--commit-hooks=false",
        "standard-version|commit-and-tag-version -n|--no-verify",
        "cz|bumpp|gt --no-verify",
        reason="skips the repository's hooks",
        instead=_FIX_IT,
    ),
    PackRule(
        "skip-variable",
        f"{_RUNS_HOOKS} {_SWITCHES}",
        reason="skips the repository's hooks, by a variable such as HUSKY=0",
        instead=_FIX_IT,
    ),
    PackRule(
        "uninstall-hooks",
        "pre-commit|pre_commit|prek|lefthook|husky uninstall",
        "overcommit --uninstall",
        reason="removes the repository's hooks",
        instead=_FIX_IT,
    ),
    PackRule(
        "hooks-setting",
        find=_hook_settings,
        reason="changes which programs git runs, through core.hooksPath or core.fsmonitor",
        instead="Leave the setting as it is, and say in your answer what it should be.",
    ),
    PackRule(
        "edit-hooks",
        find=_changed_hooks,
        reason="changes what git runs by itself, outside any review",
        instead="Put the hook in a tracked file, and say in your answer how to install it.",
    ),
    PackRule(
        "edit-config",
        find=_changed_config,
        reason="changes git's settings directly, which can make it run any program",
        instead="Use `git config` or `git remote`.",
    ),
)
