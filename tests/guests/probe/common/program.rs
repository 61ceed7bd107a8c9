//! Runs programs: commands separated by `;`, each of which has a result.

use std::collections::BTreeMap;

use crate::args::{Args, Outcome, Refusal, bytes, ok};
use crate::host::log::{Level, log};
use crate::host::types::Context;
use crate::{imports, mischief};

/// What both halves remember.
#[derive(Default)]
pub struct Memory {
    /// The program for each handler.
    pub programs: BTreeMap<String, String>,
    pub context: Option<Context>,
    pub signal_names: BTreeMap<u32, String>,
    pub ticks: u64,
    pub dt: f32,
    /// How many events of each kind have come.
    counts: BTreeMap<String, u64>,
    quiet: bool,
}

pub trait Interpreter {
    fn memory(&mut self) -> &mut Memory;

    /// Runs a command that only this half knows.
    fn own_command(&mut self, name: &str, args: &mut Args<'_>) -> Outcome;

    /// Logs an event, then runs its handler's program and logs `HANDLER = RESULTS`.
    fn event(&mut self, handler: &str, details: &str) {
        let memory = self.memory();
        *memory.counts.entry(handler.to_owned()).or_default() += 1;
        let quiet = memory.quiet;
        if !quiet && handler != "tick" {
            log(Level::Info, format!("{handler} {details}").trim_end());
        }
        if let Some(program) = memory.programs.get(handler).cloned() {
            let results = self.run(&program);
            if !self.memory().quiet {
                log(Level::Info, &format!("{handler} = {results}"));
            }
        }
    }

    fn tick(&mut self, dt: f32) {
        let memory = self.memory();
        (memory.ticks, memory.dt) = (memory.ticks + 1, dt);
        self.event("tick", "");
    }

    fn signal(&mut self, signal: u32, source: u32, payload: &[u8]) {
        let name = self.memory().signal_names[&signal].clone();
        self.event("signal", &format!("{name} {} from {source}", bytes(payload)));
    }

    /// Runs a program that the test sent, and logs `= RESULTS`.
    fn obey(&mut self, program: &str) {
        let results = match program.strip_prefix("on ") {
            Some(rest) => {
                let (handler, program) = rest.split_once(' ').unwrap_or((rest, ""));
                let programs = &mut self.memory().programs;
                ok(match program.is_empty() {
                    true => programs.remove(handler),
                    false => programs.insert(handler.to_owned(), program.to_owned()),
                })
            }
            None => self.run(program),
        };
        log(Level::Info, &format!("= {results}"));
    }

    fn run(&mut self, program: &str) -> String {
        program.split(';').map(|command| self.result(command)).collect::<Vec<_>>().join("; ")
    }

    fn result(&mut self, command: &str) -> String {
        let args = &mut Args::new(command);
        let outcome = match args.word() {
            "repeat" => Ok(self.repeat(args.number(), &args.rest())),
            "forever" => {
                let command = args.rest();
                loop {
                    self.result(&command);
                }
            }
            "quiet" => Ok(ok(std::mem::replace(&mut self.memory().quiet, true))),
            "count" => Ok(self.memory().counts.get(args.word()).unwrap_or(&0).to_string()),
            name => match imports::command(self.memory(), name, args).transpose() {
                Some(outcome) => outcome,
                None => {
                    mischief::command(name, args).map_or_else(|| self.own_command(name, args), Ok)
                }
            },
        };
        outcome.unwrap_or_else(|Refusal(text)| text)
    }

    /// Runs a command with `{i}` counting from 0. Equal results in a row are given as `3x ok`.
    fn repeat(&mut self, times: usize, command: &str) -> String {
        let mut runs: Vec<(usize, String)> = Vec::new();
        for index in 0..times {
            let result = self.result(&command.replace("{i}", &index.to_string()));
            let result = if result.starts_with("error") || times < 10 { result } else { ok(()) };
            // Refusals of one kind count as equal, though their messages may name the argument.
            match runs.last_mut() {
                Some((count, last))
                    if last.get(..9).unwrap_or(last) == result.get(..9).unwrap_or(&result) =>
                {
                    *count += 1
                }
                _ => runs.push((1, result)),
            }
        }
        runs.iter()
            .map(|(count, result)| format!("{count}x {result}"))
            .collect::<Vec<_>>()
            .join(", ")
    }
}
