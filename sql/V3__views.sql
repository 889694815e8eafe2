-- What users query. docs/database.md describes every column.

CREATE VIEW rtkmon_store.all_messages AS
SELECT time, received_at, id, stream_id, message_type, size_bytes, satellites, system_offset_s, cells
FROM rtkmon_store.messages
UNION ALL
SELECT time, NULL, id, stream_id, message_type, size_bytes, satellites, system_offset_s, cells
FROM rtkmon_store.imported_messages;

-- Where each cell starts. The planner takes generate_series() to give 1,000 rows, and would then
-- spend longer compiling a small query than running it.
DO $$
BEGIN
    EXECUTE format(
        'CREATE FUNCTION rtkmon_store.cell_starts(cells bit varying) RETURNS integer[]
        LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN (%L::integer[])[1 : length(cells) / 128]',
        ARRAY(SELECT generate_series(1, 64 * 128, 128)));
END
$$;

-- The satellites and signals that a stream also sent for the epoch in a finer form. As a
-- function, it costs the streams that send one form nothing, not even planning.
CREATE FUNCTION rtkmon_store.superseded(stream integer, epoch timestamptz, coarse_type smallint)
RETURNS integer[]
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    finer constant integer[] := ARRAY(
        SELECT substring(cells FROM unnest(rtkmon_store.cell_starts(cells)) FOR 14)::integer
        FROM rtkmon_store.all_messages
        WHERE stream_id = stream AND time = epoch AND message_type = ANY (ARRAY(
            SELECT message_type FROM rtkmon_store.observation_types
            WHERE rank > (SELECT rank FROM rtkmon_store.observation_types WHERE message_type = coarse_type))));
BEGIN
    IF coarse_type NOT IN (1003, 1004) THEN
        RETURN finer;
    END IF;
    -- These say 2X (code 16) for any civil L2 signal, which MSM names as 2C, 2S or 2L.
    RETURN finer || ARRAY(SELECT key - key % 256 + 16 FROM unnest(finer) AS key WHERE key % 256 IN (7, 14, 15));
END
$$;

-- A row per observation. The program's cell.rs packs these bits. A signed value is stored plus
-- half of its range, so that 0 is free to mean absent. [:] unpacks a stored array once for a query.
CREATE VIEW rtkmon_store.cells AS
SELECT
    m.id AS message_id, start / 128 AS position, m.time, m.received_at, m.system_offset_s, m.message_type,
    streams.caster, streams.mountpoint,
    (SELECT satellites[:] FROM rtkmon_store.labels)[substring(cells FROM start FOR 9)::integer + 1]::text
        COLLATE "default" AS satellite,
    substring(cells FROM start FOR 6)::integer + 1 AS satellite_id,
    substring(cells FROM start + 6 FOR 3)::integer AS system_code,
    (SELECT signals[:] FROM rtkmon_store.labels)[substring(cells FROM start + 6 FOR 8)::integer + 1]::text
        COLLATE "default" AS signal,
    nullif(substring(cells FROM start + 14 FOR 18)::integer, 262143) * 2::float8 ^ -10 AS rough_ms,
    (nullif(substring(cells FROM start + 32 FOR 20)::integer, 0) - 524288) * 2::float8 ^ -29 AS fine_range_ms,
    nullif(substring(cells FROM start + 52 FOR 10)::integer, 0) / 16::float8 AS cn0_dbhz,
    nullif(substring(cells FROM start + 62 FOR 2)::integer, 0) = 2 AS half_cycle,
    (nullif(substring(cells FROM start + 64 FOR 24)::integer, 0) - 8388608) * 2::float8 ^ -31 AS fine_phase_ms,
    (nullif(substring(cells FROM start + 88 FOR 28)::integer, 0) - 134217728) / 10000::float8 AS rate_mps,
    nullif(substring(cells FROM start + 116 FOR 12)::integer, 0) AS lock_code
FROM rtkmon_store.streams
JOIN rtkmon_store.all_messages AS m ON m.stream_id = streams.id
CROSS JOIN LATERAL (
    SELECT unnest(rtkmon_store.cell_starts(cells)) AS start, superseded
    -- OFFSET keeps this from being worked out again for each cell.
    FROM (
        SELECT CASE WHEN message_type = ANY (outranked_types)
            THEN rtkmon_store.superseded(stream_id, time, message_type) END AS superseded
        OFFSET 0
    ) AS once
) AS cell
WHERE cells IS NOT NULL
    AND coalesce(substring(cells FROM start FOR 14)::integer <> ALL (superseded), true);

-- An outage starts with a failure whose last word before it was "up", even if that was before
-- the monitor was restarted.
CREATE VIEW rtkmon_store.failures AS
SELECT
    failure.*,
    (
        SELECT state = 'up' FROM rtkmon_store.link_changes AS earlier
        WHERE stream_id = failure.stream_id AND (at, id) < (failure.at, failure.id)
            AND state NOT IN ('connecting', 'stopped')
        ORDER BY at DESC, id DESC LIMIT 1
    ) IS TRUE AS is_disconnect,
    (
        SELECT at FROM rtkmon_store.link_changes AS later
        WHERE stream_id = failure.stream_id AND (at, id) > (failure.at, failure.id) AND state = 'up'
        ORDER BY at, id LIMIT 1
    ) AS up_again_at
FROM rtkmon_store.link_changes AS failure
WHERE state NOT IN ('connecting', 'up', 'stopped');

CREATE SCHEMA IF NOT EXISTS rtkmon;

