//! A line that a player typed. Pure commands and raw input are dealt with here and at once;
//! everything else goes to the world's action queue.

use roost_world::{LineError, SessionId, Submitted, Verb, VerbKind};

use crate::messages::{self, Language, Message};
use crate::state::{Game, quoted};

/// The host's own words that are not actions, with how to type each.
const COMMANDS: [(&str, &str); 12] = [
    ("stop", "stop"),
    ("queue", "queue"),
    ("who", "who"),
    ("help", "help [WORD]"),
    ("language", "language en|es"),
    ("columns", "columns N"),
    ("rows", "rows N"),
    ("more", "more"),
    ("persona", "persona [new NAME | switch NAME]"),
    ("press", "press CONTROL [at X Z]"),
    ("release", "release CONTROL"),
    ("select", "select X1 Z1 X2 Z2"),
];

/// The paragraphs to show the player in answer.
pub(super) type Shown = Vec<Message>;

pub(super) fn usage(command: &str) -> Shown {
    let found = COMMANDS.iter().filter(|(word, _)| *word == command);
    found.map(|(_, usage)| Message::new("usage").with("usage", usage)).collect()
}

/// The first word in lower case, and the rest as typed.
pub(super) fn split(line: &str) -> (String, &str) {
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    (word.to_lowercase(), rest.trim_start())
}

impl Game {
    pub(super) fn take_line(&mut self, name: &str, line: &str) -> Result<(), String> {
        let session = self.session_named(name)?;
        let answer = match line.len() > self.limits.line_bytes {
            true => vec![Message::new("line-too-long").with("cap", self.limits.line_bytes)],
            false => self.obey(session, line),
        };
        self.tell(session, &answer);
        Ok(())
    }

    fn screen(&mut self, session: SessionId) -> &mut messages::Screen {
        &mut self.players.get_mut(&session).expect("they are present").screen
    }

    fn obey(&mut self, session: SessionId, line: &str) -> Shown {
        let (word, rest) = split(line);
        match &*word {
            "language" => vec![self.set_language(session, rest)],
            "columns" => vec![set_size("columns", 10, rest, &mut self.screen(session).columns)],
            "rows" => vec![set_size("rows", 2, rest, &mut self.screen(session).rows)],
            "more" => {
                let page = self.screen(session).more();
                let notice = page.is_empty().then(|| Message::new("nothing-more"));
                self.show_lines(session, page);
                notice.into_iter().collect()
            }
            "help" => self.help(session, &rest.to_lowercase()),
            "queue" => self.list_queue(session),
            "who" => {
                let names: Vec<_> = self.players.values().map(|player| &*player.who.name).collect();
                vec![Message::new("who").with("count", names.len()).with("names", names.join(", "))]
            }
            "persona" | "personas" => self.persona_command(session, rest),
            "press" | "release" => self.press(session, &word, rest),
            "select" => self.select(session, rest),
            _ => match self.world.submit_line(session, line, self.players[&session].is_operator) {
                Ok(Submitted::Stopped(0)) => vec![Message::new("nothing-to-stop")],
                Ok(_) => Vec::new(),
                Err(why) => refusal(line, &why),
            },
        }
    }

    fn set_language(&mut self, session: SessionId, name: &str) -> Message {
        match Language::named(name) {
            Some(language) => self.screen(session).language = language,
            None if name.is_empty() => {}
            None => return Message::new("language-unknown").with("name", quoted(name)),
        }
        Message::new("language-set")
    }

    fn help(&self, session: SessionId, topic: &str) -> Shown {
        let wanted = |word: &str| topic.is_empty() || word == topic;
        let built_in = Verb::all().map(|verb| (verb.name(), verb.usage())).chain(COMMANDS);
        let built_in = built_in.filter(|(word, _)| wanted(word));
        let mut lines: Shown = built_in
            .map(|(word, usage)| Message::new(format!("help-{word}")).with("usage", usage))
            .collect();
        let is_operator = self.players[&session].is_operator;
        for verb in self.world.verbs().filter(|verb| is_operator || verb.kind != VerbKind::Operator)
        {
            let full_name = format!("{}/{}", self.mod_name(verb.of), verb.name);
            if wanted(&verb.name) || wanted(&full_name) {
                let has_the_word =
                    self.world.mod_verb(&verb.name).is_some_and(|first| first.of == verb.of);
                let name = if has_the_word { &*verb.name } else { &full_name };
                lines.push(Message::verbatim(format!("{name} - {}", verb.help)));
            }
        }
        if topic.is_empty() {
            lines.insert(0, Message::new("help-heading"));
        } else if lines.is_empty() {
            lines.push(Message::new("unknown-verb").with("word", excerpt(topic)));
        }
        lines
    }

    fn list_queue(&self, session: SessionId) -> Shown {
        let tasks = self.world.body_of(session).into_iter().flat_map(|body| self.world.queue(body));
        let mut lines: Shown = (1..)
            .zip(tasks)
            .map(|(place, task)| Message::verbatim(format!("{place}. {task}")))
            .collect();
        lines.insert(
            0,
            Message::new(if lines.is_empty() { "queue-empty" } else { "queue-heading" }),
        );
        lines
    }
}

fn excerpt(line: &str) -> String {
    line.trim().chars().take(60).collect()
}

pub(super) fn refusal(line: &str, why: &LineError) -> Shown {
    vec![messages::refused(&excerpt(line), why)]
}

fn set_size(command: &str, least: usize, number: &str, size: &mut Option<usize>) -> Message {
    const MOST: usize = 1000;
    match number.parse() {
        Ok(count) if count == 0 || (least..=MOST).contains(&count) => {
            *size = Some(count).filter(|&count| count > 0);
            Message::new(format!("{command}-set")).with("count", count)
        }
        _ => Message::new("size-usage")
            .with("command", command)
            .with("least", least)
            .with("most", MOST),
    }
}
