//! Serves one page from memory, to this machine alone. It never reads a file for a request.

use crate::terminal;
use anyhow::{Result, anyhow};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use std::io::{Cursor, ErrorKind};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use tiny_http::{Header, Method, Request, Response, StatusCode};

const HEADERS: [&str; 4] = [
    "Cache-Control: no-store",
    "Referrer-Policy: no-referrer",
    "X-Content-Type-Options: nosniff",
    "X-Frame-Options: DENY",
];

pub struct Server {
    listener: TcpListener,
    /// Other users of this machine can reach the port too. Only who has seen the address knows this.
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
        let server = tiny_http::Server::from_listener(self.listener, None)
            .map_err(|error| anyhow!(error))?;
        terminal::tell("The profile is served, until you press Ctrl-C, at");
        terminal::print_bytes(format!("http://127.0.0.1:{}{}\n", port, self.path).as_bytes())?;
        terminal::tell("To open that address on another machine, first run this there:");
        terminal::tell(&format!(
            "ssh -L {port}:127.0.0.1:{port} -N {}",
            ssh_destination()
        ));
        let page: Arc<[u8]> = page.into_bytes().into();
        for request in server.incoming_requests() {
            let response = answer(&request, &self.path, &page);
            // A slow reader, as at the far end of a tunnel, must not hold up the next.
            std::thread::spawn(move || request.respond(response));
        }
        Ok(())
    }
}

fn answer(request: &Request, path: &str, page: &Arc<[u8]>) -> Response<Cursor<Arc<[u8]>>> {
    let refusal = |status, text: &str| response(status, "text/plain", text.as_bytes().into());
    let hosts: Vec<_> = request
        .headers()
        .iter()
        .filter(|header| header.field.equiv("Host"))
        .collect();
    if !matches!(hosts[..], [host] if is_this_machine(host.value.as_str())) {
        refusal(
            403,
            "Use the address that profscope printed, with 127.0.0.1 or localhost as its host.\n",
        )
    } else if request.url().trim_end_matches('/') != path.trim_end_matches('/') {
        refusal(
            404,
            "Use the whole address that profscope printed. It is a new one at each start.\n",
        )
    } else if !matches!(request.method(), Method::Get | Method::Head) {
        refusal(405, "This page can only be read.\n")
    } else {
        response(200, "text/html", page.clone())
    }
}

fn response(status: u16, kind: &str, body: Arc<[u8]>) -> Response<Cursor<Arc<[u8]>>> {
    let content_type = format!("Content-Type: {kind}; charset=utf-8");
    let headers = HEADERS
        .into_iter()
        .chain([&*content_type])
        .filter_map(|line| line.parse::<Header>().ok());
    let length = body.len();
    Response::new(
        StatusCode(status),
        headers.collect(),
        Cursor::new(body),
        Some(length),
        None,
    )
}

/// A web site can point a name of its own at 127.0.0.1, but its requests then bear that name. Any port will do, since a
/// tunnel may start at another one.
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
