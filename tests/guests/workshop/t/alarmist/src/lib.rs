//! `verb set NAME SECONDS` sets an alarm that far ahead, and then fails if NAME is `undone`. When one
//! called `err`, `panic`, `slow` or `again` goes off, the handler does as that says.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use roost_sdk::prelude::*;

#[derive(Default, Serialize, Deserialize)]
struct Alarmist;

fn seconds_of(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap().as_secs()
}

impl ServerMod for Alarmist {
    fn start(&mut self) -> Result {
        info!("started at {}", seconds_of(clock::now()));
        clock::on_alarm(|_: &mut Self, _, alarm| {
            let rung = storage::shared().get("rung")?.unwrap_or(0) + 1;
            storage::shared().set("rung", &rung)?;
            info!("ring {rung}: {} due {}", alarm.name, seconds_of(alarm.due));
            match &*alarm.name {
                "err" => bail!("on purpose"),
                "panic" => panic!("on purpose"),
                "slow" => std::thread::sleep(Duration::from_secs(1)),
                "again" => clock::set_alarm("again", alarm.due + Duration::from_secs(60))?,
                _ => {}
            }
            Ok(())
        });
        verbs::operator("set", "", |_: &mut Self, _, _, arguments| {
            let (name, seconds) = arguments.split_once(' ').context("two words")?;
            clock::set_alarm(name, clock::now() + Duration::from_secs(seconds.parse()?))?;
            ensure!(name != "undone", "on purpose");
            Ok(())
        })?;
        verbs::operator("cancel", "", |_: &mut Self, _, _, name| Ok(clock::cancel_alarm(name)?))?;
        verbs::operator("when", "", |_: &mut Self, _, _, name| {
            info!("{name} is due {:?}", clock::alarm(name).map(seconds_of));
            Ok(())
        })?;
        verbs::operator("time", "", |_: &mut Self, _, _, _| {
            let [sdk, wasi] = [clock::now(), SystemTime::now()];
            let milliseconds =
                |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap().as_millis();
            info!("it is {} and {}", milliseconds(sdk), milliseconds(wasi));
            Ok(())
        })?;
        Ok(())
    }
}

server_mod!(Alarmist);
