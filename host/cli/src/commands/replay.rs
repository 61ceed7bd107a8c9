use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use roost_host::content::Content;
use roost_host::{Host, Record, Replay, Report};

use crate::project::Choices;
use crate::terminal::{Status, Stdout, note, with_spinner};

const EXAMPLES: &str = "\
Examples:
  roost run --script tour.scenario --record tour.roost && roost replay tour.roost
  roost replay friday.roost --with .";

/// Play a recording again, and check that every tick comes out as it did
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file that --record wrote
    file: PathBuf,
    /// Also play it with the mods in this folder, and show the first tick at which they differ.
    /// The content flags apply to that folder: give those that the session had
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    with: Option<PathBuf>,
    #[command(flatten)]
    choices: Choices,
}

pub fn run(args: Args) -> Result<Status> {
    let host = crate::project::host()?;
    let mut replay = with_spinner("Starting the mods", || Replay::open(&host, &args.file))?;
    if let Some((version, architecture)) = replay.made_elsewhere() {
        note(format_args!(
            "note: Roost {} on {} made this recording, so its hashes are not promised here",
            version.escape_debug(),
            architecture.escape_debug()
        ));
    }
    let status = match &args.with {
        Some(folder) => compare(&host, &mut replay, &args, folder)?,
        None => verify(&mut replay)?,
    };
    if status == Status::Fine && !replay.ended_in_order() {
        note(format_args!(
            "note: the recording was cut short after tick {}",
            replay.session().now()
        ));
    }
    Ok(status)
}

fn verify(replay: &mut Replay) -> Result<Status> {
    let mut first_difference = None;
    while let Some(tick) = replay.next_tick()? {
        tick.records.iter().try_for_each(|record| writeln!(Stdout, "{record}"))?;
        first_difference = first_difference.or((!tick.matches).then_some(tick.tick));
        if !tick.matches && replay.made_elsewhere().is_none() {
            note(format_args!(
                "error: tick {} did not come out as it was recorded; that is a bug in Roost, unless \
                 a game with interfaces of its own made the recording",
                tick.tick
            ));
            return Ok(Status::Failed);
        }
    }
    let ticks = replay.session().now();
    match first_difference {
        Some(tick) => {
            note(format_args!("replayed {ticks} ticks; the hashes differ from tick {tick}"))
        }
        None => note(format_args!("replayed {ticks} ticks; every hash matches")),
    }
    Ok(Status::Fine)
}

/// Runs both sets of mods side by side, since a recording holds hashes and not the records themselves.
fn compare(host: &Host, recorded: &mut Replay, args: &Args, folder: &Path) -> Result<Status> {
    let content = Content::load(folder, &args.choices.options())?;
    let mut changed =
        with_spinner("Starting the changed mods", || Replay::open_with(host, &args.file, content))?;
    while let Some((before, after)) = recorded.next_tick()?.zip(changed.next_tick()?) {
        let [was, is] = [&before.records, &after.records].map(|records| behaviour(records));
        if was == is && recorded.session().state_hash() == changed.session().state_hash() {
            continue;
        }
        writeln!(
            Stdout,
            "first difference at tick {} (- recorded, + {})",
            before.tick,
            folder.display()
        )?;
        if was == is {
            writeln!(Stdout, "the records are the same, but the world or a mod's storage is not")?;
        }
        write!(Stdout, "{}", similar::TextDiff::from_lines(&was, &is).unified_diff())?;
        return Ok(Status::Failed);
    }
    note(format_args!(
        "replayed {} ticks; the mods in {} behave the same",
        recorded.session().now(),
        folder.display()
    ));
    Ok(Status::Fine)
}

/// A tick's transcript, without the lines on versions and costs that any new build changes.
fn behaviour(records: &[Record]) -> String {
    let is_behaviour =
        |record: &&Record| !matches!(record.report, Report::Loaded { .. } | Report::Status { .. });
    records.iter().filter(is_behaviour).map(|record| format!("{record}\n")).collect()
}
