-- NTRIPmonitor's tables as views, with its names, units and conventions.

CREATE SCHEMA rtkmon_ntripmonitor;

-- The two times must read exactly as the indexes on rtkmon_store.messages do.
CREATE VIEW rtkmon_ntripmonitor.rtcm_packages AS
SELECT
    messages.id AS rtcm_package_id,
    received_at AT TIME ZONE 'UTC' AS receive_time,
    mountpoint,
    (time AT TIME ZONE 'UTC' + system_offset_s * interval '1 s') AT TIME ZONE 'UTC' AS rtcm_obs_epoch,
    message_type AS rtcm_msg_type,
    size_bytes * 8 AS rtcm_msg_size,
    satellites AS rtcm_sat_count
FROM rtkmon_store.messages JOIN rtkmon_store.streams ON streams.id = stream_id
WHERE message_type IS NOT NULL;

CREATE VIEW rtkmon_ntripmonitor.coordinates AS
SELECT DISTINCT ON (mountpoint)
    station_info.id AS obs_id,
    last_message_id AS rtcm_package_id,
    message_type AS rtcm_msg_type,
    mountpoint,
    round((fields ->> 'ecef_x_m')::numeric, 3) AS ecef_x,
    round((fields ->> 'ecef_y_m')::numeric, 3) AS ecef_y,
    round((fields ->> 'ecef_z_m')::numeric, 3) AS ecef_z,
    round((fields ->> 'antenna_height_m')::numeric, 3) AS anthgt
FROM rtkmon_store.streams
CROSS JOIN unnest('{1005, 1006}'::smallint[]) AS wanted
CROSS JOIN LATERAL (
    SELECT * FROM rtkmon_store.station_info
    WHERE stream_id = streams.id AND message_type = wanted ORDER BY since DESC, id DESC LIMIT 1
) AS station_info
ORDER BY mountpoint, last_seen DESC, last_message_id DESC;

DO $$
DECLARE
    system record;
BEGIN
    FOR system IN
        SELECT * FROM (VALUES
            ('gps', 0, 'G', 'L', 1071, '{1001, 1002, 1003, 1004}'),
            ('glonass', 1, 'R', 'G', 1081, '{1009, 1010, 1011, 1012}'),
            ('galileo', 2, 'E', 'E', 1091, '{}'),
            ('sbas', 3, 'S', 'L', 1101, '{1001, 1002, 1003, 1004}'),
            ('qzss', 4, 'J', 'L', 1111, '{}'),
            ('beidou', 5, 'C', 'B', 1121, '{}')
        ) AS systems (name, code, satellite_letter, signal_letter, first_msm, legacy_types)
    LOOP
        EXECUTE format($view$
            CREATE VIEW rtkmon_ntripmonitor.%I AS
            SELECT
                message_id * 64 + position AS obs_id,
                message_id AS rtcm_package_id,
                (time AT TIME ZONE 'UTC' + system_offset_s * interval '1 s') AT TIME ZONE 'UTC' AS obs_epoch,
                message_type AS rtcm_msg_type,
                mountpoint,
                (%L || lpad(satellite_id::text, 2, '0'))::char(4) AS sat_id,
                (CASE WHEN signal LIKE '?%%' THEN signal ELSE %L || signal END)::char(3) AS sat_signal,
                (rough_ms + fine_range_ms)::numeric(13, 10) AS obs_code,
                (rough_ms + fine_phase_ms)::numeric(14, 11) AS obs_phase,
                rate_mps::numeric(8, 4) AS obs_doppler,
                cn0_dbhz::numeric(6, 4) AS obs_snr,
                lock_code %% 1024 AS obs_lock_time_indicator
            FROM rtkmon_store.cells
            WHERE message_type = ANY (%L::smallint[]) AND system_code = %s
            $view$,
            system.name || '_observations', system.satellite_letter, system.signal_letter,
            system.legacy_types::integer[] || ARRAY(SELECT generate_series(system.first_msm, system.first_msm + 6)),
            system.code);
    END LOOP;
END
$$;

CREATE VIEW rtkmon_ntripmonitor.sourcetable_constants AS
SELECT
    id AS mountpoint_id,
    mountpoint,
    caster AS casterprovider,
    fields ->> 'identifier' AS city,
    fields ->> 'format' AS rtcmver,
    fields ->> 'country' AS countrycode,
    (fields ->> 'latitude_deg')::numeric(7, 4) AS latitude,
    (fields ->> 'longitude_deg')::numeric(7, 4) AS longitude,
    fields ->> 'generator' AS receiver
FROM rtkmon_store.sourcetable_rows;

CREATE VIEW rtkmon_ntripmonitor.connection_logger AS
SELECT
    failures.id,
    mountpoint,
    at AT TIME ZONE 'UTC' AS disconnect_time,
    up_again_at AT TIME ZONE 'UTC' AS reconnect_time
FROM rtkmon_store.failures JOIN rtkmon_store.streams ON streams.id = stream_id
WHERE is_disconnect;

-- Offers the views under their names in public, all or none. Returns NULL, or else why not.
CREATE FUNCTION rtkmon_store.publish_ntripmonitor_views() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    mark constant text := 'A view of rtkmon''s data in NTRIPmonitor''s form.';
    names constant name[] := ARRAY(SELECT viewname FROM pg_views WHERE schemaname = 'rtkmon_ntripmonitor');
    taken text;
    view name;
BEGIN
    SELECT min(relname::text) INTO taken FROM pg_class
    WHERE relnamespace = to_regnamespace('public') AND relname = ANY (names)
        AND obj_description(oid, 'pg_class') IS DISTINCT FROM mark;
    IF taken IS NOT NULL THEN
        RETURN format('public.%s is not ours', taken);
    END IF;
    FOREACH view IN ARRAY names LOOP
        CONTINUE WHEN to_regclass(format('public.%I', view)) IS NOT NULL;
        EXECUTE format('CREATE VIEW public.%1$I AS SELECT * FROM rtkmon_ntripmonitor.%1$I', view);
        EXECUTE format('COMMENT ON VIEW public.%I IS %L', view, mark);
    END LOOP;
    RETURN NULL;
EXCEPTION WHEN insufficient_privilege OR invalid_schema_name THEN
    RETURN sqlerrm;
END
$$;
