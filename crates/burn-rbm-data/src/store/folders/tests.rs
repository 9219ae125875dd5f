//! Downloads, against a server on the loopback interface.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use super::*;
use crate::store::proxy::Proxies;

mod proxies;

/// Of "abc", from FIPS 180-2.
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// Starts a server whose folders each behave in one way, and returns its address.
fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for (stream, earlier) in listener.incoming().zip(0..) {
            thread::spawn(move || answer(stream.unwrap(), earlier));
        }
    });
    address
}

/// The first line of a request, or nothing if none comes.
fn request(stream: impl Read) -> String {
    let lines = BufReader::new(stream)
        .lines()
        .map_while(std::io::Result::ok);
    let lines = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    lines.into_iter().next().unwrap_or_default()
}

/// `earlier` counts the requests before this one.
fn answer(mut stream: TcpStream, earlier: usize) {
    let request = request(&stream);
    let folder = request.split('/').nth(1).unwrap();
    let response = match folder {
        "busy" if earlier < 2 => "503 Service Unavailable\r\nContent-Length: 0\r\n\r\n",
        "good" | "busy" => "200 OK\r\nContent-Length: 3\r\n\r\nabc",
        "moved" => {
            "302 Found\r\nLocation: /good/toy.gz\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
        }
        "wrong" => "200 OK\r\nContent-Length: 3\r\n\r\nabd",
        "cut" | "stalled" => "200 OK\r\nContent-Length: 3\r\n\r\na",
        _ => "404 Not Found\r\nContent-Length: 0\r\n\r\n",
    };
    write!(stream, "HTTP/1.1 {response}").unwrap();
    if folder == "stalled" {
        thread::sleep(Duration::from_secs(60));
    }
}

fn store(root: &Path) -> Store {
    Store {
        data: Some(root.join("data")),
        cache: Some(root.join("cache")),
        downloader: Some(Downloader {
            patience: Duration::from_secs(2),
            pause: Duration::ZERO,
            proxies: Proxies::default(),
        }),
        on_download: None,
    }
}

/// The file's contents, and the number of downloads that were started.
fn fetch(store: Store, folders: &[&str]) -> (Result<String>, usize) {
    let address = serve();
    let urls: Vec<_> = folders
        .iter()
        .map(|folder| format!("{address}/{folder}/"))
        .collect();
    let mirrors: Vec<_> = urls.iter().map(String::as_str).collect();
    let started = Arc::new(Mutex::new(0));
    let counter = started.clone();
    let path = store
        .on_download(move |_| *counter.lock().unwrap() += 1)
        .fetch(&RemoteFile {
            folder: "toy",
            name: "toy.gz",
            sha256: SHA256,
            mirrors: &mirrors,
        });
    let contents = path.map(|path| fs::read_to_string(path).unwrap());
    (contents, *started.lock().unwrap())
}

#[test]
fn mirrors_are_tried_in_turn_and_the_result_is_cached() {
    let root = tempfile::tempdir().unwrap();
    let (contents, started) = fetch(
        store(root.path()),
        &["gone", "wrong", "cut", "moved", "good"],
    );
    assert_eq!((contents.unwrap().as_str(), started), ("abc", 4));
    let (contents, started) = fetch(store(root.path()), &["good"]);
    assert_eq!((contents.unwrap().as_str(), started), ("abc", 0));
}

#[test]
fn failure_gives_each_cause_and_leaves_no_file() {
    let root = tempfile::tempdir().unwrap();
    let (result, _) = fetch(store(root.path()), &["gone", "wrong", "stalled"]);
    let message = result.unwrap_err().to_string();
    for part in ["404", "checksum", "timeout", "/gone/toy.gz"] {
        assert!(message.contains(part), "{message}");
    }
    assert_eq!(
        fs::read_dir(root.path().join("cache/toy")).unwrap().count(),
        0
    );
}

#[test]
fn only_a_failure_that_may_pass_is_tried_again() {
    let root = tempfile::tempdir().unwrap();
    let (result, started) = fetch(store(root.path()), &["gone", "wrong", "cut"]);
    assert_eq!((result.is_err(), started), (true, 5));
    let (contents, started) = fetch(store(root.path()), &["busy"]);
    assert_eq!((contents.unwrap().as_str(), started), ("abc", 3));
}

#[test]
fn the_data_folder_wins_over_the_cache() {
    let root = tempfile::tempdir().unwrap();
    for folder in ["data", "cache"] {
        let path = root.path().join(folder).join("toy");
        fs::create_dir_all(&path).unwrap();
        fs::write(path.join("toy.gz"), folder).unwrap();
    }
    assert_eq!(fetch(store(root.path()), &["good"]).0.unwrap(), "data");
}

#[test]
fn offline_says_which_file_to_put_where() {
    let root = tempfile::tempdir().unwrap();
    let (result, started) = fetch(Store::offline(root.path()), &["good"]);
    let message = result.unwrap_err().to_string();
    let advice = format!(
        "/good/toy.gz and put it in {}",
        root.path().join("toy").display()
    );
    assert!(message.ends_with(&advice), "{message}");
    assert_eq!(started, 0);
}

#[test]
fn an_unpacked_file_is_found_under_any_of_its_names() {
    let file = RemoteFile {
        folder: "toy",
        name: "a-idx3-ubyte.gz",
        sha256: SHA256,
        mirrors: &[],
    };
    for name in ["a-idx3-ubyte", "a.idx3-ubyte", "a-idx3-ubyte/a.idx3-ubyte"] {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("toy").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "abc").unwrap();
        let found = Store::offline(root.path()).fetch(&file).unwrap();
        assert_eq!(found, path);
    }
}
