use tracing::{info, warn};

use super::env_file::EnvFile;
use crate::config::Streams;
use crate::logging::Logging;
use crate::{runtime, supervisor};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    env_file: EnvFile,
    /// Connect to the casters, but store nothing in the database or the data folder
    #[arg(short, long)]
    test: bool,
    /// Ask every caster in NTRIP 1
    #[arg(short = '1', long)]
    ntrip1: bool,
    #[command(flatten)]
    logging: Logging,
}

impl Arguments {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let (mut settings, warnings) = self.env_file.load(Streams::Required)?;
        self.logging.start()?;
        warnings.iter().for_each(|warning| warn!("{warning}"));
        settings.casters.iter_mut().for_each(|caster| caster.ntrip_1 |= self.ntrip1);
        let _scratch = if self.test {
            info!("a test: the database is left out, and the journal is temporary");
            Some(settings.keep_nothing()?)
        } else {
            None
        };
        runtime::block_on(async {
            supervisor::run(&settings, &self.logging, runtime::interrupted()?).await
        })
    }
}
