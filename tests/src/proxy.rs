//! A link to a loopback port, which can be delayed or cut. The benchmarks use this file too.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    /// With this delay in each direction.
    Open(Duration),
    /// Its connections end, and new ones are refused.
    Cut,
    /// Nothing gets through, and neither end is told. What was sent arrives later.
    Silent,
}

impl Link {
    pub const SOUND: Self = Self::Open(Duration::ZERO);
}

pub struct Proxy {
    pub port: u16,
    link: Arc<Mutex<Link>>,
}

impl Proxy {
    pub fn to(target: u16) -> Self {
        let (listener, link) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Link::SOUND)));
        let this = Self { port: listener.local_addr().unwrap().port(), link: link.clone() };
        thread::spawn(move || {
            for near in listener.incoming().flatten().filter(|_| *link.lock().unwrap() != Link::Cut)
            {
                if let Ok(far) = TcpStream::connect(("127.0.0.1", target)) {
                    let (near, far) = (Arc::new(near), Arc::new(far));
                    carry(near.clone(), far.clone(), link.clone());
                    carry(far, near, link.clone());
                }
            }
        });
        this
    }

    pub fn set(&self, link: Link) {
        *self.link.lock().unwrap() = link;
    }

    /// A URL that names the port `target`, with this one's in its place.
    pub fn reroute(&self, url: &str, target: u16) -> String {
        url.replace(&format!(":{target}/"), &format!(":{}/", self.port))
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.set(Link::Cut);
    }
}

fn carry(from: Arc<TcpStream>, to: Arc<TcpStream>, link: Arc<Mutex<Link>>) {
    let ((pieces, waiting), _) = (mpsc::channel(), to.set_nodelay(true));
    thread::spawn(move || {
        let mut buffer = [0; 1 << 16];
        while let Ok(count @ 1..) = (&*from).read(&mut buffer)
            && pieces.send((Instant::now(), buffer[..count].to_vec())).is_ok()
        {}
    });
    thread::spawn(move || {
        let link = || *link.lock().unwrap();
        for (sent, bytes) in waiting {
            while link() == Link::Silent {
                thread::sleep(Duration::from_millis(10));
            }
            let Link::Open(delay) = link() else { break };
            thread::sleep(delay.saturating_sub(sent.elapsed()));
            if (&*to).write_all(&bytes).is_err() {
                break;
            }
        }
        let _ = to.shutdown(Shutdown::Both);
    });
}
