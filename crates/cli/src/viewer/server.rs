//! Serves one page from memory, to this machine alone. It never reads a file for a request.

use crate::terminal;
use anyhow::{Result, anyhow};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

const HEADERS: &str = "Cache-Control: no-store\r\n\
    Connection: close\r\n\
    Referrer-Policy: no-referrer\r\n\
    X-Content-Type-Options: nosniff\r\n\
    X-Frame-Options: DENY\r\n";
/// A browser sends the cookies of everything else on localhost too, so these are generous.
const MOST_REQUEST_BYTES: usize = 256 * 1024;
const MOST_REQUEST_HEADERS: usize = 100;
/// A connection that is silent for so long is closed, which frees its file descriptor and its thread.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

struct Response<'a> {
    status: &'static str,
    kind: &'static str,
    body: &'a str,
}

impl Response<'_> {
    fn refusal(status: &'static str, reason: &'static str) -> Self {
        Self {
            status,
            kind: "text/plain",
            body: reason,
        }
    }

    fn head(&self) -> String {
        let Self { status, kind, body } = self;
        format!(
            "HTTP/1.1 {status}\r\n{HEADERS}Content-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\n\r\n",
            body.len()
        )
    }
}

pub struct Server {
    listener: TcpListener,
    /// The secret path of the page. Other users of this machine can reach the port too, but cannot guess this.
    path: String,
}

impl Server {
    /// `None` is any port that is free.
    pub fn listen(port: Option<u16>) -> Result<Self> {
        let port = port.unwrap_or(0);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => anyhow!("Port {port} is taken. Choose another, or leave --port out to get one that is free."),
            _ => anyhow!("Port {port} of 127.0.0.1 cannot be listened on: {error}"),
        })?;
        let mut secret = [0; 18];
        getrandom::fill(&mut secret)
            .map_err(|error| anyhow!("No random path could be made: {error}"))?;
        Ok(Self {
            listener,
            path: format!("/{}/", BASE64_URL_SAFE_NO_PAD.encode(secret)),
        })
    }

    /// Ends only with the program.
    pub fn serve(self, page: String) -> Result<()> {
        let port = self.listener.local_addr()?.port();
        terminal::tell("The profile is served, until you press Ctrl-C, at");
        terminal::print_bytes(format!("http://127.0.0.1:{}{}\n", port, self.path).as_bytes())?;
        terminal::tell("To open that address on another machine, first run this there:");
        terminal::tell(&format!(
            "ssh -L {port}:127.0.0.1:{port} -N {}",
            ssh_destination()
        ));
        let (path, page) = (&self.path, &page);
        thread::scope(|scope| {
            let mut has_warned = false;
            loop {
                // A slow reader, as at the far end of a tunnel, must not hold up the next.
                let taken = self.listener.accept().and_then(|(stream, _)| {
                    thread::Builder::new().spawn_scoped(scope, move || talk(stream, path, page))
                });
                // Wait and retry: file descriptors and threads become free as other connections end.
                if let Err(error) = taken {
                    if !std::mem::replace(&mut has_warned, true) {
                        terminal::tell(&format!(
                            "A connection has to wait until others have ended: {error}."
                        ));
                    }
                    thread::sleep(PAUSE_AFTER_FAILURE);
                }
            }
        })
    }
}

/// Answers one request, and closes the connection.
fn talk(mut stream: TcpStream, path: &str, page: &str) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let (mut received, mut block) = (Vec::new(), [0; 8192]);
    loop {
        let count = stream.read(&mut block)?;
        if count == 0 {
            return Ok(());
        }
        received.extend_from_slice(&block[..count]);
        let mut headers = [httparse::EMPTY_HEADER; MOST_REQUEST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        let response = match request.parse(&received) {
            Ok(httparse::Status::Complete(_)) => answer(&request, path, page),
            Ok(httparse::Status::Partial) if received.len() < MOST_REQUEST_BYTES => continue,
            _ => Response::refusal(
                "400 Bad Request",
                "This request is malformed or too long.\n",
            ),
        };
        stream.write_all(response.head().as_bytes())?;
        if request.method != Some("HEAD") {
            stream.write_all(response.body.as_bytes())?;
        }
        return Ok(());
    }
}

fn answer<'a>(request: &httparse::Request, path: &str, page: &'a str) -> Response<'a> {
    let hosts: Vec<_> = request
        .headers
        .iter()
        .filter(|header| header.name.eq_ignore_ascii_case("Host"))
        .map(|header| str::from_utf8(header.value))
        .collect();
    if !matches!(hosts[..], [Ok(host)] if is_this_machine(host)) {
        Response::refusal(
            "403 Forbidden",
            "Use the address that profscope printed, with 127.0.0.1 or localhost as its host.\n",
        )
    } else if request.path.unwrap_or_default().trim_end_matches('/') != path.trim_end_matches('/') {
        Response::refusal(
            "404 Not Found",
            "Use the whole address that profscope printed. It is a new one at each start.\n",
        )
    } else if !matches!(request.method, Some("GET" | "HEAD")) {
        Response::refusal("405 Method Not Allowed", "This page can only be read.\n")
    } else {
        Response {
            status: "200 OK",
            kind: "text/html",
            body: page,
        }
    }
}

/// Whether a `Host` header names this machine. This stops DNS rebinding: a web site can point its own name at
/// 127.0.0.1, but its requests then carry that name. Any port is accepted, since a tunnel may start at another one.
fn is_this_machine(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    ["127.0.0.1", "localhost", "[::1]"]
        .iter()
        .any(|own| name.eq_ignore_ascii_case(own))
}

/// This machine, as the user has reached it if they came by ssh.
fn ssh_destination() -> String {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let user = variable("USER")
        .or_else(|| variable("USERNAME"))
        .map_or_else(String::new, |user| user + "@");
    match variable("SSH_CONNECTION")
        .unwrap_or_default()
        .split(' ')
        .collect::<Vec<_>>()[..]
    {
        [_, _, address, "22"] => format!("{user}{address}"),
        [_, _, address, port] => format!("-p {port} {user}{address}"),
        _ => format!("{user}{}", gethostname::gethostname().display()),
    }
}
