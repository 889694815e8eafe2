//! What goes into a socket, and what the views then show.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use rtkmon_core::gnss::System;
use rtkmon_core::rtcm::{Frame, MAX_FRAME_LEN, Message, StationPosition, frames};

use crate::rig::{
    Caster, GREETING, Postgres, Site, encode, hold, msm, now_ms, numbered, recordings, repository,
};

fn framed(payload: &[u8]) -> Vec<u8> {
    let fill = |space: &mut [u8]| {
        space[..payload.len()].copy_from_slice(payload);
        Ok::<_, ()>(payload.len())
    };
    Frame::build(&mut [0; MAX_FRAME_LEN], fill).unwrap().as_bytes().to_vec()
}

#[test]
fn every_level_of_every_system_shows_its_values_and_null_for_the_rest() {
    let database = Postgres::started();
    let levels = (1..=7).map(|level| msm(System::Gps, level, now_ms() + i64::from(level), &[7]));
    let systems = System::ALL.map(|system| msm(system, 7, now_ms(), &[1, 64]));
    let caster = Caster::sending(levels.chain(systems).flatten().collect());
    let site = Site::new(&[&database.settings(), &caster.settings("A", "BASE")]);
    let _service = site.run();
    let epoch = format!("to_timestamp({})", now_ms() / 1000);
    database.await_rows(
        &format!(
            "SELECT message_type, round(pseudorange_m::numeric, 1), round(phase_m::numeric, 2), rate_mps, cn0_dbhz, lock_ms, half_cycle
            FROM rtkmon.observations WHERE epoch > {epoch} ORDER BY epoch"
        ),
        "1071|null|null|null|null|null|null\n\
         1072|null|null|null|null|4096|t\n\
         1073|null|null|null|null|4096|t\n\
         1074|21000000.3|21000010.50|null|45|4096|t\n\
         1075|21000000.3|21000010.50|-321.1234|45|4096|t\n\
         1076|21000000.3|21000010.50|null|45|4096|t\n\
         1077|21000000.3|21000010.50|-321.1234|45|4096|t",
    );
    database.await_rows(
        &format!("SELECT string_agg(satellite || ':' || signal, ' ' ORDER BY message_id, satellite) FROM rtkmon.observations WHERE epoch = {epoch}"),
        "G01:1C G64:1C R01:1C R64:1C E01:1C E64:1C S20:1C S83:1C J01:1C J64:1C C01:2I C64:2I I01:1D I64:1D",
    );
    database
        .await_rows("SELECT identifier, latitude_deg FROM rtkmon.sourcetable", "Town's <b>|55.74");
}

#[test]
fn odd_frames_and_junk_are_each_counted_as_what_they_are() {
    let database = Postgres::started();
    let mut damaged = numbered(2);
    damaged[30] ^= 1;
    let short = framed(&numbered(3)[3..40]);
    let data = [
        b"$GNGGA,*00\r\n".to_vec(),
        numbered(1),
        damaged.clone(),
        framed(&[]),
        short,
        framed(&[0xFF, 0xF0, 1]),
        numbered(4),
    ];
    let site =
        Site::new(&[&database.settings(), &Caster::sending(data.concat()).settings("A", "BASE")]);
    let _service = site.run();
    database.await_rows(
        "SELECT message_type, epoch IS NOT NULL, satellites FROM rtkmon.messages ORDER BY message_id",
        "1077|t|8\nnull|f|null\n1077|f|null\n4095|f|null\n1077|t|8",
    );
    database.await_rows(
        "SELECT crc_failures, skipped_bytes, malformed_messages FROM rtkmon.streams",
        &format!("1|{}|1", 12 + damaged.len()),
    );
}

