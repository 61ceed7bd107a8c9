//! The server's own TLS.

use std::sync::Arc;

use rcgen::{BasicConstraints, Certificate, CertificateParams, DnType, IsCa, KeyPair};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::programs::{Running, eventually, free_port, has};
use super::*;

pub struct Authority(Certificate, KeyPair);

impl Authority {
    pub fn new() -> Self {
        let (mut own, key) = (CertificateParams::default(), KeyPair::generate().unwrap());
        own.distinguished_name.push(DnType::CommonName, "an authority for one test");
        own.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(own.self_signed(&key).unwrap(), key)
    }

    /// Writes `cert.pem` and `key.pem` for `localhost`, and its own certificate as `roots.pem`.
    pub fn issue(&self, folder: Folder) -> Folder {
        let (wanted, key) =
            (CertificateParams::new(["localhost".into()]), KeyPair::generate().unwrap());
        let issued = wanted.unwrap().signed_by(&key, &self.0, &self.1).unwrap();
        // With the line ends of a file that has been through Windows.
        let chain = (issued.pem() + &self.0.pem()).replace('\n', "\r\n");
        folder
            .with("cert.pem", chain)
            .with("key.pem", key.serialize_pem())
            .with("roots.pem", self.0.pem())
    }
}

/// Runs `roost connect`, trusting the folder's `roots.pem`.
#[track_caller]
pub fn connect_over_tls(folder: &Folder, arguments: &str, typed: &str, status: i32) -> Printed {
    fs::write(folder.path("typed"), typed).unwrap();
    let mut command = folder.command(&format!("connect {arguments}"));
    command.env("SSL_CERT_FILE", folder.path("roots.pem")).env_remove("SSL_CERT_DIR");
    Printed::by(command.stdin(fs::File::open(folder.path("typed")).unwrap()), status)
}

/// The response, and the certificate that came with it.
#[expect(deprecated, reason = "it is the provider that the product has")]
fn fetch(folder: &Folder, port: u16, path: &str) -> std::io::Result<(String, Vec<u8>)> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(
        CertificateDer::pem_file_iter(folder.path("roots.pem")).unwrap().flatten(),
    );
    let config = ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    let tls = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
    let mut stream = StreamOwned::new(tls, TcpStream::connect(("127.0.0.1", port))?);
    write!(stream, "GET {path} HTTP/1.0\r\nhost: localhost\r\n\r\n")?;
    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    Ok((response, stream.conn.peer_certificates().unwrap()[0].to_vec()))
}

fn port_of(server: &Server) -> u16 {
    server.address.rsplit(':').next().unwrap().parse().unwrap()
}

/// NET-7
#[test]
fn a_certificate_is_served_read_again_on_sighup_and_kept_if_the_new_one_is_bad() {
    let folder = Authority::new().issue(Folder::with_props());
    let server = folder.serve("--tls-cert cert.pem --tls-key key.pem");
    assert!(server.startup.contains("serving https://"));
    let (port, old_key) = (port_of(&server), folder.read("key.pem"));
    let play = |folder: &Folder, status| {
        connect_over_tls(folder, &format!("https://localhost:{port}/ --name ada"), "who\n", status)
    };
    play(&folder, 0).out_has("Present (1): ada");

    let folder = Authority::new().issue(folder);
    play(&folder, 2).err_has("certificate");
    kill(server.pid(), Signal::SIGHUP).unwrap();
    server.logs("read the certificate again");
    play(&folder, 0).out_has("Present (1): ada");

    let folder = folder.with("key.pem", old_key);
    kill(server.pid(), Signal::SIGHUP).unwrap();
    assert!(server.logs("the old certificate stays").contains("does not go with cert.pem"));
    assert!(fetch(&folder, port, "/").unwrap().0.contains("<canvas"));
    for (flags, cause) in [
        ("key.pem --tls-key cert.pem", "with a certificate"),
        ("cert.pem --tls-key none", "cannot use none"),
    ] {
        folder.roost(&format!("serve --listen 127.0.0.1:0 --tls-cert {flags}"), 2).err_has(cause);
    }
}

/// NET-7
#[test]
fn handshakes_that_are_never_finished_are_ended_and_keep_no_one_out() {
    let folder = Authority::new().issue(Folder::with_props());
    let server = folder.serve("--tls-cert cert.pem --tls-key key.pem --timeout 5");
    let beginnings = [&b""[..], b"\x16\x03\x01\x02\x00\x01", b"GET / HTTP/1.1\r\n\r\n"];
    let stall = |beginning: &&[u8]| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        stream.write_all(beginning).unwrap();
        stream
    };
    let stalled: Vec<_> = beginnings.iter().cycle().take(150).map(stall).collect();
    assert!(fetch(&folder, port_of(&server), "/healthz").unwrap().0.ends_with("ok\n"));
    for mut stream in stalled {
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let ending = stream.read_to_end(&mut Vec::new()).map_err(|error| error.kind());
        assert!(matches!(ending, Ok(_) | Err(std::io::ErrorKind::ConnectionReset)), "{ending:?}");
    }
}

/// NET-7
#[test]
fn a_certificate_comes_from_pebble_is_renewed_and_is_kept_for_the_next_start() {
    if !has("pebble") {
        return;
    }
    let [directory, management, port] = [(); 3].map(|()| free_port());
    let config = json!({ "pebble": {
        "listenAddress": format!("127.0.0.1:{directory}"),
        "managementListenAddress": format!("127.0.0.1:{management}"),
        "certificate": "cert.pem",
        "privateKey": "key.pem",
        "tlsPort": port,
        "certificateValidityPeriod": 15,
    }});
    let folder =
        Authority::new().issue(Folder::with_props()).with("pebble.json", config.to_string());
    let mut pebble = folder.program("pebble");
    pebble
        .args(["-config", "pebble.json"])
        .envs([("PEBBLE_VA_NOSLEEP", "1"), ("PEBBLE_WFE_NONCEREJECT", "0")]);
    let _pebble = Running::on(management, &mut pebble);
    let root = fetch(&folder, management, "/roots/0").unwrap().0;
    let roots = folder.read("roots.pem") + root.split_once("\r\n\r\n").unwrap().1;
    let folder = folder.with("roots.pem", roots);

    let serve = || {
        let flags = format!("--acme localhost --acme-directory https://localhost:{directory}/dir");
        let mut command = folder.command(&format!("serve --listen 127.0.0.1:{port} {flags}"));
        command.env("SSL_CERT_FILE", "roots.pem").env_remove("SSL_CERT_DIR");
        Server::start(command)
    };
    let mut server = serve();
    server.logs("got a certificate for localhost");
    let (_, first) = fetch(&folder, port, "/healthz").unwrap();
    server.logs("got a certificate for localhost");
    eventually("the new one is served", || {
        fetch(&folder, port, "/").is_ok_and(|(_, it)| it != first)
    });
    connect_over_tls(&folder, &format!("https://localhost:{port} --name ada"), "quit\n", 0)
        .out_has("Joined");
    server.terminate();
    serve().logs("using the stored certificate");
}
