//! The closed set of keys and buttons that an input can be bound to.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::syntax::nearest;

/// Each device with its controls.
const DEVICES: [(&str, &str); 3] = [
    (
        "key",
        "a b c d e f g h i j k l m n o p q r s t u v w x y z 0 1 2 3 4 5 6 7 8 9 \
         f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 escape space enter tab backspace delete up down left right \
         shift-left shift-right ctrl-left ctrl-right alt-left alt-right",
    ),
    (
        "pad",
        "south east north west select start left-bumper right-bumper left-trigger right-trigger \
         left-thumb right-thumb dpad-up dpad-down dpad-left dpad-right",
    ),
    ("mouse", "left right middle"),
];

/// A key or button, written `device:control`.
///
/// ```
/// use roost_content::Control;
///
/// assert_eq!("pad:north".parse::<Control>().unwrap().to_string(), "pad:north");
/// assert!("key:F".parse::<Control>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Control {
    device: &'static str,
    name: &'static str,
}

impl Control {
    /// Every control there is.
    pub fn all() -> impl Iterator<Item = Self> {
        DEVICES
            .into_iter()
            .flat_map(|(device, names)| names.split(' ').map(move |name| Self { device, name }))
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.device, self.name)
    }
}

impl FromStr for Control {
    type Err = UnknownControl;

    fn from_str(text: &str) -> Result<Self, UnknownControl> {
        let wanted = text.split_once(':');
        Self::all()
            .find(|known| Some((known.device, known.name)) == wanted)
            .ok_or_else(|| UnknownControl(text.into()))
    }
}

impl Serialize for Control {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Control {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// Text that names no [`Control`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}; {}", self.cause(), self.fix())]
pub struct UnknownControl(String);

impl UnknownControl {
    pub(crate) fn cause(&self) -> String {
        format!("`{}` is not a control", self.0)
    }

    pub(crate) fn fix(&self) -> String {
        let known: Vec<String> = Control::all().map(|control| control.to_string()).collect();
        match nearest(&self.0, known.iter().map(String::as_str)) {
            Some(best) => format!("did you mean `{best}`?"),
            None => {
                "write `device:control`, such as `key:f`, `pad:south` or `mouse:left`".to_owned()
            }
        }
    }
}
