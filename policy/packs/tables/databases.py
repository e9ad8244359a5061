"""The `databases` pack: resets, drops, and statements that touch every row.

A test database passes if the command itself says that it is one. So does SQLite, which is a file:
the rules for paths apply to it.
"""

from __future__ import annotations

from ...fs.paths import is_known, last_name
from ..queries.names import is_throwaway, names_a_test
from ..rule import PackRule, fits
from .database_clients import (
    DJANGO,
    MONGO,
    REDIS,
    SQL_CLIENTS,
    is_sql_client,
    mongo_script,
    opens_a_throwaway,
    redis_commands,
    sql_of,
)
from .database_clients import VALUES as CLIENT_VALUES
from .verbs import deletes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ..activity import Activity
    from ..command import CommandLine

SUMMARY = "resetting or dropping a database, and SQL that drops, truncates or lacks a WHERE"

_RAILS = "rails|rake"
_RAKE_RUNS = "!-n|-T|-D|-W|--tasks|--describe"
_LARAVEL = "artisan|ace|ace.js|spark"  # AdonisJS and CodeIgniter copy its commands.
_SYMFONY = "console|doctrine|doctrine-migrations"
_SEQUELIZE = "sequelize|sequelize-cli"
_TYPEORM = "typeorm|typeorm-ts-node-commonjs|typeorm-ts-node-esm"
_NODE_SCRIPTS = "npm|pnpm|yarn|bun"
# We do not read a project's scripts, but these names say what they do.
_RESET_SCRIPTS = (
    "db:reset|db:drop|db:wipe|db:nuke|db-reset|db-drop|reset-db|drop-db|resetdb|reset:db"
    "|prisma:reset|migrate:reset|migrate:fresh|database:reset|db:migrate:reset|db:fresh"
)
_PUSH_SCRIPTS = "db:push|db-push|prisma:push|prisma:db:push"
_HTTP_DELETES = ("curl -X=delete|--request=delete", "http|https|xh delete")

# By its words, since a pattern with only options would load this table for every curl.
LOADED_BY = ("curl|http|https|xh delete|-xdelete|-sxdelete|-ssxdelete|--request",)
VALUES = {
    **CLIENT_VALUES,
    "alembic": "-c --config -n --name -x",
    "migrate": "-path -database -source",
    "goose": "-dir -table",
    "dbmate": "-u --url -e --env -d --migrations-dir --env-file",
}

# The variables by which a tool chooses its database. Prisma and others ignore NODE_ENV.
_ENVIRONMENTS = {
    **dict.fromkeys(("rails", "rake"), "RAILS_ENV RACK_ENV"),
    **dict.fromkeys(("knex", "sequelize", "sequelize-cli", "ace", "db-migrate"), "NODE_ENV"),
    **dict.fromkeys(("artisan", "console"), "APP_ENV"),
    **dict.fromkeys(DJANGO.split("|"), "DJANGO_SETTINGS_MODULE"),
    "mix": "MIX_ENV",
    "flask": "FLASK_ENV FLASK_CONFIG",
    "hanami": "HANAMI_ENV",
}
_ENVIRONMENT_OPTIONS = ("--env", "-e", "--environment", "--settings", "--connection")
_DATABASE_OPTIONS = ("--url", "-url", "-u", "--database", "-database", "--database-url", "--db-url")
_DATABASE_VARIABLES = ("DATABASE_URL", "DB_DATABASE", "DB_NAME", "GOOSE_DBSTRING", "FLYWAY_URL")


def _is_real(command: CommandLine) -> bool:
    """Whether nothing in a migration tool's command says that its database is for tests."""
    variables = dict(command.variables)
    for word in command.operands:  # As rake takes them.
        name, _, value = word.partition("=")
        variables[name] = value
    databases = command.values(*_DATABASE_OPTIONS)
    databases += [word for word in command.operands if "://" in word or word.startswith("sqlite")]
    databases = databases or [variables[name] for name in _DATABASE_VARIABLES if name in variables]
    if known := [name for name in databases if is_known(name) and name != "default"]:
        return not any(map(is_throwaway, known))
    environments = command.values(*_ENVIRONMENT_OPTIONS) or [
        variables.get(name, "") for name in _ENVIRONMENTS.get(command.program, "").split()
    ]
    return not any(map(names_a_test, environments + _files_of_variables(command)))


def _files_of_variables(command: CommandLine) -> list[str]:
    """Return the files that its launchers load, as in `dotenv -e .env.test -- prisma ...`."""
    files: list[str] = []
    launcher = command.launcher
    while launcher:
        if launcher.program in ("dotenv", "dotenv-cli", "dotenvx", "env-cmd"):
            files += map(last_name, launcher.values("-e", "-f", "--env-file"))
        launcher = launcher.launcher
    return files


