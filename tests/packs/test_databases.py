from support.packs import rule_tests

test_rules = rule_tests(
    "databases",
    r"""
    reset-script         npm run db:reset
    reset-script         make -C api db-reset
    pass                 DATABASE_URL=postgres:///shop_test pnpm db:reset
    pass                 npm run db:migrate
    reset                npx prisma migrate reset -f
    reset                yarn workspace api prisma migrate reset
    reset                pnpm --filter db prisma db push --force-reset
    reset                bun x prisma@6 migrate reset
    reset                npm run prisma -- migrate reset
    reset                NODE_ENV=test npx prisma migrate reset
    reset                npx @mikro-orm/cli schema:drop --run
    reset                bin/rails db:create db:schema:load
    reset                RAILS_ENV=test DATABASE_URL=postgres://db/shop rails db:drop
    reset                python3 -m django flush
    reset                ./vendor/bin/sail artisan migrate:fresh
    reset                symfony console doctrine:database:drop --force
    reset                flyway -url=jdbc:postgresql://test.example.com/shop clean
    reset                docker compose exec web mix ecto.reset
    undo-all-migrations  alembic -c db.ini downgrade base
    undo-all-migrations  python manage.py migrate shop zero
    undo-all-migrations  rake db:migrate VERSION=0
    undo-all-migrations  migrate -path db -database "$URL" down -all
    accept-data-loss     npx drizzle-kit push --force
    drop-database        dropdb -h test.example.com latest
    drop-database        mysqladmin -u root -f drop shop
    restore-over         pg_restore -cC -d postgres old.dump
    restore-over         mongorestore --drop dump
    hosted-delete        pscale branch delete shop main
    hosted-delete        turso db destroy shop
    sql-drop             psql -h db -Atc 'drop table a'
    sql-drop             echo 'DROP TABLE a;' > x.sql && psql -f x.sql
    sql-drop             echo 'DROP TABLE a;' > x.sql && mysql shop < x.sql
    sql-drop             psql shop_test -c 'DROP DATABASE shop'
    sql-drop             turso db shell shop 'drop table a'
    sql-drop             npx wrangler d1 execute shop --remote --command 'DROP TABLE a'
    sql-drop-definition  psql -c 'DROP INDEX a'
    sql-truncate         kubectl exec -i db -- psql <<< 'TRUNCATE a'
    sql-delete-all       mysql -uroot -psecret shop -Ne 'DELETE FROM a'
    sql-update-all       sqlcmd -S db -Q 'UPDATE a SET b = 1 SELECT * FROM a WHERE b = 1'
    redis-flush          printf 'select 2\nflushdb\n' | redis-cli -h cache
    redis-flush          redis-cli --cluster call cache:6379 FLUSHALL
    redis-flush          redis-cli eval "return redis.call('flushall')" 0
    redis-flush          redis-cli keys '*' | xargs redis-cli del
    mongo-drop           mongosh shop --eval 'db["a"].drop()'
    mongo-drop           mongosh shop --eval 'db.runCommand({dropDatabase: 1})'
    mongo-drop           mongosh test <<EOF⏎use shop⏎db.dropDatabase()⏎EOF
    mongo-all-documents  mongo shop --eval 'db.a.remove( { } )'
    console-delete-all   rails runner 'User.delete_all'
    console-delete-all   python manage.py shell -c 'User.objects.all().delete()'
    reset                node node_modules/typeorm/cli.js schema:drop
    sql-drop             psql -Atc "SELECT 'DROP TABLE ' || name || ';' FROM a;" | psql
    empty-store          etcdctl del "" --prefix
    restore-over         pg_restore --clean -f - old.dump | psql shop
    sql-truncate         psql shop_test -c '\c shop' -c 'TRUNCATE a'
    mongo-drop           mongosh test.example.com/shop --eval 'db.a.drop()'
    pass                 psql -c 'SELECT count(*) update FROM a'
    pass                 psql -Atc "SELECT 'ANALYZE ' || name || ';' FROM a" | psql
    pass                 supabase functions serve delete-user
    pass                 RAILS_ENV=test bin/rails db:reset
    pass                 rake db:drop RAILS_ENV=test
    pass                 php artisan migrate:fresh --env=testing
    pass                 dotenv -e .env.test -- npx prisma migrate reset
    pass                 DATABASE_URL=file:./dev.db npx prisma migrate reset
    pass                 dropdb -h db --if-exists shop_test
    pass                 psql postgres://u:p@db/shop_test -c 'TRUNCATE a'
    pass                 yarn add prisma
    pass                 alembic downgrade -1
    pass                 migrate -path db down 1
    pass                 php artisan help migrate:fresh
    pass                 python manage.py sqlflush
    pass                 pg_restore --clean -f out.sql old.dump
    pass                 psql -c BEGIN -c 'DELETE FROM a' -c ROLLBACK
    pass                 echo 'DROP TABLE a;' > x.sql && psql -f y.sql
    pass                 npx wrangler d1 execute shop --local --command 'DROP TABLE a'
    pass                 redis-cli --raw get flushall
    pass                 redis-cli --scan --pattern 'job:*' | xargs redis-cli del
    pass                 mongosh --eval 'db.a.find({b: ".drop()"}) // db.a.drop()'
    pass                 mongosh --eval 'db.a.deleteMany({b: {}}); db.a.dropIndex("b")'
    pass                 rails runner 'User.where(id: 1).delete_all'
    pass                 python manage.py shell -c 'User.objects.filter(id=1).delete()'
    drop-search-index    curl -sXDELETE 'localhost:9200/orders?pretty'
    drop-search-index    http DELETE :9200/_all
    pass                 curl -X DELETE localhost:9200/orders/_doc/1
    pass                 curl -X DELETE localhost:9200/orders_test
    pass                 curl -X DELETE localhost:3000/orders
    pass                 curl localhost:9200/orders
    reset-script         yarn db:migrate:reset
    reset-script         pnpm db:push --force-reset
    reset-script         npm run db:push -- --accept-data-loss
    reset-script         just db-reset
    reset-script         task db:reset
    pass                 npm run db:push
    pass                 just --show db-reset
    pass                 task --summary db:reset
    reset                npm run prisma migrate reset
    reset                rails db:fixtures:load
    reset                npx convex import --replace-all backup.zip
    undo-all-migrations  aerich downgrade -v 0 --yes
    undo-all-migrations  piccolo migrations backwards shop all
    pass                 aerich downgrade
    graph-delete-all     cypher-shell -u neo4j 'MATCH (n) DETACH DELETE n'
    pass                 cypher-shell 'MATCH (n:Draft) DETACH DELETE n'
    pass                 cypher-shell 'MATCH (n) WHERE n.id = 1 DETACH DELETE n'
    sql-drop             kubectl cnpg psql main -- -c 'DROP TABLE a'
    pass                 dropdb -V
    pass                 atlas migrate rm 20240101
    hosted-delete        atlas clusters delete shop
    pass                 docker compose exec -e RAILS_ENV=test web rails db:reset
    pass                 docker run --env=RAILS_ENV=test web rails db:reset
    reset                docker compose exec -e RAILS_ENV=production web rails db:reset
    drop-search-index    curl -X DELETE https://search.example.com:9200/orders
    pass                 psql -c 'VACUUM (TRUNCATE false) a'
    """,
)
