use super::*;

const CASTER: &str =
    "A_CASTER_ID=One\nA_CASTER_URL=http://caster.example:2101\nA_CASTER_MOUNTPOINT=M1\n";

fn parse(text: &str) -> Result<(Settings, Vec<Problem>), Problems> {
    Settings::parse(".env", text, BTreeMap::new(), Streams::Required)
}

fn settings(more: &str) -> Settings {
    parse(&format!("{CASTER}{more}")).unwrap().0
}

fn problems(more: &str) -> Vec<String> {
    parse(&format!("{CASTER}{more}")).unwrap_err().0.iter().map(Problem::to_string).collect()
}

#[test]
fn the_defaults_are_ntripmonitors_and_no_password_has_one() {
    assert!(settings("DB_CPU=4").database.is_none());
    let settings = settings("DB_STORE_OBSERVATIONS=true");
    let database = settings.database.unwrap();
    assert_eq!(
        (database.to_string().as_str(), database.user.as_str()),
        ("UREGA at timescaledb:5432", "postgres")
    );
    assert_eq!(
        (database.password, database.retention.unwrap().to_string().as_str()),
        (None, "P2M")
    );
    assert_eq!(
        (settings.multiprocessing, settings.max_readers, settings.readers_per_decoder),
        (true, 9, 1)
    );
    assert_eq!((settings.append_within.as_millis(), settings.load_within.as_millis()), (100, 100));
    assert_eq!(settings.casters[0].login, None);
}

#[test]
fn blocks_have_any_prefix_and_empty_disables_one() {
    let settings = settings(
        "MY_OWN_CASTER_ID=Two\nMY_OWN_CASTER_URL=me%40x:p%23@b.example\nMY_OWN_CASTER_MOUNTPOINT=B, /C ,B,,D*\n\
         OFF_CASTER_ID=Empty\nOFF_CASTER_URL=not a URL\nT_CASTER_ID=Roof\nT_CASTER_URL=tcp://[::1]:5000",
    );
    let [_, two, roof] = &settings.casters[..] else { panic!() };
    assert_eq!(two.address.to_string(), "http://b.example:2101");
    assert_eq!(two.login, Some(Login { user: "me@x".into(), password: Secret::new("p#") }));
    assert_eq!((two.mountpoints.join(" "), two.patterns.join(" ")), ("B C".into(), "D*".into()));
    assert_eq!((roof.mountpoints.join(" "), roof.fetch_sourcetable), ("Roof".into(), false));
    assert_eq!(roof.address.bare_host(), "::1");
}

#[test]
fn the_environment_wins_over_the_file() {
    let environment =
        [("MAX_READERS", "2"), ("DB_NAME", "")].map(|(name, value)| (name.into(), value.into()));
    let text = format!("{CASTER}MAX_READERS=5\nDB_NAME=file");
    let settings = Settings::parse(".env", &text, environment.into(), Streams::Required).unwrap().0;
    assert_eq!((settings.max_readers, settings.database.unwrap().name.as_str()), (2, "file"));
}

#[test]
fn processes_follow_the_streams_and_the_settings() {
    let counts = |more: &str| {
        let settings = settings(&format!("A_CASTER_MOUNTPOINT=1,2,3,4,5\n{more}"));
        (settings.readers(), settings.decoders())
    };
    assert_eq!(counts(""), (5, 0));
    assert_eq!(counts("DB_NAME=x\nMAX_READERS=3\nREADERS_PER_DECODER=2"), (3, 2));
    assert_eq!(counts("DB_NAME=x\nMULTIPROCESSING_ACTIVE=False"), (1, 1));
}

