//! Small texts that all zones share, for whoever runs the sessions: their keys, passwords and bans.

use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use super::connection::{Connection, Database, Failure, runtime};
use super::schema;
use crate::Error;

/// After a failure, requests fail at once for this long, so that they cannot pile up.
const REST: Duration = Duration::from_millis(200);

/// Texts by key. Each call blocks until the database has answered, or has failed to for some seconds.
pub struct Documents {
    database: Database,
    requests: Sender<(Request, Reply)>,
}

/// A key, what it is expected to hold, and what it is to hold.
pub type Change = (String, Option<String>, String);

type Reply = Sender<Result<Vec<(String, String)>, String>>;

enum Request {
    Read(String, String),
    Swap(Vec<Change>),
    Remove(String, String),
}

impl Documents {
    /// Fails if the database cannot be used now. Later it connects again by itself.
    pub fn open(database: &Database) -> Result<Self, Error> {
        database.once(schema::migrate)?;
        let ((requests, waiting), own) = (mpsc::channel::<(_, Reply)>(), database.clone());
        std::thread::spawn(move || {
            let (runtime, mut db, mut failed) = (runtime(), None, None::<(Instant, String)>);
            for (request, reply) in waiting {
                let outcome = match failed.clone().filter(|(when, _)| when.elapsed() < REST) {
                    Some((_, problem)) => Err(problem),
                    None => runtime.block_on(serve(&own, &mut db, &request)).map_err(|failure| {
                        failed.insert((Instant::now(), failure.to_string())).1.clone()
                    }),
                };
                let _ = reply.send(outcome);
            }
        });
        Ok(Self { database: database.clone(), requests })
    }

    /// Those whose keys lie from `first` to `last`, in order.
    pub fn read(&self, first: &str, last: &str) -> Result<Vec<(String, String)>, Error> {
        self.ask(Request::Read(first.into(), last.into()))
    }

    /// Makes all of the changes, or if any key holds something else, none. True if it made them.
    pub fn swap(&self, changes: Vec<Change>) -> Result<bool, Error> {
        Ok(self.ask(Request::Swap(changes))?.is_empty())
    }

    /// Deletes those whose keys lie from `first` to `last`.
    pub fn remove(&self, first: &str, last: &str) -> Result<(), Error> {
        self.ask(Request::Remove(first.into(), last.into())).map(drop)
    }

    fn ask(&self, request: Request) -> Result<Vec<(String, String)>, Error> {
        let (reply, answer) = mpsc::channel();
        let _ = self.requests.send((request, reply));
        answer
            .recv()
            .unwrap_or_else(|_| Err("its thread has ended".into()))
            .map_err(|it| self.database.error(it))
    }
}

/// Within a transaction. Answers with the first key that did not hold what was expected.
pub(super) async fn swap(
    db: &mut Connection,
    changes: &[Change],
) -> Result<Option<String>, Failure> {
    const ADD: &str =
        "INSERT INTO roost.documents VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING key";
    const REPLACE: &str =
        "UPDATE roost.documents SET value = $2 WHERE key = $1 AND value = $3 RETURNING key";
    for (key, expected, value) in changes {
        let changed = match expected {
            None => db.query(ADD, &[key, value]).await?,
            Some(expected) => db.query(REPLACE, &[key, value, expected]).await?,
        };
        if changed.is_empty() {
            return Ok(Some(key.clone()));
        }
    }
    Ok(None)
}

async fn serve(
    database: &Database,
    kept: &mut Option<Connection>,
    request: &Request,
) -> Result<Vec<(String, String)>, Failure> {
    const READ: &str =
        "SELECT key, value FROM roost.documents WHERE key BETWEEN $1 AND $2 ORDER BY key";
    const REMOVE: &str = "DELETE FROM roost.documents WHERE key BETWEEN $1 AND $2";
    let mut db = match kept.take() {
        Some(db) => db,
        None => Connection::open(database).await?,
    };
    let mut answer = Vec::new();
    match request {
        Request::Read(first, last) => {
            answer.extend(
                db.query(READ, &[first, last]).await?.iter().map(|row| (row.get(0), row.get(1))),
            );
        }
        Request::Remove(first, last) => _ = db.query(REMOVE, &[first, last]).await?,
        Request::Swap(changes) => {
            db.script("BEGIN").await?;
            answer.extend(swap(&mut db, changes).await?.map(|key| (key, String::new())));
            db.script(if answer.is_empty() { "COMMIT" } else { "ROLLBACK" }).await?;
        }
    }
    *kept = Some(db);
    Ok(answer)
}
