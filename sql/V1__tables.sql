-- The tables in rtkmon_store are private and may change. Users query the views.

CREATE TABLE rtkmon_store.streams (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    caster text NOT NULL,
    mountpoint text NOT NULL,
    observation_types smallint[] NOT NULL DEFAULT '{}',
    -- Those of them whose system the stream also sends in a finer form.
    outranked_types smallint[] NOT NULL DEFAULT '{}',
    -- What the last import covered, and the latest time of any.
    last_import tstzrange,
    imported_until timestamptz,
    skipped_bytes bigint NOT NULL DEFAULT 0,
    crc_failures bigint NOT NULL DEFAULT 0,
    malformed_messages bigint NOT NULL DEFAULT 0,
    UNIQUE (mountpoint, caster)
);

CREATE INDEX streams_with_imports ON rtkmon_store.streams (imported_until) WHERE imported_until IS NOT NULL;

-- How far each segment of a journal is loaded. A row outlives its file, so that a data folder
-- restored from a backup is not loaded twice.
CREATE TABLE rtkmon_store.segments (
    journal uuid,
    number bigint,
    loaded_bytes bigint NOT NULL DEFAULT 0,
    loaded_until timestamptz,
    PRIMARY KEY (journal, number)
) WITH (fillfactor = 50);

CREATE SEQUENCE rtkmon_store.message_ids;

-- A row per frame. The columns are in the order that needs no padding.
CREATE TABLE rtkmon_store.messages (
    -- The epoch in UTC, or received_at for a message without one.
    time timestamptz NOT NULL,
    received_at timestamptz NOT NULL,
    id bigint NOT NULL,
    stream_id integer NOT NULL,
    -- NULL for a filler frame.
    message_type smallint,
    size_bytes smallint NOT NULL,
    satellites smallint,
    -- How far the system's own time was ahead of UTC. NULL for a message without an epoch.
    system_offset_s smallint,
    -- 128 bits for each observation; see the view rtkmon_store.cells.
    cells bit varying
);
ALTER TABLE rtkmon_store.messages ALTER cells SET STORAGE PLAIN, ALTER cells SET STATISTICS 0;

-- Recordings, which retention leaves alone. For a message without an epoch, time is the last
-- epoch before it.
CREATE TABLE rtkmon_store.imported_messages (LIKE rtkmon_store.messages INCLUDING STORAGE);
ALTER TABLE rtkmon_store.imported_messages
    DROP received_at, ADD crc integer NOT NULL, ALTER cells SET STATISTICS 0;

DO $$
BEGIN
    -- Creating the extension where it is not preloaded would end the session.
    IF current_setting('timescaledb.disable_load', true) IS NOT NULL THEN
        BEGIN
            CREATE EXTENSION IF NOT EXISTS timescaledb;
        EXCEPTION WHEN insufficient_privilege OR undefined_file OR feature_not_supported THEN
            NULL;
        END;
    END IF;
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'timescaledb') THEN
        PERFORM create_hypertable('rtkmon_store.messages', 'time',
            chunk_time_interval => interval '1 day', create_default_indexes => false);
    END IF;
END
$$;

-- A computed time cannot exclude chunks, so each time that a view offers has an index to match.
CREATE INDEX messages_by_time ON rtkmon_store.messages (stream_id, time);
CREATE INDEX messages_by_arrival ON rtkmon_store.messages (stream_id, received_at);
CREATE INDEX messages_by_zoneless_arrival
    ON rtkmon_store.messages (stream_id, (received_at AT TIME ZONE 'UTC'));
CREATE INDEX messages_by_system_time ON rtkmon_store.messages
    (stream_id, ((time AT TIME ZONE 'UTC' + system_offset_s * interval '1 s') AT TIME ZONE 'UTC'))
    WHERE system_offset_s IS NOT NULL;
-- NTRIPmonitor's Coordinates panel joins on the ID with no time filter.
CREATE INDEX messages_by_id ON rtkmon_store.messages (id);

CREATE INDEX imports_by_id ON rtkmon_store.imported_messages (id);
CREATE INDEX imports_by_time ON rtkmon_store.imported_messages (stream_id, time);
CREATE INDEX imports_by_system_time ON rtkmon_store.imported_messages
    (stream_id, ((time AT TIME ZONE 'UTC' + system_offset_s * interval '1 s') AT TIME ZONE 'UTC'))
    WHERE system_offset_s IS NOT NULL;

-- Only ever added to. Journals load in any order, so outages are worked out when asked for.
CREATE TABLE rtkmon_store.link_changes (
    id bigint GENERATED ALWAYS AS IDENTITY,
    at timestamptz NOT NULL,
    stream_id integer NOT NULL REFERENCES rtkmon_store.streams,
    journal uuid NOT NULL,
    state text NOT NULL,
    cause text,
    PRIMARY KEY (stream_id, at, id)
);
CREATE INDEX link_changes_to_up ON rtkmon_store.link_changes (stream_id, at, id) WHERE state = 'up';

-- What a station has said of itself, with a row for each change.
CREATE TABLE rtkmon_store.station_info (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    stream_id integer NOT NULL REFERENCES rtkmon_store.streams,
    message_type smallint NOT NULL,
    since timestamptz NOT NULL,
    last_seen timestamptz NOT NULL,
    last_message_id bigint NOT NULL,
    fields jsonb NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX station_info_by_time ON rtkmon_store.station_info (stream_id, message_type, since);

-- Casters drop a stream from their table while it is offline, so rows are never deleted here.
CREATE TABLE rtkmon_store.sourcetable_rows (
    id integer GENERATED ALWAYS AS IDENTITY UNIQUE,
    caster text,
    mountpoint text,
    last_listed timestamptz NOT NULL,
    fields jsonb NOT NULL,
    PRIMARY KEY (mountpoint, caster)
);

CREATE TABLE rtkmon_store.events (
    started_at timestamptz NOT NULL,
    ended_at timestamptz,
    kind text NOT NULL,
    severity text NOT NULL,
    message text NOT NULL
);
CREATE INDEX events_by_time ON rtkmon_store.events (started_at);

-- What the codes in a cell mean, from code 0 on. The program fills this and the next table from
-- its own at each start. Arrays of fixed-width values with no NULL can be indexed in one step,
-- whereas a join on a computed code is planned badly.
CREATE TABLE rtkmon_store.labels (satellites name[], signals name[], lock_ms integer[]);
INSERT INTO rtkmon_store.labels DEFAULT VALUES;

-- Of one observation sent in two forms, the higher rank counts.
CREATE TABLE rtkmon_store.observation_types (
    message_type smallint PRIMARY KEY,
    system text NOT NULL,
    rank smallint NOT NULL
);
