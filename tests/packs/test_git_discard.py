from support.packs import rule_tests

test_rules = rule_tests(
    "git-discard",
    r"""
    reset-branch     git checkout -B main origin/main
    reset-branch     git switch -C main HEAD~1
    pass             git checkout -B brand-new
    reset-hard       git fetch && git reset origin/main --hard
    checkout-paths   git checkout .
    checkout-paths   git checkout HEAD -- README.md
    checkout-paths   git checkout HEAD~1 README.md
    checkout-paths   git checkout src/app.py
    restore          git restore .
    restore          git restore -SW src
    restore          git restore --source=HEAD~2 README.md
    clean            git clean -xdf
    clean            git clean --force -e keep
    force-switch     git checkout -f main
    force-switch     git switch --force main
    force-remove     git rm -rf src
    delete-branch    git branch --delete --force topic
    delete-branch    git branch | grep fix | xargs git branch -D
    drop-stash       git stash drop -q stash@{1}
    remove-worktree  git worktree remove build/wt -ff
    pass             git reset HEAD README.md
    pass             git reset --keep HEAD~1
    pass             git checkout main
    pass             git checkout -
    pass             git checkout -b fix origin/main
    pass             git checkout --track origin/fix
    pass             git switch -c fix
    pass             git restore -S .
    pass             git clean -fdn
    pass             git rm -rf --cached src
    pass             git stash pop
    pass             git worktree remove build/wt
    reset-branch     git branch -f main origin/main
    reset-branch     git branch -M topic main
    pass             git branch -f brand-new main
    pass             git branch -M main
    force-switch     git submodule update --init --force
    force-switch     gh pr checkout 12 --force
    pass             git submodule update --init
    """,
)
