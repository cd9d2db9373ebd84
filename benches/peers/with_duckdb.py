"""The JSON Lines, CSV and Complex Sort jobs in DuckDB: with_duckdb.py jsonl|csv|complex INPUT OUTPUT."""

import sys

import duckdb

# The types are given, so that no time goes into guessing them or into parsing what is only copied.
QUERIES = {
    "jsonl": """
        SELECT id, customer, date, total,
            list_select(lines, list_grade_up([(-line.qty, line.sku) FOR line IN lines])) AS lines
        FROM read_ndjson($source, columns = {
            id: 'INTEGER', customer: 'TEXT', date: 'TEXT', total: 'DOUBLE',
            lines: 'STRUCT(id INTEGER, sku TEXT, article TEXT, qty INTEGER, price DOUBLE)[]'
        })
        ORDER BY customer ASC, total DESC
    """,
    "csv": """
        SELECT * FROM read_csv($source, header = true, all_varchar = true)
        ORDER BY customer ASC, CAST(amount AS DOUBLE) DESC
    """,
    "complex": """
        WITH RECURSIVE
            records AS MATERIALIZED (SELECT * FROM read_csv($source, header = true)),
            reached AS (
                SELECT __ID, [__Sequence] AS lineage FROM records WHERE __ParentID = 0
                UNION ALL
                SELECT child.__ID, reached.lineage || [child.__Sequence]
                FROM reached JOIN records AS child ON child.__ParentID = reached.__ID
            )
        SELECT records.* FROM reached JOIN records USING (__ID) ORDER BY lineage
    """,
}

if __name__ == "__main__":
    job, source, target = sys.argv[1:]
    written_as = "json" if job == "jsonl" else "csv"
    duckdb.execute(f"COPY ({QUERIES[job]}) TO $target (FORMAT {written_as})", {"source": source, "target": target})
