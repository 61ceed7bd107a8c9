//! A live session with its transcript, and the suite's dialect of the scenario language.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use roost_host::scenario::{self, RunOptions, Script};
use roost_host::{Input, ModStatus, Session};
use tempfile::TempDir;

use crate::pattern::{matches, occurs};

/// How long a probe may take to answer a call.
const PATIENCE_TICKS: usize = 64;
const DATABASE_PATIENCE: Duration = Duration::from_secs(30);
const SHOWN_LINES: usize = 40;

/// A running session, and all that it has reported.
pub struct Game {
    pub session: Session,
    lines: Vec<String>,
    pending: Vec<Input>,
    /// The first line that expectations are judged on.
    window: usize,
    /// The line after the last one that `see` or `then` found.
    cursor: usize,
    variables: BTreeMap<String, String>,
    troubled: bool,
    _content: Arc<TempDir>,
}

impl Game {
    pub(crate) fn new(session: Session, content: Arc<TempDir>, troubled: bool) -> Self {
        let (lines, pending, variables) = Default::default();
        Self {
            session,
            lines,
            pending,
            window: 0,
            cursor: 0,
            variables,
            troubled,
            _content: content,
        }
    }

    pub(crate) fn take_startup(&mut self) {
        self.lines.extend(self.session.take_records().iter().map(ToString::to_string));
    }

    /// Runs a script in the product's own language, as `roost run` does. Its expectations must hold.
    /// Only [`Stage::run`](crate::Stage::run) lets a script see the lines of startup.
    #[track_caller]
    pub fn run(&mut self, script: &str) -> &mut Self {
        self.run_script(&parse(script))
    }

    #[track_caller]
    pub(crate) fn run_script(&mut self, script: &Script) -> &mut Self {
        let mut output = Vec::new();
        let failures = script.run(&mut self.session, RunOptions::default(), &mut output).unwrap();
        self.lines.extend(String::from_utf8(output).unwrap().lines().map(str::to_owned));
        let verdict = failures.first().map_or(self.health(), |failure| Err(failure.to_string()));
        self.judge(verdict)
    }

    /// Plays the console's lines and `wait`, along with these:
    ///
    /// | Line | Meaning |
    /// |---|---|
    /// | `a: PROGRAM` | the probe `t:a` runs it on the next tick, and nothing is refused |
    /// | `a@2: PROGRAM` | so does its client half for the participant with session 2 |
    /// | `a: PROGRAM => PATTERN` | the results match, whole |
    /// | `a: PROGRAM => $name` | a new `$name` stands for the results from now on |
    /// | `a& PROGRAM` | as `a:`, but it is just another input: no tick runs and nothing is checked |
    /// | `share VAR a b` | `b` gets a handle to the entity that `a` calls `VAR` |
    /// | `see PATTERN`, `never PATTERN` | some line has it, or none does |
    /// | `then PATTERN` | a line after the one last found has it |
    /// | `count N PATTERN` | so many lines have it |
    /// | `at NAME PATTERN` | the position of a player or a named thing matches |
    /// | `until PATTERN` | ticks run until `then` would hold, with time for a database to answer |
    /// | `forget` | the lines so far no longer count |
    ///
    /// A check first runs a tick if inputs are pending. In a pattern, `*` is any text, `~2` any
    /// number within 0.1 of 2, and a last `$` the line's end.
    #[track_caller]
    pub fn play(&mut self, lines: &str) -> &mut Self {
        for line in lines.lines().map(str::trim) {
            // In reverse, `$unit2` is replaced before `$unit`.
            let variables = self.variables.iter().rev();
            let line =
                variables.fold(line.to_owned(), |line, (name, value)| line.replace(name, value));
            let verdict = self.step(&line).map_err(|why| format!("`{line}`: {why}"));
            self.judge(verdict);
        }
        self.flush();
        self.judge(self.health())
    }

    /// The results of a program that a probe, such as `a` or `a@2`, runs on the next tick.
    #[track_caller]
    pub fn call(&mut self, probe: &str, program: &str) -> String {
        let results = self.try_call(probe, program);
        self.judge(results.clone().map(drop));
        results.unwrap()
    }

    pub fn wait(&mut self, ticks: usize) -> &mut Self {
        for _ in 0..ticks {
            let records = self.session.tick(self.pending.drain(..));
            self.lines.extend(records.iter().map(ToString::to_string));
        }
        self
    }

    /// Adds an input for the next tick.
    pub fn send(&mut self, input: Input) -> &mut Self {
        self.pending.push(input);
        self
    }

    pub fn transcript(&self) -> String {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect()
    }

    /// The tick and the rest of each line since the last `forget` that has `pattern`.
    pub fn find(&self, pattern: &str) -> Vec<(u64, &str)> {
        let found = self.lines[self.window..].iter().filter(|line| occurs(pattern, line));
        let split = found.map(|line| line.split_once(' ').unwrap());
        split.map(|(tick, text)| (tick.parse().unwrap(), text)).collect()
    }

    pub fn status(&self, id: &str) -> ModStatus {
        self.session.mods().into_iter().find(|status| &*status.id == id).expect("an enabled mod")
    }

