//! Whatever dies, every frame is stored once, or its loss is.

use std::fs;
use std::process::Command;

use rustix::process::Signal;

use crate::rig::{Caster, Flow, Postgres, Site, eventually, numbered, signal};

const SOME_ARE_STORED: &str = "SELECT count(*) > 100 FROM rtkmon.messages";

#[test]
fn killed_decoders_and_a_crashed_database_cost_no_frame_and_double_none() {
    let (database, flow) = (Postgres::started(), Flow::default());
    let caster = flow.caster();
    let site = Site::new(&[
        &database.settings(),
        &caster.settings("A", "M1,M2,M3,M4"),
        "MAX_READERS=2\nCLEAR_CHECK=0",
    ]);
    let service = site.run();
    database.await_rows(SOME_ARE_STORED, "t");
    for round in 0..3 {
        eventually(|| service.workers("decoder").len(), 2);
        signal(service.workers("decoder")[round % 2], Signal::KILL);
        flow.let_pass(300);
        database.stop_immediately();
        flow.let_pass(300);
        database.start();
        let stored = database.query("SELECT count(*) FROM rtkmon.messages");
        database.await_rows(&format!("SELECT count(*) > {stored} FROM rtkmon.messages"), "t");
    }
    database.await_each_once(flow.end());
    assert_eq!(caster.visit_count(), 1 + 4, "no stream was disturbed");
    database.await_rows("SELECT count(*) FROM rtkmon.events WHERE kind = 'restart'", "3");
}

#[test]
fn a_decoder_killed_between_its_rows_and_their_commit_doubles_nothing() {
    let (database, flow) = (Postgres::started(), Flow::default());
    let site = Site::new(&[&database.settings(), &flow.caster().settings("A", "M1")]);
    let service = site.run();
    database.await_rows(SOME_ARE_STORED, "t");
    // This holds each COMMIT, so the old decoder's succeeds when its successor has already read
    // the position.
    database.execute(
        "CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER hold AFTER UPDATE ON rtkmon_store.segments INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold()",
    );
    let mut gate = database.client().unwrap();
    gate.batch_execute("SELECT pg_advisory_lock(1)").unwrap();
    let waiting = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'rtkmon' AND wait_event_type = 'Lock'";
    database.await_rows(waiting, "1");
    signal(service.workers("decoder")[0], Signal::KILL);
    database.await_rows(waiting, "2");
    drop(gate);
    flow.let_pass(100);
    database.await_each_once(flow.end());
}

#[test]
fn after_everything_is_killed_each_frame_in_the_journal_is_stored_once_by_any_number_of_readers() {
    let (database, flow) = (Postgres::started(), Flow::default());
    let caster = flow.caster().settings("A", "M1,M2,M3,M4,M5");
    let site = Site::new(&[]);
    for (round, processes) in
        ["MAX_READERS=5", "MAX_READERS=3\nREADERS_PER_DECODER=2", "MULTIPROCESSING_ACTIVE=False"]
            .into_iter()
            .enumerate()
    {
        site.configure(&[&database.settings(), &caster, processes]);
        let mut service = site.run();
        service.await_log("storing in the database");
        eventually(
            || (service.workers("reader").len(), service.workers("decoder").len()),
            [(5, 5), (3, 2), (0, 0)][round],
        );
        flow.let_pass(500);
        database.stop_immediately();
        flow.let_pass(500);
        service.kill_everything();
        database.start();
    }
    flow.end();
    let frames = site.journalled_frames();
    assert!(
        database.query("SELECT count(*) FROM rtkmon.messages").parse::<usize>().unwrap() < frames
    );
    site.configure(&[&database.settings(), &caster, "MAX_READERS=1"]);
    let _service = site.run();
    database.await_each_once(frames);
    database.await_rows(
        "SELECT count(*) FROM rtkmon.events WHERE message LIKE '%not stop cleanly'",
        "3",
    );
}

#[test]
fn the_watchdog_replaces_workers_that_hang_and_none_outlives_the_supervisor() {
    let (database, flow) = (Postgres::started(), Flow::default());
    let site =
        Site::new(&[&database.settings(), &flow.caster().settings("A", "M1"), "RTKMON_WATCHDOG=3"]);
    let service = site.run();
    database.await_rows(SOME_ARE_STORED, "t");
    service.workers("reader|decoder").into_iter().for_each(|pid| signal(pid, Signal::STOP));
    database.await_rows(
        "SELECT message FROM rtkmon.events WHERE kind = 'restart' ORDER BY 1",
        "decoder 0 hung, and was killed; restarting it\nreader 0 hung, and was killed; restarting it",
    );
    database.await_rows("SELECT count(*) FROM rtkmon.connections WHERE state = 'up'", "2");

    let workers = service.workers("reader|decoder");
    assert_eq!(workers.len(), 2);
    signal(service.pid(), Signal::KILL);
    let is_running = |pid: &i32| {
        let state = Command::new("ps")
            .args(["-o", "stat=", "-p", &pid.to_string()])
            .output()
            .unwrap()
            .stdout;
        state.trim_ascii().first().is_some_and(|&letter| letter != b'Z')
    };
    eventually(|| workers.iter().any(is_running), false);
}

