//! Servers of other kinds, rights, retention and query plans.

use crate::rig::{Authority, Caster, Postgres, Site, numbered};

fn one_frame() -> String {
    Caster::sending(numbered(0)).settings("A", "BASE")
}

/// Copies the stored frame to each of so many days before.
fn backdate(database: &Postgres, days: u32, per_day: u32) {
    database.execute(&format!(
        "INSERT INTO rtkmon_store.messages
        SELECT time - ago, received_at - ago, 1000 + row_number() OVER (), stream_id, message_type, size_bytes, satellites, system_offset_s, cells
        FROM rtkmon_store.messages, generate_series(1, {days}) AS day, generate_series(0, {per_day} - 1) AS step,
            make_interval(days => day, secs => step * 86400 / {per_day}) AS ago;
        ANALYZE"
    ));
}

fn old_rows_expire(database: &Postgres) {
    let site = Site::new(&[&database.settings(), &one_frame()]);
    let service = site.run();
    database.await_each_once(1);
    service.stop();
    backdate(database, 70, 1);
    // A chunk holds a day, and goes when all of that is past.
    let oldest_is = |age: &str| {
        format!(
            "SELECT now() - min(epoch) BETWEEN (now() - (now() - interval '{age}')) - '1 day' AND (now() - (now() - interval '{age}')) + '1 day' FROM rtkmon.messages"
        )
    };
    let service = site.run();
    database.await_rows(&oldest_is("2 months"), "t");
    service.stop();
    site.configure(&[&database.settings(), &one_frame(), "RTKMON_RETENTION=10 days"]);
    let _service = site.run();
    database.await_rows(&oldest_is("10 days"), "t");
}

#[test]
fn timescaledb_gets_a_hypertable_whose_old_chunks_are_dropped() {
    let database = Postgres::started();
    old_rows_expire(&database);
    assert_eq!(
        database.query(
            "SELECT hypertable_name, num_chunks < 13 FROM timescaledb_information.hypertables"
        ),
        "messages|t"
    );
}

#[test]
fn plain_postgresql_works_and_old_rows_are_deleted() {
    let database = Postgres::created(&["shared_preload_libraries = ''"]);
    database.start();
    old_rows_expire(&database);
    assert_eq!(
        database.query("SELECT count(*) FROM pg_extension WHERE extname = 'timescaledb'"),
        "0"
    );
}

#[test]
fn no_time_filter_scans_a_whole_table_of_48_chunks() {
    let database = Postgres::started();
    let mountpoints = (1..20).fold("BASE".to_owned(), |list, number| format!("{list},M{number}"));
    let caster = Caster::sending(numbered(0)).settings("A", &mountpoints);
    let site = Site::new(&[&database.settings(), &caster, "MAX_READERS=1"]);
    let service = site.run();
    database.await_each_once(20);
    service.stop();
    backdate(&database, 47, 240);
    let (from, until) =
        ("'now'::timestamptz - '241 h'::interval", "'now'::timestamptz - '240 h'::interval");
    let [from, until] = [from, until].map(|time| {
        database.query(&format!("SELECT to_json(({time}) AT TIME ZONE 'UTC') #>> '{{}}' || 'Z'"))
    });
    for (view, column) in [
        ("rtkmon.observations", "epoch"),
        ("rtkmon.messages", "epoch"),
        ("rtkmon.messages", "received_at"),
        ("rtcm_packages", "receive_time"),
        ("rtcm_packages", "rtcm_obs_epoch"),
        ("gps_observations", "obs_epoch"),
    ] {
        let query = format!(
            "SELECT * FROM {view} WHERE mountpoint IN ('BASE') AND {column} BETWEEN '{from}' AND '{until}'"
        );
        let rows = database.query(&query).lines().count()
            / if view.ends_with("observations") { 8 } else { 1 };
        assert!(rows == 10, "{rows} rows from {query}");
        let pages = pages_read(&database, &query);
        assert!(pages < 400, "{pages} pages of about 10,000 for {query}");
    }
    assert!(
        pages_read(&database, "SELECT * FROM rtcm_packages WHERE rtcm_package_id = 5000") < 400
    );
}