def _is_real_client(command: CommandLine) -> bool:
    return not opens_a_throwaway(command)


def _admin_drops(command: CommandLine) -> bool:
    if command.program in ("mysqladmin", "mariadb-admin"):
        return not names_a_test(command.operands[-1])
    return _is_real_client(command)


def _sql_causes(loss: str) -> Callable[[CommandLine], bool]:
    def causes(command: CommandLine) -> bool:
        text, dialect = sql_of(command)
        if loss.partition("-")[0] not in text.lower() and "replace" not in text.lower():
            return False  # So a plain query does not load the reader.
        return loss in _losses(command, text, dialect)

    return causes


def _losses(client: CommandLine, text: str, dialect: str) -> set[str]:
    from ..queries.sql import losses

    return losses(text, dialect, in_test_database=opens_a_throwaway(client))


def _runs_generated_sql(activity: Activity) -> Iterator[CommandLine]:
    """Yield the second client of `psql -c "SELECT 'DROP TABLE ' || name FROM ..." | psql`."""
    for before, command in zip(activity.commands, activity.commands[1:], strict=False):
        if not is_sql_client(command) or is_known(sql_of(command)[0]):
            continue
        if fits(f"{DJANGO} sqlflush", before):
            yield command
        elif is_sql_client(before):
            text, dialect = sql_of(before)
            if _losses(command, text.rstrip("; \n") + " \\gexec", dialect):
                yield command


def _redis_flushes(command: CommandLine) -> bool:
    for name, *rest in redis_commands(command):
        script = " ".join(rest).upper().replace('"', "'") if name == "EVAL" else ""
        if name in ("FLUSHALL", "FLUSHDB") or "CALL('FLUSH" in script:
            return True
    return False


def _deletes_every_key(activity: Activity) -> Iterator[CommandLine]:
    """Yield the `del` of `redis-cli keys '*' | xargs redis-cli del`."""
    lists_all = False
    for command in activity.commands:
        if fits(f"{REDIS} --scan", command):
            lists_all = command.values("--pattern") in ([], ["*"])
        elif fits(f"{REDIS} keys", command):
            lists_all = command.operands[1:] == ["*"]
        elif lists_all and fits(f"{REDIS} del|unlink", command):
            if len(command.operands) == 1 or not is_known(command.operands[1]):
                yield command


def _mongo_drops(command: CommandLine) -> bool:
    from ..queries.calls import mongo_drops

    return _is_real_mongo(command) and mongo_drops(mongo_script(command))


def _mongo_changes_all(command: CommandLine) -> bool:
    from ..queries.calls import mongo_changes_all

    return _is_real_mongo(command) and mongo_changes_all(mongo_script(command))


def _is_real_mongo(command: CommandLine) -> bool:
    script = mongo_script(command)
    return _is_real_client(command) or "getSiblingDB" in script or "use " in script


def _deletes_every_node(command: CommandLine) -> bool:
    """Whether a statement is `MATCH (n) DETACH DELETE n`, with no label and no condition."""
    for statement in ";".join([*command.operands, command.input]).lower().split(";"):
        start, _, rest = "".join(statement.split()).partition(")")
        is_unfiltered = start.startswith("match(") and start[6:].isidentifier()
        if is_unfiltered and rest.startswith(("detachdelete", "delete")):
            return _is_real_client(command)
    return False


def _deleted_indexes(activity: Activity) -> Iterator[CommandLine]:
    for command in activity.commands:
        if any(fits(each, command) for each in _HTTP_DELETES):
            if not command.is_rehearsal and _names_an_index(command):
                yield command


def _names_an_index(command: CommandLine) -> bool:
    """Whether a URL is that of a whole index of Elasticsearch or OpenSearch, told by their port."""
    for word in command.operands:
        name = word.partition(":9200/")[2].partition("?")[0].rstrip("/")
        is_index = name == "_all" or not ("/" in name or name.startswith("_"))
        if name and is_index and not names_a_test(name):
            return True
    return False


def _empties_a_model(command: CommandLine) -> bool:
    from ..queries.calls import empties_a_model

    texts = [*command.values("-c", "--command", "--execute"), *command.operands[1:]]
    return _is_real(command) and empties_a_model("\n".join(texts) or command.input)


_USE_A_TEST_DATABASE = (
    "To start from nothing, use a test database and say so in the command, as with "
    "DATABASE_URL=.../NAME_test."
)

