//! The ways to a stream: TLS, redirects, proxies, positions, patterns and plain ports.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;

use crate::rig::{Authority, Caster, GREETING, Site, Visit, eventually, hold, numbered};

const LOGIN: &str =
    "A_CASTER_USER=me\nA_CASTER_PASSWORD=secret\nA_CASTER_HEADERS=X-Key: 1 | Accept: */*";

fn has_secrets(visit: &Visit) -> [bool; 2] {
    ["Authorization: Basic bWU6c2VjcmV0\r\n", "X-Key: 1\r\n"]
        .map(|header| visit.request.contains(header))
}

#[test]
fn certificates_are_verified_and_tls_is_never_left() {
    let (authority, plain) = (Authority::new(), Caster::sending(numbered(0)));
    let caster = Caster::start_with(authority.server_config(), move |visit, socket| {
        if visit.mountpoint() == "DOWNGRADE" {
            write!(
                socket,
                "HTTP/1.1 302 Found\r\nLocation: http://localhost:{}/M\r\n\r\n",
                plain.port
            )?;
        } else {
            socket.write_all(&[GREETING, &numbered(0)].concat())?;
        }
        hold(socket)
    });
    let block = |id: &str, host: &str, mountpoints: &str| {
        let settings = caster
            .settings(id, mountpoints)
            .replace("http://127.0.0.1", &format!("https://{host}"));
        format!("{settings}{id}_CASTER_SOURCETABLE=False")
    };
    let site = Site::new(&[
        &block("A", "localhost", "GOOD,DOWNGRADE"),
        &block("B", "localhost", "UNTRUSTED"),
        &block("C", "127.0.0.1", "MISNAMED"),
        "A_CASTER_CA=root.pem\nC_CASTER_CA=root.pem",
    ]);
    site.write("root.pem", &authority.root);
    let service = site.run();
    service.await_log("A/GOOD: up");
    service
        .await_log("A/DOWNGRADE: bad_redirect: the caster redirects from TLS to http://localhost");
    service.await_log("invalid peer certificate: UnknownIssuer");
    service.await_log("certificate not valid for name \"127.0.0.1\"");
    assert_eq!(caster.visit_count(), 2, "no request went to a caster that was not trusted");
}

#[test]
fn redirects_are_followed_and_secrets_stay_with_their_host() {
    let elsewhere = Caster::sending(numbered(0));
    let port = elsewhere.port;
    let caster = Caster::start(move |visit, socket| {
        let location = match visit.mountpoint() {
            "AWAY" => format!("http://localhost:{port}/THERE?token=1"),
            "NEAR" => "/HERE".to_owned(),
            "HERE" => return socket.write_all(&[GREETING, &numbered(0)].concat()),
            _ => "LOOP".to_owned(),
        };
        write!(socket, "HTTP/1.1 307 Moved\r\nLocation: {location}\r\n\r\n")
    });
    let site =
        Site::new(&[&caster.settings("A", "AWAY,NEAR,LOOP"), LOGIN, "A_CASTER_SOURCETABLE=False"]);
    let service = site.run();
    ["A/AWAY: up", "A/NEAR: up", "A/LOOP: bad_redirect"]
        .into_iter()
        .for_each(|line| service.await_log(line));
    assert_eq!(has_secrets(&caster.visits("HERE")[0]), [true, true]);
    assert_eq!(has_secrets(&elsewhere.visits("THERE?token=1")[0]), [false, false]);
    assert_eq!((caster.visits("LOOP").len(), caster.visits("").len()), (4, 0));
}

