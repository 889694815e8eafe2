use rtkmon_core::ntrip::{Credentials, Failure, Gga, Request, RequestError, Server, Version};
use rtkmon_core::rtcm::Frame;

use crate::{FRAME, second};

// The credentials of RFC 7617's example.
const REQUEST: Request = Request {
    host: "caster.example:2101",
    path: "/BASE",
    version: Version::V2,
    credentials: Some(Credentials { user: "Aladdin", password: "open sesame" }),
    gga: None,
    headers: &[],
};
const BASIC: &str = "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==";

fn written(write: impl FnOnce(&mut String) -> Result<(), RequestError>) -> String {
    let mut text = String::new();
    write(&mut text).unwrap();
    text.replace(env!("CARGO_PKG_VERSION"), "V")
}

#[test]
fn version_2_names_itself_and_sends_the_position_as_a_header() {
    let gga = Gga {
        latitude_deg: -33.999_999_999,
        longitude_deg: 151.25,
        height_m: 40.0,
        utc: second(86_399),
    };
    let request = Request { gga: Some(gga), headers: &["Accept: */*"], ..REQUEST };
    assert_eq!(
        written(|out| request.write_get(out)),
        format!(
            "GET /BASE HTTP/1.1\r\nHost: caster.example:2101\r\nNtrip-Version: Ntrip/2.0\r\n\
             Connection: close\r\nUser-Agent: NTRIP rtkmon/V\r\nAuthorization: {BASIC}\r\nAccept: */*\r\n\
             Ntrip-GGA: $GPGGA,235959.00,3400.00000,S,15115.00000,E,1,12,1.0,40.00,M,0.0,M,,*40\r\n\r\n"
        )
    );
    let old = Request {
        version: Version::V1,
        credentials: None,
        headers: &["user-agent: NTRIP me"],
        ..request
    };
    assert_eq!(
        written(|out| old.write_get(out)),
        format!(
            "GET /BASE HTTP/1.0\r\nHost: caster.example:2101\r\nuser-agent: NTRIP me\r\n\r\n{gga}\r\n"
        )
    );
}

#[test]
fn a_proxy_is_asked_for_a_tunnel() {
    let text = written(|out| REQUEST.write_connect(out));
    assert!(text.starts_with("CONNECT caster.example:2101 HTTP/1.1\r\n"));
    assert!(text.ends_with(&format!("\r\nProxy-Authorization: {BASIC}\r\n\r\n")));
}

#[test]
fn text_cannot_add_a_header_and_debug_hides_the_password() {
    for request in [
        Request { path: "/A HTTP/1.1", ..REQUEST },
        Request { host: "a\r\nX: y", ..REQUEST },
        Request { headers: &["X: y\r\nZ: w"], ..REQUEST },
    ] {
        assert_eq!(request.write_get(&mut String::new()), Err(RequestError::BadCharacter));
    }
    assert!(!format!("{REQUEST:?}").contains("sesame"));
}

#[test]
fn a_push_starts_with_source_or_post() {
    let credentials = Some(Credentials { user: "unused", password: "secret" });
    let old = Request { version: Version::V1, credentials, ..REQUEST };
    assert_eq!(
        written(|out| old.write_push(out)),
        "SOURCE secret /BASE\r\nSource-Agent: NTRIP rtkmon/V\r\n\r\n"
    );
    let new = written(|out| REQUEST.write_push(out));
    assert!(new.starts_with("POST /BASE HTTP/1.1\r\n") && new.contains(BASIC));
    assert!(new.ends_with("Transfer-Encoding: chunked\r\n\r\n"));
}

#[test]
fn a_server_sends_only_once_accepted() {
    let frame = Frame::new_checked(FRAME).unwrap();
    for (version, reply, sent) in [
        (Version::V1, "OK\r\n", FRAME.to_vec()),
        (Version::V1, "ICY 200 OK\r\n\r\n", FRAME.to_vec()),
        (Version::V2, "HTTP/1.1 200 OK\r\n\r\n", [b"19\r\n", FRAME, b"\r\n"].concat()),
    ] {
        let mut server = Server::new(second(0), version);
        assert_eq!(server.wrap(frame), None);
        reply
            .as_bytes()
            .chunks(1)
            .try_for_each(|byte| server.handle_input(byte, second(0)))
            .unwrap();
        assert_eq!(server.wrap(frame).unwrap().concat(), sent);
    }
}

#[test]
fn a_refused_server_learns_why() {
    for (reply, failure) in [
        ("ERROR - Bad Password\r\n", Failure::Unauthorized),
        ("ERROR - Mount Point Taken or Invalid\r\n", Failure::MountpointTaken),
        ("ERROR - Bad Mountpoint\r\n", Failure::UnknownMountpoint),
        ("ERROR - Too many sources\r\n", Failure::Unavailable),
        ("HTTP/1.1 409 Conflict\r\n\r\n", Failure::MountpointTaken),
    ] {
        let mut server = Server::new(second(0), Version::V1);
        server.handle_input(reply.as_bytes(), second(0)).unwrap();
        assert_eq!(server.wrap(Frame::new_checked(FRAME).unwrap()), None);
        assert_eq!(server.handle_end(), failure, "{reply}");
    }
}
