//! `rtkmon simulate`.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use clap::ValueEnum;

use super::leap_seconds::Leaps;
use super::values::seconds;
use crate::config::{Login, Secret};
use crate::runtime;
use crate::simulate::{Caster, Content, Fault, Network, Replay};

/// With more streams than this, the printed settings use a pattern.
const MOST_LISTED: usize = 20;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Where to listen; port 0 takes any free port
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:2101")]
    listen: SocketAddr,
    /// How many streams to serve, from SIM0001 on
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    streams: u32,
    /// The MSM level to generate, 1 to 7
    #[arg(long, value_name = "LEVEL", default_value_t = 7, value_parser = clap::value_parser!(u8).range(1..=7))]
    msm: u8,
    /// Chooses the noise on generated observations
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Play this recording on every stream, in a loop, with its epochs moved to now
    #[arg(long, value_name = "FILE", conflicts_with_all = ["msm", "seed"])]
    replay: Option<PathBuf>,
    /// Send each epoch this long after its time [default: 0.1 to 0.6, by stream]
    #[arg(long, value_name = "SECONDS", value_parser = seconds(0.0..=3600.0))]
    latency: Option<Duration>,
    /// Stage a fault: late, silent, drop, corrupt, garbage, refused or offline. May be repeated
    #[arg(long, value_name = "MOUNTPOINT=KIND", value_parser = staged_fault)]
    fault: Vec<(String, Fault)>,
    /// Demand this user name
    #[arg(long, requires = "password")]
    user: Option<String>,
    /// Demand this password
    #[arg(long, requires = "user")]
    password: Option<String>,
    #[command(flatten)]
    leaps: Leaps,
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let network = self.network()?;
        let open_files = runtime::raise_open_file_limit();
        if open_files <= self.streams.into() {
            eprintln!("warning: only {open_files} files may be open, and each client takes one");
        }
        runtime::block_on(async {
            let interrupted = runtime::interrupted()?;
            let mountpoints = mountpoint_settings(&network);
            let caster = Caster::bind(self.listen, network).await?;
            let mut address = caster.address();
            if address.ip().is_unspecified() {
                address.set_ip(Ipv4Addr::LOCALHOST.into());
            }
            writeln!(io::stdout(), "http://{address}")?;
            eprintln!("# Settings for `rtkmon run`. Ctrl-C stops the caster.");
            eprintln!("SIM_CASTER_ID=sim\nSIM_CASTER_URL=http://{address}\n{mountpoints}");
            if let Some(user) = &self.user {
                eprintln!("SIM_CASTER_USER={user}\n# Fill in the password:\nSIM_CASTER_PASSWORD=");
            }
            tokio::select! {
                never = caster.serve() => match never {},
                () = interrupted => Ok(()),
            }
        })
    }

    fn network(&self) -> anyhow::Result<Network> {
        let mut network = Network::numbered(self.streams);
        network.leaps = self.leaps.table();
        network.login = (self.user.clone().zip(self.password.as_ref()))
            .map(|(user, password)| Login { user, password: Secret::new(password) });
        network.content = match &self.replay {
            None => Content::Generated { msm_level: self.msm, seed: self.seed },
            Some(path) => {
                let read = || Replay::new(&std::fs::read(path)?);
                let replay = read().with_context(|| format!("cannot replay {}", path.display()))?;
                Content::Replayed(Arc::new(replay))
            }
        };
        for station in &mut network.stations {
            station.latency = self.latency.unwrap_or(station.latency);
        }
        for (mountpoint, fault) in &self.fault {
            let station = network.stations.iter_mut().find(|each| each.mountpoint == *mountpoint);
            let station = station.with_context(|| {
                format!(
                    "--fault names {mountpoint}, but the streams are SIM0001 to SIM{:04}",
                    self.streams
                )
            })?;
            anyhow::ensure!(
                station.fault.replace(*fault).is_none(),
                "--fault names {mountpoint} twice, and a stream can have one"
            );
        }
        Ok(network)
    }
}

fn mountpoint_settings(network: &Network) -> String {
    let names: Vec<_> = network.stations.iter().map(|each| each.mountpoint.as_str()).collect();
    match names.len() {
        ..=MOST_LISTED => format!("SIM_CASTER_MOUNTPOINT={}", names.join(",")),
        count => format!("SIM_CASTER_MOUNTPOINT=SIM*\nSIM_CASTER_MAX_STREAMS={count}"),
    }
}

fn staged_fault(text: &str) -> Result<(String, Fault), String> {
    let staged = text.split_once('=').and_then(|(mountpoint, kind)| {
        Some((mountpoint.to_owned(), Fault::from_str(kind, true).ok()?))
    });
    staged.ok_or_else(|| {
        let kinds = Fault::value_variants().iter().filter_map(Fault::to_possible_value);
        let kinds: Vec<_> = kinds.map(|kind| kind.get_name().to_owned()).collect();
        format!("expected a mountpoint, = and one of {}, such as SIM0002=late", kinds.join(", "))
    })
}