#[test]
fn every_problem_is_reported_with_its_name_and_line() {
    assert_eq!(
        problems(
            "DB_PORT=54x\nDB_PASWORD=hunter2\nCLEAR_CHECK=0,1\nDB_HOST: db\nRTKMON_RETENTION=2m\nRTKMON_COLOUR=red"
        ),
        [
            ".env line 4: DB_PORT: expected a whole number from 1 to 65535, found \"54x\"",
            ".env line 5: DB_PASWORD: no such setting; did you mean DB_PASSWORD?",
            ".env line 6: CLEAR_CHECK: expected seconds from 0 to 3600, such as 2.5, found \"0,1\"",
            ".env line 7: DB_HOST: expected = after the name",
            ".env line 8: RTKMON_RETENTION: expected a period from 1 day to 100 years, such as 14 days or 2 months, \
             or forever, found \"2m\"",
            ".env line 9: RTKMON_COLOUR: no such setting",
        ]
    );
}

#[test]
fn no_message_shows_a_password() {
    for line in [
        "A_CASTER_URL=http://me:hunter2@caster.example:port",
        "A_CASTER_URL=http://me:12/hunter2@caster.example",
        "A_CASTER_PROXY=socks://me:hunter2@proxy",
        "A_CASTER_PASSWORD=\"hunter2",
        "A_CASTER_PASSWORD hunter2",
        "A_CASTER_HEADERS=hunter2",
        "DB_HOST=postgres://me:hunter2@db",
        "DB_PORT=5432DB_PASSWORD=hunter2",
    ] {
        assert!(!problems(line).concat().to_lowercase().contains("hunter2"), "{line}");
    }
    let (settings, warnings) =
        parse(&format!("{CASTER}hunter2\nA_CASTER_PASSWORD=hunter2\nDB_PASSWORD=hunter2")).unwrap();
    assert_eq!(warnings[0].to_string(), ".env line 4: ignored, since it is not NAME=value");
    assert!(!format!("{settings:?}").contains("hunter2"));
}

#[test]
fn half_a_block_and_no_block_are_named() {
    assert!(
        problems("B_CASTER_ID=Two")[0].contains("line 4: B_CASTER_ID: expected B_CASTER_URL too")
    );
    assert!(problems("B_CASTER_URL=b.example")[0].contains("expected B_CASTER_ID too"));
    assert!(
        problems("B_CASTER_ID=One\nB_CASTER_URL=b.example")[0]
            .contains("another caster has this ID")
    );
    assert!(
        problems("A_CASTER_MOUNTPOINT=*\nA_CASTER_SOURCETABLE=off")[0]
            .contains("patterns need the sourcetable")
    );
    assert!(parse("").unwrap_err().to_string().contains("no stream is set"));
}

#[test]
fn a_future_leap_second_is_a_setting() {
    let leaps = settings("RTKMON_LEAP_SECONDS=2030-01-01").leap_seconds();
    let new_year = 1_893_456_000_000;
    let offsets = [new_year - 1, new_year]
        .map(|ms| leaps.gps_minus_utc(rtkmon_core::time::Timestamp::from_millis(ms)));
    assert_eq!(offsets, [18, 19]);
    assert_eq!(problems("RTKMON_LEAP_SECONDS=2029-12-31").len(), 1);
}

#[test]
fn the_shipped_example_is_valid() {
    let (settings, warnings) =
        Settings::load(Some("../.env.example".as_ref()), Streams::Required).unwrap();
    assert_eq!((settings.casters.len(), warnings), (1, vec![]));
}

#[test]
#[ignore = "needs the public recordings"]
fn ntripmonitors_example_lacks_only_a_real_port() {
    let path = Path::new(&std::env::var("RTKMON_SHARED").unwrap())
        .join("data/env/ntripmonitor.env.example");
    let error = Settings::load(Some(&path), Streams::Required).unwrap_err().to_string();
    assert!(error.ends_with("line 27: FIRST_CASTER_URL: expected a URL such as http://caster.example:2101 (invalid port number)"), "{error}");
    let (settings, warnings) =
        parse(&std::fs::read_to_string(path).unwrap().replace("CasterPort", "2101")).unwrap();
    assert_eq!(
        (settings.casters.len(), settings.readers(), settings.decoders(), warnings),
        (1, 5, 5, vec![])
    );
}
