use anyhow::Result;
use clap::CommandFactory;

use crate::terminal::{Status, Stdout};

/// Print a completion script for your shell
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roost completions bash > ~/.local/share/bash-completion/completions/roost\n  \
                        roost completions fish > ~/.config/fish/completions/roost.fish"
)]
pub struct Args {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "roost", &mut script);
    std::io::Write::write_all(&mut Stdout, &script)?;
    Ok(Status::Fine)
}
