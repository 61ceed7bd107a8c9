//! `menus`: opening one, which renders it in the player's language, and withdrawing it.

use roost_world::{SessionId, name_key};

use super::Open;
use crate::bindings::wit::menu_events::Dismissal;
use crate::bindings::wit::menus::{self, Body};
use crate::bindings::wit::{Error, texts};
use crate::capabilities::Guest;
use crate::capabilities::import::{Handle, Import};
use crate::capabilities::parameters::Range;
use crate::capabilities::refused::{Code, Refused};
use crate::capabilities::texts::{check_count, check_word, label};
use crate::kernel::{Lane, Waiting, price};
use crate::views;

const CHOICES: usize = 64;
const COLUMNS: u8 = 12;
const FIELDS: usize = 16;

/// Turns a mod's menu into what one player sees, and counts it as sent to them.
struct Renderer<'a, 'b> {
    import: &'a mut Import<'b>,
    player: SessionId,
}

impl Renderer<'_, '_> {
    fn label(&mut self, text: texts::Text) -> Result<String, Refused> {
        let text = self.import.text(text)?;
        let text = label(&self.import.core().render(&text, self.player));
        self.import.charge(price::RECORD + price::each(text.len(), 40));
        self.import.game.core.send_to_player(self.import.module, self.player, &text)?;
        Ok(text)
    }

    fn each<T, V>(
        &mut self,
        what: &str,
        most: usize,
        all: Vec<T>,
        mut render: impl FnMut(&mut Self, T) -> Result<V, Refused>,
    ) -> Result<Vec<V>, Refused> {
        self.import.charge(price::each(all.len(), price::TEXT));
        check_count(what, all.len(), most)?;
        all.into_iter().map(|it| render(self, it)).collect()
    }

    fn choice(&mut self, choice: menus::Choice) -> Result<views::Choice, Refused> {
        Ok(views::Choice {
            label: self.label(choice.label)?,
            detail: self.label(choice.detail)?,
            enabled: choice.enabled,
        })
    }

    fn field(
        &mut self,
        menus::Field { name, label: caption, input }: menus::Field,
    ) -> Result<views::Field, Refused> {
        check_word("a field's name", &name)?;
        let input = match input {
            menus::Input::Text(text) => {
                views::Input::Text { value: self.label(texts::Text::Plain(text))? }
            }
            menus::Input::Toggle(value) => views::Input::Toggle { value },
            menus::Input::Number(menus::NumberInput { initial, min, max, whole }) => {
                if !(Range { min, max, whole }).checked()?.contains(initial) {
                    return Err(Code::Host.because(format!(
                        "the field `{name}` starts at a number that it does not take"
                    )));
                }
                views::Input::Number { value: initial, min, max, whole }
            }
            menus::Input::Choice(options) if options.is_empty() => {
                return Err(
                    Code::Host.because(format!("the field `{name}` has no options; give it one"))
                );
            }
            menus::Input::Choice(options) => views::Input::Choice {
                value: 0,
                options: self.each("options", CHOICES, options, Self::label)?,
            },
        };
        Ok(views::Field { name, label: self.label(caption)?, input })
    }

    fn menu(
        &mut self,
        id: u64,
        menus::Menu { title, body }: menus::Menu,
    ) -> Result<views::Menu, Refused> {
        let (columns, choices, fields) = match body {
            Body::Choices(choices) => (None, choices, Vec::new()),
            Body::Grid(grid) if (1..=COLUMNS).contains(&grid.columns) => {
                (Some(grid.columns), grid.slots, Vec::new())
            }
            Body::Grid(_) => {
                return Err(Code::Host.because(format!("a grid has from 1 to {COLUMNS} columns")));
            }
            Body::Form(fields) if fields.is_empty() => {
                return Err(Code::Host.because("a form needs a field"));
            }
            Body::Form(fields) => (None, Vec::new(), fields),
        };
        let (title, choices) =
            (self.label(title)?, self.each("choices", CHOICES, choices, Self::choice)?);
        let fields = self.each("fields", FIELDS, fields, Self::field)?;
        let names: std::collections::BTreeSet<_> =
            fields.iter().map(|it| name_key(&it.name)).collect();
        if names.len() < fields.len() {
            return Err(Code::Host.because("two fields have one name; rename one"));
        }
        let module = self.import.game.core.kernel.mod_name(self.import.module).to_string();
        Ok(views::Menu { id, module, title, columns, choices, fields })
    }
}

impl Import<'_> {
    /// Whether the call in flight, or the one that it serves, is for something that this player did.
    fn is_asked_by(&self, player: SessionId) -> bool {
        let kernel = &self.game.core.kernel;
        let event = kernel.origin_of(self.half).and_then(|half| kernel.halves[half].in_flight());
        event.is_some_and(|event| {
            let is_deliberate =
                event.call.gives_standing() || Waiting::lane(&event.call) == Lane::Input;
            event.session() == Some(player) && is_deliberate && event.call.handler() != "on-contact"
        })
    }

    fn withdraw_menu(&mut self, player: SessionId) {
        let half = self.half;
        self.game.capabilities.menus.dismiss(
            &mut self.game.core,
            player,
            Dismissal::Withdrawn,
            |_, open| open.by == half,
        );
    }

    fn open_menu(
        &mut self,
        player: SessionId,
        menu: menus::Menu,
        near: Option<Handle>,
    ) -> Result<u64, Refused> {
        self.check_in_charge()?;
        if !self.is_present(player)? {
            return Err(Code::Host.because("that player has left"));
        }
        let (is_asked, by) = (self.is_asked_by(player), self.half);
        let (state, kernel) = (&self.game.capabilities.menus, &self.game.core.kernel);
        let closed_at = state.players.get(&player).and_then(|desk| desk.closed_at.get(&by));
        if !is_asked && closed_at.is_some_and(|tick| kernel.now < tick + kernel.ticks_in(1)) {
            return Err(Code::Overloaded.because(
                "the player has just closed this mod's menu; wait a second, or until they ask",
            ));
        }
        let (id, near) = (state.issued + 1, near.map(|near| self.handles.entity(&near)));
        let view = Renderer { import: self, player }.menu(id, menu)?;
        self.withdraw_menu(player);
        let state = &mut self.game.capabilities.menus;
        let (all, open) = (
            &mut state.players.entry(player).or_default().open,
            Open { by, near, view, unfilled: Default::default() },
        );
        if is_asked {
            all.push_front(open)
        } else {
            all.push_back(open)
        }
        state.issued = id;
        state.changed.insert(player);
        state.tied.extend(near.map(|_| player));
        Ok(id)
    }
}

impl menus::Host for Guest {
    fn open(&mut self, player: u64, menu: menus::Menu, near: Option<Handle>) -> Result<u64, Error> {
        self.judge("menus.open", |import| import.open_menu(SessionId(player), menu, near))
    }

    fn close(&mut self, player: u64) {
        self.answer(|import| {
            import.charge(price::TEXT);
            import.withdraw_menu(SessionId(player));
        });
    }
}
