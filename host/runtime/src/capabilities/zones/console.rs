//! The console's `zones`, `send` and `drain`.

use crate::Input;
use crate::capabilities::Core;
use crate::input::{ConsoleLine, Words};

pub(super) const LINES: &[ConsoleLine] = &[
    ConsoleLine { form: "zones", parse: |_| Ok(Input::Console { line: "zones".into() }) },
    ConsoleLine {
        form: "send NAME ZONE",
        parse: |it| {
            Ok(Input::Console { line: format!("send {} {}", it.word("NAME")?, it.word("ZONE")?) })
        },
    },
    ConsoleLine {
        form: "drain [ZONE]",
        parse: |it| Ok(Input::Console { line: format!("drain {}", it.next().unwrap_or_default()) }),
    },
];

pub(super) fn apply(core: &mut Core, input: &Input) -> Option<Result<(), String>> {
    if let Some(mut words) = Words::after_keyword(input, "send") {
        let (name, zone) = words.next().zip(words.next())?;
        return Some(
            core.session_named(name).and_then(|player| core.begin_transfer(player, zone)).map(drop),
        );
    } else if let Some(mut words) = Words::after_keyword(input, "drain") {
        return Some(core.begin_draining(words.next()));
    }
    Words::after_keyword(input, "zones")?;
    let here = core.zone_name().to_owned();
    for zone in core.zones() {
        let state = match zone.is_up {
            true => format!("{} present", zone.players),
            false => "down".to_owned(),
        };
        let place = if zone.name == here { "here".to_owned() } else { format!("at {}", zone.url) };
        core.kernel.answer(format!("{}: {state}, {place}", zone.name));
    }
    Some(Ok(()))
}
