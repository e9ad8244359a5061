"""The long options of programs that accept them cut short, or whose operands they could shift.

`name=` takes a value that may stand apart, and `,x` is the short option that means the same. What
is done with a value is in the program's row. `tests/support/help_text.py` prints an entry from a
program's `--help`, and `make test-oracle` compares them all with the installed programs.
"""

LONG_OPTIONS = {
    "basename": ("multiple,a suffix=,s zero,z"),
    "realpath": (
        "canonicalize-existing,e canonicalize-missing,m logical,L physical,P quiet,q relative-to= "
        "relative-base= strip,s no-symlinks,s zero,z"
    ),
    "seq": ("format=,f separator=,s equal-width,w"),
    "date": (
        "date=,d debug file=,f iso-8601,I resolution rfc-email,R rfc-3339= reference=,r set=,s "
        "utc,u universal,u"
    ),
    "head": ("bytes=,c lines=,n quiet,q silent,q verbose,v zero-terminated,z"),
    "tail": (
        "bytes=,c follow,f lines=,n max-unchanged-stats= pid= quiet,q silent,q retry "
        "sleep-interval=,s verbose,v zero-terminated,z"
    ),
    "sort": (
        "ignore-leading-blanks,b dictionary-order,d ignore-case,f general-numeric-sort,g "
        "ignore-nonprinting,i month-sort,M human-numeric-sort,h numeric-sort,n random-sort,R "
        "random-source= reverse,r sort= version-sort,V batch-size= compress-program= debug "
        "files0-from= key=,k merge,m output=,o stable,s buffer-size=,S field-separator=,t "
        "temporary-directory=,T parallel= unique,u zero-terminated,z"
    ),
    "uniq": (
        "count,c repeated,d all-repeated skip-fields=,f group ignore-case,i skip-chars=,s unique,u "
        "zero-terminated,z check-chars=,w"
    ),
    "tac": ("before,b regex,r separator=,s"),
    "shuf": (
        "echo,e input-range=,i head-count=,n output=,o random-source= repeat,r zero-terminated,z"
    ),
    "wc": ("bytes,c chars,m lines,l files0-from= max-line-length,L words,w"),
    "cut": (
        "bytes=,b characters=,c delimiter=,d fields=,f complement only-delimited,s "
        "output-delimiter= zero-terminated,z"
    ),
    "paste": ("delimiters=,d serial,s zero-terminated,z"),
    "join": ("ignore-case,i check-order nocheck-order header zero-terminated,z"),
    "comm": ("check-order nocheck-order output-delimiter= total zero-terminated,z"),
    "nl": (
        "body-numbering=,b section-delimiter=,d footer-numbering=,f header-numbering=,h "
        "line-increment=,i join-blank-lines=,l number-format=,n no-renumber,p number-separator=,s "
        "starting-line-number=,v number-width=,w"
    ),
    "od": (
        "address-radix=,A endian= skip-bytes=,j read-bytes=,N strings,S format=,t "
        "output-duplicates,v width,w traditional"
    ),
    "strings": (
        "data,d print-file-name,f bytes= radix=,t include-all-whitespace,w target=,T encoding=,e "
        "unicode= output-separator=,s"
    ),
    "column": (
        "table,t table-name=,n table-order=,O table-columns=,N table-columns-limit=,l "
        "table-noextreme=,E table-noheadings,d table-header-repeat,e table-hide=,H table-right=,R "
        "table-truncate=,T table-wrap=,W keep-empty-lines,L json,J tree=,r tree-id=,i "
        "tree-parent=,p output-width=,c output-separator=,o separator=,s fillrows,x"
    ),
    "fold": ("bytes,b spaces,s width=,w"),
    "fmt": (
        "crown-margin,c prefix=,p split-only,s tagged-paragraph,t uniform-spacing,u width=,w "
        "goal=,g"
    ),
    "pr": (
        "across,a show-control-chars,c double-space,d date-format=,D expand-tabs,e form-feed,F "
        "header=,h output-tabs,i join-lines,J length=,l merge,m number-lines,n "
        "first-line-number=,N indent=,o no-file-warnings,r separator,s sep-string,S omit-header,t "
        "omit-pagination,T show-nonprinting,v width=,w page-width=,W"
    ),
    "expand": ("initial,i tabs=,t"),
    "base64": ("decode,d ignore-garbage,i wrap=,w"),
    "iconv": ("from-code=,f to-code=,t list,l output=,o silent,s verbose usage"),
    "file": (
        "magic-file=,m uncompress,z uncompress-noreport,Z brief,b checking-printout,c exclude=,e "
        "exclude-quiet= files-from=,f separator=,F mime,i apple extension mime-type mime-encoding "
        "keep-going,k list,l dereference,L no-dereference,h no-buffer,n no-pad,N print0,0 "
        "preserve-date,p parameter,P raw,r special-files,s no-sandbox,S compile,C debug,d"
    ),
    "cmp": ("print-bytes,b ignore-initial=,i verbose,l bytes=,n quiet,s silent,s"),
    "diff": (
        "normal brief,q report-identical-files,s context,c unified,u ed,e rcs,n side-by-side,y "
        "width=,W left-column suppress-common-lines show-c-function,p show-function-line=,F label= "
        "expand-tabs,t initial-tab,T tabsize= suppress-blank-empty paginate,l recursive,r "
        "no-dereference new-file,N unidirectional-new-file ignore-file-name-case "
        "no-ignore-file-name-case exclude=,x exclude-from=,X starting-file=,S from-file= to-file= "
        "ignore-case,i ignore-tab-expansion,E ignore-trailing-space,Z ignore-space-change,b "
        "ignore-all-space,w ignore-blank-lines,B ignore-matching-lines=,I text,a strip-trailing-cr "
        "ifdef=,D line-format= minimal,d horizon-lines= speed-large-files color palette="
    ),
    "diff3": (
        "show-all,A ed,e show-overlap,E easy-only,3 overlap-only,x merge,m text,a "
        "strip-trailing-cr initial-tab,T diff-program= label=,L"
    ),
    "sdiff": (
        "output=,o ignore-case,i ignore-tab-expansion,E ignore-trailing-space,Z "
        "ignore-space-change,b ignore-all-space,W ignore-blank-lines,B ignore-matching-lines=,I "
        "strip-trailing-cr text,a width=,w left-column,l suppress-common-lines,s expand-tabs,t "
        "tabsize= minimal,d speed-large-files,H diff-program="
    ),
    "ls": (
        "all,a almost-all,A author escape,b block-size= ignore-backups,B color directory,d dired,D "
        "classify,F file-type format= full-time group-directories-first no-group,G "
        "human-readable,h si dereference-command-line,H dereference-command-line-symlink-to-dir "
        "hide= hyperlink indicator-style= inode,i ignore=,I kibibytes,k dereference,L "
        "numeric-uid-gid,n literal,N hide-control-chars,q show-control-chars quote-name,Q "
        "quoting-style= reverse,r recursive,R size,s sort= time= time-style= tabsize=,T width=,w "
        "context,Z zero"
    ),
    "tree": (
        "gitignore gitfile= ignore-case matchdirs metafirst prune info infofile= noreport charset= "
        "filelimit si du timefmt= inodes device dirsfirst filesfirst sort= nolinks hintro= houtro= "
        "fromfile fflinks"
    ),
    "du": (
        "null,0 all,a apparent-size block-size=,B bytes,b total,c dereference-args,D max-depth=,d "
        "files0-from= human-readable,h inodes dereference,L count-links,l no-dereference,P "
        "separate-dirs,S si summarize,s threshold=,t time time-style= exclude-from=,X exclude= "
        "one-file-system,x"
    ),
    "grep": (
        "extended-regexp,E fixed-strings,F basic-regexp,G perl-regexp,P regexp=,e file=,f "
        "ignore-case,i no-ignore-case word-regexp,w line-regexp,x null-data,z no-messages,s "
        "invert-match,v max-count=,m byte-offset,b line-number,n line-buffered with-filename,H "
        "no-filename,h label= only-matching,o quiet,q silent,q binary-files= text,a directories=,d "
        "devices=,D recursive,r dereference-recursive,R include= exclude= exclude-from= "
        "exclude-dir= files-without-match,L files-with-matches,l count,c initial-tab,T null,Z "
        "before-context=,B after-context=,A context=,C group-separator= no-group-separator color "
        "colour binary,U"
    ),
    "rg": (
        "after-context=,A auto-hybrid-regex before-context=,B binary block-buffered byte-offset,b "
        "case-sensitive,s color= colors= column context=,C context-separator= count,c "
        "count-matches crlf debug dfa-size-limit= encoding=,E engine= field-context-separator= "
        "field-match-separator= file=,f files files-with-matches,l files-without-match "
        "fixed-strings,F follow,L glob=,g glob-case-insensitive heading hidden,. iglob= "
        "ignore-case,i ignore-file= ignore-file-case-insensitive include-zero invert-match,v json "
        "line-buffered line-number,n line-regexp,x max-columns=,M max-columns-preview max-count=,m "
        "max-depth= max-filesize= mmap multiline,U multiline-dotall no-config no-filename,I "
        "no-heading no-ignore no-ignore-dot no-ignore-exclude no-ignore-files no-ignore-global "
        "no-ignore-messages no-ignore-parent no-ignore-vcs no-line-number,N no-messages no-mmap "
        "no-pcre2-unicode no-require-git no-unicode null,0 null-data one-file-system "
        "only-matching,o passthru path-separator= pcre2,P pcre2-version pre= pre-glob= pretty,p "
        "quiet,q regex-size-limit= regexp=,e replace=,r search-zip,z smart-case,S sort= sortr= "
        "stats text,a threads=,j trim type=,t type-add= type-clear= type-list type-not=,T "
        "unrestricted,u vimgrep with-filename,H word-regexp,w"
    ),
    "sed": (
        "quiet,n silent,n debug expression=,e file=,f follow-symlinks in-place,i line-length=,l "
        "posix regexp-extended,E separate,s sandbox unbuffered,u null-data,z"
    ),
    "awk": (
        "file=,f field-separator=,F characters-as-bytes,b traditional,c copyright,C "
        "dump-variables,d debug,D exec=,E gen-pot,g include=,i trace,I load=,l lint,L bignum,M "
        "use-lc-numeric,N non-decimal-data,n pretty-print,o optimize,O profile,p posix,P "
        "re-interval,r no-optimize,s sandbox,S assign=,v source=,e lint-old,t"
    ),
    "ed": (
        "extended-regexp,E traditional,G loose-exit-status,l prompt=,p quiet,q silent,q "
        "restricted,r script,s verbose,v strip-trailing-cr"
    ),
    "patch": (
        "strip=,p fuzz=,F ignore-whitespace,l context,c ed,e normal,n unified,u forward,N "
        "reverse,R input=,i output=,o reject-file=,r ifdef=,D merge remove-empty-files,E set-utc,Z "
        "set-time,T quoting-style= backup,b backup-if-mismatch no-backup-if-mismatch "
        "version-control=,V prefix=,B basename-prefix=,Y suffix=,z get=,g batch,t force,f quiet,s "
        "silent,s verbose dry-run posix directory=,d reject-format= binary read-only="
    ),
    "tee": ("append,a ignore-interrupts,i output-error"),
    "touch": ("no-create,c date=,d no-dereference,h reference=,r time="),
    "truncate": ("no-create,c io-blocks,o reference=,r size=,s"),
    "fallocate": (
        "collapse-range,c dig-holes,d insert-range,i length=,l keep-size,n offset=,o punch-hole,p "
        "zero-range,z posix,x verbose,v"
    ),
    "mkfifo": ("mode=,m context"),
    "mkdir": ("mode=,m parents,p verbose,v context"),
    "mktemp": ("directory,d dry-run,u quiet,q suffix= tmpdir,p"),
    "rm": (
        "force,f interactive one-file-system no-preserve-root preserve-root recursive,r dir,d "
        "verbose,v"
    ),
    "rmdir": ("ignore-fail-on-non-empty parents,p verbose,v"),
    "shred": ("force,f iterations=,n random-source= size=,s remove verbose,v exact,x zero,z"),
    "chmod": (
        "changes,c silent,f quiet,f verbose,v no-preserve-root preserve-root reference= recursive,R"
    ),
    "chown": (
        "changes,c silent,f quiet,f verbose,v dereference no-dereference,h from= no-preserve-root "
        "preserve-root reference= recursive,R"
    ),
    "chgrp": (
        "changes,c silent,f quiet,f verbose,v dereference no-dereference,h no-preserve-root "
        "preserve-root reference= recursive,R"
    ),
    "split": (
        "suffix-length=,a additional-suffix= bytes=,b line-bytes=,C numeric-suffixes hex-suffixes "
        "elide-empty-files,e filter= lines=,l number=,n separator=,t unbuffered,u verbose"
    ),
    "csplit": (
        "suffix-format=,b prefix=,f keep-files,k suppress-matched digits=,n quiet,s silent,s "
        "elide-empty-files,z"
    ),
    "cp": (
        "archive,a attributes-only backup copy-contents force,f interactive,i link,l dereference,L "
        "no-clobber,n no-dereference,P preserve no-preserve= parents recursive,R reflink "
        "remove-destination sparse= strip-trailing-slashes symbolic-link,s suffix=,S "
        "target-directory=,t no-target-directory,T update,u verbose,v one-file-system,x context"
    ),
    "mv": (
        "backup force,f interactive,i no-clobber,n strip-trailing-slashes suffix=,S "
        "target-directory=,t no-target-directory,T update,u verbose,v context,Z"
    ),
    "ln": (
        "backup directory,d force,f interactive,i logical,L no-dereference,n physical,P relative,r "
        "symbolic,s suffix=,S target-directory=,t no-target-directory,T verbose,v"
    ),
    "install": (
        "backup compare,C directory,d group=,g mode=,m owner=,o preserve-timestamps,p strip,s "
        "strip-program= suffix=,S target-directory=,t no-target-directory,T verbose,v "
        "preserve-context context"
    ),
    "tar": (
        "catenate,A concatenate,A create,c delete diff,d compare,d append,r test-label list,t "
        "update,u extract,x get,x check-device listed-incremental=,g incremental,G hole-detection= "
        "ignore-failed-read level= no-check-device no-seek seek,n occurrence sparse-version= "
        "sparse,S add-file= directory=,C exclude= exclude-backups exclude-caches "
        "exclude-caches-all exclude-caches-under exclude-ignore= exclude-ignore-recursive= "
        "exclude-tag= exclude-tag-all= exclude-tag-under= exclude-vcs exclude-vcs-ignores no-null "
        "no-recursion no-unquote no-verbatim-files-from,T null,T recursion files-from=,T unquote "
        "verbatim-files-from,T exclude-from=,X anchored ignore-case no-anchored no-ignore-case "
        "no-wildcards no-wildcards-match-slash wildcards wildcards-match-slash "
        "keep-directory-symlink keep-newer-files keep-old-files,k no-overwrite-dir one-top-level "
        "overwrite overwrite-dir recursive-unlink remove-files skip-old-files unlink-first,U "
        "verify,W ignore-command-error no-ignore-command-error to-stdout,O to-command= "
        "atime-preserve clamp-mtime delay-directory-restore group= group-map= mode= mtime= touch,m "
        "no-delay-directory-restore no-same-owner no-same-permissions numeric-owner owner= "
        "owner-map= preserve-permissions,p same-permissions,p same-owner sort= preserve-order,s "
        "same-order,s acls no-acls no-selinux no-xattrs selinux xattrs xattrs-exclude= "
        "xattrs-include= force-local file=,f info-script=,F new-volume-script=,F tape-length=,L "
        "multi-volume,M rmt-command= rsh-command= volno-file= blocking-factor=,b "
        "read-full-records,B ignore-zeros,i record-size= format=,H old-archive portability "
        "pax-option= posix label=,V auto-compress,a use-compress-program=,I bzip2,j xz,J lzip lzma "
        "lzop no-auto-compress zstd gzip,z gunzip,z ungzip,z compress,Z uncompress,Z backup "
        "hard-dereference dereference,h starting-file=,K newer-mtime= newer=,N after-date=,N "
        "one-file-system absolute-names,P suffix= strip-components= transform= xform= checkpoint "
        "checkpoint-action= full-time index-file= check-links,l no-quote-chars= quote-chars= "
        "quoting-style= block-number,R show-defaults show-omitted-dirs show-snapshot-field-ranges "
        "show-transformed-names show-stored-names totals utc verbose,v warning= interactive,w "
        "confirmation,w restrict usage"
    ),
    "gzip": (
        "stdout,c decompress,d force,f keep,k list,l license,L no-name,n name,N quiet,q "
        "recursive,r rsyncable suffix=,S synchronous test,t verbose,v fast,1 best,9"
    ),
    "bzip2": (
        "decompress,d compress,z keep,k force,f test,t stdout,c quiet,q verbose,v license,L "
        "small,s fast best"
    ),
    "xz": (
        "compress,z decompress,d test,t list,l keep,k force,f stdout,c single-stream no-sparse "
        "suffix=,S files files0 format=,F check=,C ignore-check extreme,e threads=,T block-size= "
        "block-list= flush-timeout= memlimit-compress= memlimit-decompress= "
        "memlimit-mt-decompress= memlimit=,M no-adjust lzma1 lzma2 x86 arm armthumb arm64 powerpc "
        "ia64 sparc delta quiet,q verbose,v no-warn,Q robot info-memory long-help,H"
    ),
    "env": (
        "ignore-environment,i null,0 unset=,u chdir=,C split-string=,S block-signal default-signal "
        "ignore-signal list-signal-handling debug,v"
    ),
    "su": (
        "preserve-environment,m whitelist-environment=,w group=,g supp-group=,G command=,c "
        "session-command= fast,f shell=,s pty,P"
    ),
    "runuser": (
        "user=,u preserve-environment,m whitelist-environment=,w group=,g supp-group=,G command=,c "
        "session-command= fast,f shell=,s pty,P"
    ),
    "timeout": ("preserve-status foreground kill-after=,k signal=,s verbose,v"),
    "time": ("append,a format=,f output=,o portability,p quiet,q verbose,v"),
    "nice": ("adjustment=,n"),
    "ionice": ("class=,c classdata=,n pid=,p pgid=,P ignore,t uid=,u"),
    "taskset": ("all-tasks,a pid,p cpu-list,c"),
    "chrt": (
        "batch,b deadline,d fifo,f idle,i other,o rr,r reset-on-fork,R sched-runtime=,T "
        "sched-period=,P sched-deadline=,D all-tasks,a max,m pid,p verbose,v"
    ),
    "stdbuf": ("input=,i output=,o error=,e"),
    "unshare": (
        "mount,m uts,u ipc,i net,n pid,p user,U cgroup,C time,T fork,f map-user= map-group= "
        "map-root-user,r map-current-user,c map-auto map-users= map-groups= kill-child mount-proc "
        "propagation setgroups keep-caps root=,R wd=,w setuid=,S setgid=,G monotonic= boottime="
    ),
    "chroot": ("groups= userspec= skip-chdir"),
    "setsid": ("ctty,c fork,f wait,w"),
    "flock": (
        "shared,s exclusive,x unlock,u nonblock,n timeout=,w conflict-exit-code=,E close,o "
        "command=,c no-fork,F verbose"
    ),
    "script": (
        "log-in=,I log-out=,O log-io=,B log-timing=,T timing,t logging-format=,m append,a "
        "command=,c return,e flush,f force echo=,E output-limit=,o quiet,q"
    ),
    "watch": (
        "beep,b color,c differences,d errexit,e chgexit,g equexit=,q interval=,n precise,p "
        "no-title,t no-wrap,w exec,x"
    ),
    "xargs": (
        "null,0 arg-file=,a delimiter=,d eof,e replace,i max-args=,n open-tty,o max-procs=,P "
        "interactive,p process-slot-var= no-run-if-empty,r max-chars=,s show-limits verbose,t "
        "exit,x"
    ),
    "make": (
        "always-make,B directory=,C debug environment-overrides,e eval=,E file=,f makefile=,f "
        "ignore-errors,i include-dir=,I jobs,j keep-going,k load-average,l max-load,l "
        "check-symlink-times,L just-print,n dry-run,n recon,n old-file=,o assume-old=,o "
        "output-sync,O print-data-base,p question,q no-builtin-rules,r no-builtin-variables,R "
        "silent,s quiet,s no-silent no-keep-going,S stop,S touch,t trace print-directory,w "
        "no-print-directory what-if=,W new-file=,W assume-new=,W warn-undefined-variables"
    ),
    "strip": (
        "input-target=,I output-target=,O target=,F preserve-dates,p "
        "enable-deterministic-archives,D disable-deterministic-archives,U remove-section=,R "
        "remove-relocations= strip-all,s strip-debug,g strip-dwo strip-unneeded only-keep-debug "
        "merge-notes,M no-merge-notes strip-symbol=,N keep-section= keep-symbol=,K "
        "keep-section-symbols keep-file-symbols wildcard,w discard-all,x discard-locals,X "
        "verbose,v info"
    ),
    "pg_dump": (
        "file=,f format=,F jobs=,j verbose,v compress=,Z lock-wait-timeout= no-sync data-only,a "
        "blobs,b no-blobs,B clean,c create,C extension=,e encoding=,E schema=,n exclude-schema=,N "
        "no-owner,O schema-only,s superuser=,S table=,t exclude-table=,T no-privileges,x "
        "binary-upgrade column-inserts disable-dollar-quoting disable-triggers enable-row-security "
        "exclude-table-data= extra-float-digits= if-exists include-foreign-data= inserts "
        "load-via-partition-root no-comments no-publications no-security-labels no-subscriptions "
        "no-table-access-method no-tablespaces no-toast-compression no-unlogged-table-data "
        "on-conflict-do-nothing quote-all-identifiers restrict-key= rows-per-insert= section= "
        "serializable-deferrable snapshot= strict-names use-set-session-authorization dbname=,d "
        "host=,h port=,p username=,U no-password,w password,W role="
    ),
    "psql": (
        "command=,c dbname=,d file=,f list,l set=,v variable=,v no-psqlrc,X echo-all,a "
        "echo-errors,b echo-queries,e echo-hidden,E log-file=,L no-readline,n output=,o quiet,q "
        "single-step,s single-line,S no-align,A csv field-separator=,F html,H pset=,P "
        "record-separator=,R tuples-only,t table-attr=,T expanded,x field-separator-zero,z "
        "record-separator-zero,0 host=,h port=,p username=,U no-password,w password,W"
    ),
    "curl": (
        "abstract-unix-socket= alt-svc= anyauth append,a aws-sigv4= basic cacert= capath= cert=,E "
        "cert-status cert-type= ciphers= compressed compressed-ssh config=,K connect-timeout= "
        "connect-to= continue-at=,C cookie=,b cookie-jar=,c create-dirs create-file-mode= crlf "
        "crlfile= curves= data=,d data-ascii= data-binary= data-raw= data-urlencode= delegation= "
        "digest disable,q disable-eprt disable-epsv disallow-username-in-url dns-interface= "
        "dns-ipv4-addr= dns-ipv6-addr= dns-servers= doh-cert-status doh-insecure doh-url= "
        "dump-header=,D egd-file= engine= etag-compare= etag-save= expect100-timeout= fail,f "
        "fail-early fail-with-body false-start form=,F form-escape form-string= ftp-account= "
        "ftp-alternative-to-user= ftp-create-dirs ftp-method= ftp-pasv ftp-port=,P ftp-pret "
        "ftp-skip-pasv-ip ftp-ssl-ccc ftp-ssl-ccc-mode= ftp-ssl-control get,G globoff,g "
        "happy-eyeballs-timeout-ms= haproxy-protocol head,I header=,H hostpubmd5= hostpubsha256= "
        "hsts= http0.9 http1.0,0 http1.1 http2 http2-prior-knowledge http3 http3-only "
        "ignore-content-length include,i insecure,k interface= ipv4,4 ipv6,6 json= "
        "junk-session-cookies,j keepalive-time= key= key-type= krb= libcurl= limit-rate= "
        "list-only,l local-port= location,L location-trusted login-options= mail-auth= mail-from= "
        "mail-rcpt= mail-rcpt-allowfails manual,M max-filesize= max-redirs= max-time=,m metalink "
        "negotiate netrc,n netrc-file= netrc-optional next,: no-alpn no-buffer,N no-clobber "
        "no-keepalive no-npn no-progress-meter no-sessionid noproxy= ntlm ntlm-wb oauth2-bearer= "
        "output=,o output-dir= parallel,Z parallel-immediate parallel-max= pass= path-as-is "
        "pinnedpubkey= post301 post302 post303 preproxy= progress-bar,# proto= proto-default= "
        "proto-redir= proxy=,x proxy-anyauth proxy-basic proxy-cacert= proxy-capath= proxy-cert= "
        "proxy-cert-type= proxy-ciphers= proxy-crlfile= proxy-digest proxy-header= proxy-insecure "
        "proxy-key= proxy-key-type= proxy-negotiate proxy-ntlm proxy-pass= proxy-pinnedpubkey= "
        "proxy-service-name= proxy-ssl-allow-beast proxy-ssl-auto-client-cert proxy-tls13-ciphers= "
        "proxy-tlsauthtype= proxy-tlspassword= proxy-tlsuser= proxy-tlsv1 proxy-user=,U proxy1.0= "
        "proxytunnel,p pubkey= quote=,Q random-file= range=,r rate= raw referer=,e "
        "remote-header-name,J remote-name,O remote-name-all remote-time,R remove-on-error "
        "request=,X request-target= resolve= retry= retry-all-errors retry-connrefused "
        "retry-delay= retry-max-time= sasl-authzid= sasl-ir service-name= show-error,S silent,s "
        "socks4= socks4a= socks5= socks5-basic socks5-gssapi socks5-gssapi-nec "
        "socks5-gssapi-service= socks5-hostname= speed-limit=,Y speed-time=,y ssl ssl-allow-beast "
        "ssl-auto-client-cert ssl-no-revoke ssl-reqd ssl-revoke-best-effort sslv2,2 sslv3,3 "
        "stderr= styled-output suppress-connect-headers tcp-fastopen tcp-nodelay telnet-option=,t "
        "tftp-blksize= tftp-no-options time-cond=,z tls-max= tls13-ciphers= tlsauthtype= "
        "tlspassword= tlsuser= tlsv1,1 tlsv1.0 tlsv1.1 tlsv1.2 tlsv1.3 tr-encoding trace= "
        "trace-ascii= trace-time unix-socket= upload-file=,T url= url-query= use-ascii,B user=,u "
        "user-agent=,A verbose,v write-out=,w xattr"
    ),
    "wget": (
        "background,b execute=,e output-file=,o append-output=,a debug,d quiet,q verbose,v "
        "input-file=,i force-html,F base=,B config= no-config rejected-log= tries=,t "
        "retry-connrefused retry-on-http-error= output-document=,O no-netrc continue,c start-pos= "
        "progress= show-progress timestamping,N no-if-modified-since no-use-server-timestamps "
        "server-response,S spider timeout=,T dns-timeout= connect-timeout= read-timeout= wait=,w "
        "waitretry= random-wait no-proxy quota=,Q bind-address= limit-rate= no-dns-cache "
        "ignore-case inet4-only,4 inet6-only,6 prefer-family= user= password= ask-password "
        "use-askpass= no-iri local-encoding= remote-encoding= unlink xattr force-directories,x "
        "protocol-directories directory-prefix=,P cut-dirs= http-user= http-password= no-cache "
        "default-page= adjust-extension,E ignore-length header= compression= max-redirect "
        "proxy-user= proxy-password= referer= save-headers user-agent=,U no-http-keep-alive "
        "no-cookies load-cookies= save-cookies= keep-session-cookies post-data= post-file= method= "
        "body-data= body-file= content-disposition content-on-error auth-no-challenge "
        "secure-protocol= https-only no-check-certificate certificate= certificate-type= "
        "private-key= private-key-type= ca-certificate= ca-directory= crl-file= pinnedpubkey= "
        "ciphers= no-hsts hsts-file ftp-user= ftp-password= no-remove-listing no-glob "
        "no-passive-ftp preserve-permissions retr-symlinks ftps-implicit ftps-resume-ssl "
        "ftps-clear-data-connection ftps-fallback-to-ftp warc-file= warc-header= warc-max-size= "
        "warc-cdx warc-dedup= no-warc-compression no-warc-digests no-warc-keep-log warc-tempdir= "
        "recursive,r level=,l delete-after convert-links,k convert-file-only backup-converted,K "
        "mirror,m page-requisites,p strict-comments accept=,A reject=,R accept-regex= "
        "reject-regex= regex-type= domains=,D exclude-domains= follow-ftp follow-tags= "
        "ignore-tags= span-hosts,H relative,L include-directories=,I trust-server-names "
        "exclude-directories=,X"
    ),
    "rsync": (
        "verbose,v info= debug= stderr= quiet,q no-motd checksum,c archive,a no-OPTION recursive,r "
        "inc-recursive i-r no-inc-recursive no-i-r relative,R no-implied-dirs backup,b backup-dir= "
        "suffix= update,u inplace append append-verify dirs,d old-dirs old-d mkpath links,l "
        "copy-links,L copy-unsafe-links safe-links insecure-links confine-root= munge-links "
        "copy-dirlinks,k keep-dirlinks,K hard-links,H perms,p executability,E chmod= acls,A "
        "xattrs,X owner,o group,g devices copy-devices write-devices specials drop-D times,t "
        "atimes,U open-noatime crtimes,N omit-dir-times,O omit-link-times,J super fake-super "
        "sparse,S preallocate dry-run,n whole-file,W no-whole-file no-W checksum-choice= "
        "one-file-system,x block-size=,B rsh=,e rsync-path= existing ignore-non-existing "
        "ignore-existing remove-source-files del delete delete-before delete-during delete-delay "
        "delete-after delete-excluded ignore-missing-args delete-missing-args ignore-errors force "
        "max-delete= max-size= min-size= max-alloc= partial partial-dir= delay-updates "
        "prune-empty-dirs,m numeric-ids usermap= groupmap= chown= timeout= contimeout= "
        "ignore-times,I size-only modify-window=,@ temp-dir=,T fuzzy,y compare-dest= copy-dest= "
        "link-dest= compress,z compress-choice= compress-level= compress-threads= skip-compress= "
        "cvs-exclude,C filter=,f exclude= exclude-from= include= include-from= files-from= from0,0 "
        "old-args secluded-args,s trust-sender copy-as= address= port= sockopts= blocking-io "
        "outbuf= stats 8-bit-output,8 human-readable,h progress itemize-changes,i remote-option=,M "
        "out-format= log-file= log-file-format= password-file= early-input= list-only bwlimit= "
        "stop-after= stop-at= fsync write-batch= only-write-batch= read-batch= protocol= iconv= "
        "checksum-seed= ipv4,4 ipv6,6"
    ),
    "git clone": (
        "verbose,v quiet,q progress reject-shallow no-checkout,n bare mirror local,l no-hardlinks "
        "shared,s recurse-submodules recursive jobs=,j template= reference= reference-if-able= "
        "dissociate origin=,o branch=,b upload-pack=,u depth= shallow-since= shallow-exclude= "
        "single-branch no-tags shallow-submodules separate-git-dir= config=,c server-option= "
        "ipv4,4 ipv6,6 filter= also-filter-submodules remote-submodules sparse bundle-uri="
    ),
    "git init": (
        "template= bare shared quiet,q separate-git-dir= initial-branch=,b object-format="
    ),
    "git archive": (
        "format= prefix= add-file= add-virtual-file= output=,o worktree-attributes verbose,v "
        "list,l remote= exec="
    ),
    "git grep": (
        "cached no-index untracked exclude-standard recurse-submodules invert-match,v "
        "ignore-case,i word-regexp,w text,a textconv recursive,r max-depth= extended-regexp,E "
        "basic-regexp,G fixed-strings,F perl-regexp,P line-number,n column full-name "
        "files-with-matches,l name-only files-without-match,L null,z only-matching,o count,c color "
        "break heading context=,C before-context=,B after-context=,A threads= show-function,p "
        "function-context,W and or not quiet,q all-match open-files-in-pager,O ext-grep "
        "max-count=,m"
    ),
    "git commit": (
        "quiet,q verbose,v file=,F author= date= message=,m reedit-message=,c reuse-message=,C "
        "fixup= squash= reset-author trailer= signoff,s template=,t edit,e cleanup= status "
        "gpg-sign,S all,a include,i interactive patch,p only,o no-verify,n dry-run short branch "
        "ahead-behind porcelain long null,z amend no-post-rewrite untracked-files,u "
        "pathspec-from-file= pathspec-file-nul"
    ),
    "git apply": (
        "exclude= include= no-add stat numstat summary check index intent-to-add,N cached "
        "unsafe-paths apply 3way,3 build-fake-ancestor= whitespace= ignore-space-change "
        "ignore-whitespace reverse,R unidiff-zero reject allow-overlap verbose,v quiet,q "
        "inaccurate-eof recount directory= allow-empty"
    ),
    "git clean": ("quiet,q dry-run,n force,f interactive,i exclude=,e"),
    "git rm": (
        "dry-run,n quiet,q cached force,f ignore-unmatch sparse pathspec-from-file= "
        "pathspec-file-nul"
    ),
    "git restore": (
        "source=,s staged,S worktree,W ignore-unmerged overlay quiet,q recurse-submodules progress "
        "merge,m conflict= ours,2 theirs,3 patch,p ignore-skip-worktree-bits pathspec-from-file= "
        "pathspec-file-nul"
    ),
    "git checkout": (
        "guess overlay quiet,q recurse-submodules progress merge,m conflict= detach,d track,t "
        "force,f orphan= overwrite-ignore ignore-other-worktrees ours,2 theirs,3 patch,p "
        "ignore-skip-worktree-bits pathspec-from-file= pathspec-file-nul"
    ),
    "git add": (
        "dry-run,n verbose,v interactive,i patch,p edit,e force,f update,u renormalize "
        "intent-to-add,N all,A ignore-removal refresh ignore-errors ignore-missing sparse chmod "
        "pathspec-from-file= pathspec-file-nul"
    ),
    "git am": (
        "interactive,i 3way,3 quiet,q signoff,s utf8,u keep,k keep-non-patch message-id,m keep-cr "
        "no-keep-cr scissors,c quoted-cr= whitespace= ignore-space-change ignore-whitespace "
        "directory= exclude= include= patch-format= reject resolvemsg continue resolved,r skip "
        "abort quit show-current-patch allow-empty committer-date-is-author-date ignore-date "
        "rerere-autoupdate gpg-sign,S empty="
    ),
    "git fetch": (
        "verbose,v quiet,q all set-upstream append,a atomic upload-pack= force,f multiple,m tags,t "
        "jobs=,j prefetch prune,p prune-tags,P recurse-submodules dry-run write-fetch-head keep,k "
        "update-head-ok,u progress depth= shallow-since= shallow-exclude= deepen= unshallow "
        "refetch update-shallow refmap= server-option=,o ipv4,4 ipv6,6 negotiation-tip= "
        "negotiate-only filter= auto-maintenance auto-gc show-forced-updates write-commit-graph "
        "stdin"
    ),
    "git pull": (
        "verbose,v quiet,q progress recurse-submodules rebase,r stat log signoff squash commit "
        "edit cleanup= ff ff-only verify verify-signatures autostash strategy=,s "
        "strategy-option=,X gpg-sign,S allow-unrelated-histories all append,a upload-pack= force,f "
        "tags,t prune,p jobs,j dry-run keep,k depth= shallow-since= shallow-exclude= deepen= "
        "unshallow update-shallow refmap= server-option=,o ipv4,4 ipv6,6 negotiation-tip= "
        "show-forced-updates set-upstream"
    ),
    "git push": (
        "verbose,v quiet,q repo= all mirror delete,d tags dry-run,n porcelain force,f "
        "force-with-lease force-if-includes recurse-submodules= thin receive-pack= exec= "
        "set-upstream,u progress prune no-verify follow-tags signed atomic push-option=,o ipv4,4 "
        "ipv6,6"
    ),
    "git ls-remote": (
        "quiet,q upload-pack= tags,t heads,h refs get-url sort= exit-code symref server-option=,o"
    ),
    "git merge": (
        "stat summary log squash commit edit,e cleanup= ff ff-only rerere-autoupdate "
        "verify-signatures strategy=,s strategy-option=,X message=,m file=,F into-name= verbose,v "
        "quiet,q abort quit continue allow-unrelated-histories progress gpg-sign,S autostash "
        "overwrite-ignore signoff no-verify"
    ),
    "git rebase": (
        "onto= keep-base no-verify quiet,q verbose,v no-stat,n signoff "
        "committer-date-is-author-date reset-author-date ignore-whitespace whitespace= "
        "force-rebase,f no-ff continue skip abort quit edit-todo show-current-patch apply merge,m "
        "interactive,i rerere-autoupdate empty= autosquash update-refs gpg-sign,S autostash "
        "exec=,x rebase-merges,r fork-point strategy=,s strategy-option=,X root "
        "reschedule-failed-exec reapply-cherry-picks"
    ),
    "git tag": (
        "list,l delete,d verify,v annotate,a message=,m file=,F edit,e sign,s cleanup= "
        "local-user=,u force,f create-reflog column contains= no-contains= merged= no-merged= "
        "sort= points-at= format= color ignore-case,i"
    ),
    "git format-patch": (
        "numbered,n no-numbered,N signoff,s stdout cover-letter numbered-files suffix= "
        "start-number= reroll-count=,v filename-max-length= rfc cover-from-description= "
        "subject-prefix= output-directory=,o keep-subject,k no-binary zero-commit "
        "ignore-if-in-upstream no-stat,p add-header= to= cc= from in-reply-to= attach inline "
        "thread signature= base= signature-file= quiet,q progress interdiff= range-diff= "
        "creation-factor= force-in-body-from"
    ),
    "git ls-files": (
        "cached,c deleted,d modified,m others,o ignored,i stage,s killed,k directory eol "
        "empty-directory unmerged,u resolve-undo exclude=,x exclude-from=,X exclude-per-directory= "
        "exclude-standard full-name recurse-submodules error-unmatch with-tree= abbrev debug "
        "deduplicate sparse format="
    ),
    "git hash-object": ("stdin stdin-paths no-filters literally path="),
    "git reset": (
        "quiet,q no-refresh mixed soft hard merge keep recurse-submodules patch,p intent-to-add,N "
        "pathspec-from-file= pathspec-file-nul"
    ),
    "git switch": (
        "create=,c force-create=,C guess discard-changes quiet,q recurse-submodules progress "
        "merge,m conflict= detach,d track,t force,f orphan= overwrite-ignore "
        "ignore-other-worktrees"
    ),
    "git cherry-pick": (
        "quit continue abort skip cleanup= no-commit,n edit,e signoff,s mainline=,m "
        "rerere-autoupdate strategy= strategy-option=,X gpg-sign,S ff allow-empty "
        "allow-empty-message keep-redundant-commits"
    ),
    "git revert": (
        "quit continue abort skip cleanup= no-commit,n edit,e signoff,s mainline=,m "
        "rerere-autoupdate strategy= strategy-option=,X gpg-sign,S reference"
    ),
    "git merge-file": ("stdout,p diff3 zdiff3 ours theirs union marker-size= quiet,q"),
    "pip install": (
        "requirement=,r constraint=,c no-deps pre editable=,e dry-run target=,t platform= "
        "python-version= implementation= abi= user root= prefix= src= upgrade,U upgrade-strategy= "
        "force-reinstall ignore-installed,I ignore-requires-python no-build-isolation use-pep517 "
        "check-build-dependencies break-system-packages config-settings=,C global-option= compile "
        "no-compile no-warn-script-location no-warn-conflicts no-binary= only-binary= "
        "prefer-binary require-hashes progress-bar= root-user-action= report= no-clean "
        "index-url=,i extra-index-url= no-index find-links=,f debug isolated require-virtualenv "
        "python= verbose,v quiet,q log= no-input keyring-provider= proxy= retries= timeout= "
        "exists-action= trusted-host= cert= client-cert= cache-dir= no-cache-dir "
        "disable-pip-version-check no-color no-python-version-warning use-feature= use-deprecated="
    ),
    "pip download": (
        "constraint=,c requirement=,r no-deps global-option= no-binary= only-binary= prefer-binary "
        "src= pre require-hashes progress-bar= no-build-isolation use-pep517 "
        "check-build-dependencies ignore-requires-python dest=,d platform= python-version= "
        "implementation= abi= no-clean index-url=,i extra-index-url= no-index find-links=,f debug "
        "isolated require-virtualenv python= verbose,v quiet,q log= no-input keyring-provider= "
        "proxy= retries= timeout= exists-action= trusted-host= cert= client-cert= cache-dir= "
        "no-cache-dir disable-pip-version-check no-color no-python-version-warning use-feature= "
        "use-deprecated="
    ),
}
