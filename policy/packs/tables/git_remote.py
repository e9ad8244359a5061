"""The pack `git-remote`: what destroys history that other people share."""

from __future__ import annotations

from ..rule import PackRule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..command import CommandLine

SUMMARY = "force pushes, and deleting remote branches, tags, releases or repositories"
VALUES = {
    "git push": "-o --push-option --repo --receive-pack --exec",
    "gh": "-X --method -R --repo -H --header -f -F --hostname",
    "glab": "-X --method -R --repo",
}
_PUSH = "git push|send-pack !-n|--dr[y-run]"
_API_MARKS = ("api.github.com/", "/api/v3/repos/", "/api/v4/projects/")
_GITLAB_REFS = ("repository/branches/", "repository/tags/", "releases/")
_ASK = "Leave it, and say in your answer what should be deleted."


def _deletes(command: CommandLine) -> bool:
    """A lone `:` is no deletion: it pushes the branches that both sides have."""
    refs = [word for word in command.operands if word.startswith(":")]
    return command.has("-d", "--de[lete]") or refs != [":"]


def _names_ref_or_repository(command: CommandLine) -> bool:
    """Whether a path of GitHub's or GitLab's API is that of a repository, a release or a ref."""
    for operand in command.operands:
        if command.program == "curl" and not any(mark in operand for mark in _API_MARKS):
            continue
        if names := operand.partition("projects/")[2].strip("/"):
            below = names.partition("/")[2]
            if not below or below.startswith(_GITLAB_REFS):
                return True
        _, found, rest = operand.partition("repos/")
        parts = rest.partition("?")[0].strip("/").split("/")
        if found and (len(parts) <= 2 or "/git/refs/" in operand):
            return True
        if found and parts[-2:-1] == ["releases"]:
            return True
    return False


RULES = (
    PackRule(
        "force-push",
        f"{_PUSH} -f|--force",
        f"{_PUSH} ... +*",
        "git -c=remote.*.push=+* push !-n",
        "gh repo sync --force",
        "gt submit|s|ss -f|--force",  # Graphite uses a lease otherwise.
        "gh api ... */git/refs/* -F=force=true|--field=force=true|-f=force=true",
        reason="overwrites history on the remote, with whatever others have pushed",
        instead="Pull or rebase, then push. On a branch of your own, use --force-with-lease.",
    ),
    PackRule(
        "delete-ref",
        f"{_PUSH} -d|--de[lete]",
        f"{_PUSH} ... :*",
        "jj git push --deleted",
        when=_deletes,
        reason="deletes a branch or tag on the remote",
        instead=_ASK,
    ),
    PackRule(
        "mirror",
        f"{_PUSH} --m[irror]",
        "git -c=remote.*.mirror=true push !-n",
        "git config ... remote.*.mirror true",
        reason="overwrites every ref on the remote, and deletes those that are not here",
        instead="Push the branches that you mean, by name.",
    ),
    PackRule(
        "prune",
        f"{_PUSH} --pru[ne]",
        reason="deletes the remote's branches that are not here",
        instead="Push without --prune. To tidy your own copy, use `git fetch --prune`.",
    ),
    PackRule(
        "delete-repository",
        "gh|glab repo|project delete",
        "hub delete",
        reason="deletes a repository, with its issues and releases",
        instead=_ASK,
    ),
    PackRule(
        "delete-release",
        "gh|glab release delete|delete-asset",
        reason="deletes a release or its files, which others may depend on",
        instead=_ASK,
    ),
    PackRule(
        "api-delete",
        "gh|hub|glab api -X=delete|--method=delete",
        "curl -X=delete|--request=delete",
        when=_names_ref_or_repository,
        reason="deletes a repository, a release or a ref",
        instead=_ASK,
    ),
)
