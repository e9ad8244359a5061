from support.packs import rule_tests

test_rules = rule_tests(
    "publish",
    r"""
    npm             npm --workspace a publish --dry-run=false
    npm             yarn workspaces foreach -A npm publish
    npm             pnpm changeset publish
    npm             npx @changesets/cli publish
    npm             npx semantic-release
    pypi            uvx twine upload -r pypi dist/a.whl
    pypi            python setup.py sdist upload
    crates          cargo release patch --execute
    rubygems        bundle exec rake release
    nuget           nuget push a.nupkg -Source https://feed.example.com
    maven           ./mvnw -B clean deploy -DskipTests
    gradle          ./gradlew :core:publishAllPublicationsToCentralRepository
    other-registry  mix hex.publish --yes
    remove          cargo yank --version 1.0.0
    remove          gem yank a -v 1.0.0
    pass            npm --silent run publish
    pass            npm_config_dry_run=true npm publish
    pass            npm publish --registry http://localhost:4873
    pass            pnpm --filter publish build
    pass            npx semantic-release -d
    pass            twine upload --repository testpypi dist/a.whl
    pass            cargo publish -n
    pass            cargo -q test publish
    pass            cargo release patch
    pass            cargo yank --undo --version 1.0.0
    pass            dotnet nuget push a.nupkg -s ./feed
    pass            mvn -pl deploy install
    pass            mvn release:perform -DdryRun=true
    pass            ./gradlew publishToMavenLocal
    pass            ./gradlew build -x publish
    maven           mill __.publish
    other-registry  conan upload 'acme/*' -r central -c
    other-registry  swift package-registry publish acme.lib 1.0.0
    other-registry  goreleaser release --clean
    pass            goreleaser release --snapshot --clean
    pass            goreleaser release --skip=sign,publish
    pass            mill __.publishLocal
    """,
)
