-- All writes but the COPY of messages. Rare things arrive as JSON.

-- Returns the streams' IDs, in the order of their names.
CREATE FUNCTION rtkmon_store.register_streams(names jsonb) RETURNS integer[]
LANGUAGE sql AS $$
    INSERT INTO rtkmon_store.streams (caster, mountpoint)
    SELECT caster, mountpoint FROM jsonb_to_recordset(names) AS name (caster text, mountpoint text)
    EXCEPT SELECT caster, mountpoint FROM rtkmon_store.streams
    ORDER BY 1, 2
    ON CONFLICT DO NOTHING;

    SELECT array_agg(streams.id ORDER BY position)
    FROM jsonb_array_elements(names) WITH ORDINALITY AS list (name, position)
    JOIN rtkmon_store.streams ON (caster, mountpoint) = (name ->> 'caster', name ->> 'mountpoint');
$$;

-- Returns the first of `count` IDs. Call it outside a transaction, since it takes a lock.
CREATE FUNCTION rtkmon_store.reserve_message_ids(count bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
    -- The commit of the rows will flush this too.
    SET LOCAL synchronous_commit = off;
    PERFORM pg_advisory_xact_lock('rtkmon_store.message_ids'::regclass::integer, 0);
    RETURN setval('rtkmon_store.message_ids', nextval('rtkmon_store.message_ids') + count - 1) - count + 1;
END
$$;

-- The compare-and-swap that stores each frame once. It belongs in the transaction of the rows.
CREATE FUNCTION rtkmon_store.advance(
    of_journal uuid, of_number bigint, from_bytes bigint, to_bytes bigint, until timestamptz
) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF from_bytes = 0 THEN
        INSERT INTO rtkmon_store.segments (journal, number) VALUES (of_journal, of_number)
        ON CONFLICT DO NOTHING;
    END IF;
    UPDATE rtkmon_store.segments
    SET loaded_bytes = to_bytes, loaded_until = coalesce(until, loaded_until)
    WHERE journal = of_journal AND number = of_number AND loaded_bytes = from_bytes;
    RETURN found;
END
$$;

CREATE PROCEDURE rtkmon_store.record_connections(changes jsonb)
LANGUAGE sql AS $$
    INSERT INTO rtkmon_store.link_changes (at, stream_id, journal, state, cause)
    SELECT at, stream_id, journal, state, nullif(cause, '')
    FROM jsonb_to_recordset(changes)
        AS change (at timestamptz, stream_id integer, journal uuid, state text, cause text);
$$;

CREATE PROCEDURE rtkmon_store.record_faults(counts jsonb)
LANGUAGE sql AS $$
    UPDATE rtkmon_store.streams
    SET skipped_bytes = skipped_bytes + (more ->> 'skipped_bytes')::bigint,
        crc_failures = crc_failures + (more ->> 'crc_failures')::bigint,
        malformed_messages = malformed_messages + (more ->> 'malformed_messages')::bigint
    FROM jsonb_each(counts) AS count (stream_id, more)
    WHERE id = stream_id::integer;
$$;

CREATE PROCEDURE rtkmon_store.record_observation_types(sightings jsonb)
LANGUAGE sql AS $$
    UPDATE rtkmon_store.streams
    SET observation_types = ARRAY(SELECT DISTINCT unnest(observation_types || types) ORDER BY 1)
    FROM (
        SELECT stream_id, array_agg(message_type) AS types
        FROM jsonb_to_recordset(sightings) AS sighting (stream_id integer, message_type smallint)
        GROUP BY stream_id
    ) AS seen
    WHERE id = stream_id AND NOT observation_types @> types;

    UPDATE rtkmon_store.streams
    SET outranked_types = ARRAY(
        SELECT DISTINCT coarse.message_type
        FROM rtkmon_store.observation_types AS coarse
        JOIN rtkmon_store.observation_types AS fine USING (system)
        WHERE fine.rank > coarse.rank AND ARRAY[coarse.message_type, fine.message_type] <@ streams.observation_types
    )
    WHERE id IN (SELECT stream_id FROM jsonb_to_recordset(sightings) AS sighting (stream_id integer));
$$;

-- Coordinates, equipment and the like. Each report extends the row that was in force at its time,
-- or the next one, or else starts a new one.
CREATE PROCEDURE rtkmon_store.record_station_info(reports jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    report record;
    in_force rtkmon_store.station_info;
    next rtkmon_store.station_info;
BEGIN
    FOR report IN
        SELECT * FROM jsonb_to_recordset(reports)
            AS r (at timestamptz, stream_id integer, message_type smallint, message_id bigint, fields jsonb)
    LOOP
        SELECT * INTO in_force FROM rtkmon_store.station_info
        WHERE stream_id = report.stream_id AND message_type = report.message_type AND since <= report.at
        ORDER BY since DESC, id DESC LIMIT 1;
        IF in_force.fields = report.fields THEN
            UPDATE rtkmon_store.station_info SET last_seen = report.at, last_message_id = report.message_id
            WHERE id = in_force.id AND last_seen < report.at;
            CONTINUE;
        END IF;
        SELECT * INTO next FROM rtkmon_store.station_info
        WHERE stream_id = report.stream_id AND message_type = report.message_type AND since > report.at
        ORDER BY since, id LIMIT 1;
        IF next.fields = report.fields THEN
            UPDATE rtkmon_store.station_info SET since = report.at WHERE id = next.id;
        ELSE
            INSERT INTO rtkmon_store.station_info (stream_id, message_type, since, last_seen, last_message_id, fields)
            VALUES (report.stream_id, report.message_type, report.at, report.at, report.message_id, report.fields);
        END IF;
    END LOOP;
END
$$;

CREATE PROCEDURE rtkmon_store.record_sourcetable(listing jsonb)
LANGUAGE sql AS $$
    WITH listed AS (
        SELECT DISTINCT ON (2) caster, pair -> 0 ->> 'mountpoint' AS mountpoint, at,
            (pair -> 0) - 'messages' || jsonb_build_object('format_details', pair -> 1) AS fields
        FROM jsonb_to_record(listing) AS head (at timestamptz, caster text),
            jsonb_array_elements(listing -> 'rows') WITH ORDINALITY AS pairs (pair, position)
        ORDER BY 2, position
    ), updated AS (
        UPDATE rtkmon_store.sourcetable_rows AS known SET last_listed = at, fields = listed.fields
        FROM listed
        WHERE (known.caster, known.mountpoint) = (listed.caster, listed.mountpoint) AND last_listed <= at
    )
    INSERT INTO rtkmon_store.sourcetable_rows (caster, mountpoint, last_listed, fields)
    SELECT * FROM listed
    WHERE NOT EXISTS (
        SELECT FROM rtkmon_store.sourcetable_rows AS known
        WHERE (known.caster, known.mountpoint) = (listed.caster, listed.mountpoint)
    )
    ON CONFLICT DO NOTHING;
$$;

CREATE PROCEDURE rtkmon_store.record_events(events jsonb)
LANGUAGE sql AS $$
    INSERT INTO rtkmon_store.events SELECT * FROM jsonb_populate_recordset(NULL::rtkmon_store.events, events);
$$;

-- The journal deleted these segments. Only the database knows how much of each is missing.
CREATE PROCEDURE rtkmon_store.record_evictions(evictions jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    gone record;
    loaded rtkmon_store.segments;
BEGIN
    FOR gone IN
        SELECT * FROM jsonb_to_recordset(evictions)
            AS e (journal uuid, number bigint, len bigint, "from" timestamptz, until timestamptz)
    LOOP
        INSERT INTO rtkmon_store.segments (journal, number) VALUES (gone.journal, gone.number)
        ON CONFLICT DO NOTHING;
        SELECT * INTO loaded FROM rtkmon_store.segments
        WHERE (journal, number) = (gone.journal, gone.number) FOR UPDATE;
        CONTINUE WHEN loaded.loaded_bytes >= gone.len;
        UPDATE rtkmon_store.segments SET loaded_bytes = gone.len
        WHERE (journal, number) = (gone.journal, gone.number);
        INSERT INTO rtkmon_store.events VALUES (
            coalesce(loaded.loaded_until, gone."from"), gone.until, 'journal_loss', 'critical',
            format('%s bytes of frames are lost: the journal reached its bound before the database had loaded them',
                gone.len - loaded.loaded_bytes));
    END LOOP;
END
$$;

CREATE PROCEDURE rtkmon_store.record_labels(meanings jsonb)
LANGUAGE sql AS $$
    UPDATE rtkmon_store.labels AS known SET (satellites, signals, lock_ms) = (new.satellites, new.signals, new.lock_ms)
    FROM jsonb_populate_record(NULL::rtkmon_store.labels, meanings) AS new
    WHERE known IS DISTINCT FROM new;

    INSERT INTO rtkmon_store.observation_types
    SELECT * FROM jsonb_populate_recordset(NULL::rtkmon_store.observation_types, meanings -> 'observation_types')
    ON CONFLICT DO NOTHING;
$$;

-- TimescaleDB's own retention policies are not in its Apache edition.
CREATE PROCEDURE rtkmon_store.expire_messages(age text)
LANGUAGE plpgsql AS $$
DECLARE
    cutoff timestamptz := now() - age::interval;
    stream integer;
    deleted integer;
BEGIN
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'timescaledb') THEN
        IF EXISTS (
            SELECT FROM timescaledb_information.hypertables
            WHERE (hypertable_schema, hypertable_name) = ('rtkmon_store', 'messages')
        ) THEN
            -- While this waits for a long query, every new query waits for it.
            SET LOCAL lock_timeout = '2s';
            PERFORM drop_chunks('rtkmon_store.messages', older_than => cutoff);
            RETURN;
        END IF;
    END IF;
    FOR stream IN SELECT id FROM rtkmon_store.streams LOOP
        LOOP
            DELETE FROM rtkmon_store.messages WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM rtkmon_store.messages WHERE stream_id = stream AND time < cutoff LIMIT 50000));
            GET DIAGNOSTICS deleted = ROW_COUNT;
            EXIT WHEN deleted = 0;
            COMMIT;
        END LOOP;
    END LOOP;
END
$$;
