"""The reader of SQL: which statements lose data, in each dialect."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgerow.policy.packs.queries.sql import losses

DIALECTS = ("postgres", "mysql", "sql-server", "oracle", "other")
CASES = r"""
postgres    drop      select 1;DrOp/**/TABLE "a b"
postgres    drop      ALTER TABLE a DROP CONSTRAINT c, DROP b
postgres    drop      SELECT 'a\'; DROP TABLE a
postgres    drop      DO $x$ BEGIN EXECUTE 'DROP TABLE ' || quote_ident(t); END $x$
postgres    drop      SELECT format('DROP TABLE %I', t) FROM names \gexec
postgres    drop      DROP TABLE pg_temp.a, b
postgres    drop      \c shop⏎DROP TABLE a
postgres    truncate  BEGIN; SAVEPOINT s; TRUNCATE a; ROLLBACK TO t; COMMIT
postgres    truncate  BEGIN; ROLLBACK; TRUNCATE a; ROLLBACK
postgres    delete    WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone WHERE b
postgres    delete    WITH b AS (SELECT 1 WHERE c) DELETE FROM a
postgres    delete    DELETE FROM a -- WHERE b
postgres    delete    DELETE FROM a WHERE 1 = 1
postgres    delete    EXPLAIN (ANALYZE, BUFFERS) DELETE FROM a
postgres    delete    BEGIN; DELETE FROM a
postgres    update    UPDATE a SET b = (SELECT c FROM d WHERE e)
postgres    update    UPDATE "a" SET b = 'where'
postgres    -         SELECT E'a\'; DROP TABLE a'
postgres    -         SELECT $$; DROP TABLE a$$, "drop" /* /* */ DROP TABLE a */
postgres    -         BEGIN; DROP TABLE a; DELETE FROM b; ROLLBACK
postgres    -         EXPLAIN DELETE FROM a
postgres    -         DELETE FROM a WHERE 1 = 1 AND b
postgres    -         GRANT UPDATE, DELETE, TRUNCATE ON a TO b
postgres    -         ALTER TABLE a ALTER b DROP NOT NULL, ADD c int REFERENCES d ON DELETE CASCADE
postgres    -         INSERT INTO a VALUES (1) ON CONFLICT (b) DO UPDATE SET c = 1
postgres    -         SELECT * FROM a FOR UPDATE SKIP LOCKED
postgres    -         MERGE INTO a USING b ON c WHEN MATCHED THEN DELETE
postgres    -         CREATE TEMP TABLE a (b int); DELETE FROM a; DROP TABLE a
postgres    -         DROP VIEW IF EXISTS a; CREATE VIEW a AS SELECT 1
postgres    -         CREATE FUNCTION f() RETURNS void AS $$ DELETE FROM a; $$ LANGUAGE sql
postgres    -         DROP DATABASE IF EXISTS shop_test
postgres    -         \echo DROP TABLE a
mysql       drop      /*!40000 DROP TABLE a */
mysql       drop      use shop⏎drop table a
mysql       drop      USE shop_test; USE shop; DROP TABLE a
mysql       truncate  START TRANSACTION; TRUNCATE a; ROLLBACK
mysql       delete    DELETE FROM `a` # WHERE b
mysql       delete    CREATE PROCEDURE p() BEGIN IF a THEN SELECT 1; END IF; END; DELETE FROM a
mysql       -         SELECT 'a\'; DROP TABLE a'
mysql       -         INSERT INTO a VALUES (1) ON DUPLICATE KEY UPDATE b = 1
mysql       -         DELIMITER //⏎CREATE PROCEDURE p() BEGIN SELECT 1; DELETE FROM a; END//
mysql       -         USE shop_test; DROP TABLE a
sql-server  drop      IF OBJECT_ID('a') IS NOT NULL DROP TABLE [a]
sql-server  delete    DELETE a⏎GO⏎SELECT 1 WHERE b = 1
sql-server  -         BEGIN TRAN DELETE FROM a ROLLBACK
sql-server  -         SELECT [drop table a] INTO #b FROM c DROP TABLE #b
oracle      -         DELETE FROM a;⏎ROLLBACK;
other       delete    ALTER TABLE a DELETE WHERE 1
"""


@pytest.mark.parametrize("line", CASES.strip().splitlines())
def test_finds_what_a_statement_loses(line):
    dialect, loss, text = line.split(None, 2)
    assert losses(text.replace("⏎", "\n"), dialect) == {loss} - {"-"}


def test_a_file_saved_on_windows_reads_the_same():
    assert losses("\ufeffDELETE FROM a\r\nGO\r\nSELECT 1 WHERE b\r\n", "sql-server") == {"delete"}


PIECES = (
    "DROP TABLE DELETE FROM WHERE CREATE BEGIN END DO USE a ( ) ; , . ' \" $$ /* */ -- \\ \n [ #"
)
SOUP = st.lists(st.sampled_from(PIECES.split(" ")), max_size=12).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(SOUP, st.sampled_from(DIALECTS))
def test_no_later_text_hides_a_drop(text, dialect):
    assert "drop" in losses(f"DROP TABLE a;\n{text}", dialect)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(SOUP, st.sampled_from(DIALECTS))
def test_quoted_text_is_never_a_statement(text, dialect):
    quoted = text.replace("\\", "").replace("'", "''")
    assert not losses(f"SELECT '{quoted}'", dialect)
