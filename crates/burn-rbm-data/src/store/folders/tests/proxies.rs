//! Downloads through a proxy on the loopback interface, which answers for every host itself.

use std::process::Command;

use rustls::crypto::aws_lc_rs;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::*;

/// A name that is reserved for tests, and that only the proxy is ever told.
const HOST: &str = "mirror.test";

/// Set for the process that downloads with the variables that a test gives it.
const CHILD: &str = "RBM_TEST_CHILD";

/// Starts a proxy that inspects TLS, and returns its address and its certificate.
fn inspecting_proxy() -> (String, String) {
    let own = rcgen::generate_simple_self_signed([HOST.to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    let config = config
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    let config = Arc::new(
        config
            .with_single_cert(vec![own.cert.der().clone()], key.into())
            .unwrap(),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().map(std::io::Result::unwrap) {
            assert_eq!(request(&stream), format!("CONNECT {HOST}:443 HTTP/1.1"));
            write!(stream, "HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let mut tunnel =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
            if request(&mut tunnel).starts_with("GET /toy.gz") {
                write!(tunnel, "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc").unwrap();
                tunnel.flush().unwrap();
            }
        }
    });
    (address, own.cert.pem())
}

/// A test cannot change its own environment, so this one runs itself again.
#[test]
fn a_proxy_that_inspects_tls_is_trusted_through_ssl_cert_file() {
    if env::var_os(CHILD).is_some() {
        let file = RemoteFile {
            folder: "toy",
            name: "toy.gz",
            sha256: SHA256,
            mirrors: &[&format!("https://{HOST}/")],
        };
        assert_eq!(Downloader::default().fetch(&file, |_| {}).unwrap(), b"abc");
        return;
    }
    let (address, certificate) = inspecting_proxy();
    let folder = tempfile::tempdir().unwrap();
    let download = |trusted: &str| {
        let path = folder.path().join("roots.pem");
        fs::write(&path, trusted).unwrap();
        let mut child = Command::new(env::current_exe().unwrap());
        child.arg("a_proxy_that_inspects_tls").env(CHILD, "1");
        child.env_remove("no_proxy").env_remove("NO_PROXY");
        child
            .env("https_proxy", &address)
            .env("SSL_CERT_FILE", path);
        String::from_utf8(child.output().unwrap().stdout).unwrap()
    };
    let report = download(&certificate);
    assert!(report.contains("ok. 1 passed"), "{report}");
    let report = download("");
    assert!(report.contains("invalid peer certificate"), "{report}");
}

#[test]
fn the_variable_of_the_scheme_wins() {
    let chosen = |variables: &[(&str, &str)], scheme: &str| {
        let find = |name: &str| variables.iter().find(|(own, _)| *own == name);
        let proxies = Proxies::from_variables(|name| Some(find(name)?.1.to_owned()));
        let proxy = proxies.for_url(&format!("{scheme}://data.{HOST}/"));
        proxy.map(|proxy| proxy.map(|proxy| proxy.port()))
    };
    let all = ("ALL_PROXY", "socks5://127.0.0.1:1");
    let secure = ("HTTPS_PROXY", "http://127.0.0.1:2");
    let plain = ("http_proxy", "127.0.0.1:3");
    for (variables, scheme, port) in [
        (&[all, secure, plain][..], "https", Some(2)),
        (&[all, secure, plain], "http", Some(3)),
        (&[all, plain, ("HTTPS_PROXY", "")], "https", Some(1)),
        (&[plain], "https", Some(3)),
        (
            &[secure, ("NO_PROXY", "localhost, Mirror.test")],
            "https",
            None,
        ),
        (&[secure, ("no_proxy", "ror.test,")], "https", Some(2)),
        (&[], "https", None),
    ] {
        assert_eq!(chosen(variables, scheme).unwrap(), port, "{variables:?}");
    }
    let fault = chosen(&[("HTTPS_PROXY", "ftp://127.0.0.1")], "https").unwrap_err();
    assert_eq!(
        fault.to_string(),
        "HTTPS_PROXY is not the address of a proxy"
    );
}
