from support.packs import rule_tests

test_rules = rule_tests(
    "git-remote",
    r"""
    api-delete         glab api -X DELETE projects/12/repository/branches/topic
    api-delete         curl -X DELETE https://api.github.com/repos/o/r/git/refs/tags/v1
    pass               glab api -X DELETE projects/12/labels/old
    pass               curl -X DELETE localhost:3000/projects/12
    mirror             git config remote.origin.mirror true
    force-push         git push -f
    force-push         git push -uf origin main
    force-push         git -C app --no-pager push origin HEAD:main --force
    force-push         git push origin +main
    force-push         git push --force-with-lease --force
    force-push         git push -n --no-dry-run -f; git push -f
    force-push         git -c alias.p='push -f' p
    force-push         F=--force; sudo -u ci env A=1 git push $F
    force-push         ssh -p 22 build -t 'cd app && git push -f'
    force-push         ssh build <<EOF⏎git push -f⏎EOF
    force-push         echo 'git push -f' | docker exec -i -u ci box sh
    force-push         docker compose -f ci.yml run --rm -e A=1 app git push -f
    force-push         kubectl -n ci exec pod -c app -- bash -c 'git push -f'
    force-push         ssh a ssh b docker exec box git push -f
    force-push         gh repo sync acme/fork --force
    force-push         gh api -X PATCH repos/a/b/git/refs/heads/main -f sha=1 -F force=true
    delete-ref         git push -d origin topic
    delete-ref         git push origin --del topic
    delete-ref         git push origin main :topic
    mirror             git push --mirror backup
    prune              git push --prune --all origin
    delete-repository  gh repo delete acme/shop --yes
    delete-release     gh release -R acme/shop delete v1 --cleanup-tag
    api-delete         gh api --method=DELETE /repos/acme/shop
    api-delete         gh api repos/acme/shop/releases/12 -XDELETE
    pass               git push --force-with-lease --force-if-includes origin topic
    pass               git push -fn origin main
    pass               git push -f --dry-run
    pass               git push -f -h
    pass               git push origin :
    pass               git push -o -f origin main
    pass               git push -ofast origin main
    pass               git stash push -f
    pass               git commit -m 'git push -f'
    pass               gh repo delete --help
    pass               gh api -X DELETE repos/acme/shop/issues/3/labels/bug
    pass               ssh build 'echo git push -f'
    pass               docker exec box grep -r 'git push -f' .
    force-push         gt submit --force
    pass               gt submit --stack
    delete-ref         jj git push --deleted
    pass               jj git push -b topic
    """,
)
