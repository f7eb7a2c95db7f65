//! `spider serve`, over plain HTTP. The page itself is tested in `play/browser-tests`.

mod common;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use common::*;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

struct Server {
    child: Child,
    address: String,
    _folder: TempDir,
}

impl Server {
    fn start(args: &str) -> Self {
        Self::with(&args.split_whitespace().collect::<Vec<_>>())
    }

    fn with(args: &[&str]) -> Self {
        let folder = tempdir().unwrap();
        let mut serve = command(folder.path(), "serve --port 0");
        let mut child =
            serve.args(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self {
            child,
            address: line.trim_start_matches("http://").trim_end_matches('/').to_owned(),
            _folder: folder,
        }
    }

    /// A POST if it has a body.
    fn send(&self, path: &str, headers: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let (method, length) = (if body.is_empty() { "GET" } else { "POST" }, body.len());
        let head = format!(
            "{method} {path} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Type: application/json"
        );
        // The server may refuse a long body before it is all sent.
        let _ = write!(stream, "{head}\r\nContent-Length: {length}\r\n\r\n{body}");
        stream
    }

    fn request(&self, path: &str, headers: &str, body: &str) -> (u16, String) {
        let mut answer = String::new();
        let _ = self.send(path, headers, body).read_to_string(&mut answer);
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let (status, answer) = self.request(path, "Host: localhost", &body.to_string());
        assert_eq!(status, 200, "{answer}");
        serde_json::from_str(&answer).unwrap()
    }

    fn new_game(&self, body: Value) -> String {
        format!("/api/games/{}", self.post("/api/games", body)["id"].as_str().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn it_listens_on_loopback_and_answers_only_its_own_page() {
    let server = Server::start("");
    let own = &server.address;
    assert!(own.starts_with("127.0.0.1:"));
    let cases = [
        (format!("Host: {own}\r\nOrigin: http://{own}"), 200),
        ("Host: [::1]:80".to_owned(), 200),
        ("Host: other.example".to_owned(), 403),
        ("Host: localhost.other.example".to_owned(), 403),
        ("Accept: */*".to_owned(), 403),
        (format!("Host: {own}\r\nOrigin: http://other.example"), 403),
        (format!("Host: {own}\r\nOrigin: null"), 403),
    ];
    for (headers, status) in cases {
        assert_eq!(server.request("/", &headers, "").0, status, "{headers}");
    }
    let files = ["/app.js", "/deck.svg", "/nothing.js", "/../Cargo.toml"];
    assert_eq!(
        files.map(|path| server.request(path, "Host: localhost", "").0),
        [200, 200, 404, 404]
    );
}

#[test]
fn hidden_cards_change_nothing_that_the_page_is_told() {
    let server = Server::start("");
    let mut position = lines(&stdout(".".as_ref(), "deal --suits 4 --deals 5 --json")).remove(0);
    let told = |position: &Value| {
        let game = server.new_game(
            json!({"mode": "replay", "record": {"deal": position, "suits": 4, "moves": []}}),
        );
        server.post(&game, json!({"do": "take_over"}));
        let mut state = server.post(&game, json!({"do": "hint"}));
        ["id", "saved_as", "reopen", "clock"].iter().for_each(|key| _ = state[key].take());
        state
    };
    let first = told(&position);
    position["stock"].as_array_mut().unwrap().reverse();
    position["columns"][0].as_array_mut().unwrap()[..5].reverse();
    assert_eq!(told(&position), first);
}

#[test]
fn requests_games_and_agents_are_bounded() {
    let server = Server::start("");
    let status = |path: &str, body: &str| server.request(path, "Host: localhost", body).0;
    assert_eq!(status("/api/games", &" ".repeat((1 << 20) + 1)), 413);
    assert_eq!(
        status("/api/games", r#"{"mode": "watch", "suits": 1, "agent": "neural:weights"}"#),
        400
    );
    assert_eq!(status("/api/games", r#"{"mode": "play", "suits": 1, "deal": "x"}"#), 400);

    let games: Vec<_> =
        (0..257).map(|_| server.new_game(json!({"mode": "play", "suits": 1}))).collect();
    assert_eq!((status(&games[0], ""), status(&games[1], "")), (404, 200));
    for command in [
        json!({"do": "touch", "column": u64::MAX}),
        json!({"do": "back"}),
        json!({"do": "move", "text": "?"}),
    ] {
        assert_eq!(server.post(&games[1], command)["reply"]["refused"], true);
    }
}

#[test]
fn a_thinking_bot_blocks_no_other_request() {
    let server = Server::start("--agent search:effort=10000");
    let game = server.new_game(json!({"mode": "play", "suits": 4, "deal": "1"}));
    let record = server.post(&format!("{game}/record"), json!({})).to_string();
    let mut thinking = server.send("/api/rivals", "Host: localhost", &record);
    for _ in 0..10 {
        assert_eq!(
            server.post(&game, json!({"do": "select", "column": 0}))["selection"]["count"],
            1
        );
    }
    thinking.set_nonblocking(true).unwrap();
    assert_eq!(thinking.read(&mut [0]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[cfg(unix)]
#[test]
fn hints_in_many_games_keep_few_programs_alive() {
    let folder = tempdir().unwrap();
    let bot = folder.path().join("bot");
    let script = r#"
        echo >> "$0.started"
        while read line; do echo '{"protocol":1,"move":"deal"}'; done"#;
    std::fs::write(&bot, script).unwrap();
    let server = Server::with(&["--agent", &format!("exec:sh {}", bot.display())]);
    for deal in 0..30 {
        let game = server.new_game(json!({"mode": "play", "suits": 1, "deal": deal.to_string()}));
        assert_eq!(server.post(&game, json!({"do": "hint"}))["reply"]["refused"], false);
    }
    let started = std::fs::read_to_string(bot.with_extension("started")).unwrap().len();
    assert!((2..=9).contains(&started), "{started}");
}

#[test]
fn off_loopback_nothing_is_served_without_the_printed_token() {
    let mut server = Server::start("--host 0.0.0.0");
    let printed = server.address.clone();
    let (port, token) = printed.trim_start_matches("0.0.0.0:").split_once("/?token=").unwrap();
    server.address = format!("127.0.0.1:{port}");
    let wrong = "0".repeat(token.len());
    for (path, body) in [("/", ""), ("/app.js", ""), ("/api/mine", "{}")] {
        let status = |query: &str, cookie: &str| {
            let headers = format!("Host: localhost\r\nCookie: other=1; spider-{port}={cookie}");
            server.request(&format!("{path}?token={query}"), &headers, body).0
        };
        assert_eq!([status("", ""), status(&wrong, &wrong)], [403; 2], "{path}");
        assert_eq!([status(token, ""), status("", token)], [200; 2], "{path}");
    }
    let mut first = String::new();
    server
        .send(&format!("/?token={token}"), "Host: localhost", "")
        .read_to_string(&mut first)
        .unwrap();
    assert!(first.contains(&format!("set-cookie: spider-{port}={token}; Path=/; HttpOnly")));
}
