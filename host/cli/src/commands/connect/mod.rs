mod account;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use roost_server::protocol::{
    ByeCode, ClientMessage, MESSAGES_PER_SECOND, ScreenMessage, ServerMessage, Transfer, VERSION,
};
use tokio::sync::mpsc;
use tokio::time::{MissedTickBehavior, interval};
use tokio_tungstenite::tungstenite::Message;

use self::account::Passwords;
use crate::prompt::{Printer, Prompt, Typed};
use crate::remote::{Remote, Socket, split_link};
use crate::terminal::{Status, note};

/// How long answers are waited for once piped input has run out.
const LINGER: Duration = Duration::from_secs(1);
/// The sizes that `columns` and `rows` accept.
const SCREEN_SIZES: std::ops::RangeInclusive<u16> = 10..=1000;

const EXAMPLES: &str = "\
Examples:
  roost connect localhost:7878 --name ada
  roost connect https://play.example.com --name ada --sign-up
  roost connect \"localhost:7878#token=$(roost token grace --operator)\"";

/// Play from the terminal
///
/// Type `help` for the game's commands, which work with or without a leading /. A line that starts
/// with ! goes to the console, if your roles allow it. Text is wrapped and paged to fit the terminal,
/// or as `columns N` and `rows N` say.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The server, as HOST:PORT or the address of its web page, with or without #token=TOKEN
    url: String,
    /// Join with this name: as a guest, unless signing up or in
    #[arg(long, conflicts_with = "token")]
    name: Option<String>,
    /// Join with this token [default: $ROOST_TOKEN]
    #[arg(long)]
    token: Option<String>,
    #[command(flatten)]
    account: account::Args,
}

pub fn run(args: Args) -> Result<Status> {
    let (address, linked) = split_link(&args.url);
    let ambient = || {
        linked
            .map(String::from)
            .or_else(|| std::env::var("ROOST_TOKEN").ok())
            .filter(|_| args.name.is_none())
    };
    let token = args.token.clone().or_else(ambient);
    if token.is_none() && args.name.is_none() {
        bail!("say who you are, with --name NAME or --token TOKEN");
    }
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let server = Remote::find(address).await?;
        let mut passwords = Passwords::default();
        match args.account.obey(&server, args.name.clone(), token, &mut passwords).await? {
            Err(reason) => Ok(fail(&reason)),
            Ok(_) if args.account.sign_out => {
                note("You are signed out everywhere.");
                Ok(Status::Fine)
            }
            Ok(token) => {
                let name = args.name.clone();
                play(
                    server,
                    ClientMessage::Hello { version: VERSION, token, name, text_only: true },
                    passwords,
                )
                .await
            }
        }
    })
}

