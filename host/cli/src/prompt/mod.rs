//! Reading lines while others are being printed. On a terminal there is editing and history.
//! A program in the background runs on, and reads again when it is in the foreground.

#[cfg_attr(not(unix), path = "no_job_control.rs")]
mod job_control;

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use rustyline::error::ReadlineError;
use rustyline::{
    Cmd, ConditionalEventHandler, Config, DefaultEditor, Event, EventContext, EventHandler,
    ExternalPrinter, KeyEvent, RepeatCount,
};

use self::job_control::{SavedModes, SpareDescriptors, in_background, wait_for_foreground};
use crate::terminal::Stdout;

pub enum Typed {
    Line(String),
    /// Ctrl-C or Ctrl-D.
    Quit,
    /// Standard input is no terminal, and has run out.
    End,
}

/// Prints text, which ends in a newline, above the line that is being edited.
pub type Printer = Box<dyn FnMut(String) + Send>;

pub struct Prompt(Option<DefaultEditor>);

impl Prompt {
    /// Call it before starting the threads that print.
    pub fn new() -> Result<Self> {
        job_control::keep_running_in_background()?;
        let interactive = io::stdin().is_terminal() && io::stdout().is_terminal();
        // Without bracketed paste, pasted lines run one by one.
        let config = Config::builder().auto_add_history(true).bracketed_paste(false).build();
        Ok(Self(interactive.then(|| DefaultEditor::with_config(config)).transpose()?))
    }

    /// The terminal's columns and rows.
    pub fn size(&mut self) -> Option<(u16, u16)> {
        self.0.as_mut()?.dimensions()
    }

    pub fn printer(&mut self) -> Printer {
        match self.0.as_mut().and_then(|editor| editor.create_external_printer().ok()) {
            Some(mut above) => Box::new(move |text| _ = above.print(text)),
            None => Box::new(|text| _ = Stdout.write_all(text.as_bytes())),
        }
    }

    /// Reads on a thread of its own, which may still be waiting for a key when the program ends.
    pub fn read(
        self,
        history: Option<PathBuf>,
        mut hear: impl FnMut(Typed) + Send + 'static,
    ) -> Reading {
        let (modes, spare) = (SavedModes::default(), SpareDescriptors::hold());
        let reading = Reading(modes.clone());
        std::thread::spawn(move || {
            let last = match self.0 {
                Some(editor) => edit_lines(editor, history, &modes, spare, &mut hear),
                None => read_lines(&mut hear),
            };
            hear(last);
        });
        reading
    }
}

/// Answers with how the input ended.
fn read_lines(hear: &mut impl FnMut(Typed)) -> Typed {
    let mut lines = io::stdin().lock().split(b'\n');
    while wait_for_foreground() {
        match lines.next() {
            Some(Ok(line)) => hear(Typed::Line(String::from_utf8_lossy(&line).trim_end().into())),
            Some(Err(_)) if in_background() => {}
            Some(Err(_)) | None => break,
        }
    }
    Typed::End
}

/// As [`read_lines`], with editing.
fn edit_lines(
    mut editor: DefaultEditor,
    history: Option<PathBuf>,
    modes: &SavedModes,
    mut spare: SpareDescriptors,
    hear: &mut impl FnMut(Typed),
) -> Typed {
    let ctrl_z = CtrlZ::default();
    editor.bind_sequence(KeyEvent::ctrl('Z'), EventHandler::Conditional(Box::new(ctrl_z.clone())));
    // History is a convenience, so a file that is missing or read-only is no error.
    let _ = history.as_ref().map(|file| editor.load_history(file));
    while wait_for_foreground() {
        modes.save();
        drop(spare);
        let line = editor.readline("> ");
        spare = SpareDescriptors::hold();
        match line {
            Ok(line) => hear(Typed::Line(line)),
            Err(_) if ctrl_z.pressed.swap(false, Relaxed) => job_control::suspend(),
            Err(_) if in_background() => {}
            Err(ReadlineError::Interrupted | ReadlineError::Eof) => return Typed::Quit,
            Err(_) => break,
        }
        let _ = history.as_ref().map(|file| editor.append_history(file));
    }
    Typed::End
}

/// Ends the editing of a line. Left to itself, the editor would take the terminal again after `bg`.
#[derive(Clone, Default)]
struct CtrlZ {
    pressed: Arc<AtomicBool>,
}

impl ConditionalEventHandler for CtrlZ {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, _: &EventContext<'_>) -> Option<Cmd> {
        self.pressed.store(true, Relaxed);
        Some(Cmd::Interrupt)
    }
}

/// Dropping it puts the terminal back as it was before the editor took it.
pub struct Reading(SavedModes);

impl Drop for Reading {
    fn drop(&mut self) {
        self.0.restore();
    }
}
