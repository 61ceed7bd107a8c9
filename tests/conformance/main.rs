//! The host, judged against its contract.

mod content;
mod scenario;
