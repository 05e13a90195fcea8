//! Proxies and certificates.

use serde_json::json;
use tenon_tests::{PATIENCE, Service, poll, run};

use crate::server::{Server, refuse};
use crate::user::{KEY, User, at};

/// The same server under an address that does not pass for loopback, which is never proxied.
fn as_if_remote(url: &str) -> String {
    url.replace("127.0.0.1", "[::ffff:7f00:1]")
}

fn behind(proxy: &Server) -> User {
    let mut user = User::new();
    for (name, value) in
        [("HTTP_PROXY", &*proxy.url), ("HTTPS_PROXY", &proxy.url), ("ALL_PROXY", ""), ("NO_PROXY", "")]
    {
        user.export(name, value).export(&name.to_lowercase(), value);
    }
    user
}

#[test]
fn a_proxy_carries_requests_to_all_but_loopback_and_the_exempt() {
    let (proxy, server) = (Server::planning("compatible"), Server::planning("compatible"));
    let (mut user, remote) = (behind(&proxy), as_if_remote(&server.url));
    user.made(&["--base-url", &remote]);
    assert_eq!(proxy.calls()[0].uri.to_string(), format!("{remote}/v1/chat/completions"));
    assert!(server.seen().is_empty());

    user.made(&at(&server));
    user.export("NO_PROXY", "::ffff:7f00:1").made(&["--base-url", &remote]);
    assert_eq!((proxy.calls().len(), server.calls().len()), (1, 2));
}

#[test]
fn https_goes_through_a_tunnel_that_hides_the_key_from_the_proxy() {
    let proxy = Server::start(|_| refuse(407, json!("Sign in first")));
    let mut user = behind(&proxy);
    let remote = as_if_remote(&user.vendors.url).replace("http:", "https:");
    user.export("OPENAI_API_KEY", KEY)
        .tenon(&["models", "openai", "--base-url", &remote])
        .exits(3)
        .says("HTTPS_PROXY");
    let asked = &proxy.seen()[0];
    assert_eq!(format!("{} https://{}", asked.method, asked.uri), format!("CONNECT {remote}"));
    assert!(!format!("{asked:?}").contains(KEY));
}

#[test]
fn a_certificate_is_trusted_only_if_the_system_trusts_it() {
    let mut user = User::new();
    let issue = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=lab -keyout key.pem -out lab.pem \
                 -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    run(user.program("openssl").args(issue.split_whitespace())).exits(0);
    user.home.write("v1/models", r#"{"data":[{"id":"private"}]}"#);
    let mut serve = user.program("openssl");
    serve.args("s_server -accept 127.0.0.1:0 -cert lab.pem -key key.pem -WWW".split(' '));
    let log = std::fs::File::create(user.home.path("log")).unwrap();
    let _server = Service::start(serve.stdout(log.try_clone().unwrap()).stderr(log));
    let announced = || {
        user.home
            .read("log")
            .lines()
            .find_map(|line| Some(format!("https://{}", line.strip_prefix("ACCEPT ")?)))
    };
    let url = poll(PATIENCE, || announced().ok_or_else(|| user.home.read("log"))).unwrap();

    user.tenon(&["models", "--base-url", &url]).exits(3).says("SSL_CERT_FILE");
    user.export("SSL_CERT_FILE", "lab.pem")
        .tenon(&["models", "--base-url", &url])
        .exits(0)
        .says("compatible/private");
}
