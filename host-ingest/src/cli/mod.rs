//! The commands.

mod connection;
mod decode;
mod demo;
mod env_file;
mod export;
mod import;
mod leap_seconds;
mod run;
mod simulate;
mod sourcetable;
mod spelling;
mod validate;
mod values;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Monitors the RTK correction streams of a GNSS reference network.
#[derive(Parser)]
#[command(name = "rtkmon", version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Watch a simulated network; there is nothing to configure
    Demo(demo::Arguments),
    /// Read the streams in the settings, and store them
    Run(run::Arguments),
    /// Check the settings, and optionally the connections
    Validate(validate::Arguments),
    /// Load recordings into the database
    Import(import::Arguments),
    /// Write a stream's frames from the journal to standard output
    Export(export::Arguments),
    /// Show what a recording or a live stream holds
    Decode(Box<decode::Arguments>),
    /// List a caster's streams
    Sourcetable(Box<sourcetable::Arguments>),
    /// Serve made-up or recorded streams as an NTRIP caster
    Simulate(Box<simulate::Arguments>),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// A process that `run` starts. Its name and number are for `ps` to show
    #[command(hide = true, alias = "decoder")]
    Reader { number: usize },
}

pub fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Demo(arguments) => arguments.run(),
        Command::Run(arguments) => arguments.run(),
        Command::Validate(arguments) => arguments.run(),
        Command::Import(arguments) => arguments.run(),
        Command::Export(arguments) => arguments.run(),
        Command::Reader { .. } => crate::worker::main(),
        Command::Decode(arguments) => arguments.run(),
        Command::Sourcetable(arguments) => arguments.run(),
        Command::Simulate(arguments) => arguments.run(),
        Command::Completions { shell } => print_completions(shell),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // As in `rtkmon decode FILE | head`.
        Err(error) if error.downcast_ref().is_some_and(is_broken_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "rtkmon", &mut script);
    Ok(io::Write::write_all(&mut io::stdout(), &script)?)
}

fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
