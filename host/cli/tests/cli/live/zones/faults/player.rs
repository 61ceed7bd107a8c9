//! A player who follows transfers, joins some zone again when thrown out, and checks what each arrival reads.

use std::io::ErrorKind;

use super::*;

pub const CHECKED: &str = "arrivals checked";
const MOMENT: Duration = Duration::from_millis(200);

type Tally = BTreeMap<&'static str, usize>;

pub fn hello(address: &str, token: &str) -> Option<WebSocket<TcpStream>> {
    let stream = TcpStream::connect_timeout(&address.parse().ok()?, MOMENT).ok()?;
    stream.set_read_timeout(Some(MOMENT)).unwrap();
    let (mut socket, _) = tungstenite::client(format!("ws://{address}/ws"), stream).ok()?;
    let hello = json!({ "type": "hello", "version": 1, "token": token, "text_only": true });
    socket.send(Message::text(hello.to_string())).ok().map(|()| socket)
}

pub fn play(shared: &Shared, index: usize, seed: u64) -> Tally {
    let (name, mut random) = (SHOPPERS[index], StdRng::seed_from_u64(3 * seed + index as u64));
    let (mut tally, mut flushed, mut sent) = (Tally::new(), 0, None);
    while !shared.is_over.load(Relaxed) {
        if let Some(now) = flushed_visits(&shared.network.read().unwrap(), name) {
            assert!(now >= flushed, "a second zone wrote {name}'s {now} over {flushed}");
            flushed = now;
        }
        let (address, token) = sent.take().unwrap_or_else(|| {
            std::thread::sleep(MOMENT / 2);
            (
                shared.addresses.lock().unwrap().choose(&mut random).unwrap().clone(),
                shared.tokens[index].clone(),
            )
        });
        sent = hello(&address, &token)
            .and_then(|socket| stay(shared, socket, name, flushed, &mut tally));
    }
    tally
}

/// The count that the agent keeps for them, as the database has it.
fn flushed_visits(network: &Network, name: &str) -> Option<u64> {
    // MessagePack puts one byte before a short text.
    let value = "SELECT encode(substr(value, 2), 'escape') FROM roost.data JOIN roost.accounts ON owner = id::text";
    network.sql(&format!("{value} WHERE key = 'visits' AND name = '{name}'"))?.parse().ok()
}

/// Answers with where they have been sent, and the ticket.
fn stay(
    shared: &Shared,
    mut socket: WebSocket<TcpStream>,
    name: &str,
    flushed: u64,
    tally: &mut Tally,
) -> Option<(String, String)> {
    while !shared.is_over.load(Relaxed) {
        let message: Value = match socket.read() {
            Ok(Message::Text(text)) => serde_json::from_str(&text).unwrap(),
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => continue,
            other => other.map(|_| Value::Null).ok()?,
        };
        let text = |field: &str| message[field].as_str().unwrap_or_default();
        if text("type") == "welcome" {
            let ask = json!({ "type": "line", "text": format!("peek tell {name} {{in account {name}; get visits}}") });
            socket.send(Message::text(ask.to_string())).ok()?;
        } else if text("type") == "transfer" {
            return Some((
                text("url").trim_start_matches("http://").replace('/', ""),
                text("ticket").into(),
            ));
        } else if let Some(read) = text("text").strip_prefix("= ") {
            assert!(
                read.parse().unwrap_or(0) >= flushed,
                "{name} arrived with {read}, after {flushed} was flushed"
            );
            *tally.entry(CHECKED).or_default() += 1;
        } else if let Some(event) =
            shopping::EVENTS.into_iter().find(|it| text("text").contains(it))
        {
            *tally.entry(event).or_default() += 1;
        }
    }
    None
}
