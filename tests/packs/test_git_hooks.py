from support.packs import rule_tests

test_rules = rule_tests(
    "git-hooks",
    r"""
    no-verify        npm version patch --no-commit-hooks
    hooks-setting    git --config-env=core.fsmonitor=PROGRAM status
    no-verify        git commit -nm wip
    no-verify        git commit -am wip -n
    no-verify        git commit --amend --no-edit --no-verif
    no-verify        git merge --no-verify topic
    no-verify        git rebase --no-verify main
    skip-variable    HUSKY=0 git commit -m wip
    skip-variable    export HUSKY=0; git push
    skip-variable    env SKIP=flake8,mypy git commit -m wip
    skip-variable    LEFTHOOK=false git commit -m wip
    skip-variable    docker exec -e HUSKY=0 box git commit -m wip
    uninstall-hooks  pre-commit uninstall
    uninstall-hooks  npx lefthook uninstall
    hooks-setting    git -c core.hooksPath=/dev/null commit -m wip
    hooks-setting    git config --local core.hookspath ''
    hooks-setting    git config set core.hooksPath /tmp/none
    hooks-setting    git config --unset core.hooksPath
    hooks-setting    git -c core.fsmonitor=./x status
    hooks-setting    git clone -c core.hooksPath=h https://example.com/t.git build/t
    hooks-setting    GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath git commit
    edit-hooks       rm .git/hooks/pre-commit
    edit-hooks       mv .git/hooks .git/hooks.off
    edit-hooks       ln -sf ../../check.sh .git/hooks/pre-push
    edit-hooks       cp README.md .git/hooks/
    edit-hooks       echo 'exit 0' | tee .git/hooks/commit-msg
    edit-hooks       python3 -c "open('.git/hooks/pre-commit', 'w').write('')"
    edit-config      printf '[core]\n' >> .git/config
    edit-config      perl -pi -e 's/a/b/' .git/config
    pass             git commit -m 'Explain --no-verify'
    pass             git commit -m -n
    pass             git commit -uno -m wip
    pass             git commit --amend --no-edit
    pass             git push -n origin main
    pass             git merge -n topic
    pass             git cherry-pick -n HEAD~1
    pass             git revert -n HEAD
    pass             HUSKY=0 npm ci
    pass             HUSKY=1 git commit -m wip
    pass             SKIP=mypy pre-commit run -a
    pass             pre-commit install
    pass             git config core.hooksPath
    pass             git config get core.hooksPath
    pass             git config --list | grep -i hookspath
    pass             git -c core.fsmonitor=false status
    pass             git grep -c core.hooksPath
    pass             git config -f .git/config user.name CI
    pass             git remote set-url origin https://example.com/t.git
    pass             cp .git/hooks/pre-commit.sample /tmp/hook
    pass             echo build >> .git/info/exclude
    pass             echo 'npm test' > .githooks/pre-commit
    pass             git init /tmp/t && echo 'exit 1' > /tmp/t/.git/hooks/pre-commit
    no-verify        npm version patch --commit-hooks=false
    no-verify        npx standard-version --no-verify
    no-verify        cz bump --no-verify
    no-verify        gt modify --no-verify
    pass             cz bump --changelog
    """,
)