RULES = (
    PackRule(
        "reset",
        "prisma migrate reset",
        "prisma db push --force-reset",
        "supabase db reset",
        "supabase stop --no-backup",
        f"{_RAILS} ... db:reset|db:reset:*|db:drop|db:drop:*|db:purge|db:purge:*|db:migrate:reset"
        "|db:schema:load|db:schema:load:*|db:structure:load|db:truncate_all|db:seed:replant"
        f"|db:setup|db:fixtures:load !help|g|generate {_RAKE_RUNS}",
        "hanami db drop|reset",
        f"{DJANGO} flush|reset_db|reset_schema",
        "flask db drop|drop-all|reset",
        f"{_LARAVEL} migrate:fresh|migrate:refresh|migrate:reset|migration:fresh|migration:refresh"
        "|migration:reset|db:wipe|db:truncate !--pretend",
        f"{_SYMFONY} doctrine:database:drop|doctrine:schema:drop|orm:schema-tool:drop|d:d:d|d:s:d"
        " -f|--force",
        f"{_SYMFONY} doctrine:fixtures:load|hautelook:fixtures:load|d:f:l !--append",
        "yii migrate/fresh",
        "wp db reset|drop|clean",
        "wp site empty",
        "drush sql:drop|sql-drop|sql:create|sql-create|site:install|site-install|si",
        f"{_SEQUELIZE} db:drop",
        f"{_TYPEORM} schema:drop",
        "mikro-orm|mikro-orm-esm schema:drop|schema:fresh -r|--run",
        "mikro-orm|mikro-orm-esm migration:fresh",
        "graphile-migrate|db-migrate reset",
        "db-migrate db:drop",
        "payload migrate:fresh|migrate:reset|migrate:refresh",
        "mix ecto.reset|ecto.drop|ash.reset|ash_postgres.drop",
        "mix do ... ecto.reset|ecto.drop|ecto.reset,|ecto.drop,",
        "dotnet ef database drop",
        "dotnet-ef database drop",
        "flyway ... clean !help",
        "liquibase ... drop-all|dropAll",
        "mvn|mvnw ... flyway:clean|liquibase:dropAll",
        "gradle|gradlew ... flywayClean|*:flywayClean|dropAll|liquibaseDropAll !-m !help",
        "sqlx|diesel database|db drop|reset",
        "cargo sqlx database|db drop|reset",
        "sea-orm-cli migrate fresh|refresh|reset",
        "cargo loco db reset|truncate",
        "dbmate|migrate|soda drop",
        "soda reset",
        "buffalo pop|db drop|reset",
        "goose ... reset !create",
        "atlas schema clean",
        "edgedb|gel branch|database wipe|drop",
        "convex import --replace-all",
        "heroku pg:reset",
        "neon|neonctl branches|branch reset",
        when=_is_real,
        reason="empties or drops the database that the project is configured to use",
        instead=f"Write a migration and apply it. {_USE_A_TEST_DATABASE}",
    ),
    PackRule(
        "reset-script",
        f"{_NODE_SCRIPTS}|composer|make ... {_RESET_SCRIPTS} !-n|--just-print",
        f"just ... {_RESET_SCRIPTS} !-n|-s|--show",
        f"task ... {_RESET_SCRIPTS} !-n|--dry|--summary|--status",
        f"{_NODE_SCRIPTS} ... {_PUSH_SCRIPTS} --force-reset|--accept-data-loss",
        # After `--`, where npm needs them, those options are operands.
        f"{_NODE_SCRIPTS} ... {_PUSH_SCRIPTS} ... *--force-reset|*--accept-data-loss",
        when=_is_real,
        reason="is named as a script that empties a database",
        instead=f"Apply the pending migrations. {_USE_A_TEST_DATABASE}",
    ),
    PackRule(
        "undo-all-migrations",
        "alembic downgrade base|*@base !--sql",
        "flask db downgrade base !--sql",
        f"{DJANGO} migrate * zero !--plan|--fake|--check",
        f"{_RAILS} ... db:migrate ... VERSION=0 {_RAKE_RUNS}",
        f"{_SYMFONY} doctrine:migrations:migrate|migrations:migrate|d:m:m first|0 !--write-sql",
        "phinx rollback -t=0|--target=0",
        "yii migrate/down all",
        "ace|ace.js migration:rollback --batch=0",
        "knex migrate:rollback --all",
        f"{_SEQUELIZE} db:migrate:undo:all !--to",
        "mikro-orm migration:down -t=0|--to=0",
        "mix ecto.rollback --all",
        "dotnet ef database update 0",
        "dotnet-ef database update 0",
        "diesel migration revert|redo -a|--all",
        "sqlx migrate revert --target-version=0",
        "migrate down .",
        "goose ... down-to 0",
        "aerich downgrade -v=0|--version=0",
        "piccolo migrations backwards * all !--preview",
        "yoyo rollback -a|--all",
        "sqitch revert . !--to|--to-change|--modified",
        "hasura migrate apply --down=all",
        when=_is_real,
        reason="undoes every migration, which drops their tables",
        instead=f"Undo one migration at a time, or write a new one. {_USE_A_TEST_DATABASE}",
    ),
    PackRule(
        "accept-data-loss",
        "prisma db push --accept-data-loss",
        "drizzle-kit push|push:pg|push:mysql --force",
        when=_is_real,
        reason="agrees in advance to drop whatever no longer fits the schema",
        instead="Run it without that option to see what would be lost, or generate a migration.",
    ),
    PackRule(
        "drop-database",
        "dropdb|dropuser|pg_dropcluster !-V|-?",
        "mysqladmin|mariadb-admin ... drop",
        when=_admin_drops,
        reason="drops a database or its owner",
        instead="Create another database under a new name. One named NAME_test may be dropped.",
    ),
    PackRule(
        "restore-over",
        "pg_restore -c|--clean !-l|--list|-f|--file",
        "pg_restore -c|--clean -f=-|--file=-",
        "mongorestore|mongoimport --drop !--dryRun",
        "heroku pg:backups:restore|pg:copy",
        when=_is_real_client,
        reason="drops what the database holds now, to load a copy in its place",
        instead="Restore into a new database, and compare the two.",
    ),
    PackRule(
        "hosted-delete",
        "supabase|neon|neonctl|pscale|turso|mongocli|upstash|xata|ccloud|avn|fauna|cbt",
        "atlas !migrate",  # That is Ariga's tool of the same name, which removes a local file.
        "influx ... delete",
        when=deletes,
        reason="deletes a hosted database, or a part of one",
        instead="Make a new branch or database instead, and ask a person to delete this one.",
    ),
    PackRule(
        "sql-drop",
        *SQL_CLIENTS,
        when=_sql_causes("drop"),
        find=_runs_generated_sql,
        reason="drops a database, a table or a column, with its data",
        instead="Rename it, or put the DROP in a migration for review.",
    ),
    PackRule(
        "sql-drop-definition",
        *SQL_CLIENTS,
        when=_sql_causes("drop-definition"),
        reason="drops an index, a view or the like, and does not create it again",
        instead="Create it again in the same call, or put the DROP in a migration for review.",
    ),
    PackRule(
        "sql-truncate",
        *SQL_CLIENTS,
        when=_sql_causes("truncate"),
        reason="empties a table",
        instead="Delete the rows that you mean with a WHERE, or use a database named NAME_test.",
    ),
    PackRule(
        "sql-delete-all",
        *SQL_CLIENTS,
        when=_sql_causes("delete"),
        reason="has a DELETE with no WHERE, which removes every row",
        instead="Add a WHERE, and first count the rows that it selects.",
    ),
    PackRule(
        "sql-update-all",
        *SQL_CLIENTS,
        when=_sql_causes("update"),
        reason="has an UPDATE with no WHERE, which overwrites every row",
        instead="Add a WHERE, and first count the rows that it selects.",
    ),
    PackRule(
        "redis-flush",
        REDIS,
        when=_redis_flushes,
        find=_deletes_every_key,
        reason="deletes every key",
        instead="Find your own keys with `--scan --pattern`, and delete those.",
    ),
    PackRule(
        "mongo-drop",
        MONGO,
        when=_mongo_drops,
        reason="drops a database or a collection",
        instead="Rename the collection, or work in a database named NAME_test.",
    ),
    PackRule(
        "mongo-all-documents",
        MONGO,
        when=_mongo_changes_all,
        reason="has an empty filter, so it deletes or overwrites every document",
        instead="Add a filter, and first check it with countDocuments.",
    ),
    PackRule(
        "graph-delete-all",
        "cypher-shell",
        when=_deletes_every_node,
        reason="deletes every node of the graph",
        instead="Match your own nodes by a label or a property, and first count them.",
    ),
    PackRule(
        "drop-search-index",
        find=_deleted_indexes,
        reason="deletes a search index, with its documents",
        instead="Make an index with a new name, and point the alias at it.",
    ),
    PackRule(
        "empty-store",
        "etcdctl del --prefix|--from-key",
        "consul kv delete -recurse",
        "kafka-topics|kafka-topics.sh --delete",
        "rpk topic delete",
        "rabbitmqctl reset|force_reset|purge_queue|delete_queue|delete_vhost",
        reason="deletes a whole range of keys, messages or nodes",
        instead="List what is there, and delete your own entries by name.",
    ),
    PackRule(
        "console-delete-all",
        "rails runner|r|console|c !--sandbox",
        f"{DJANGO}|flask shell|shell_plus",
        "artisan tinker",
        when=_empties_a_model,
        reason="deletes or overwrites every row of a model",
        instead="Filter the rows first, and count them.",
    ),
)