fn pages_read(database: &Postgres, query: &str) -> u64 {
    let explained = database.query(&format!("EXPLAIN (ANALYZE, BUFFERS, FORMAT json) {query}"));
    let plan = &serde_json::from_str::<serde_json::Value>(&explained).unwrap()[0]["Plan"];
    ["Shared Hit Blocks", "Shared Read Blocks"]
        .iter()
        .map(|name| plan[name].as_u64().unwrap())
        .sum()
}

#[test]
fn tls_is_verified_and_an_ordinary_owner_has_rights_enough() {
    let (authority, database) = (Authority::new(), Postgres::created(&["ssl = on"]));
    database.put("server.crt", &authority.certificate);
    database.put("server.key", &authority.key);
    database.start();
    database.execute(
        "CREATE ROLE monitor LOGIN PASSWORD 'pa$$ #1'; ALTER DATABASE postgres OWNER TO monitor",
    );
    let account = "DB_HOST=localhost\nDB_USER=monitor\nDB_PASSWORD='pa$$ #1'";
    let site = Site::new(&[&database.settings(), account, &one_frame(), "RTKMON_DB_TLS=True"]);
    let (succeeded, text) = site.execute("validate --connect");
    assert!(!succeeded && text.contains("UnknownIssuer"), "{text}");

    site.write("root.pem", &authority.root);
    site.configure(&[&database.settings(), account, &one_frame(), "RTKMON_DB_CA=root.pem"]);
    let _service = site.run();
    database.await_each_once(1);
    let sessions = "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'rtkmon'";
    assert_eq!(database.query(sessions), "t");
}

#[test]
fn a_refused_login_is_one_line_for_all_decoders_and_loses_nothing() {
    let database = Postgres::started();
    database.execute("CREATE ROLE monitor SUPERUSER LOGIN PASSWORD 'other'");
    let caster = Caster::sending(numbered(0)).settings("A", "M1,M2,M3");
    let site = Site::new(&[&database.settings(), "DB_USER=monitor\nDB_PASSWORD=hunter2", &caster]);
    let service = site.spawn("run -vv");
    service.await_log("password authentication failed for user \"monitor\" (DB_USER, DB_PASSWORD");
    database.execute("ALTER ROLE monitor PASSWORD 'hunter2'");
    database.await_each_once(3);
    let log = service.stop();
    assert!(
        log.matches("cannot store in the database").count() == 1 && !log.contains("hunter2"),
        "{log}"
    );
}

#[test]
fn a_newer_schema_is_left_untouched() {
    let database = Postgres::started();
    let site = Site::new(&[&database.settings(), &one_frame()]);
    let service = site.run();
    database.await_each_once(1);
    service.stop();
    database.execute(
        "INSERT INTO rtkmon_store.migrations VALUES (999, 'future', '2040-01-01T00:00:00Z', '1')",
    );
    let service = site.run();
    service.await_log("its schema is from a newer rtkmon");
    service.await_log("A/BASE: up");
    service.stop();
    database.await_each_once(1);
}

#[test]
fn a_record_that_the_database_refuses_holds_up_no_frame() {
    let database = Postgres::started();
    let site = Site::new(&[&database.settings(), &one_frame()]);
    let service = site.run();
    database.await_each_once(1);
    service.stop();
    database.execute("DELETE FROM rtkmon_store.sourcetable_rows; ALTER TABLE rtkmon_store.sourcetable_rows ADD CHECK (mountpoint::integer > 0)");
    site.configure(&[&database.settings(), &Caster::sending(numbered(1)).settings("A", "BASE")]);
    let _service = site.run();
    database.await_each_once(2);
    database.await_rows(
        "SELECT severity, message LIKE '%sourcetable%' FROM rtkmon.events WHERE kind = 'refused'",
        "critical|t",
    );
}
