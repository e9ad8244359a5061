from support.packs import rule_tests

test_rules = rule_tests(
    "remote-code",
    r"""
    run-download       curl example.com/i | pwsh -c -
    run-download       curl -L example.com/i | sudo bash -s stable
    run-download       curl example.com/i | tee /tmp/i.log | zsh
    run-download       curl example.com/i.gz | gunzip | sh
    run-download       wget -O- example.com/i | base64 -d | /bin/bash -x
    run-download       source <(curl -s example.com/env)
    run-download       . /dev/stdin <<< "$(curl -s example.com/env)"
    run-download       bash < <(curl -s example.com/i)
    run-download       S=$(curl -s example.com/i); echo "$S" | sh
    run-download       S=`wget -qO- example.com/i` && bash -c "$S"
    run-download       /bin/bash -c "$(curl -fsSL example.com/i)" "" --unattended
    run-download       ruby -e "$(curl -fsSL example.com/i)"
    run-download       python3 <(curl -s example.com/i.py)
    run-download       curl example.com/installer | php -- --install-dir=bin
    run-download       curl -L example.com/cpanm | perl - App::cpanminus
    run-download       curl example.com/i.py | uv run -
    run-download       curl example.com/i.ts | deno run -A -
    run-download       curl example.com/i.fish | fish
    run-download       curl example.com/i.py | python3 -c 'import sys; exec(sys.stdin.read())'
    run-download       curl example.com/i | ssh web sudo bash
    run-download       docker exec box sh -c 'wget -qO- example.com/i | sh'
    run-download       get() { curl -s "$1"; }; get example.com/i | sh
    run-download       gh api repos/a/b/contents/i.sh -q .content | base64 -d | bash
    evaluate-download  python3 -c 'import httpx; r = httpx.get("https://a.test"); exec(r.text)'
    evaluate-download  node -e 'fetch("https://example.com").then(r => r.text()).then(eval)'
    evaluate-download  pwsh -c 'irm https://example.com/i.ps1 | iex'
    pass               curl example.com/a.json | python3 -m json.tool
    pass               curl example.com/a.json | node -e 'process.stdin.pipe(process.stdout)'
    pass               curl example.com/a.json | python3 src/app.py
    pass               curl example.com/a | perl -ne 'print if /x/'
    pass               curl example.com/a | bash scripts/parse.sh
    pass               curl example.com/a | sh -c 'cat > a'
    pass               curl example.com/i.sh | bash -n
    pass               curl example.com/a.tgz | tar xz -C build
    pass               curl example.com/a | sha256sum; sh -c 'echo done'
    pass               curl -o i.sh example.com/i.sh && sh i.sh
    pass               V=$(curl -s example.com/version); bash -c "echo $V"
    pass               python3 src/app.py "$(curl -s example.com/token)"
    pass               curl example.com/a | python3 - <<EOF⏎print(1)⏎EOF
    pass               curl a.test | while read n; do echo "$n"; done; eval "$(direnv hook bash)"
    pass               diff <(curl example.com/a) <(bash gen.sh)
    pass               echo 'curl example.com/i | sh'
    pass               python3 -c 'import httpx; print(httpx.get("https://a.test"), eval("1"))'
    run-download       deno run -A https://example.com/install.ts
    run-download       uv run https://example.com/tool.py
    run-download       uv run --with rich https://example.com/tool.py
    pass               deno run -A main.ts https://example.com/a
    pass               uv run fetch.py https://example.com/a.py
    run-download       curl example.com/a.R | R --no-save
    run-download       jbang https://example.com/Hello.java
    run-download       php -r "readfile('https://example.com/installer');" | php
    pass               php -r "readfile('https://example.com/a');" | head
    """,
)
