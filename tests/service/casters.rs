//! Casters that fail, each in its own way.

use std::time::Duration;

use crate::rig::{Caster, Flow, GREETING, Postgres, Site, eventually, hold, numbered, unused_port};

#[test]
fn each_bad_stream_gets_a_state_and_one_line_and_costs_the_others_nothing() {
    let (database, flow) = (Postgres::started(), Flow::default());
    let served = flow.clone();
    let caster = Caster::start(move |visit, socket| match visit.mountpoint() {
        "DENIED" => write!(
            socket,
            "HTTP/1.1 401 Unauthorized\r\n\r\nNo account has s3cr$t#: {}",
            visit.request
        ),
        "UNKNOWN" => write!(socket, "SOURCETABLE 200 OK\r\n\r\nENDSOURCETABLE\r\n"),
        "BANNED" => write!(socket, "200 Ok, its now sandbox time.\r\n"),
        "PORTAL" => {
            write!(socket, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<html>Log in</html>")
        }
        "STALLED" => hold(socket),
        "SILENT" => socket.write_all(GREETING).and_then(|()| hold(socket)),
        "GARBAGE" => socket.write_all(&[GREETING, &b"\xD3\x03".repeat(1 << 20)].concat()),
        _ => served.serve(visit, socket),
    });
    let site = Site::new(&[
        &database.settings(),
        &caster.settings("A", "DENIED,UNKNOWN,BANNED,PORTAL,STALLED,SILENT,GARBAGE,GOOD1,GOOD2"),
        "MAX_READERS=1\nA_CASTER_USER=me\nA_CASTER_PASSWORD=s3cr$t#\nA_CASTER_TIMEOUT=8",
        &format!(
            "B_CASTER_ID=B\nB_CASTER_URL=http://127.0.0.1:{}\nB_CASTER_MOUNTPOINT=GOOD1",
            unused_port()
        ),
    ]);
    let service = site.run();
    database.await_rows(
        "SELECT caster, mountpoint, state, has_connected FROM rtkmon.streams ORDER BY 1, 2",
        "A|BANNED|banned|f\nA|DENIED|unauthorized|f\nA|GARBAGE|not_rtcm|f\nA|GOOD1|up|t\nA|GOOD2|up|t\nA|PORTAL|not_rtcm|f\n\
         A|SILENT|silent|f\nA|STALLED|no_reply|f\nA|UNKNOWN|unknown_mountpoint|f\nB|GOOD1|unreachable|f",
    );
    eventually(|| caster.visits("UNKNOWN").len(), 2);
    database.await_each_once(flow.end());
    let log = service.stop();

    let unknown = caster.visits("UNKNOWN");
    assert!(unknown[1].at - unknown[0].at >= Duration::from_secs(10));
    assert_eq!(
        ["DENIED", "BANNED", "GOOD1"].map(|mountpoint| caster.visits(mountpoint).len()),
        [1; 3]
    );
    assert!(
        caster.visits("GOOD1")[0].request.contains("\r\nAuthorization: Basic bWU6czNjciR0Iw==\r\n")
    );
    for stream in [
        "A/DENIED",
        "A/UNKNOWN",
        "A/BANNED",
        "A/PORTAL",
        "A/STALLED",
        "A/SILENT",
        "A/GARBAGE",
        "B/GOOD1",
    ] {
        assert_eq!(log.matches(&format!("{stream}: ")).count(), 1, "{stream} in {log}");
    }
    assert_eq!(database.query("SELECT count(*) FROM connection_logger"), "0");
    assert_eq!(database.query("SELECT DISTINCT state FROM rtkmon.streams"), "stopped");
    assert_eq!(database.query("SELECT count(*), count(ended_at) FROM rtkmon.events"), "8|8");
    let everything_said = log + &database.query("SELECT * FROM rtkmon.connections");
    assert!(everything_said.contains("401 Unauthorized No account has ***"), "{everything_said}");
    assert!(
        !everything_said.contains("s3cr") && !everything_said.contains("bWU6"),
        "{everything_said}"
    );
}

#[test]
fn a_stream_that_falls_silent_is_redialled_and_its_outage_is_logged_with_the_cause() {
    let database = Postgres::started();
    let caster = Caster::sending(numbered(0));
    let site =
        Site::new(&[&database.settings(), &caster.settings("A", "BASE"), "A_CASTER_TIMEOUT=1"]);
    let service = site.run();
    database.await_rows("SELECT mountpoint, reconnect_time FROM connection_logger", "BASE|null");
    database.await_rows("SELECT reconnect_time - disconnect_time >= '11 s' FROM connection_logger ORDER BY id LIMIT 1", "t");
    assert_eq!(
        database.query("SELECT kind, message, ended_at > started_at FROM rtkmon.events ORDER BY started_at LIMIT 1"),
        "disconnect|the stream is silent|t"
    );
    service.await_log("A/BASE: up again after");
}

#[test]
fn after_a_healthy_minute_the_redial_is_prompt() {
    let caster = Caster::start(|_, socket| {
        socket.write_all(GREETING)?;
        (0..63).try_for_each(|second| {
            std::thread::sleep(Duration::from_secs(1));
            socket.write_all(&numbered(second))
        })
    });
    let site = Site::new(&[&caster.settings("A", "BASE"), "A_CASTER_SOURCETABLE=False"]);
    let service = site.run();
    eventually(|| site.journalled_frames() > 30, true);
    service.await_log("A/BASE: closed: the other side closed the stream; next try in 1 s");
    service.await_log("A/BASE: up again");
}

#[test]
fn a_wrong_password_on_many_streams_makes_few_attempts() {
    let caster = Caster::start(|_, socket| write!(socket, "HTTP/1.1 401 Unauthorized\r\n\r\n"));
    let mountpoints: Vec<_> = (0..500).map(|number| format!("M{number}")).collect();
    let site = Site::new(&[&caster.settings("A", &mountpoints.join(",")), "MAX_READERS=2"]);
    let service = site.run();

    eventually(|| service.log().matches("unauthorized").count() >= 20, true);
    std::thread::sleep(Duration::from_secs(3));
    let attempts = caster.visit_count();
    // Ten to find out, sixteen under way by then, ten in hand, and the sourcetable.
    assert!(attempts <= 10 + 16 + 10 + 1, "{attempts}");
}

#[test]
fn streams_of_a_monitor_that_died_are_unknown_and_not_down() {
    let (database, flow) = (Postgres::started(), Flow::default());
    let site = Site::new(&[&database.settings(), &flow.caster().settings("A", "BASE")]);
    let mut service = site.run();
    database.await_rows("SELECT state FROM rtkmon.streams", "up");
    service.kill_everything();
    database.await_rows(
        "SELECT state, (SELECT count(*) FROM connection_logger) FROM rtkmon.streams",
        "unknown|0",
    );
}
