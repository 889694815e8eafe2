//! A simulated network, its monitor, and a live table.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use comfy_table::{CellAlignment, Table, presets};
use console::{Term, style};
use rtkmon_core::time::{LeapSeconds, Timestamp};

use crate::config::{Settings, Streams};
use crate::journal::{Folder, Follower};
use crate::logging::Logging;
use crate::simulate::{Caster, Network};
use crate::status::Status;
use crate::stream::State;
use crate::{clock, runtime, supervisor};

const LATE_S: f64 = 2.0;
const QUIET_MICROS: i64 = 3_000_000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Stop after SECONDS instead of at Ctrl-C
    #[arg(long, value_name = "SECONDS")]
    duration: Option<u64>,
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<()> {
        runtime::block_on(async {
            let network = Network::demo();
            let mountpoints: Vec<_> =
                network.stations.iter().map(|station| station.mountpoint.clone()).collect();
            let caster = Caster::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)), network).await?;
            let url = format!("http://{}", caster.address());
            let text = format!(
                "DEMO_CASTER_ID=Demo\nDEMO_CASTER_URL={url}\nDEMO_CASTER_MOUNTPOINT={}\nMULTIPROCESSING_ACTIVE=False",
                mountpoints.join(",")
            );
            let (mut settings, _) =
                Settings::parse("demo", &text, BTreeMap::new(), Streams::Required)?;
            let _scratch = settings.keep_nothing()?;
            let (folder, _) = Folder::claim(&settings.data)?;
            tokio::task::spawn_local(caster.serve());

            let interrupted = runtime::interrupted()?;
            let mut shown = Ok(());
            let stop = async {
                tokio::select! {
                    () = interrupted => {}
                    () = tokio::time::sleep(self.duration.map_or(Duration::MAX, Duration::from_secs)) => {}
                    Err(error) = show(Follower::new(folder), &url) => shown = Err(error),
                }
            };
            supervisor::run(&settings, &Logging::default(), stop).await?;
            shown
        })
    }
}

/// Redraws the table on a terminal, and prints one after another elsewhere.
async fn show(mut journal: Follower, url: &str) -> anyhow::Result<Infallible> {
    let (mut terminal, leaps) = (Term::buffered_stdout(), LeapSeconds::default());
    let mut streams = BTreeMap::<String, Status>::new();
    if terminal.is_term() {
        terminal.clear_screen()?;
    }
    loop {
        tokio::time::sleep(Duration::from_millis(if terminal.is_term() { 250 } else { 1500 }))
            .await;
        journal.read_new(|name, record| {
            streams.entry(name.mountpoint.clone()).or_default().handle(record, &leaps);
            Ok(())
        })?;
        let now = clock::now();
        let heading = format!(
            "Simulated caster at {url}, {} UTC. Ctrl-C ends it.",
            clock::calendar(now).strftime("%T")
        );
        let mut lines: Vec<_> =
            [heading, String::new()].into_iter().chain(table(&streams, now)).collect();
        if terminal.is_term() {
            // Drawn from the top, with no line that wraps or scrolls.
            let (height, width) = terminal.size();
            let room = usize::from(height).saturating_sub(1).max(1);
            if lines.len() > room {
                let hidden = lines.drain(room - 1..).count();
                lines.push(format!("and {hidden} more"));
            }
            lines.iter_mut().for_each(|line| {
                *line = console::truncate_str(line, width.into(), "…").into_owned()
            });
            terminal.move_cursor_to(0, 0)?;
            terminal.clear_to_end_of_screen()?;
        } else {
            lines.push(String::new());
        }
        writeln!(terminal, "{}", lines.join("\n"))?;
        terminal.flush()?;
    }
}

fn table(streams: &BTreeMap<String, Status>, now: Timestamp) -> Vec<String> {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(["STREAM", "STATE", "LATENCY", "SATS", "RATE", "TROUBLE"]);
    let notes: Vec<_> = streams.values().map(|status| trouble(status, now)).collect();
    for ((mountpoint, status), note) in streams.iter().zip(&notes) {
        let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
        table.add_row([
            mountpoint.clone(),
            if matches!(status.state, State::Up | State::Connecting) {
                status.state.to_string()
            } else {
                "down".into()
            },
            or_dash(status.latency_s.map(|seconds| format!("{seconds:.2} s"))),
            or_dash(status.satellites().map(|count| count.to_string())),
            or_dash(status.bytes_per_second(now).map(|rate| format!("{:.1} kB/s", rate / 1000.0))),
            note.clone(),
        ]);
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if (2..5).contains(&index) {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    let mut lines = table.lines().map(|line| style(line.trim_end().to_owned()));
    let header = lines.next().map(console::StyledObject::bold);
    let rows =
        lines.zip(streams.values().zip(&notes)).map(|(line, (status, note))| match status.state {
            _ if note.is_empty() => line,
            State::Up => line.yellow(),
            _ => line.red(),
        });
    header.into_iter().chain(rows).map(|line| line.to_string()).collect()
}

fn trouble(status: &Status, now: Timestamp) -> String {
    let quiet_micros = status.last_frame_at.map_or(0, |at| now.micros_since(at));
    if status.state != State::Up {
        // Without the caster's own words.
        status.cause.split(" (").next().unwrap_or_default().to_owned()
    } else if quiet_micros > QUIET_MICROS {
        format!("no frame for {} s", quiet_micros / 1_000_000)
    } else if status.latency_s.is_some_and(|seconds| seconds > LATE_S) {
        "late".to_owned()
    } else if status.crc_failures > 0 {
        format!("CRC failures: {}", status.crc_failures)
    } else {
        String::new()
    }
}
