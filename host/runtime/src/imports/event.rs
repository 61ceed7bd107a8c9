//! `event`: more about the event in flight.

use super::Import;
use crate::sandbox::Guest;
use crate::sandbox::bindings::wit::{self, Error, event};
use crate::state::{Code, InFlight, Refused};

fn in_flight<'a>(import: &'a mut Import<'_>, event: wit::Uuid) -> Result<&'a InFlight, Refused> {
    let call = import.seat().in_flight.as_ref();
    call.filter(|call| call.stamp.is_some_and(|stamp| stamp.id == uuid::Uuid::from(event)))
        .ok_or_else(|| {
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
            let target = in_flight(import, event)?.target;
            target.map(|target| target.token()).ok_or_else(|| {
                Code::Refused.because("this event has no target; only interact and contact do")
            })
        })
    }
}
