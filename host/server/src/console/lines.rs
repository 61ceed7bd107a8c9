//! The grammar of the console. One table both parses the server's own lines and lists them, so
//! `help` cannot leave one out.

use ipnet::IpNet;
use roost_host::Input;
use roost_host::scenario::{console_forms, parse_input};

use crate::address::network_of;
use crate::moderation::Sanction::{self, Ban, Mute};

/// How alike, from 0 to 1, a mistyped word must be to a command for that to be suggested.
const CLOSE_ENOUGH: f64 = 0.5;

pub enum Command<'a> {
    Game(Input),
    Who,
    List(Sanction),
    Impose(Sanction, &'a str),
    Lift(Sanction, &'a str),
    ListAddresses,
    BanAddress(&'a str),
    UnbanAddress(&'a str),
    Revoke(&'a str),
    ResetPassword(&'a str),
    Stop,
    Help(Option<&'a str>),
}

/// Makes a command of a line's second word, if the line may have or lack one.
type Parse = for<'a> fn(Option<&'a str>) -> Option<Command<'a>>;

const SERVER_LINES: [(&str, Parse); 11] = [
    ("who", |word| word.is_none().then_some(Command::Who)),
    ("ban [NAME]", |name| Some(name.map_or(Command::List(Ban), |it| Command::Impose(Ban, it)))),
    ("unban NAME", |name| Some(Command::Lift(Ban, name?))),
    ("ban-address [ADDRESS]", |it| Some(it.map_or(Command::ListAddresses, Command::BanAddress))),
    ("unban-address ADDRESS", |it| it.map(Command::UnbanAddress)),
    ("mute [NAME]", |name| Some(name.map_or(Command::List(Mute), |it| Command::Impose(Mute, it)))),
    ("unmute NAME", |name| Some(Command::Lift(Mute, name?))),
    ("revoke NAME", |name| name.map(Command::Revoke)),
    ("reset-password NAME", |name| name.map(Command::ResetPassword)),
    ("stop", |word| word.is_none().then_some(Command::Stop)),
    ("help [COMMAND]", |word| Some(Command::Help(word))),
];

/// A blank line or a comment is `None`.
pub fn parse(line: &str) -> Result<Option<Command<'_>>, String> {
    let mut words = line.split_whitespace();
    let Some(first) = words.next().filter(|word| !word.starts_with('#')) else { return Ok(None) };
    if let Some((form, parse)) = SERVER_LINES.iter().find(|(form, _)| keyword(form) == first) {
        let command = parse(words.next()).filter(|_| words.next().is_none());
        return command.map(Some).ok_or_else(|| format!("write `{form}`"));
    }
    form_of(first)?;
    parse_input(line).map(|input| input.map(Command::Game)).map_err(|problem| problem.to_string())
}

/// An address, or a network of them.
pub fn parse_network(text: &str) -> Result<IpNet, String> {
    text.parse().map(network_of).or_else(|_| text.parse().map(|it: IpNet| it.trunc())).map_err(
        |_| "write an address as `who` shows it, or a network such as 203.0.113.0/24".to_owned(),
    )
}

/// How to write every line that the console takes.
pub fn forms() -> impl Iterator<Item = &'static str> {
    console_forms().chain(SERVER_LINES.map(|(form, _)| form))
}

/// How to write one command.
pub fn form_of(command: &str) -> Result<&'static str, String> {
    forms().find(|form| keyword(form) == command).ok_or_else(|| {
        let typed = command.chars().take(32).collect::<String>();
        let likeness = |word| strsim::normalized_damerau_levenshtein(&typed.to_lowercase(), word);
        let scored = forms().map(keyword).map(|word| (likeness(word), word));
        let fix = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((CLOSE_ENOUGH.., nearest)) => format!("did you mean `{nearest}`?"),
            _ => format!("use one of `{}`", forms().map(keyword).collect::<Vec<_>>().join("`, `")),
        };
        format!("`{typed}` is not a command of the console; {fix}")
    })
}

fn keyword(form: &str) -> &str {
    form.split(' ').next().unwrap_or(form)
}

#[cfg(test)]
mod tests {
    /// PRM-1
    #[test]
    fn the_session_has_a_permission_for_each_of_the_servers_lines() {
        assert_eq!(
            Vec::from_iter(roost_host::scenario::server_forms()),
            super::SERVER_LINES.map(|(form, _)| form)
        );
    }
}
