//! Applying an input, and those that are the operator's hand in the world.

use roost_world::{Caller, EntityId, Loudness, SpawnPoint, Vec2, Who};

use super::reload::find_mod;
use super::{Session, check_player_name};
use crate::state::{Game, quoted};
use crate::{Input, Report};

fn text(error: impl ToString) -> String {
    error.to_string()
}

impl Session {
    /// The error is why the game refused it.
    pub(super) fn apply(&mut self, mut input: Input) -> Result<(), String> {
        input.compose_accents();
        match input {
            Input::Join { name, identity } => self.join(&name, identity),
            Input::Leave { name, reason } => self.leave(&name, reason),
            Input::Mods => {
                self.report_mods();
                Ok(())
            }
            Input::Reload { module } => self.begin_update(self.updater().prepare(&module)),
            Input::Disable { module } => self.set_enabled(find_mod(&self.content, &module)?, false),
            Input::Enable { module } => self.set_enabled(find_mod(&self.content, &module)?, true),
            Input::Rollback { module } => self.roll_back(find_mod(&self.content, &module)?),
            Input::Save => self.ask_to_save(),
            Input::Line { name, text } => self.game.lock().take_line(&name, &text),
            Input::Steer { name, x, z } => {
                let mut game = self.game.lock();
                let session = game.session_named(&name)?;
                game.world.steer(session, Vec2::new(x, z)).map_err(text)
            }
            Input::Spawn { archetype, position, yaw, name } => self.game.lock().spawn(
                &archetype,
                SpawnPoint { position: position.into(), yaw },
                &name,
            ),
            Input::Despawn { name } => self.game.lock().on_thing(&name, |game, thing| {
                game.world.despawn(Caller::OPERATOR, thing).map_err(text)?;
                Ok(Some(format!("despawned {name}")))
            }),
            Input::Place { name, position } => self.game.lock().on_thing(&name, |game, thing| {
                game.world
                    .place(Caller::OPERATOR, thing, position.into())
                    .map(|()| None)
                    .map_err(text)
            }),
            Input::Where { name } => self.game.lock().on_thing(&name, |game, thing| {
                let position = game.world.pose(Caller::OPERATOR, thing).map_err(text)?.position;
                // Adding zero turns a rounded -0.00 into 0.00.
                let [x, y, z] =
                    position.to_array().map(|n| (f64::from(n) * 100.0).round() / 100.0 + 0.0);
                Ok(Some(format!("{name} at {x:.2} {y:.2} {z:.2}")))
            }),
            Input::Field { name, line } => self.game.lock().on_thing(&name, |game, computer| {
                let label = |text| format!("field {name}: {text}");
                game.work_card(computer, &name, line.as_deref())
                    .map(|answer| answer.map(label))
                    .map_err(label)
            }),
            Input::Chat { name, channel, text: words } => {
                self.game.lock().on_thing(&name, |game, speaker| {
                    let spoken =
                        game.world.speak(Caller::OPERATOR, speaker, channel, Loudness::Say, &words);
                    spoken.map(|()| None).map_err(text)
                })
            }
            Input::Listen { channel } => {
                self.game.lock().console.channels.insert(channel);
                Ok(())
            }
            Input::Verb { text: line } => {
                self.game.lock().world.submit_console_verb(&line).map_err(text)
            }
            Input::Persona { name } => {
                let mut game = self.game.lock();
                let bot = game.session_named(&name)?;
                let profile = game.give_persona(bot).map_err(text)?;
                game.report(Report::Answer { text: format!("{name} wears the persona {profile}") });
                Ok(())
            }
        }
    }

    /// Where a player, or a thing that the operator named, is now.
    pub fn position_of(&self, name: &str) -> Option<[f32; 3]> {
        self.world(|world| {
            Some(world.pose(Caller::OPERATOR, world.entity_named(name)?).ok()?.position.to_array())
        })
    }
}

impl Game {
    /// Players and named things share one set of names.
    pub(super) fn check_unused(&self, name: &str) -> Result<(), String> {
        check_player_name(name)?;
        match self.session_named(name).is_ok() || self.world.entity_named(name).is_some() {
            true => Err(format!("the name {} is taken; choose another", quoted(name))),
            false => Ok(()),
        }
    }

    /// Acts on what `name` names, which may also be a key, and reports the answer if there is one.
    fn on_thing(
        &mut self,
        name: &str,
        act: impl FnOnce(&mut Self, EntityId) -> Result<Option<String>, String>,
    ) -> Result<(), String> {
        let by_key = || self.world.by_key(name.parse().ok()?);
        let thing = self.world.entity_named(name).or_else(by_key).ok_or_else(|| match self.session_named(name) {
            Ok(_) => format!("{name} has no body"),
            Err(_) => format!("nothing is called {}; use a player's name, or one given with `spawn … as NAME`", quoted(name)),
        })?;
        if let Some(text) = act(self, thing)? {
            self.report(Report::Answer { text });
        }
        Ok(())
    }

    fn spawn(&mut self, archetype: &str, at: SpawnPoint, name: &str) -> Result<(), String> {
        self.check_unused(name)?;
        let archetype = self.full_archetype_name(archetype)?;
        let thing = self.world.spawn(Caller::OPERATOR, &archetype, at).map_err(text)?;
        self.world.name_entity(thing, name).map_err(text)?;
        let key = self.world.key_of(thing).map_err(text)?;
        self.report(Report::Answer {
            text: format!("spawned {name}, a {archetype} with the key {key}"),
        });
        Ok(())
    }

    /// The operator may give a bare name where only one mod declares it.
    fn full_archetype_name(&self, name: &str) -> Result<String, String> {
        let declarers = self
            .mods
            .iter()
            .filter(|state| state.content.archetypes.iter().any(|known| known.name == name));
        let mut names: Vec<_> =
            declarers.map(|state| format!("{}/archetype/{name}", state.content.id)).collect();
        match names.len() {
            0 | 1 => Ok(names.pop().unwrap_or_else(|| name.to_owned())),
            _ => {
                Err(format!("{} could be {}; give the full name", quoted(name), names.join(" or ")))
            }
        }
    }

    fn work_card(
        &mut self,
        computer: EntityId,
        name: &str,
        line: Option<&str>,
    ) -> Result<Option<String>, String> {
        let card = match self.world.card_on(computer) {
            Some((card, _)) => card,
            None => self.world.mount_card(Caller::OPERATOR, computer).map_err(text)?,
        };
        if self.world.card_on(computer) == Some((card, Who::Operator)) {
            self.console.cards.insert(card, name.to_owned());
        }
        match line.map(str::trim) {
            None => Ok(Some(self.world.field_get(card).to_string())),
            Some("methods") => Ok(Some(roost_world::FIELD_METHODS.join(" "))),
            Some(line) => Ok(self
                .world
                .field_write(card, line)
                .map_err(text)?
                .map(|load| format!("captured {load}"))),
        }
    }
}