#[test]
fn an_epoch_in_several_messages_and_forms_counts_once() {
    let database = Postgres::started();
    let at = |level, epoch, satellites| msm(System::Gps, level, now_ms() + epoch, satellites);
    let data = [
        at(4, 0, &[1, 2, 3]),
        at(7, 0, &[1]),
        at(7, 0, &[2]),
        at(4, 1000, &[1]),
        msm(System::Galileo, 4, now_ms(), &[1]),
    ];
    let site =
        Site::new(&[&database.settings(), &Caster::sending(data.concat()).settings("A", "BASE")]);
    let _service = site.run();
    database.await_rows("SELECT count(*) FROM rtkmon.messages", "5");
    // A role that may read the views needs no right to what is behind them.
    database.execute("CREATE ROLE viewer; GRANT USAGE ON SCHEMA rtkmon TO viewer; GRANT SELECT ON ALL TABLES IN SCHEMA rtkmon TO viewer");
    assert_eq!(
        database.query("SET ROLE viewer; SELECT satellite, message_type FROM rtkmon.observations ORDER BY epoch, satellite"),
        "E01|1094\nG01|1077\nG02|1077\nG03|1074\nG01|1074"
    );
}

#[test]
fn without_observations_messages_and_the_history_of_positions_are_still_stored() {
    let database = Postgres::started();
    let position =
        |x| encode(&Message::StationPosition(StationPosition::new(9, [x, -2.5, 5e6], Some(0.125))));
    let data = [position(1.0), position(1.0), numbered(0), position(2.0001), position(1.0)];
    let caster = Caster::sending(data.concat());
    let site = Site::new(&[
        &database.settings(),
        &caster.settings("A", "BASE"),
        "DB_STORE_OBSERVATIONS=False",
    ]);
    let _service = site.run();
    database.await_rows(
        "SELECT count(*), sum(satellites), count(latency_s) FROM rtkmon.messages",
        "5|8|1",
    );
    assert_eq!(database.query("SELECT count(*) FROM rtkmon.observations"), "0");
    assert_eq!(
        database.query("SELECT ecef_x_m, ecef_y_m, antenna_height_m, count(*) FROM rtkmon.positions GROUP BY 1, 2, 3 ORDER BY 1"),
        "1|-2.5|0.125|2\n2.0001|-2.5|0.125|1"
    );
    assert_eq!(database.query("SELECT ecef_x FROM coordinates"), "1.000");
}

#[test]
#[ignore = "needs pyrtcm, and the public recordings"]
fn every_recording_goes_through_a_socket_and_agrees_with_pyrtcm() {
    let database = Postgres::started();
    let files = fs::read_dir(recordings())
        .unwrap()
        .map(|file| file.unwrap().path())
        .filter(|path| path.is_file());
    let names: Vec<_> =
        files.map(|path| path.file_name().unwrap().to_string_lossy().into_owned()).collect();
    let caster = Caster::start(|visit, socket| {
        socket
            .write_all(&[GREETING, &fs::read(recordings().join(visit.mountpoint()))?].concat())?;
        // Enough to free any frame that a false header holds back.
        socket.write_all(&[0; MAX_FRAME_LEN])?;
        hold(socket)
    });
    let settings = caster.settings("A", &names.join(","));
    let site = Site::new(&[&database.settings(), &settings, "A_CASTER_TIMEOUT=600\nMAX_READERS=2"]);
    let service = site.run();
    let total: usize =
        names.iter().map(|name| frames(&fs::read(recordings().join(name)).unwrap()).count()).sum();
    database.await_rows("SELECT count(*) FROM rtkmon.messages", &total.to_string());
    service.stop();

    let mut peer = Command::new(std::env::var_os("RTKMON_PYTHON").unwrap_or("python3".into()));
    peer.arg("-B").arg(repository("tests/peers/compare_stored.py")).arg(recordings());
    let mut peer = peer.stdin(Stdio::piped()).spawn().unwrap();
    let (mut client, mut input) = (database.client().unwrap(), peer.stdin.take().unwrap());
    let dump = "COPY (SELECT *, (extract(epoch FROM epoch) * 1000)::bigint AS utc_ms FROM rtkmon.observations) TO STDOUT (FORMAT csv, HEADER)";
    std::io::copy(&mut client.copy_out(dump).unwrap(), &mut input).unwrap();
    input.flush().unwrap();
    drop(input);
    assert!(peer.wait().unwrap().success());
}
