//! The probe's client half. It has no settings, so it asks its server half for its programs, and
//! takes later commands from the signal `obey`.

#[allow(dead_code, reason = "the server half uses the rest")]
#[path = "../../common/args.rs"]
mod args;
#[path = "../../common/imports.rs"]
mod imports;
#[path = "../../common/mischief.rs"]
mod mischief;
#[path = "../../common/program.rs"]
mod program;

use std::cell::RefCell;

use args::{Args, Outcome, bytes, case, ok};
use exports::ironlark::host::client_api::{Context, Guest, InputEdge};
use ironlark::host::{self, request, resolve, signal, ui};
use program::{Interpreter, Memory};

wit_bindgen::generate!({ path: "../../../../wit/host.wit", world: "client-mod", async: false });

#[derive(Default)]
struct Probe {
    memory: Memory,
    obey: u32,
}

thread_local!(static PROBE: RefCell<Probe> = RefCell::default());

fn handle(context: Option<Context>, handler: impl FnOnce(&mut Probe)) {
    PROBE.with_borrow_mut(|probe| {
        probe.memory.context = context;
        handler(probe);
    });
}

impl Interpreter for Probe {
    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    fn own_command(&mut self, name: &str, args: &mut Args<'_>) -> Outcome {
        Ok(match name {
            "ask" => bytes(&request::request(args.id(resolve::request)?, args.text().as_bytes())?),
            "overlay" => {
                ui::set_overlay_text(&args.text());
                ok(())
            }
            _ => panic!("`{name}` is no command of a client half"),
        })
    }
}

impl Guest for Probe {
    fn init() {
        handle(None, |probe| {
            probe.obey = resolve::signal("obey").unwrap();
            signal::subscribe(probe.obey).unwrap();
            let programs = request::request(resolve::request("programs").unwrap(), &[]).unwrap();
            for line in String::from_utf8(programs).unwrap().lines() {
                let (handler, program) = line.split_once(' ').unwrap();
                probe.memory.programs.insert(handler.to_owned(), program.to_owned());
            }
            probe.event("init", "");
        });
    }

    fn on_tick(context: Context, dt: f32) {
        handle(Some(context), |probe| probe.tick(dt));
    }

    fn on_signal(context: Context, signal: u32, source: u32, payload: Vec<u8>) {
        handle(Some(context), |probe| match signal == probe.obey {
            true => probe.obey(&String::from_utf8_lossy(&payload)),
            false => probe.signal(signal, source, &payload),
        });
    }

    fn on_input(context: Context, hook: u32, edge: InputEdge) {
        handle(Some(context), |probe| probe.event("input", &format!("{hook} {}", case(edge))));
    }
}

export!(Probe);
