//! Behind a proxy.

use super::https::{Authority, connect_over_tls};
use super::programs::{Running, free_port, has};
use super::*;

const TRUSTING: &str = "[session]\nguests = true\ntrusted_proxies = ['127.0.0.1']";

/// NET-6
#[test]
fn a_trusted_proxys_visitors_each_have_their_own_limit_ban_and_line_in_the_log() {
    let folder = Folder::with_props().with("config/server.toml", TRUSTING);
    let mut server = folder.serve("");
    let from = |server: &Server, address: &str| server.open(&[("x-forwarded-for", address)]);
    let crowd: Vec<_> = (0..70).map(|_| from(&server, "10.9.9.9, 192.0.2.7")).collect();
    assert_eq!(crowd.iter().filter_map(|it| it.as_ref().err()).collect::<Vec<_>>(), [&503; 6]);
    let _others: Vec<_> =
        (0..100).map(|it| from(&server, &format!("198.51.100.{it}")).unwrap()).collect();

    let mut eve = from(&server, "2001:db8::7").unwrap().hello("name", "eve");
    eve.next("welcome");
    server.console("who", "guest, from 2001:db8::7");
    server.console("ban-address eve", "write an address as `who` shows it");
    server.console("ban-address 2001:db8::7", "closed the connection from 2001:db8::7");
    eve.dropped_for("banned");
    server.console("ban-address", "banned: 2001:db8::/64");
    server.terminate();

    let mut server = folder.serve("");
    let neighbour = |server: &Server| from(server, "2001:db8::8").unwrap();
    neighbour(&server).hello("name", "eve2").dropped_for("banned");
    neighbour(&server).hello("token", &folder.token("grace --operator")).next("welcome");
    server.console("unban-address 2001:db8::1", "no longer banned");
    neighbour(&server).hello("name", "eve2").next("welcome");
}

/// NET-6
#[test]
fn no_one_elses_header_is_believed_and_a_mistyped_proxy_stops_startup() {
    let config = |proxy| TRUSTING.replace("127.0.0.1", proxy);
    let folder = Folder::with_props().with("config/server.toml", config("10.0.0.0/8"));
    let mut server = folder.serve("");
    let mut eve = server.open(&[("x-forwarded-for", "192.0.2.7")]).unwrap().hello("name", "eve");
    eve.next("welcome");
    server.console("who", "guest, from 127.0.0.1");
    let folder = folder.with("config/server.toml", config("nginx"));
    folder.roost("serve", 2).err_has("`nginx` is not an IP address");
}

/// NET-6, NET-7, ACC-1
#[test]
fn behind_nginx_as_the_manual_sets_it_up_a_player_signs_up_over_tls_and_no_other_way() {
    if !has("nginx") {
        return;
    }
    let manual = fs::read_to_string(guests::repository().join("docs/public-server.md")).unwrap();
    let location = manual.split("```nginx").nth(1).unwrap().split("```").next().unwrap();
    let config = "[session]\nsign_up = true\ntrusted_proxies = ['127.0.0.1', '127.0.0.5']";
    let folder = Authority::new().issue(Folder::with_props().with("config/server.toml", config));
    let mut server = folder.serve("");
    let (secure, plain) = (free_port(), free_port());
    let location = location.replace("127.0.0.1:7878", &server.address);
    let folder = folder.with(
        "nginx.conf",
        format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                access_log off; client_body_temp_path .; proxy_temp_path .;
                fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
                server {{
                    listen 127.0.0.1:{secure} ssl; listen 127.0.0.1:{plain};
                    ssl_certificate cert.pem; ssl_certificate_key key.pem;
                    # From another address than its visitors', as if on another machine.
                    proxy_bind 127.0.0.5;
                    {location}
                }}
            }}"
        ),
    );
    let mut nginx = Command::new("nginx");
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path(""));
    // Run by root, it would otherwise hand the folder to another user.
    let is_root = std::os::unix::fs::MetadataExt::uid(&fs::metadata(folder.path("")).unwrap()) == 0;
    nginx.args(["-g", "user root;"].iter().filter(|_| is_root));
    let _nginx = Running::on(plain, &mut nginx);

    let sign_up = |url: String, status| {
        connect_over_tls(
            &folder,
            &format!("{url} --name ada --sign-up"),
            "a password\nwho\n",
            status,
        )
    };
    sign_up(format!("http://localhost:{plain}"), 1).err_has("passwords need HTTPS");
    sign_up(format!("https://localhost:{secure}"), 0).out_has("Present (1): ada");
    server.logs("ada has signed up, from 127.0.0.1");
    server.console("ban-address 127.0.0.1", "is banned");
    let again = format!("https://localhost:{secure} --token {}", folder.token("ada"));
    connect_over_tls(&folder, &again, "", 1).err_has("banned");
}
