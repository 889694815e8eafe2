-- Recordings. Whichever of a live row and its imported twin comes second, the imported one goes.

-- Returns how many it dropped.
CREATE FUNCTION rtkmon_store.drop_twins(stream integer, first timestamptz, last timestamptz) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    dropped bigint;
BEGIN
    -- EXECUTE plans for these bounds, and so looks at their chunks only.
    EXECUTE $delete$
        DELETE FROM rtkmon_store.imported_messages AS twin
        WHERE twin.stream_id = $1 AND twin.time BETWEEN $2 AND $3 AND EXISTS (
            -- A message without an epoch was received if the epoch before it was.
            SELECT FROM rtkmon_store.messages AS live
            WHERE live.stream_id = $1 AND live.time BETWEEN $2 AND $3
                AND live.time = twin.time AND live.system_offset_s IS NOT NULL
                AND (twin.system_offset_s IS NULL
                    OR (live.message_type, live.size_bytes) = (twin.message_type, twin.size_bytes))
        )
    $delete$ USING stream, first, last;
    GET DIAGNOSTICS dropped = ROW_COUNT;
    RETURN dropped;
END
$$;

-- Moves the session's staged recording in, less what the stream already has. Returns how many
-- messages were new.
CREATE FUNCTION rtkmon_store.merge_staged(stream integer) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    first timestamptz;
    last timestamptz;
    added bigint;
BEGIN
    ANALYZE pg_temp.staged_messages;
    SELECT min(time), max(time) INTO first, last FROM pg_temp.staged_messages;
    EXECUTE $merge$
        INSERT INTO rtkmon_store.imported_messages
        SELECT * FROM pg_temp.staged_messages AS new
        -- Logs that were joined may overlap.
        WHERE NOT EXISTS (
            SELECT FROM pg_temp.staged_messages AS earlier
            WHERE (earlier.time, earlier.crc) = (new.time, new.crc) AND earlier.id < new.id
                AND earlier.system_offset_s IS NOT NULL
        ) AND NOT EXISTS (
            SELECT FROM rtkmon_store.imported_messages AS old
            WHERE old.stream_id = $1 AND old.time BETWEEN $2 AND $3
                AND (old.time, old.crc) = (new.time, new.crc)
        )
    $merge$ USING stream, first, last;
    GET DIAGNOSTICS added = ROW_COUNT;
    added := added - rtkmon_store.drop_twins(stream, first, last);
    UPDATE rtkmon_store.streams
    SET last_import = tstzrange(first, last, '[]'), imported_until = greatest(imported_until, last)
    WHERE id = stream;
    RETURN added;
END
$$;

-- For a decoder, in the transaction of its rows.
CREATE PROCEDURE rtkmon_store.replace_imports(first timestamptz, last timestamptz)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared('rtkmon_store.imported_messages'::regclass::integer, 0);
    PERFORM rtkmon_store.drop_twins(id, first, last) FROM rtkmon_store.streams WHERE imported_until >= first;
END
$$;

-- For an import, once it has committed: waits for the batches that could not yet see it.
CREATE PROCEDURE rtkmon_store.settle_import(stream integer)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock('rtkmon_store.imported_messages'::regclass::integer, 0);
    COMMIT;
    PERFORM rtkmon_store.drop_twins(id, lower(last_import), upper(last_import))
    FROM rtkmon_store.streams WHERE id = stream;
END
$$;

-- For users, to take back the imports of a stream.
CREATE PROCEDURE rtkmon.drop_imports(caster text, mountpoint text)
LANGUAGE plpgsql AS $$
DECLARE
    stream constant integer := id FROM rtkmon_store.streams AS known
        WHERE (known.caster, known.mountpoint) = (drop_imports.caster, drop_imports.mountpoint);
BEGIN
    IF stream IS NULL THEN
        RAISE 'there is no stream %/%', caster, mountpoint;
    END IF;
    DELETE FROM rtkmon_store.station_info
    WHERE stream_id = stream AND last_message_id IN (SELECT id FROM rtkmon_store.imported_messages);
    DELETE FROM rtkmon_store.imported_messages WHERE stream_id = stream;
    DELETE FROM rtkmon_store.streams
    WHERE id = stream AND NOT EXISTS (SELECT FROM rtkmon_store.link_changes WHERE stream_id = stream)
        AND NOT EXISTS (SELECT FROM rtkmon_store.station_info WHERE stream_id = stream);
END
$$;
