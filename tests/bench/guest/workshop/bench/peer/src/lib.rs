//! The benchmarks' mod for services, guards, ranges and zones. Its settings say what it does.

#[path = "../../../../../workloads.rs"]
mod workloads;

use roost_sdk::guards::{Area, Guard, Verdict};
use roost_sdk::prelude::*;

mod protocol {
    roost_sdk::protocol!();
}

use_service!("bench:peer/scores@1.0.0" as scores);
provide_service!(Peer, "bench:peer/scores@1.0.1" as offered);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Peer {
    job: String,
    /// Of calls or signals in a tick, of boxes, or of scores.
    count: usize,
    noted: usize,
}

impl ServerMod for Peer {
    fn init(&mut self) -> Result {
        *self = settings::get()?;
        verbs::operator(&format!("noted-{}", self.job), "", |me: &mut Self, _, _, _| {
            info!("noted {}", me.noted);
            Ok(())
        })?;
        match &*self.job {
            "keeper" => signal::subscribe(|me: &mut Self, _, _, it: protocol::Scored| {
                me.keep(&it.name, it.points)
            })?,
            "guard" => {
                Guard::new("plots", &["use", "take", "hit"])
                    .only_in_boxes()
                    .register(|_: &mut Self, _, _| Ok(Verdict::deny("asked")))?;
                guards::add_boxes("plots", &Vec::from_iter((0..self.count).map(plot)))?;
            }
            "top-ten" => {
                for index in 0..self.count {
                    let points = (workloads::scatter(index, 0) * 1e6) as u32;
                    storage::shared().set(&format!("score/{points:07}/{index:06}"), &points)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn on_tick(&mut self, context: &Context, _: f32) -> Result {
        let scores = (0..self.count)
            .map(|index| (format!("player-{}", index % 100), context.now as u32 + index as u32));
        match &*self.job {
            "caller" => {
                for (name, points) in scores {
                    scores::note(&scores::Score { name, points })?;
                    // Each signal's handler is a transaction of its own too.
                    storage::commit();
                }
            }
            "raiser" => scores
                .into_iter()
                .try_for_each(|(name, points)| signal::raise(&protocol::Scored { name, points }))?,
            "writer" => {
                for index in (context.now as usize % 64..self.count).step_by(64) {
                    if let Ok(account) = accounts::named(&format!("p{index}")) {
                        storage::account(account.id)
                            .set("diary", &format!("{:0100}", context.now))?;
                        self.noted += 1;
                    }
                }
            }
            "top-ten" => {
                for _ in 0..100 {
                    let best = storage::shared().range::<u32>("score/").descending().take(10);
                    ensure!(best.collect::<Result<Vec<_>>>()?.len() == 10, "there are not ten");
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Peer {
    fn keep(&mut self, name: &str, points: u32) -> Result {
        self.noted += 1;
        storage::shared().set(name, &points)
    }
}

impl offered::Provider for Peer {
    fn note(&mut self, score: offered::Score) -> Result {
        self.keep(&score.name, score.points)
    }
}

/// Ten narrow boxes lie in the gap beside each player, so that the search for one has to go deep.
fn plot(index: usize) -> Area {
    let (x, z) = workloads::lattice(index / 10, workloads::PLAYERS, 8.0);
    let corner = vec3(x + 2.0, -100.0, z + (index % 10) as f32 * 0.8);
    Area::new(corner, corner + vec3(4.0, 200.0, 0.7))
}

server_mod!(Peer);