    fn step(&mut self, line: &str) -> Result<(), String> {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        if let Some(probe) = word.strip_suffix(':') {
            return self.check_call(probe, rest);
        } else if let Some(probe) = word.strip_suffix('&') {
            self.send_program(probe, rest);
            return Ok(());
        }
        match word {
            "wait" => {
                let rate = self.session.tick_rate() as f32;
                let (number, unit) =
                    rest.strip_suffix('s').map_or((rest, 1.0), |seconds| (seconds, rate));
                self.wait((number.parse::<f32>().unwrap() * unit).round() as usize);
            }
            "until" => {
                let began = Instant::now();
                while self.check("then", rest).is_err() && began.elapsed() < DATABASE_PATIENCE {
                    std::thread::sleep(Duration::from_millis(2));
                    self.wait(1);
                }
                self.cursor = self.cursor.saturating_sub(1);
                self.check("then", rest)?;
            }
            "share" => {
                let [variable, from, to] = rest.split(' ').collect::<Vec<_>>()[..] else {
                    return Err("write `share VARIABLE FROM TO`".to_owned());
                };
                let key = self.try_call(from, &format!("things key {variable}"))?;
                self.check_call(to, &format!("{variable} = by-key {key} => ok"))?;
            }
            "see" | "then" | "never" | "count" | "at" | "forget" => self.check(word, rest)?,
            _ => self
                .pending
                .extend(scenario::parse_input(line).map_err(|problem| problem.to_string())?),
        }
        Ok(())
    }

    fn check(&mut self, word: &str, rest: &str) -> Result<(), String> {
        self.flush();
        match word {
            "forget" => (self.window, self.cursor) = (self.lines.len(), self.lines.len()),
            "see" | "then" => {
                let start = if word == "see" { self.window } else { self.cursor };
                let found = self.lines[start..].iter().position(|line| occurs(rest, line));
                self.cursor = start + 1 + found.ok_or("no such line")?;
            }
            "at" => {
                let (name, pattern) = rest.split_once(' ').unwrap();
                let position = self.session.position_of(name).ok_or("it is not in the world")?;
                let position =
                    position.map(|axis| ((axis * 100.0).round() / 100.0 + 0.0).to_string());
                expect(pattern, &position.join(" "))?;
            }
            _ => {
                let (count, pattern) =
                    if word == "never" { ("0", rest) } else { rest.split_once(' ').unwrap() };
                expect(count, &self.find(pattern).len().to_string())?;
            }
        }
        Ok(())
    }

    fn check_call(&mut self, probe: &str, line: &str) -> Result<(), String> {
        let (program, pattern) =
            line.split_once(" => ").map_or((line, None), |(a, b)| (a, Some(b)));
        let results = self.try_call(probe, program)?;
        match pattern {
            Some(pattern) if !pattern.starts_with('$') => expect(pattern, &results),
            _ if results.contains("error ") => Err(format!("got `{results}`")),
            name => {
                self.variables.extend(name.map(|name| (name.to_owned(), results)));
                Ok(())
            }
        }
    }

    /// Answers with the probe's own name.
    fn send_program<'a>(&mut self, probe: &'a str, program: &str) -> &'a str {
        let (name, client) = probe.split_at(probe.find('@').unwrap_or(probe.len()));
        self.send(Input::Verb {
            text: format!("obey-{name} {}", format!("{client} {program}").trim()),
        });
        name
    }

    fn try_call(&mut self, probe: &str, program: &str) -> Result<String, String> {
        let (start, name) = (self.lines.len(), self.send_program(probe, program));
        let results = |line: &String| {
            let (source, text) = line.split_once(' ')?.1.split_once(' ')?;
            let half = source.split_once(':')?.1;
            let is_asked =
                half.split('@').next() == Some(name) && half.contains('@') == probe.contains('@');
            text.strip_prefix("= ").filter(|_| is_asked).map(str::to_owned)
        };
        let mut answers =
            (0..PATIENCE_TICKS).map(|_| self.wait(1).lines[start..].iter().rev().find_map(results));
        answers.find_map(|answer| answer).ok_or_else(|| format!("{probe} did not answer"))
    }

    fn flush(&mut self) {
        self.wait(usize::from(!self.pending.is_empty()));
    }

    fn health(&self) -> Result<(), String> {
        let failed = self.lines.iter().find(|line| occurs(" host error: * failed in ", line));
        match failed {
            _ if self.troubled => Ok(()),
            Some(line) => Err(format!("a mod failed: {line}")),
            None if self.session.left_out() > 0 => {
                Err(format!("a mod was left out: {}", self.lines[0]))
            }
            None => Ok(()),
        }
    }

    #[track_caller]
    fn judge(&mut self, verdict: Result<(), String>) -> &mut Self {
        if let Err(why) = verdict {
            let recent = &self.lines[self.lines.len().saturating_sub(SHOWN_LINES)..];
            let shown: String = recent.iter().map(|line| format!("\n    {line:.300}")).collect();
            panic!("at tick {}, {why}{shown}", self.session.now());
        }
        self
    }
}

#[track_caller]
pub(crate) fn parse(script: &str) -> Script {
    match Script::parse("scenario", script) {
        Ok(script) => script,
        Err(problem) => panic!("{problem}"),
    }
}

fn expect(pattern: &str, found: &str) -> Result<(), String> {
    if matches(pattern, found) { Ok(()) } else { Err(format!("got `{found}`")) }
}
