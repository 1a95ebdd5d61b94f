"""A score that PostgreSQL keeps current, in a table with an index.

Triggers note what each statement changes in a table of pending rows, and take no locks. At commit,
one more trigger adds the transaction's notes to the totals, in the order of the items. Every
transaction thus takes its locks once and in the same order, so the totals cannot cause a deadlock.
"""

from collections.abc import Sequence
from dataclasses import replace

from truestars.export.sql import forms
from truestars.export.sql.dialect import Dialect
from truestars.export.sql.layout import Layout, Names
from truestars.export.sql.query import Scored
from truestars.prior import Prior

OLD, NEW = "truestars_old", "truestars_new"
TRANSITIONS = {
    "INSERT": f"REFERENCING NEW TABLE AS {NEW}",
    "UPDATE": f"REFERENCING OLD TABLE AS {OLD} NEW TABLE AS {NEW}",
    "DELETE": f"REFERENCING OLD TABLE AS {OLD}",
    "TRUNCATE": "",
}
SUMS = ", ".join(forms.TOTALS)
FIGURES = "score low high percentile average adjusted_average prior_mean prior_weight"
MINE = "xact = pg_current_xact_id()"
LOCK_TRIES = 150


class Totals:
    def __init__(
        self, prior: Prior, dialect: Dialect, layout: Layout, names: Names, scored: Scored
    ) -> None:
        self.scale, self.dialect, self.layout = prior.scale, dialect, layout
        self.names, self.scored = names, scored
        self.totals, self.pending = names.part("totals"), names.part("pending")
        self.key = f"t.{dialect.name(layout.key)}"
        self.figures = [name for name in scored.results if name != "ratings"]
        self.touched = f"(SELECT item FROM {self.pending} WHERE {MINE})"

    def statements(self, others: Sequence[str]) -> list[str]:
        """The rest of a transaction that has begun, and then the view."""
        columns = ", ".join([*(f"r.{name}" for name in self.scored.results), *others])
        view = f"SELECT {columns}\nFROM {self.totals} AS r{self._with_items('JOIN')}"
        return [
            # The functions run with their owner's rights, so no temporary table may stand in.
            self._block(
                "PERFORM set_config('search_path', "
                "concat_ws(', ', NULLIF(current_setting('search_path'), ''), 'pg_temp'), true);"
            ),
            self._pause_writers(),
            *self._tables(),
            f"CREATE TEMPORARY VIEW truestars_trial AS {view}",  # fail before anything is kept
            "DROP VIEW pg_temp.truestars_trial",
            *self._triggers(),
            *self._backfill(),
            "COMMIT",
            # Apart, since a reader of the view may be a writer that the transaction keeps waiting.
            *self.dialect.view(self.names.view, view),
        ]

    def _pause_writers(self) -> str:
        """Each wait is shorter than `deadlock_timeout`, so it is never a writer that gives way."""
        tables = ", ".join(filter(None, (self.layout.table, self.layout.items)))
        return self._block(f"""\
PERFORM set_config('lock_timeout', '200ms', true);
FOR attempt IN 1..{LOCK_TRIES} LOOP
  BEGIN
    LOCK TABLE {tables} IN SHARE ROW EXCLUSIVE MODE;
    SET LOCAL lock_timeout TO DEFAULT;
    RETURN;
  EXCEPTION WHEN lock_not_available THEN
    PERFORM pg_sleep(0.2);
  END;
END LOOP;
RAISE 'truestars: another transaction kept writing for a minute. Run the script again.';""")

    def _tables(self) -> list[str]:
        keys = (
            f"SELECT v.{self.dialect.name(self.layout.item)} AS item FROM {self.layout.table} AS v"
        )
        if self.layout.items:  # the union has a type that holds the ids of both
            keys += f" UNION ALL SELECT {self.key} FROM {self.layout.items} AS t"
        sums = "item, 0::bigint AS listed, 0::bigint AS ratings, 0::numeric AS points"
        figures = ", ".join(f"0::float8 AS {name}" for name in FIGURES.split())
        bare = self.names.bare
        return [
            f"CREATE TABLE IF NOT EXISTS {self.totals} AS\n"
            f"SELECT {sums}, {figures}\nFROM ({keys}) AS k WITH NO DATA",
            f"CREATE UNLOGGED TABLE IF NOT EXISTS {self.pending} AS\n"
            f"SELECT pg_current_xact_id() AS xact, item, {SUMS} FROM {self.totals} WITH NO DATA",
            f"CREATE INDEX IF NOT EXISTS {bare('by_xact')} ON {self.pending} (xact)",
        ]

    def _backfill(self) -> list[str]:
        """DELETE, unlike TRUNCATE, lets readers go on seeing the old scores."""
        sources = f"(\n  {self._counted(self.layout.table)}\n) AS r{self._with_items('FULL JOIN')}"
        item = f"COALESCE(r.item, {self.key})" if self.layout.items else "r.item"
        select = self.scored.select(
            sources, [item, "COALESCE(r.listed, 0)", "COALESCE(r.points, 0)"]
        )
        bare = self.names.bare
        return [
            f"DELETE FROM {self.totals}",
            f"INSERT INTO {self.totals} ({', '.join(self.scored.results)}, item, listed, points)\n"
            + select,
            f"CREATE UNIQUE INDEX IF NOT EXISTS {bare('by_item')} ON {self.totals} (item)",
            f"CREATE INDEX IF NOT EXISTS {bare('by_score')} ON {self.totals} (score DESC, item)",
            f"ANALYZE {self.totals}",
        ]

    def _triggers(self) -> list[str]:
        part, bare = self.names.part, self.names.bare
        statements = self._function("commit", self._at_commit())
        watched = {"reviews": (self.layout.table, self._on_reviews())}
        if self.layout.items:
            watched["items"] = (self.layout.items, self._on_items())
        for role, (table, body) in watched.items():
            statements += self._function(role, body)
            statements += [
                f"CREATE OR REPLACE TRIGGER {bare(f'{role}_{event.lower()}')} AFTER {event} ON {table}"
                f"\n{transitions} FOR EACH STATEMENT EXECUTE FUNCTION {part(role)}()"
                for event, transitions in TRANSITIONS.items()
            ]
        return [
            *statements,
            self._drop_strays(),
            f"DROP TRIGGER IF EXISTS {bare('commit')} ON {self.pending}",
            f"CREATE CONSTRAINT TRIGGER {bare('commit')} AFTER INSERT ON {self.pending}\n"
            f"INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION {part('commit')}()",
        ]

    def _on_reviews(self) -> str:
        def negated(rows: str) -> str:
            return f"SELECT item, -listed, -ratings, -points FROM ({rows}) AS gone"

        if self.layout.rater:  # these items are counted afresh
            item = self.dialect.name(self.layout.item)
            added, removed = (f"SELECT v.{item}, 0, 0, 0 FROM {rows} AS v" for rows in (NEW, OLD))
        else:
            added, removed = self._counted(NEW), negated(self._counted(OLD))
        everything = negated(
            f"SELECT item, {SUMS} FROM {self.totals} "
            f"UNION ALL SELECT item, {SUMS} FROM {self.pending} WHERE {MINE}"
        )
        return self._notes(
            {
                "INSERT": added,
                "UPDATE": f"{added}\n  UNION ALL {removed}",
                "DELETE": removed,
                "TRUNCATE": everything,
            },
            only_changes=not self.layout.rater,
        )

    def _on_items(self) -> str:
        texts = (
            f't.{self.dialect.name(name)}::text COLLATE "C"' for name in self.layout.groups.values()
        )
        new, old = (f"{rows} AS t" for rows in (NEW, OLD))
        facts = ", ".join([f"{self.key} AS item", *texts])
        # A change of price or stock is none of the score's business.
        differing = f"SELECT {facts} FROM {new} EXCEPT SELECT {facts} FROM {old}"
        left = f"SELECT {self.key} FROM {old} EXCEPT SELECT {self.key} FROM {new}"
        items = {
            "INSERT": f"SELECT {self.key} FROM {new}",
            "UPDATE": f"SELECT item FROM ({differing}) AS d UNION ALL ({left})",
            "DELETE": f"SELECT {self.key} FROM {old}",
            "TRUNCATE": f"SELECT item FROM {self.totals} WHERE listed = 0",
        }
        rows = {event: f"SELECT *, 0, 0, 0 FROM ({x}) AS i" for event, x in items.items()}
        return self._notes(rows, only_changes=False)

    def _notes(self, changes: dict[str, str], only_changes: bool) -> str:
        sums = ", ".join(f"SUM({name})" for name in forms.TOTALS)
        having = f" HAVING ({sums}) <> (0, 0, 0)" if only_changes else ""
        cases = "".join(
            f"WHEN '{event}' THEN\n"
            f"  INSERT INTO {self.pending} SELECT pg_current_xact_id(), item, {sums} FROM (\n"
            f"  {rows}\n  ) AS c (item, {SUMS}) WHERE item IS NOT NULL GROUP BY item{having};\n"
            for event, rows in changes.items()
        )
        return f"CASE TG_OP\n{cases}END CASE;"

    def _at_commit(self) -> str:
        sums = ", ".join(f"SUM({name})" for name in forms.TOTALS)
        added = ", ".join(f"{name} = r.{name} + excluded.{name}" for name in forms.TOTALS)
        rows = f"(SELECT * FROM {self.totals} WHERE item = ANY (ARRAY{self.touched})) AS r"
        if self.layout.rater:
            item = self.dialect.name(self.layout.item)
            reviews = (
                f"(SELECT * FROM {self.layout.table} WHERE {item} = ANY (ARRAY{self.touched}))"
            )
            rows = (
                f"(SELECT DISTINCT item FROM {self.touched} AS p) AS p\n"
                f"LEFT JOIN ({self._counted(reviews)}) AS r USING (item)"
            )
        alias = "p" if self.layout.rater else "r"
        select = self.scored.select(
            rows + self._with_items("LEFT JOIN", alias),
            [f"{alias}.item", "COALESCE(r.listed, 0) AS listed", "COALESCE(r.points, 0) AS points"],
        )
        changes = ", ".join(f"{name} = s.{name}" for name in (*self.figures, *forms.TOTALS))
        unknown = "r.listed = 0"
        if self.layout.items:
            unknown += (
                f" AND NOT EXISTS (SELECT FROM {self.layout.items} AS t WHERE {self.key} = r.item)"
            )
        read = [self.layout.table] * bool(self.layout.rater) + [self.layout.items]
        # Wait for a TRUNCATE of what is read before taking any row that it will want.
        locks = "".join(f"LOCK TABLE {table} IN ACCESS SHARE MODE;\n" for table in read if table)
        return f"""\
-- The first call of a transaction does the work of them all.
IF NOT EXISTS (SELECT FROM {self.pending} WHERE ctid = NEW.ctid) THEN RETURN NULL; END IF;
{locks}INSERT INTO {self.totals} AS r (item, {SUMS})
SELECT item, {sums} FROM {self.pending} WHERE {MINE} GROUP BY item ORDER BY item
ON CONFLICT (item) DO UPDATE SET {added};
-- A statement of its own, to see whatever committed while that one waited for its locks.
UPDATE {self.totals} AS kept SET {changes}
FROM ({select}) AS s WHERE kept.item = s.item;
DELETE FROM {self.totals} AS r WHERE r.item = ANY (ARRAY{self.touched}) AND {unknown};
DELETE FROM {self.pending} WHERE {MINE};"""

    def _drop_strays(self) -> str:
        """An earlier export under this name may have watched other tables."""
        text = self.dialect.string
        watched = {"reviews": self.layout.table, "items": self.layout.items}
        stray = "\n    OR ".join(
            f"tgfoid = to_regproc({text(self.names.part(role))})"
            + (f" AND tgrelid <> {text(table)}::regclass" if table else "")
            for role, table in watched.items()
        )
        loop = f"""\
FOR stray IN SELECT tgname, tgrelid FROM pg_trigger WHERE {stray}
LOOP
  EXECUTE format('DROP TRIGGER %I ON %s', stray.tgname, stray.tgrelid::regclass);
END LOOP;"""
        return self._block(loop, declare="DECLARE stray record;\n")

    def _counted(self, reviews: str) -> str:
        """Sums of `numeric` are exact, so a rating that is taken back leaves no trace."""
        layout = replace(self.layout, table=reviews)
        points = "COALESCE(SUM(rating::numeric), 0)"
        return forms.totals(self.dialect, self.scale, layout, points=points)

    def _with_items(self, join: str, alias: str = "r") -> str:
        items = self.layout.items
        return f"\n{join} {items} AS t ON {self.key} = {alias}.item" if items else ""

    def _function(self, role: str, body: str) -> list[str]:
        # Plans are cached, and one made while a table was small must still use its index later.
        name, code = self.names.part(role), _dollar_quoted(f"BEGIN\n{body}\nRETURN NULL;\nEND")
        return [
            f"CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql\n"
            "SECURITY DEFINER SET search_path FROM CURRENT SET enable_seqscan = off SET jit = off\n"
            f"AS {code}",
            f"REVOKE ALL ON FUNCTION {name}() FROM PUBLIC",
        ]

    def _block(self, body: str, declare: str = "") -> str:
        return "DO " + _dollar_quoted(f"{declare}BEGIN\n{body}\nEND")


def _dollar_quoted(body: str) -> str:
    tag = "$truestars$"
    while tag in body:
        tag = tag[:-1] + "_$"
    return f"{tag}\n{body}\n{tag}"
