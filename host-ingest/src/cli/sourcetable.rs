//! `rtkmon sourcetable`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::connection::{Connection, Source};
use crate::config::Scheme;
use crate::inspect::{self, Query};
use crate::link::Sourcetable;
use crate::runtime;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A caster's URL, such as ntrip://caster.example:2101, or a saved table, or - for standard
    /// input
    source: PathBuf,
    /// What to print
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    query: Query,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// An aligned table
    Text,
    /// JSON Lines, with every field of every stream
    Json,
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let source = self.connection.source(&self.source)?;
        let table = read(&source).with_context(|| source.name())?;
        let listing = self.query.choose(table.streams());
        io::stdout().write_all(&match self.format {
            Format::Text => listing.table().into_bytes(),
            Format::Json => listing.json()?,
        })?;
        let mut notes = io::stderr();
        writeln!(notes, "{} of {} streams", listing.count(), table.streams().count())?;
        if !table.is_whole() {
            writeln!(notes, "warning: ENDSOURCETABLE is missing, so the table may be cut short")?;
        }
        Ok(())
    }
}

fn read(source: &Source) -> anyhow::Result<Sourcetable> {
    match source {
        Source::File(path) => Sourcetable::read(inspect::open(path)?),
        Source::Caster { dialer, .. } => {
            let scheme = dialer.caster().address.scheme;
            ensure!(scheme != Scheme::Tcp, "a tcp:// port has no sourcetable");
            runtime::block_on(async { Ok(dialer.sourcetable().await?) })
        }
    }
}
