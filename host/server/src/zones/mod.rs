//! What a server does as one zone of a network, beyond what its session does.

mod agones;
#[cfg(feature = "postgres")]
mod moving;
mod sanctions;

pub use self::agones::Agones;
#[cfg(feature = "postgres")]
pub use self::moving::{Imported, export, import};
pub use self::sanctions::follow_sanctions;
