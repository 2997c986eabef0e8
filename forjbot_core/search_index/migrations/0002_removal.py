from django.db import migrations

# Neither packed postings nor vectors compress, and trying costs time.
STORAGE = """
ALTER TABLE search_postinglist ALTER postings SET STORAGE EXTERNAL;
ALTER TABLE search_embedding ALTER vector SET STORAGE MAIN;
"""

FUNCTIONS = """
-- Whoever rewrites a scope's segments holds this lock: removals and merges.
CREATE FUNCTION search_segments_lock(kind text, scope_id bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN hashtextextended('search segments ' || kind, scope_id);

CREATE FUNCTION search_drop_words(of_kind text, row_ids bigint[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    part record;
BEGIN
    PERFORM pg_advisory_xact_lock(search_segments_lock(of_kind, scope_id))
    FROM (SELECT DISTINCT scope_id FROM search_entry WHERE row_id = ANY(row_ids) AND kind = of_kind ORDER BY 1) scopes;

    FOR part IN
        SELECT segment_id, array_agg(row_id) AS ids, count(*) AS row_count, sum(word_count) AS word_count
        FROM search_entry WHERE row_id = ANY(row_ids) AND kind = of_kind GROUP BY segment_id
    LOOP
        DELETE FROM search_segment WHERE id = part.segment_id AND row_count = part.row_count;
        IF FOUND THEN
            DELETE FROM search_postinglist WHERE segment_id = part.segment_id;
            CONTINUE;
        END IF;
        UPDATE search_segment SET row_count = row_count - part.row_count, word_count = word_count - part.word_count
        WHERE id = part.segment_id;
        WITH shortened AS (
            DELETE FROM search_postinglist
            WHERE segment_id = part.segment_id AND term = ANY(ARRAY(
                SELECT DISTINCT unnest(terms) FROM search_entry WHERE row_id = ANY(part.ids) AND kind = of_kind))
            RETURNING scope_id, term, postings || ''::bytea AS postings  -- read from disk once, not once a posting
        )
        INSERT INTO search_postinglist (kind, scope_id, segment_id, term, postings)
        SELECT of_kind, min(scope_id), part.segment_id, term, string_agg(substr(postings, at, 8), '')
        FROM shortened, LATERAL (SELECT generate_series(1, length(postings), 8) AS at) offsets
        WHERE substr(postings, at, 5) NOT IN (SELECT substr(int8send(id), 4) FROM unnest(part.ids) id)
        GROUP BY term;
    END LOOP;

    DELETE FROM search_entry WHERE row_id = ANY(row_ids) AND kind = of_kind;
END $$;

CREATE FUNCTION search_forget_deleted() RETURNS trigger
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    row_ids bigint[];
BEGIN
    EXECUTE format('SELECT array_agg(%I) FROM deleted', TG_ARGV[0]) INTO row_ids;
    IF row_ids IS NOT NULL THEN
        -- Entries go first: that waits for a job that is storing their vectors, which are then seen and removed.
        PERFORM search_drop_words(TG_TABLE_NAME::text COLLATE "default", row_ids);
        DELETE FROM search_embedding WHERE row_id = ANY(row_ids) AND kind = TG_TABLE_NAME::text COLLATE "default";
    END IF;
    RETURN NULL;
END $$;
"""


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]

    operations = [
        migrations.RunSQL([STORAGE], migrations.RunSQL.noop),
        migrations.RunSQL(
            [FUNCTIONS], "DROP FUNCTION search_forget_deleted, search_drop_words, search_segments_lock CASCADE"
        ),
    ]