#[test]
fn a_proxy_tunnels_and_its_refusal_is_told_from_the_casters() {
    let caster = Caster::sending(numbered(0));
    let target = format!("127.0.0.1:{}", caster.port);
    let proxy = Caster::start(move |visit, socket| {
        if visit.mountpoint() != target
            || !visit.request.contains("Proxy-Authorization: Basic dTpw\r\n")
        {
            return write!(socket, "HTTP/1.1 407 Who are you\r\n\r\n");
        }
        write!(socket, "HTTP/1.1 200 Connection established\r\n\r\n")?;
        let mut onward = TcpStream::connect(&target)?;
        for line in BufReader::new(&mut *socket)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
        {
            write!(onward, "{line}\r\n")?;
        }
        write!(onward, "\r\n")?;
        io::copy(&mut onward, socket).map(drop)
    });
    let proxies = format!(
        "A_CASTER_PROXY=http://u:p@127.0.0.1:{0}\nB_CASTER_PROXY=http://127.0.0.1:{0}",
        proxy.port
    );
    let site =
        Site::new(&[&caster.settings("A", "BASE"), &caster.settings("B", "OTHER"), &proxies]);
    let service = site.run();
    service.await_log("A/BASE: up");
    service
        .await_log("B/OTHER: proxy_failed: the proxy gave no tunnel: \"HTTP/1.1 407 Who are you\"");
    assert!(
        !caster.visits("BASE")[0].request.contains("Proxy-") && caster.visits("OTHER").is_empty()
    );
}

#[test]
fn a_vrs_mountpoint_is_told_its_position_again_and_again() {
    let (heard, sentences) = mpsc::channel();
    let caster = Caster::start(move |_, socket| {
        socket.write_all(b"ICY 200 OK\r\n")?;
        BufReader::new(socket)
            .lines()
            .map_while(Result::ok)
            .for_each(|line| drop(heard.send(line)));
        Ok(())
    });
    let site = Site::new(&[
        &caster.settings("A", "VRS1,FIXED"),
        "A_CASTER_GGA=VRS*: -33.5, 151.25, 40\nA_CASTER_SOURCETABLE=False",
    ]);
    let _service = site.run();
    let [first, second] =
        [(); 2].map(|()| sentences.recv_timeout(std::time::Duration::from_secs(60)).unwrap());
    let place = ",3330.00000,S,15115.00000,E,1,12,1.0,40.00,M,";
    assert!(first.contains(place) && second.contains(place) && first != second, "{first} {second}");
    assert_eq!(
        (
            caster.visits("VRS1").len(),
            caster.visits("VRS1")[0].request.contains("Ntrip-GGA: $GPGGA")
        ),
        (1, true)
    );
    assert!(!caster.visits("FIXED")[0].request.contains("GGA"));
}

#[test]
fn patterns_take_their_streams_from_the_sourcetable_up_to_the_cap() {
    let caster = Caster::start(|visit, socket| match (visit.mountpoint(), has_secrets(visit)) {
        ("", [false, _]) => write!(socket, "HTTP/1.1 401 Unauthorized\r\n\r\n"),
        ("", _) => {
            let rows: String = (10..40)
                .map(|number| format!("STR;DK{number};;RTCM 3.3\r\nSTR;SE{number};;RTCM 3.3\r\n"))
                .collect();
            write!(socket, "HTTP/1.1 200 OK\r\n\r\n{rows}ENDSOURCETABLE\r\n")
                .and_then(|()| hold(socket))
        }
        _ => socket.write_all(&[GREETING, &numbered(0)].concat()).and_then(|()| hold(socket)),
    });
    let site = Site::new(&[&caster.settings("A", "DK*,SE10"), LOGIN, "MAX_READERS=3"]);
    let service = site.run();
    service.await_log("30 streams match DK*, and only 20 are read");
    eventually(|| site.journalled_frames(), 21);
    assert_eq!(
        ["SE10", "SE11", "DK29", "DK30"].map(|mountpoint| caster.visits(mountpoint).len()),
        [1, 0, 1, 0]
    );
    service.stop();

    // Matches outlast a restart, also where the table is then not to be had.
    site.configure(&[&caster.settings("A", "DK*")]);
    site.run().await_log("A/DK29: up");
}

#[test]
fn a_plain_port_is_read_without_a_request() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let site = Site::new(&[&format!(
        "A_CASTER_ID=Roof\nA_CASTER_URL=tcp://{}",
        listener.local_addr().unwrap()
    )]);
    let service = site.run();
    let (mut socket, _) = listener.accept().unwrap();
    socket.write_all(&numbered(0)).unwrap();
    service.await_log("Roof/Roof: up");
    service.stop();
    assert_eq!(io::read_to_string(socket).unwrap(), "");
}
