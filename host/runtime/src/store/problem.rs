//! Why a save cannot be opened.

use rusqlite::ErrorCode;

pub(super) enum Problem {
    Corrupt(String),
    Other(String),
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{
            CannotOpen, DatabaseBusy, DiskFull, PermissionDenied, ReadOnly, SystemIoFailure,
        };
        match error.sqlite_error_code() {
            Some(DatabaseBusy) => {
                Self::Other("another process is writing to it; stop that one first".into())
            }
            Some(CannotOpen | DiskFull | PermissionDenied | ReadOnly | SystemIoFailure) => {
                Self::Other(format!(
                    "{error}; check the folder's permissions and the space on its disk"
                ))
            }
            _ => Self::Corrupt(error.to_string()),
        }
    }
}

pub(super) fn unusable(error: std::io::Error) -> Problem {
    Problem::Other(format!("{error}; choose a data folder that can be written"))
}
