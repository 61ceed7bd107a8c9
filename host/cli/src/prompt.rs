//! Reading lines while others are being printed. On a terminal there is editing and history.

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Result;
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor, ExternalPrinter};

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
    pub fn new() -> Result<Self> {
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
        let reading = Reading {
            #[cfg(unix)]
            modes: self.0.as_ref().and_then(|_| nix::sys::termios::tcgetattr(io::stdin()).ok()),
        };
        std::thread::spawn(move || {
            let Some(mut editor) = self.0 else {
                let lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
                lines.for_each(|line| {
                    hear(Typed::Line(String::from_utf8_lossy(&line).trim_end().into()))
                });
                return hear(Typed::End);
            };
            // History is a convenience, so a file that is missing or read-only is no error.
            let _ = history.as_ref().map(|file| editor.load_history(file));
            loop {
                match editor.readline("> ") {
                    Ok(line) => hear(Typed::Line(line)),
                    Err(ReadlineError::Interrupted | ReadlineError::Eof) => {
                        return hear(Typed::Quit);
                    }
                    Err(_) => return hear(Typed::End),
                }
                let _ = history.as_ref().map(|file| editor.append_history(file));
            }
        });
        reading
    }
}

/// Dropping it puts the terminal back as it was before the editor took it.
pub struct Reading {
    #[cfg(unix)]
    modes: Option<nix::sys::termios::Termios>,
}

#[cfg(unix)]
impl Drop for Reading {
    fn drop(&mut self) {
        let Some(modes) = &self.modes else { return };
        // The editor's thread prints the last lines, and cannot be waited for.
        std::thread::sleep(std::time::Duration::from_millis(100));
        let _ =
            nix::sys::termios::tcsetattr(io::stdin(), nix::sys::termios::SetArg::TCSANOW, modes);
        let _ = Stdout.write_all(b"\r\x1b[K").and_then(|()| Stdout.flush());
    }
}
