"""What happened to a repository's history during a run: what was committed, what was fetched."""

from ..policy.project import read_text
from .git import git, lines

# How the reflog starts an entry for a commit that was made here, not one that arrived.
_MADE = ("commit", "cherry-pick", "revert", "am")
_REBASED = ("(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(continue)")


def count_commits(top: str, before: str, now: str, began: int) -> int:
    """Those that HEAD has gained, and those made here on a branch that was then left."""
    made = {commit for commit, when in _made(top, "HEAD") if when >= began}
    tips = made and made & set(lines(top, "rev-parse", "--branches"))
    return len(_gained(top, before, {now, *tips}))


def fetched_blobs(top: str, before: str, now: str) -> dict[str, set[str]]:
    """For each path, the blobs that fetched commits gave it on the way from `before` to `now`.

    A commit that was made here and pushed is on the remote too, and is not a fetched one.
    """
    if not now or now == before:
        return {}
    fetch_head = "".join(lines(top, "rev-parse", "--git-path", "FETCH_HEAD"))
    tips = {line.partition("\t")[0] for line in read_text(fetch_head).splitlines()}
    tips.update(lines(top, "rev-parse", "--remotes"))
    gained = _gained(top, before, {now})
    made = gained & {commit for commit, _ in _made(top, "--all")}
    fetched = gained & _gained(top, before, tips) - made
    blobs: dict[str, set[str]] = {}
    # A merge on the remote repeats what either side did, so our own edits are taken out again.
    for path, blob in _edits(top, fetched, "-m") - _edits(top, made):
        blobs.setdefault(f"{top}/{path}", set()).add(blob)
    return blobs


def blobs_in(top: str, commit: str) -> dict[str, str]:
    records = (git(top, "ls-tree", "-r", "-z", commit) or "").split("\0")[:-1]
    fields = (record.split("\t", 1) for record in records)
    return {f"{top}/{path}": about.split()[2] for about, path in fields if " blob " in about}


def _gained(top: str, before: str, tips: set[str]) -> set[str]:
    wanted = [tip for tip in tips if tip.isalnum() and tip != before]
    names = "".join(f"{name}\n" for name in [*wanted, *([f"^{before}"] if before else [])])
    found = lines(top, "rev-list", "--ignore-missing", "--stdin", stdin=names) if wanted else []
    return set(found)


def _made(top: str, ref: str) -> list[tuple[str, int]]:
    made: list[tuple[str, int]] = []
    for line in lines(top, "log", "-g", "-n2000", "--date=unix", "--format=%H %gd %gs", ref, "--"):
        commit, place, subject = line.split(" ", 2)
        action = subject.partition(":")[0]
        if action.partition(" ")[0] in _MADE or action.endswith(_REBASED):
            made.append((commit, int(place.rpartition("{")[2].rstrip("}"))))
    return made


def _edits(top: str, commits: set[str], *options: str) -> set[tuple[str, str]]:
    """Each path that these commits touch, with its new blob. That of a removed file is zeros."""
    command = ("diff-tree", "--stdin", "-r", "-z", "--root", "--no-commit-id", "--no-renames")
    names = "".join(f"{commit}\n" for commit in commits)
    fields = (git(top, *command, *options, stdin=names) or "").split("\0")[:-1]
    return {(path, about.split()[3]) for about, path in zip(fields[::2], fields[1::2], strict=True)}
