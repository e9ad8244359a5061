from support.packs import rule_tests

test_rules = rule_tests(
    "git-history",
    r"""
    pass            find . -type d -empty -delete
    expire-reflog   git reflog expire --expire-unreachable=now --all
    expire-reflog   git reflog delete HEAD@{2}
    prune-now       git gc --aggressive --prune=all
    prune-now       git prune
    prune-now       git prune --expire now -v
    prune-now       git -c gc.pruneExpire=now gc --quiet
    prune-now       git repack --cruft --cruft-expiration=now -d
    short-expiry    git config gc.reflogExpire now
    clear-stashes   git stash list | wc -l; git stash clear
    clear-stashes   git update-ref -d refs/stash
    filter-history  git filter-branch --env-filter 'export GIT_AUTHOR_NAME=x' HEAD
    filter-history  python3 -m git_filter_repo --path src
    filter-history  pipx run git-filter-repo --strip-blobs-bigger-than 1M
    filter-history  java -jar tools/bfg-1.14.0.jar --delete-files id_rsa
    delete-history  rm -rf .git
    delete-history  rm -rf ./.git/ && git init
    delete-history  rm -rf .git/*
    delete-history  rm -rf "$(git rev-parse --git-dir)"
    delete-history  rm -rf "$(git rev-parse --show-toplevel)/.git"
    delete-history  mv .git /tmp/old-git
    delete-history  find . -name .git -type d -prune -exec rm -rf {} +
    delete-history  find .git/objects -type f -delete
    delete-history  find .git -delete
    delete-history  rm .git/refs/heads/main
    delete-history  rm -f .git/packed-refs
    delete-history  : > .git/logs/HEAD
    delete-history  cd .git && rm -r logs
    delete-history  node -e "require('fs').rmSync('.git', {recursive: true})"
    delete-history  npx rimraf .git
    delete-history  ssh web 'cd /srv/app && rm -rf .git'
    delete-history  rsync -a --delete src/ .git/
    delete-history  rsync -a --delete --exclude refs --exclude logs src/ .git
    pass            rsync -a --delete --exclude={objects,refs,logs} src/ .git/
    pass            rsync -a --delete .git/ /tmp/mirror/.git/
    pass            git reflog show main
    pass            git reflog expire -n --all
    pass            git gc --aggressive
    pass            git gc --prune=2.weeks.ago
    pass            git prune -n
    pass            git prune-packed
    pass            git fetch --prune
    pass            git repack -ad
    pass            git config --get gc.pruneExpire
    pass            git config gc.reflogExpire never
    pass            git filter-repo --analyze
    pass            git stash push -m clear
    pass            pip install git-filter-repo
    pass            rm -f .git/index.lock .git/refs/heads/main.lock
    pass            find .git -name '*.lock' -delete
    pass            rm -rf .git/modules/lib .git/rebase-merge
    pass            rm -rf /tmp/copy/.git
    pass            git clone https://example.com/t.git build/t && rm -rf build/t/.git
    pass            cp -r .git /tmp/backup.git
    pass            chmod -R u+w .git/objects
    pass            tar czf /tmp/src.tgz --exclude=.git src
    pass            rm .gitignore
    pass            echo 'rm -rf .git' >> notes.md
    filter-history  git lfs migrate import --everything --include='*.psd'
    pass            git lfs migrate info --everything
    pass            git lfs migrate import --no-rewrite a.psd
    """,
)
