//! A notice board. A script waits for the form, and each player reads the board in their own language.

use std::time::Duration;

use roost_sdk::hud::{Anchor, Element};
use roost_sdk::menus::{Field, Menu};
use roost_sdk::prelude::*;

const SORTS: [&str; 2] = ["offered", "wanted"];
const MOST_NOTICES: usize = 5;

#[derive(Serialize, Deserialize)]
struct Notice {
    by: SessionId,
    name: String,
    sort: usize,
    title: String,
    /// A tick.
    until: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Board {
    notices: Vec<Notice>,
}

impl ServerMod for Board {
    fn start(&mut self) -> Result {
        verbs::queued("notices", "", |_: &mut Self, _, player, _| {
            player.account()?;
            script(ask(player.session()));
            Ok(())
        })?;
        time::every(seconds(5.0), |board: &mut Self, context| {
            board.keep(|it| it.until > context.now)
        })?;
        Ok(())
    }
}

async fn ask(by: SessionId) -> Result {
    let fields = [
        Field::choice("sort", text!("sort"), [text!("i-offer"), text!("i-want")]),
        Field::text("title", text!("title"), ""),
        Field::whole("minutes", text!("minutes"), 1..=30, 5),
        Field::toggle("announce", text!("announce"), false),
    ];
    let Some(form) = Menu::form(text!("new-notice"), fields).ask(by).await? else { return Ok(()) };
    let (name, title) =
        (by.name().unwrap_or_default(), form.text("title")?.chars().take(40).collect::<String>());
    if form.toggle("announce")? {
        let news = text!(SORTS[form.choice("sort")?], title = &title, name = &name);
        hud::show_to_all("news", Element::notice(news, Duration::from_secs(20)))?;
    }
    let until = time::now() + seconds(60.0 * form.whole("minutes")? as f32).0;
    let notice = Notice { by, name, sort: form.choice("sort")?, title, until };
    Board::with(|board| board.post(notice))
}

impl Board {
    fn post(&mut self, notice: Notice) -> Result {
        let (by, oldest) = (
            notice.by,
            self.notices.first().map(|it| it.by).filter(|_| self.notices.len() >= MOST_NOTICES),
        );
        self.keep(|it| it.by != by && Some(it.by) != oldest)?;
        self.notices.push(notice);
        hud::show(by, "yours", Element::text(text!("yours-is-up")).at(Anchor::TopRight))?;
        self.show()
    }

    fn keep(&mut self, stays: impl Fn(&Notice) -> bool) -> Result {
        for gone in self.notices.extract_if(.., |it| !stays(it)) {
            hud::hide(gone.by, "yours")?;
        }
        self.show()
    }

    fn show(&self) -> Result {
        let lines =
            self.notices.iter().map(|it| text!(SORTS[it.sort], title = &it.title, name = &it.name));
        Ok(match self.notices.is_empty() {
            true => hud::hide_from_all("board"),
            false => {
                hud::show_to_all("board", Element::list(text!("board"), lines).at(Anchor::Right))
            }
        }?)
    }
}

server_mod!(Board);
