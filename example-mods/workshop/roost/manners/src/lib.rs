//! A chat filter, and mutes that end by themselves. A mute is an alarm under the player's name, so it
//! outlasts a restart and needs no other record.

use std::time::Duration;

use roost_sdk::guards::{Attempt, Guard, Verdict};
use roost_sdk::prelude::*;

const LONGEST_MINUTES: u64 = 365 * 24 * 60;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Manners {
    /// Whole words, in any letter case.
    words: Vec<String>,
}

impl Default for Manners {
    fn default() -> Self {
        Self { words: ["darn", "heck"].map(String::from).into() }
    }
}

impl ServerMod for Manners {
    fn start(&mut self) -> Result {
        *self = settings::get()?;
        self.words.iter_mut().for_each(|word| *word = word.to_lowercase());
        // Rude chat is better than none, if this mod should fail.
        Guard::new("chat", &["say", "emote"]).allow_if_silent().register(Self::judge)?;
        verbs::operator(
            "silence",
            "silence NAME MINUTES: mute someone; 0 lifts it",
            Self::silence,
        )?;
        clock::on_alarm(|_: &mut Self, _, alarm| {
            Ok(session::find(&alarm.name)
                .map_or(Ok(()), |player| player.message(text!("may-speak")))?)
        });
        Ok(())
    }
}

impl Manners {
    fn judge(&mut self, _: &Context, attempt: &Attempt) -> Result<Verdict> {
        if let Some(player) = attempt.actor.session
            && let Some(end) = clock::alarm(&attempt.actor.name.to_lowercase())
            && let Ok(left) = end.duration_since(clock::now())
        {
            let minutes = left.as_secs().div_ceil(60).max(1);
            return Ok(Verdict::Deny(player.render(text!("silenced", minutes = minutes))?));
        }
        Ok(Verdict::Replace(self.clean(attempt.text.as_deref().unwrap_or_default())))
    }

    fn clean(&self, text: &str) -> String {
        let is_gap = |c: char| !c.is_alphanumeric();
        let clean = |piece: &str| {
            let word = piece.trim_end_matches(is_gap);
            match self.words.contains(&word.to_lowercase()) {
                true => "*".repeat(word.chars().count()) + &piece[word.len()..],
                false => piece.to_owned(),
            }
        };
        text.split_inclusive(is_gap).map(clean).collect()
    }

    fn silence(&mut self, _: &Context, by: Option<&Player>, arguments: &str) -> Result {
        let order = arguments.split_once(char::is_whitespace);
        let order = order.and_then(|(name, minutes)| Some((name, minutes.trim().parse().ok()?)));
        let Some((name, minutes @ ..=LONGEST_MINUTES)) = order else {
            decline!("Try `silence NAME MINUTES`.")
        };
        // A guest is known only while they are here.
        let is_immune = match session::find(name) {
            Some(player) => player.may("immune")?,
            None => accounts::named(name)?.id.may("immune")?,
        };
        if is_immune {
            decline!("{name} cannot be silenced.");
        }
        clock::set_alarm(&name.to_lowercase(), clock::now() + Duration::from_secs(60 * minutes))?;
        info!(
            "{} silences {name} for {minutes} min",
            by.map_or("the console".into(), Player::name)
        );
        Ok(by.map_or(Ok(()), |by| by.tell(&format!("{name} is silenced for {minutes} min.")))?)
    }
}

server_mod!(Manners);
