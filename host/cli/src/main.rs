//! The `roost` command.

mod cargo;
mod commands;
mod junit;
mod project;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::terminal::Status;

const EXAMPLES: &str = "\
Examples:
  roost new my-mod && cd my-mod && roost test
  roost run example-mods --build --script example-mods/tour.scenario

Exit status: 0 fine, 1 a build, check or expectation failed, 2 bad usage or configuration.";

/// A game-server host for sandboxed WebAssembly mods.
#[derive(Parser)]
#[command(name = "roost", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(commands::new::Args),
    Build(commands::build::Args),
    Run(commands::run::Args),
    Test(commands::test::Args),
    Completions(commands::completions::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::New(args) => commands::new::run(args),
        Command::Build(args) => commands::build::run(args),
        Command::Run(args) => commands::run::run(args),
        Command::Test(args) => commands::test::run(args),
        Command::Completions(args) => commands::completions::run(args),
    };
    let status = outcome.unwrap_or_else(|error| {
        terminal::show_error(&error);
        if error.is::<cargo::BuildFailed>() { Status::Failed } else { Status::Misused }
    });
    ExitCode::from(status as u8)
}
