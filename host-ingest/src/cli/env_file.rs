use std::path::PathBuf;

use crate::config::{Problem, Settings, Streams};

#[derive(clap::Args)]
pub(super) struct EnvFile {
    /// The settings that the environment does not give [default: .env]
    #[arg(long, value_name = "FILE")]
    env_file: Option<PathBuf>,
}

impl EnvFile {
    pub(super) fn load(&self, streams: Streams) -> anyhow::Result<(Settings, Vec<Problem>)> {
        Settings::load(self.env_file.as_deref(), streams)
    }
}
