//! The reader: owns the sockets, and appends what arrives to its journal. It waits for nothing
//! else.

mod budget;
mod stream;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{MissedTickBehavior, interval};

use self::budget::Budget;
use self::stream::Stream;
use crate::config::Settings;
use crate::journal::{Appender, Bound, Entry, Folder, Journal, Writer};
use crate::link::Dialer;
use crate::stream::StreamName;
use crate::worker::Ports;

const TICK: Duration = Duration::from_secs(1);

/// What the streams of one caster share.
struct Caster {
    dialer: Dialer,
    budget: Budget,
}

/// Follows the streams that `ports` assigns, until told to stop.
pub async fn run(index: usize, settings: &Settings, mut ports: Ports) -> anyhow::Result<()> {
    let segment_bytes = Bound::of(settings).segment_bytes(settings.readers());
    let journal = Journal::start(
        Folder::open(&settings.data)?,
        Writer::Reader(index as u16),
        segment_bytes,
        settings.append_within,
    );
    let casters = settings.casters.iter().map(|caster| {
        let budget = Budget::start(settings.readers().min(caster.most_streams()));
        (caster.id.as_str(), Rc::new(Caster { dialer: Dialer::new(caster.clone()), budget }))
    });
    let mut streams =
        Streams { casters: casters.collect(), journal: journal.appender(), tasks: HashMap::new() };
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        tokio::select! {
            _ = ticks.tick() => journal.appender().note(Entry::Tick),
            assigned = ports.next_assignment() => match assigned {
                Some(names) => streams.follow_only(names).await,
                None => break,
            },
        }
    }
    streams.follow_only(Vec::new()).await;
    Ok(())
}

struct Streams<'a> {
    casters: HashMap<&'a str, Rc<Caster>>,
    journal: &'a Appender,
    tasks: HashMap<StreamName, JoinHandle<()>>,
}

impl Streams<'_> {
    /// A stream that stays keeps its socket.
    async fn follow_only(&mut self, mut names: Vec<StreamName>) {
        let wanted: HashSet<_> = names.iter().collect();
        let unwanted: Vec<_> =
            self.tasks.extract_if(|name, _| !wanted.contains(name)).map(|(_, task)| task).collect();
        unwanted.iter().for_each(JoinHandle::abort);
        futures_util::future::join_all(unwanted).await;
        // So that a run of bad mountpoints in the list does not pass for a bad caster.
        fastrand::shuffle(&mut names);
        for name in names {
            self.tasks.entry(name).or_insert_with_key(|name| {
                let caster = self.casters[name.caster.as_str()].clone();
                spawn_local(Stream::new(name.clone(), self.journal.clone()).follow(caster))
            });
        }
    }
}