async fn play(server: Remote, hello: ClientMessage, passwords: Passwords) -> Result<Status> {
    let mut socket = greet(&server, &hello).await?;
    let mut prompt = Prompt::new()?;
    let mut print = prompt.printer();

    let (outgoing, mut waiting) = mpsc::channel(16);
    let size = prompt.size();
    let sizes = size.into_iter().flat_map(|(columns, rows)| [("columns", columns), ("rows", rows)]);
    let sizes = sizes.filter(|(_, size)| SCREEN_SIZES.contains(size));
    let sizes: Vec<_> = sizes
        .map(|(command, size)| ClientMessage::Line { text: format!("{command} {size}") })
        .collect();
    let reading = prompt.read(None, move |typed| {
        let message = match typed {
            Typed::Line(line) if passwords.has(&line) => return,
            Typed::Line(line) => match line.strip_prefix('!') {
                Some(text) => Some(ClientMessage::Console { text: text.into() }),
                // The web page's commands start with a slash, and mods' help often shows one.
                None => match line.trim().strip_prefix('/').unwrap_or(&line).trim() {
                    "" => return,
                    "quit" => None,
                    text => Some(ClientMessage::Line { text: text.into() }),
                },
            },
            Typed::Quit => None,
            Typed::End => {
                // The queue is short, so this is close to the time since the last line was sent.
                std::thread::sleep(LINGER);
                None
            }
        };
        let _ = outgoing.blocking_send(message);
    });

    // Pasted or piped lines go well within the server's rate limit.
    let mut pace = interval(Duration::from_secs(1) / MESSAGES_PER_SECOND * 3 / 2);
    pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
    // Nothing typed is acted on before the welcome, so that a refusal is not missed.
    let mut welcomed = false;
    let reason = loop {
        tokio::select! {
            next = async { pace.tick().await; waiting.recv().await.flatten() }, if welcomed => {
                let Some(message) = next else {
                    let _ = socket.close(None).await;
                    return Ok(Status::Fine);
                };
                                send(&mut socket, &message).await;
            }
            frame = socket.next() => match frame {
                Some(Ok(Message::Text(text))) => match serde_json::from_str(&text).context("that is not a Roost server")? {
                    ServerMessage::Bye(bye) if matches!(bye.code, ByeCode::Quit | ByeCode::Shutdown) => {
                        print_line(&mut print, &bye.reason);
                        return Ok(Status::Fine);
                    }
                    ServerMessage::Bye(bye) => break bye.reason,
                                        ServerMessage::Other if let Ok(Transfer { zone, url, ticket, .. }) = serde_json::from_str(&text) => {
                        print_line(&mut print, &format!("Going to {zone}."));
                        // The ticket alone, since it is the server that has chosen this address.
                        let hello = ClientMessage::Hello { version: VERSION, token: Some(ticket), name: None, text_only: true };
                        (socket, welcomed) = (greet(&Remote::find(&harmless(&url)).await?, &hello).await?, false);
                    }
                    message => {
                        if matches!(message, ServerMessage::Welcome { .. }) {
                            welcomed = true;
                            for size in &sizes {
                                send(&mut socket, size).await;
                            }
                        }
                        let line = describe(message).or_else(|| describe_screen(&text)).or_else(|| describe_wait(&text));
                        line.into_iter().for_each(|line| print_line(&mut print, &line));
                    }
                },
                Some(Ok(_)) => {}
                Some(Err(_)) | None => break "the connection was lost".into(),
            },
        }
    };
    drop(reading);
    Ok(fail(&reason))
}

async fn greet(server: &Remote, hello: &ClientMessage) -> Result<Socket> {
    let (mut socket, _) = server.socket(Default::default()).await?;
    send(&mut socket, hello).await;
    Ok(socket)
}

/// If this fails, reading says why.
async fn send(socket: &mut Socket, message: &ClientMessage) {
    let _ = socket.send(Message::text(serde_json::to_string(message).expect("plain data"))).await;
}

fn fail(reason: &str) -> Status {
    note(format_args!("error: {}", harmless(reason)));
    Status::Failed
}

fn describe(message: ServerMessage) -> Option<String> {
    Some(match message {
        ServerMessage::Welcome { name, operator, .. } => {
            let console = if operator { " `!help` for the console's," } else { "" };
            format!("Joined as {name}. Type `help` for commands,{console} or `quit`.")
        }
        ServerMessage::Told { text } | ServerMessage::Log { text, .. } => text,
        ServerMessage::Said { speaker, text, emote: true } => format!("* {speaker} {text}"),
        ServerMessage::Said { speaker, text, .. } => format!("{speaker}: {text}"),
        ServerMessage::Overlay { module, text } if !text.is_empty() => format!("[{module}] {text}"),
        _ => return None,
    })
}

/// A menu needs nothing here, because its lines are told.
fn describe_screen(message: &str) -> Option<String> {
    match serde_json::from_str(message).ok()? {
        ScreenMessage::Element { module, element: Some(it), .. } => {
            Some(format!("[{module}] {}", it.content))
        }
        ScreenMessage::Completions { options, usage, .. } => {
            Some(Vec::from_iter(usage.into_iter().chain(options)).join("\n"))
        }
        _ => None,
    }
}

fn describe_wait(message: &str) -> Option<String> {
    let message: serde_json::Value = serde_json::from_str(message).ok()?;
    let place = message["place"].as_u64().filter(|_| message["type"] == "waiting")?;
    Some(format!("Waiting to join: you are number {place} in line."))
}

fn print_line(print: &mut Printer, text: &str) {
    print(harmless(text) + "\n");
}

/// Text from the server, with nothing left in it that could drive the terminal or forge a line.
fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}").replace('\n', "\n  ")
}
