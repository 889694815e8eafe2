//! NTRIPmonitor's tables as views, and life beside the real ones.

use rtkmon_core::gnss::System;
use rtkmon_core::rtcm::{Message, StationPosition};

use crate::rig::{Caster, Postgres, Site, encode, msm, now_ms, numbered};

#[test]
fn the_views_have_its_columns_units_and_time_scales() {
    let database = Postgres::started();
    let position = StationPosition::new(1, [3_513_638.123_4, 778_956.5, -5_248_216.0], Some(1.5));
    let mut data = System::ALL.map(|system| msm(system, 7, now_ms(), &[5])).to_vec();
    data.push(encode(&Message::StationPosition(position)));
    let site =
        Site::new(&[&database.settings(), &Caster::sending(data.concat()).settings("A", "BASE")]);
    let _service = site.run();
    database.await_rows("SELECT count(*) FROM rtcm_packages", "8");

    let observed = "obs_id rtcm_package_id obs_epoch rtcm_msg_type mountpoint sat_id sat_signal obs_code obs_phase obs_doppler obs_snr obs_lock_time_indicator";
    for (view, columns) in [
        (
            "rtcm_packages",
            "rtcm_package_id receive_time mountpoint rtcm_obs_epoch rtcm_msg_type rtcm_msg_size rtcm_sat_count",
        ),
        (
            "coordinates",
            "obs_id rtcm_package_id rtcm_msg_type mountpoint ecef_x ecef_y ecef_z anthgt",
        ),
        ("gps_observations", observed),
        (
            "sourcetable_constants",
            "mountpoint_id mountpoint casterprovider city rtcmver countrycode latitude longitude receiver",
        ),
        ("connection_logger", "id mountpoint disconnect_time reconnect_time"),
    ] {
        let sql = format!(
            "SELECT string_agg(attname, ' ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'public.{view}'::regclass"
        );
        assert_eq!(database.query(&sql), columns);
    }
    for (system, expected) in [
        ("gps", "18|G05 |L1C"),
        ("glonass", "0|R05 |G1C"),
        ("galileo", "18|E05 |E1C"),
        ("sbas", "18|S05 |L1C"),
        ("qzss", "18|J05 |L1C"),
        ("beidou", "4|C05 |B2I"),
    ] {
        let sql = format!(
            "SELECT extract(epoch FROM obs_epoch)::bigint - {}, sat_id, sat_signal, round(obs_code, 6), round(obs_phase, 6), obs_doppler,
                obs_snr, obs_lock_time_indicator, obs_epoch = rtcm_obs_epoch, rtcm_msg_size, rtcm_sat_count
            FROM {system}_observations JOIN rtcm_packages USING (rtcm_package_id)",
            now_ms() / 1000
        );
        // 169 + 1 + 36 + 80 bits fill 36 bytes, and the frame adds 6.
        assert_eq!(
            database.query(&sql),
            format!("{expected}|70.048461|70.048495|-321.1234|45.0000|256|t|336|1")
        );
    }
    database.await_rows(
        "SELECT casterprovider, countrycode, latitude, ecef_x, ecef_z, anthgt, rtcm_obs_epoch,
            now() AT TIME ZONE 'UTC' - receive_time BETWEEN '0' AND '10 min'
        FROM coordinates JOIN rtcm_packages USING (rtcm_package_id, mountpoint) JOIN sourcetable_constants USING (mountpoint)",
        "A|DNK|55.7400|3513638.123|-5248216.000|1.500|null|t",
    );
}

#[test]
fn its_own_tables_are_left_as_they_are_and_ingest_still_runs() {
    let database = Postgres::started();
    database.execute(
        "CREATE EXTENSION IF NOT EXISTS timescaledb;
        CREATE TABLE rtcm_packages (receive_time timestamp NOT NULL, mountpoint varchar(50));
        SELECT create_hypertable('rtcm_packages', 'receive_time');
        INSERT INTO rtcm_packages VALUES ('2020-01-01', 'OLD');
        CREATE TABLE coordinates (mountpoint varchar(50))",
    );
    let theirs = "SELECT relname, relkind, xmin FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1; TABLE rtcm_packages";
    let before = database.query(theirs);
    let site =
        Site::new(&[&database.settings(), &Caster::sending(numbered(0)).settings("A", "BASE")]);
    let service = site.run();
    database.await_each_once(1);
    service.await_log("NTRIPmonitor's views are only in the schema rtkmon_ntripmonitor");
    service.stop();
    assert_eq!(database.query(theirs), before);
    assert_eq!(database.query("SELECT mountpoint FROM rtkmon_ntripmonitor.rtcm_packages"), "BASE");
}