CREATE VIEW rtkmon.observations AS
SELECT
    time AS epoch, caster, mountpoint, satellite, signal,
    (rough_ms + fine_range_ms) * 299792.458 AS pseudorange_m,
    (rough_ms + fine_phase_ms) * 299792.458 AS phase_m,
    rate_mps, cn0_dbhz,
    nullif((SELECT lock_ms[:] FROM rtkmon_store.labels)[lock_code + 1], -1) AS lock_ms,
    half_cycle, message_type, message_id
FROM rtkmon_store.cells;

-- In two halves, so that a filter on epoch is one on the partition column. Each has its own join,
-- or a filter on the stream would not reach the indexes.
CREATE VIEW rtkmon.messages AS
SELECT
    received_at, caster, mountpoint, message_type, time AS epoch,
    date_part('epoch', received_at - time) AS latency_s, satellites, size_bytes, m.id AS message_id
FROM rtkmon_store.streams JOIN rtkmon_store.all_messages AS m ON m.stream_id = streams.id
WHERE system_offset_s IS NOT NULL
UNION ALL
SELECT received_at, caster, mountpoint, message_type, NULL, NULL, satellites, size_bytes, m.id
FROM rtkmon_store.streams JOIN rtkmon_store.all_messages AS m ON m.stream_id = streams.id
WHERE system_offset_s IS NULL;

CREATE VIEW rtkmon.sourcetable AS
SELECT caster, mountpoint, row.*, last_listed
FROM rtkmon_store.sourcetable_rows, jsonb_to_record(fields) AS row (
    identifier text, format text, format_details text, carrier smallint, systems text, network text,
    country text, latitude_deg float8, longitude_deg float8, nmea boolean, network_solution boolean,
    generator text, compression text, authentication text, fee boolean, bitrate bigint, misc text
);

CREATE VIEW rtkmon.streams AS
SELECT
    caster, mountpoint,
    CASE WHEN latest.state IS NULL THEN 'imported' WHEN is_current THEN latest.state ELSE 'unknown' END AS state,
    CASE WHEN is_current THEN latest.cause END AS cause,
    CASE WHEN is_current THEN latest.at ELSE heard.until END AS since,
    first_up.at IS NOT NULL AS has_connected,
    first_up.at AS first_connected_at,
    (SELECT max(received_at) FROM rtkmon_store.messages WHERE stream_id = streams.id) AS last_message_at,
    crc_failures, skipped_bytes, malformed_messages
FROM rtkmon_store.streams
LEFT JOIN LATERAL (
    SELECT * FROM rtkmon_store.link_changes WHERE stream_id = streams.id ORDER BY at DESC, id DESC LIMIT 1
) AS latest ON true
LEFT JOIN LATERAL (
    SELECT loaded_until AS until FROM rtkmon_store.segments
    WHERE journal = latest.journal AND loaded_until IS NOT NULL ORDER BY number DESC LIMIT 1
) AS heard ON true
-- A reader ticks each second. Without word from it, nothing is known of its streams.
CROSS JOIN LATERAL (SELECT latest.state = 'stopped' OR heard.until > now() - interval '15 s' AS is_current) AS _
CROSS JOIN LATERAL (
    SELECT min(at) AS at FROM rtkmon_store.link_changes WHERE stream_id = streams.id AND state = 'up'
) AS first_up;

CREATE VIEW rtkmon.connections AS
SELECT at, caster, mountpoint, state, cause
FROM rtkmon_store.link_changes JOIN rtkmon_store.streams ON streams.id = stream_id;

-- A disconnect lasts until the stream is up, and another failure until the next change. Neither
-- stays open for a stream that is no longer watched.
CREATE VIEW rtkmon.events AS
SELECT
    at AS started_at,
    coalesce(
        CASE WHEN is_disconnect THEN up_again_at ELSE (
            SELECT min(at) FROM rtkmon_store.link_changes
            WHERE stream_id = failures.stream_id AND (at, id) > (failures.at, failures.id)
        ) END,
        (
            SELECT since FROM rtkmon.streams AS now
            WHERE (now.caster, now.mountpoint) = (streams.caster, streams.mountpoint)
                AND now.state IN ('stopped', 'unknown')
        )
    ) AS ended_at,
    caster, mountpoint,
    CASE WHEN is_disconnect THEN 'disconnect' ELSE 'connect_failure' END AS kind,
    'warning' AS severity, cause AS message
FROM rtkmon_store.failures JOIN rtkmon_store.streams ON streams.id = stream_id
UNION ALL
SELECT started_at, ended_at, NULL, NULL, kind, severity, message FROM rtkmon_store.events;

CREATE VIEW rtkmon.station_history AS
SELECT since, last_seen, caster, mountpoint, message_type, fields
FROM rtkmon_store.station_info JOIN rtkmon_store.streams ON streams.id = stream_id;

CREATE VIEW rtkmon.positions AS
SELECT since, last_seen, caster, mountpoint, message_type, position.*
FROM rtkmon.station_history, jsonb_to_record(fields) AS position (
    station_id integer, ecef_x_m float8, ecef_y_m float8, ecef_z_m float8, antenna_height_m float8,
    non_physical boolean
)
WHERE message_type IN (1005, 1006);

CREATE VIEW rtkmon.equipment AS
SELECT since, last_seen, caster, mountpoint, message_type, equipment.*
FROM rtkmon.station_history, jsonb_to_record(fields) AS equipment (
    antenna text, antenna_setup_id integer, antenna_serial text, receiver text, receiver_firmware text,
    receiver_serial text
)
WHERE message_type IN (1007, 1008, 1033);
