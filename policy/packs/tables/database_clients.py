"""Where each database client takes its statements from, and which database it opens."""

from __future__ import annotations

from ..queries.names import is_throwaway
from ..rule import fits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..command import CommandLine

POSTGRES = "psql|pgcli|ysqlsh|vsql|usql"
MYSQL = "mysql|mariadb|mycli|mysqlsh"
SQL_SERVER = "sqlcmd|mssql-cli|osql|tsql"
MONGO = "mongosh|mongo"
REDIS = "redis-cli|valkey-cli|keydb-cli|iredis"
DJANGO = "manage.py|django-admin|django-admin.py|django"
_OPERAND = "operand"

# For each pattern: its dialect, the options that hold SQL, and those that name a file of it.
# Every client also reads its input.
SQL_CLIENTS = {
    POSTGRES: ("postgres", "-c --command", "-f --file"),
    MYSQL: ("mysql", "-e --execute --init-command", "--file"),
    SQL_SERVER: ("sql-server", "-Q -q --query", "-i --input-file"),
    "sqlplus|sqlcl": ("oracle", "", ""),
    "cockroach sql": ("postgres", "-e --execute", "-f --file"),
    "clickhouse-client": ("other", "-q --query", "--queries-file"),
    "clickhouse client": ("other", "-q --query", "--queries-file"),
    "cqlsh|ycqlsh|hive|beeline|spark-sql|trino|presto": ("other", "-e --execute", "-f --file"),
    "snowsql|impala-shell": ("other", "-q --query", "-f --filename"),
    "snow sql": ("other", "-q --query", "-f --filename"),
    "influx -execute": ("other", "-execute", ""),
    "bq query !--dry_run": ("other", _OPERAND, ""),
    "turso db shell": ("postgres", _OPERAND, ""),
    "wrangler d1 execute --remote": ("postgres", "--command", "--file"),
    "supabase db query|execute": ("postgres", _OPERAND, "-f --file"),
    "heroku pg:psql|psql": ("postgres", "-c --command", "-f --file"),
    "fly|flyctl postgres|pg|mpg connect": ("postgres", "", ""),
    "kubectl cnpg psql": ("postgres", _OPERAND, ""),
    "railway connect": ("postgres", "", ""),
    "pscale shell": ("mysql", "", ""),
    "aws rds-data|redshift-data|athena": ("postgres", "--sql --query-string", ""),
    "gcloud spanner databases": ("other", "--sql --ddl", ""),
    "gcloud sql connect": ("postgres", "", ""),
    "prisma db execute": ("postgres", "", "--file"),
    "typeorm query": ("postgres", _OPERAND, ""),
    f"{DJANGO} dbshell": ("postgres", _OPERAND, ""),
    "rails db|dbconsole": ("postgres", "", ""),
    "console dbal:run-sql|doctrine:query:sql": ("mysql", _OPERAND, ""),
    "wp db query": ("mysql", _OPERAND, ""),
    "drush sql:query|sql-query|sqlq": ("mysql", _OPERAND, ""),
}

_POSTGRES_VALUES = "-h --host -p --port -U --username -d --dbname"
VALUES = {
    **dict.fromkeys(
        POSTGRES.split("|"), f"{_POSTGRES_VALUES} -c --command -f --file -v --set -o -F -P"
    ),
    **dict.fromkeys(("dropdb", "dropuser", "pg_restore"), f"{_POSTGRES_VALUES} -f -j -F -n -t"),
    **dict.fromkeys(
        (*MYSQL.split("|"), "mysqladmin", "mariadb-admin"),
        "-h --host -u --user -P --port -D --database -e --execute -S --socket",
    ),
    **dict.fromkeys(SQL_SERVER.split("|"), "-S -U -P -d -Q -q -i -o -h -H"),
    **dict.fromkeys(("clickhouse", "clickhouse-client", "snowsql"), "-h -q --query -d --database"),
    **dict.fromkeys(
        (*MONGO.split("|"), "mongorestore", "mongoimport"),
        "-h --host --port -u --username -p --password --authenticationDatabase --eval -f --file"
        " -d --db --uri",
    ),
    **dict.fromkeys(
        REDIS.split("|"),
        "-h -p -s -a -u -n -r -i -d -t --user --pass --cert --key --cacert --sni --pattern --url",
    ),
}
_DATABASE_OPTIONS = ("-d", "--dbname", "-D", "--database", "--db", "--uri", "--url")


def is_sql_client(command: CommandLine) -> bool:
    return any(fits(pattern, command) for pattern in SQL_CLIENTS)


def sql_of(command: CommandLine) -> tuple[str, str]:
    """Return the SQL that a client is given, and its dialect."""
    dialect, options, files = next(row for key, row in SQL_CLIENTS.items() if fits(key, command))
    texts = command.operands[1:] if options == _OPERAND else command.values(*options.split())
    texts = [*texts, *map(command.text_of, command.values(*files.split()))]
    if dialect == "oracle":
        texts += [command.text_of(word[1:]) for word in command.operands if word.startswith("@")]
    if not texts or options == _OPERAND:
        texts.append(command.input)
    return "\n;\n".join(texts), dialect


def mongo_script(command: CommandLine) -> str:
    files = [
        *command.values("-f", "--file"),
        *(at for at in command.operands if at.endswith(".js")),
    ]
    texts = [*command.values("--eval", "-eval"), *map(command.text_of, files)]
    return "\n".join(texts) or command.input


def redis_commands(command: CommandLine) -> list[list[str]]:
    """Return the words of each command that the client sends, with its name in capitals."""
    words = command.operands
    if command.has("--cluster"):
        words = words[2:] if words[:1] == ["call"] else []
    lines = [words] if words else [line.split() for line in command.input.splitlines()]
    return [[line[0].strip("\"'").upper(), *line[1:]] for line in lines if line]


def opens_a_throwaway(command: CommandLine) -> bool:
    """Whether the command names its database, and that is a test database or an SQLite file."""
    named = command.values(*_DATABASE_OPTIONS)
    if not named and fits(f"{POSTGRES}|{MYSQL}|{MONGO}|dropdb", command):
        named = [word for word in command.operands[:1] if not word.endswith(".js")]
    named = named or [command.variables.get("PGDATABASE", "")]
    return all(map(is_throwaway, named))