#[test]
fn a_journal_and_a_database_of_different_ages_do_the_right_thing() {
    let caster = Caster::sending((0..50).flat_map(numbered).collect());
    let site = Site::new(&[&caster.settings("A", "M1")]);
    let service = site.run();
    eventually(|| site.journalled_frames(), 50);
    assert!(service.stop().contains("no database"));
    assert!(
        Command::new("cp")
            .arg("-R")
            .args([site.path("data"), site.path("backup")])
            .status()
            .unwrap()
            .success()
    );
    let run_with = |database: &Postgres, mountpoint: &str, frames: usize| {
        site.configure(&[&database.settings(), &caster.settings("A", mountpoint)]);
        let service = site.run();
        database.await_each_once(frames);
        service.stop();
        database.await_each_once(frames);
    };
    let (first, second) = (Postgres::started(), Postgres::started());
    run_with(&first, "M2", 100);
    run_with(&second, "M3", 150);
    fs::remove_dir_all(site.path("data")).unwrap();
    fs::rename(site.path("backup"), site.path("data")).unwrap();
    run_with(&second, "M4", 200);
    fs::remove_dir_all(site.path("data")).unwrap();
    run_with(&second, "M5", 250);
}

#[test]
fn what_the_bound_takes_before_the_database_has_it_is_a_loud_stored_event() {
    let database = Postgres::created(&[]);
    let caster = Caster::sending((0..20_000).flat_map(numbered).collect());
    let site =
        Site::new(&[&database.settings(), &caster.settings("A", "M1"), "RTKMON_JOURNAL_SIZE=1MB"]);
    let service = site.run();
    service.await_log("ERROR DATA LOST");
    let last_frame = numbered(19_999);
    eventually(
        || site.command("export --stream M1").output().unwrap().stdout.ends_with(&last_frame),
        true,
    );
    let size = || {
        fs::read_dir(site.path("data/journal"))
            .unwrap()
            .flat_map(|file| file?.metadata())
            .map(|file| file.len())
            .sum::<u64>()
    };
    eventually(|| (850_000..=1_000_002).contains(&size()), true);
    let log = service.stop();
    assert_eq!(log.matches("cannot store in the database").count(), 1, "{log}");

    let kept = site.journalled_frames();
    site.configure(&[&database.settings(), &Caster::sending(Vec::new()).settings("A", "M1")]);
    database.start();
    let _service = site.run();
    database.await_each_once(kept);
    database.await_rows(
        "SELECT count(*), bool_and(severity = 'critical' AND started_at <= ended_at) FROM rtkmon.events WHERE kind = 'journal_loss'",
        &format!("{}|t", log.matches("DATA LOST").count()),
    );
}

#[test]
fn a_torn_and_damaged_segment_costs_only_its_bad_records_and_says_so() {
    let (database, caster) =
        (Postgres::started(), Caster::sending((0..100).flat_map(numbered).collect()));
    let site = Site::new(&[&caster.settings("A", "M1")]);
    let service = site.run();
    eventually(|| site.journalled_frames(), 100);
    service.stop();
    let mut files =
        fs::read_dir(site.path("data/journal")).unwrap().map(|file| file.unwrap().path());
    let path = files.find(|path| path.to_string_lossy().ends_with("reader0.segment")).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    let place_of = |bytes: &[u8], frame: &[u8]| {
        bytes.windows(frame.len()).position(|window| window == frame).unwrap()
    };
    let (middle, last) = (place_of(&bytes, &numbered(50)), place_of(&bytes, &numbered(99)));
    bytes[middle + 20] ^= 1;
    fs::write(path, &bytes[..last + 20]).unwrap();

    site.configure(&[&database.settings(), &Caster::sending(Vec::new()).settings("A", "M1")]);
    let _service = site.run();
    database.await_each_once(98);
    database.await_rows("SELECT count(*) FROM rtkmon.events WHERE kind = 'journal_damage'", "1");
}

#[test]
fn a_segment_that_loses_its_names_keeps_its_frames() {
    let (database, caster) =
        (Postgres::started(), Caster::sending((0..2000).flat_map(numbered).collect()));
    let site = Site::new(&[&caster.settings("A", "M1"), "RTKMON_JOURNAL_SIZE=1MB"]);
    let service = site.run();
    eventually(|| site.journalled_frames(), 2000);
    service.stop();
    let mut files =
        fs::read_dir(site.path("data/journal")).unwrap().map(|file| file.unwrap().path());
    let path =
        files.find(|path| path.to_string_lossy().ends_with("000001-reader0.segment")).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    bytes[..12].fill(0);
    fs::write(path, bytes).unwrap();

    site.configure(&[&database.settings(), &Caster::sending(Vec::new()).settings("A", "M1")]);
    let _service = site.run();
    database.await_each_once(2000);
    assert_eq!(database.query("SELECT DISTINCT caster, mountpoint FROM rtkmon.messages"), "A|M1");
}
