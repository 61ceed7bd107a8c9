//! `event`: more about the event in flight.

use crate::bindings::wit::{self, Error, event};
use crate::capabilities::Guest;
use crate::capabilities::call::BoxedCall;
use crate::capabilities::import::Import;
use crate::capabilities::refused::{Code, Refused};
use crate::kernel::Event;

fn in_flight<'a>(import: &'a Import<'_>, id: wit::Uuid) -> Result<&'a Event<BoxedCall>, Refused> {
    let is_it = |event: &&Event<_>| event.stamp.is_some_and(|it| it.id == uuid::Uuid::from(id));
    import.in_flight().filter(is_it).ok_or_else(|| {
        Code::Refused.because("that event is not the one being handled; ask during its handler")
    })
}

impl event::Host for Guest {
    fn cause_of(&mut self, event: wit::Uuid) -> Result<Option<wit::Cause>, Error> {
        self.judge("event.cause-of", |import| {
            Ok(in_flight(import, event)?.stamp.and_then(|stamp| stamp.cause))
        })
    }

    fn instance_of(&mut self, event: wit::Uuid) -> Result<u64, Error> {
        self.judge("event.instance-of", |import| {
            let target = in_flight(import, event)?.call.target();
            target.map(|target| target.token()).ok_or_else(|| {
                Code::Refused.because("this event has no target; only interact and contact do")
            })
        })
    }
}
